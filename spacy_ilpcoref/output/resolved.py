"""Text with names in place of pronouns, from `doc.spans` alone."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from spacy.tokens import Doc, Span

from ..annotations.clusters import Member
from ..errors import SettingError
from ..lang import LanguageData, Pronoun
from ..lang.naming import Name, is_common_word, rank_names, starts_sentence
from ..lang.phrases import guess_head, pronoun_of
from ..lang.spelling import plain

MENTION_CHOICES = ("third_person", "pronouns", "all")
STYLES = ("replace", "brackets")


@dataclass(frozen=True)
class Replacement:
    """`doc.text[start:end]`, which is `original`, became `resolved[new_start:new_end]`, which is `text`."""

    start: int
    end: int
    original: str
    text: str
    new_start: int
    new_end: int
    cluster: int  # an index into `doc._.coref.clusters`


class _Edit(NamedTuple):
    start: int  # in tokens
    end: int
    text: str
    cluster: int


class Rewriter:
    def __init__(
        self,
        doc: Doc,
        clusters: Sequence[Sequence[Member]],
        language: LanguageData,
        *,
        mentions: str = "third_person",
        labels: Collection[str] | None = None,
        min_confidence: float = 0.0,
        style: str = "replace",
    ) -> None:
        if mentions not in MENTION_CHOICES or style not in STYLES:
            raise SettingError(
                f"Choose mentions from {MENTION_CHOICES} and style from {STYLES}: {mentions!r}, {style!r}."
            )
        self.doc, self.clusters, self.language, self.choice, self.style = doc, clusters, language, mentions, style
        self.grammar = language.data.get("rewriting", {})
        labels = [labels] if isinstance(labels, str) else labels
        self.members = sorted(
            (member.start, -member.end, number, member)
            for number, members in enumerate(clusters)
            for member in {member[:2]: member for member in members}.values()
            if (labels is None or member.label in labels)
            and (member.confidence is None or member.confidence >= min_confidence)
            and member.start < member.end
        )
        self._names: dict[tuple[int, str], Name | None] = {}

    def rewrite(self, span: Span) -> tuple[str, list[Replacement]]:
        """A span keeps the white space after it only if it is the whole Doc."""
        whole = len(span) == len(self.doc)
        source, origin = (self.doc.text, 0) if whole else (span.text, span.start_char)
        parts, records, done, length = [], [], 0, 0
        for edit in self._edits(span.start, span.end, frozenset()):
            old = self.doc[edit.start : edit.end]
            parts += [source[done : old.start_char - origin], edit.text]
            start, length = length + len(parts[-2]), length + len(parts[-2]) + len(edit.text)
            records.append(Replacement(old.start_char, old.end_char, old.text, edit.text, start, length, edit.cluster))
            done = old.end_char - origin
        return "".join(parts) + source[done:], records

    def _edits(self, start: int, end: int, inside: frozenset[int]) -> list[_Edit]:
        """Outer mentions win. `inside` holds the clusters whose names are being spelt, which must not recur."""
        edits: list[_Edit] = []
        for _, _, number, member in self.members[
            bisect_left(self.members, (start,)) : bisect_left(self.members, (end,))
        ]:
            free = member.end <= end and (not edits or member.start >= edits[-1].end) and number not in inside
            if free and (edit := self._edit(number, member, start, end, inside)):
                edits.append(edit)
        return edits

    def _edit(self, number: int, member: Member, opening: int, limit: int, inside: frozenset[int]) -> _Edit | None:
        doc, old = self.doc, self.doc[member.start : member.end]
        pronoun = pronoun_of(plain(old.text), self.language)
        if pronoun and "demonstrative" not in pronoun.roles:
            wanted = "reflexive" not in pronoun.roles and (pronoun.person == "3" or self.choice != "third_person")
            before = doc[member.start - 1].text_with_ws[-1] if member.start else " "
            wanted = wanted and not before.isalnum() and before != "-"  # not a piece of a word
        else:
            wanted = self.choice == "all" and (pronoun is None or old.text.lower() in self.language.definite)
        name = self._name(number, pronoun.number if pronoun else "") if wanted else None
        if name is None or name.span is None or (name.member.start <= member.start and member.end <= name.member.end):
            return None
        if member.start <= name.span.start < member.end or (pronoun is None and self._defines(member, number)):
            return None
        text = self._spell(name, inside | {number})
        if pronoun is None and plain(old.text).lower().startswith(text.lower()):
            return None
        if self.style == "brackets" and not inside:
            end = member.end + bool(self._clitic(member.end, limit))
            return _Edit(member.start, end, f"{doc[member.start : end].text} [{text}]", number)
        plural = self._is_plural(name)
        always_capital = pronoun is None or pronoun.person == "1"
        opens = plain(old.text)[0].isupper() and (not always_capital or starts_sentence(doc, member.start))
        if opens and not text[1:2].isupper() and not (inside and member.start == opening):
            text = text[0].upper() + text[1:]
        if self._is_possessive(member, pronoun):
            if plural is None and pronoun:
                plural = pronoun.number == "plural"
            return _Edit(member.start, member.end, self._possessive(text, plural), number)
        verb = self._verb(member.end, limit, plural) if pronoun and "subject" in pronoun.roles else None
        return _Edit(member.start, member.end + bool(verb), text + (verb or ""), number)

    def _name(self, cluster: int, number: str) -> Name | None:
        """A description should have the pronoun's number. A plural one never stands for a singular pronoun."""
        if (cluster, number) not in self._names:
            names = rank_names(self.doc, self.clusters[cluster], self.language)
            fitting = (n for n in names if n.proper or not number or bool(self._is_plural(n)) == (number == "plural"))
            self._names[cluster, number] = next(fitting, names[0] if names and number == "plural" else None)
        return self._names[cluster, number]

    def _word(self, index: int, step: int = 1) -> str:
        """The word at an index in small letters, passing over white space in the direction of `step`."""
        while 0 <= index < len(self.doc):
            if word := plain(self.doc[index].lower_):
                return word
            index += step
        return ""

    def _defines(self, member: Member, number: int) -> bool:
        """A predicate or an appositive would only repeat the name."""
        return self._word(member.start - 1, -1) in self.language.copulas or any(
            0 <= member.start - other.end <= 1 or 0 <= other.start - member.end <= 1 for other in self.clusters[number]
        )

    def _spell(self, name: Name, inside: frozenset[int]) -> str:
        """The name as it reads in the middle of a sentence, with its own pronouns resolved."""
        span = name.span
        assert span is not None
        words = [token.text_with_ws for token in span]
        if is_common_word(self.doc, span.start, self.language) or self._is_seen_small(span):
            words[0] = words[0][0].lower() + words[0][1:]
        if span[0].lower_ in self.grammar.get("made_definite", {}) and len(span) > 1:
            words[0] = self.grammar["made_definite"][span[0].lower_] + span[0].whitespace_
        for edit in self._edits(span.start, span.end, inside) if len(inside) < 4 else ():
            place = slice(edit.start - span.start, edit.end - span.start)
            words[place] = [edit.text + self.doc[edit.end - 1].whitespace_] + [""] * (edit.end - edit.start - 1)
        return " ".join("".join(words).replace("\ufeff", "").split())

    @cached_property
    def _vocabulary(self) -> set[int]:
        return set(self.doc.to_array("ORTH").tolist())

    def _is_seen_small(self, span: Span) -> bool:
        """Without a tagger, a sentence's first word is ordinary if the text also has it in small letters."""
        first = span[0]
        in_name = len(span) > 1 and span[1].text[0].isupper()
        return (
            not first.pos_
            and first.is_title
            and not in_name
            and starts_sentence(self.doc, first.i)
            and first.lower in self._vocabulary
        )

    def _is_plural(self, name: Name) -> bool | None:
        """None where the words do not tell, as for "the staff"."""
        assert name.span is not None
        words = [word for token in name.span if (word := plain(token.lower_))]
        head = guess_head(words, 0, len(words), self.language)
        if "".join(words[head + 1 : head + 2]) in {",", *self.language.coordinators}:
            return True
        if words[head] in self.grammar.get("singulars", "").split():
            return None
        if words[head] in self.grammar.get("plurals", "").split():
            return True
        if re.search(self.grammar.get("plural_ending", "$^"), words[head]):
            return None if name.proper else True
        return False if name.proper or words[0] in self.grammar.get("singular_words", "").split() else None

    def _is_possessive(self, member: Member, pronoun: Pronoun | None) -> bool:
        if pronoun is None:
            return plain(self.doc[member.end - 1].lower_) in self.language.possessive_markers
        if "object" not in pronoun.roles or "determiner" not in pronoun.roles:
            return bool(pronoun.roles & {"determiner", "independent"})
        token = self.doc[member.start]
        position = bisect_left(self.members, (member.start,))
        if self.members[position][3].end > member.end:
            return True
        if member.determiner is not None:
            return member.determiner
        following = [self._word(member.end + offset) for offset in range(4)]
        if self._word(member.start - 1, -1) in self.grammar.get("two_objects", "").split():  # where taggers often err
            return self.grammar["recipient"] in following[1:] or following[0] == self.grammar["own"]
        if token.tag_ or token.morph:
            return token.tag_.endswith("$") or "Poss=Yes" in token.morph
        if following[0] == '"' and token.whitespace_ and not self.doc[member.end].whitespace_:
            return True
        if self.language.is_adverb(following[0]):  # "thanked her warmly" and "her lovely hat"
            return self.language.may_follow_determiner(following[1])
        return self.language.may_follow_determiner(following[0])

    @cached_property
    def _apostrophe(self) -> str:
        return "’" if "’" in self.doc.text else "'"

    def _possessive(self, text: str, plural: bool | None) -> str:
        forms = self.grammar.get("possessive", {})
        form = forms.get(f"plural in {text[-1]}" if plural else "") or forms.get("other", "{}")
        return form.replace("'", self._apostrophe).format(text)

    def _clitic(self, index: int, limit: int) -> str:
        attached = index < limit and not self.doc[index - 1].whitespace_
        word = plain(self.doc[index].lower_) if attached else ""
        return word if word in self.grammar.get("contractions", {}) else ""

    def _verb(self, index: int, limit: int, plural: bool | None) -> str | None:
        """What takes the place of the next token: a contraction in full, or an auxiliary in the name's number."""
        if clitic := self._clitic(index, limit):
            following = next((w for i in range(1, 4) if not self.language.is_adverb(w := self._word(index + i))), "")
            plain_form, perfect = self.grammar["contractions"][clitic]
            verb = perfect if self.language.is_participle(following) else plain_form
            if verb == "?":  # "he's tired" and "he's arrived" need a tagger
                lemma = self.doc[index].lemma_
                sure = following in self.grammar["always_perfect"].split() or lemma == self.grammar["perfect_lemma"]
                if not sure:
                    return None
                verb = self.grammar["singular_verbs"][self.grammar["perfect_lemma"]]
        else:
            verb = self.doc[index].text if index < limit and self.doc[index - 1].whitespace_ else ""
        if plural is False:
            verb = self.grammar.get("singular_verbs", {}).get(verb, verb)
        return f" {verb}" if clitic or (verb and verb != self.doc[index].text) else None
