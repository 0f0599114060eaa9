"""Text with names in place of pronouns, from `doc.spans` alone."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from spacy.tokens import Doc, Span

from ..annotations.clusters import Member
from ..errors import SettingError
from ..lang import LanguageData, Pronoun
from ..lang.inflection import Inflector
from ..lang.naming import Name, rank_names, starts_sentence
from ..lang.phrases import pronoun_of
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
    """Chooses which mentions of a Doc to replace, and by which names. docs/output.md explains the options."""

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
        self.grammar = Inflector(doc, language)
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
            end = member.end + bool(self.grammar.clitic(member.end, limit))
            return _Edit(member.start, end, f"{doc[member.start : end].text} [{text}]", number)
        plural = self.grammar.is_plural(name)
        always_capital = pronoun is None or pronoun.person == "1"
        opens = plain(old.text)[0].isupper() and (not always_capital or starts_sentence(doc, member.start))
        if opens and not text[1:2].isupper() and not (inside and member.start == opening):
            text = text[0].upper() + text[1:]
        if self._is_possessive(member, pronoun):
            if plural is None and pronoun:
                plural = pronoun.number == "plural"
            return _Edit(member.start, member.end, self.grammar.possessive(text, plural), number)
        verb = self.grammar.verb(member.end, limit, plural) if pronoun and "subject" in pronoun.roles else None
        return _Edit(member.start, member.end + bool(verb), text + (verb or ""), number)

    def _name(self, cluster: int, number: str) -> Name | None:
        """A description should have the pronoun's number. A plural one never stands for a singular pronoun."""
        if (cluster, number) not in self._names:
            names = rank_names(self.doc, self.clusters[cluster], self.language)
            fitting = (
                n for n in names if n.proper or not number or bool(self.grammar.is_plural(n)) == (number == "plural")
            )
            self._names[cluster, number] = next(fitting, names[0] if names and number == "plural" else None)
        return self._names[cluster, number]

    def _defines(self, member: Member, number: int) -> bool:
        """A predicate or an appositive would only repeat the name."""
        return self.grammar.word(member.start - 1, -1) in self.language.copulas or any(
            0 <= member.start - other.end <= 1 or 0 <= other.start - member.end <= 1 for other in self.clusters[number]
        )

    def _spell(self, name: Name, inside: frozenset[int]) -> str:
        """The name as it reads in the middle of a sentence, with its own pronouns resolved."""
        span = name.span
        assert span is not None
        words = self.grammar.mid_sentence(span)
        for edit in self._edits(span.start, span.end, inside) if len(inside) < 4 else ():
            place = slice(edit.start - span.start, edit.end - span.start)
            words[place] = [edit.text + self.doc[edit.end - 1].whitespace_] + [""] * (edit.end - edit.start - 1)
        return " ".join("".join(words).replace("\ufeff", "").split())

    def _is_possessive(self, member: Member, pronoun: Pronoun | None) -> bool:
        if pronoun is None:
            return plain(self.doc[member.end - 1].lower_) in self.language.possessive_markers
        if "object" not in pronoun.roles or "determiner" not in pronoun.roles:
            return bool(pronoun.roles & {"determiner", "independent"})
        position = bisect_left(self.members, (member.start,))
        if self.members[position][3].end > member.end:
            return True
        if member.determiner is not None:
            return member.determiner
        return self.grammar.is_determiner(member.start)
