"""Text with names in place of pronouns, from `doc.spans` alone."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple

from spacy.tokens import Doc, Span

from ..annotations.prose import prose_doc
from ..document import Member
from ..errors import SettingError
from ..lang import Pronoun
from ..lang.idioms import is_fixed
from ..lang.inflection import Inflector
from ..lang.naming import Name
from ..lang.verbs import Changes, Verbs
from ..text.markup.mask import visible
from ..text.words import read_words
from .entities import Entities, Part

MENTION_CHOICES = ("third_person", "pronouns", "all")
STYLES = ("replace", "brackets")
_DEEPEST = 3  # how many names may be spelt inside one another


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
    confidence: float = 1.0  # the probability that the mention and the one that names it are one entity


class Edit(NamedTuple):
    """A mention's replacement, with the words around it that must change too."""

    start: int  # in tokens
    end: int
    text: str
    cluster: int
    member: Member
    words: Changes  # what changes in it. With none, `text` only adds to the old words


class _Wording(NamedTuple):
    """A cluster's name, as it reads in the middle of a sentence."""

    text: str
    plural: bool | None


class Rewriter:
    """Chooses which mentions of a Doc to replace, and how. docs/output.md explains the options.

    Here `name` gets a cluster's number.
    """

    def __init__(
        self,
        doc: Doc,
        entities: Entities,
        *,
        mentions: str = "third_person",
        labels: Collection[str] | None = None,
        min_confidence: float | None = None,
        style: str = "replace",
        name: Callable[[int], str | None] | None = None,
    ) -> None:
        if mentions not in MENTION_CHOICES or style not in STYLES:
            raise SettingError(
                f"Choose mentions from {MENTION_CHOICES} and style from {STYLES}: {mentions!r}, {style!r}."
            )
        if min_confidence is not None and not (isinstance(min_confidence, Real) and 0 <= min_confidence <= 1):
            raise SettingError(f"min_confidence is a probability from 0 to 1, such as 0.8, not {min_confidence!r}.")
        self.doc, self.entities, self.index, self.tokens = doc, entities, entities.index, entities.tokens
        self.choice, self.least, self.style, self.choose = mentions, min_confidence, style, name
        labels = [labels] if isinstance(labels, str) else labels
        self.labels = None if labels is None else {label.casefold() for label in labels}
        self.language, self.namer = entities.language, entities.namer
        self.inflector, self.verbs = Inflector(self.tokens, self.language), Verbs(self.tokens, self.language)
        self._chosen: dict[int, tuple[str | None, bool]] = {}
        self._wordings: dict[tuple[Part, frozenset[int]], _Wording | None] = {}

    def edits(self, start: int, end: int, inside: frozenset[int] = frozenset()) -> list[Edit]:
        """The edits within a range of tokens. Outer mentions win.

        `inside` holds the clusters whose names are being spelt, which must not recur.
        """
        edits: list[Edit] = []
        for cluster, member in self.index.within(start, end):
            free = edits[-1].end if edits else start
            if member.start >= free and cluster not in inside and self._is_wanted(cluster, member, inside):
                edit = self._edit(cluster, member, inside)
                if edit and free <= edit.start and edit.end <= end:
                    edits.append(edit)
        return edits

    def apply(self, span: Span, edits: Iterable[Edit]) -> tuple[str, list[Replacement]]:
        """A span's text after some edits. It keeps the white space after it only if it is the whole Doc."""
        tokens, source = self.tokens, self.tokens.text(span.start, span.end)
        source += " " if 0 < len(span) == len(tokens) and tokens.spaces[-1] else ""
        parts, records, done, length = [], [], 0, 0
        for edit in edits:
            start, end = tokens.word_range(edit.start)[0], tokens.word_range(edit.end - 1)[1]
            first, last = start - span.start_char, end - span.start_char
            parts += [source[done:first], edit.text]
            new_start, confidence = length + first - done, self.entities.confidence(edit.cluster, edit.member)
            done, length = last, new_start + len(edit.text)
            records.append(
                Replacement(start, end, source[first:last], edit.text, new_start, length, edit.cluster, confidence)
            )
        return "".join(parts) + source[done:], records

    def own_name(self, cluster: Part) -> str:
        """What a cluster is called if the user does not choose. With no name, that is the text of its main mention."""
        if wording := Rewriter(self.doc, self.entities)._wording(cluster, frozenset()):
            return wording.text
        return " ".join(visible(self.tokens.text(*self.entities.main(cluster)[:2])).split())

    # Which mentions to replace.

    def _is_wanted(self, cluster: int, member: Member, inside: frozenset[int]) -> bool:
        pronoun, places = self.namer.pronoun(member), self.tokens.filled(member.start, member.end)
        if pronoun and "demonstrative" not in pronoun.roles:
            # Within a name, "my" would change its meaning in another speaker's mouth.
            is_chosen = pronoun.person == "3" or self.choice != "third_person" or bool(inside)
            if not is_chosen or "reflexive" in pronoun.roles or is_fixed(self.tokens, places[0], self.language):
                return False
        else:
            is_phrase = bool(places) and (pronoun is None or self.tokens.lowers[places[0]] in self.language.definite)
            if self.choice != "all" or inside or not is_phrase:
                return False
        least = self.index.notes[cluster].threshold if self.least is None else self.least
        is_linked = member.is_linked or (member.naming is None and member.confidence == 1)  # as format 1 stored it
        is_sure = is_linked or self.entities.confidence(cluster, member) >= least
        return is_sure and (self.labels is None or member.label.casefold() in self.labels)

    def _edit(self, cluster: int, member: Member, inside: frozenset[int]) -> Edit | None:
        tokens, pronoun, name = self.tokens, self.namer.pronoun(member), self.entities.name(cluster)
        places, wording = tokens.filled(member.start, member.end), self._wording(cluster, inside)
        if wording is None or (pronoun and not self._may_stand_for(pronoun, wording, cluster)):
            return None
        if name and not self._is_chosen(cluster):
            is_nested = name.member.start <= member.start and member.end <= name.member.end
            if is_nested or member.start <= name.start < member.end or self._changes_voice(name, wording, member):
                return None
        start, end = places[0], places[-1] + 1
        if pronoun is None:
            return self._edit_phrase(cluster, member, wording)
        if self.style == "brackets" and not inside:
            end += self.verbs.is_contraction(end)
            return Edit(start, end, f"{self._typed(start, end, {})} [{wording.text}]", cluster, member, {})
        text = self.inflector.capitalised(wording.text, start, pronoun)
        plural = pronoun.number == "plural" if wording.plural is None else wording.plural
        if self._is_possessive(cluster, start, member, pronoun):
            text = self.inflector.possessive(text, plural=plural, is_upper=tokens.words[start].isupper())
            return Edit(start, end, text, cluster, member, {start: text})
        if (changes := self.verbs.agree(start, pronoun, plural=plural)) is None:
            return None
        changes = changes | {start: self._before(end, text)}
        start, end = min(changes), max(changes) + 1
        return Edit(start, end, self._typed(start, end, changes), cluster, member, changes)

    def _edit_phrase(self, cluster: int, member: Member, wording: _Wording) -> Edit | None:
        """Only the core of a name or description is replaced, so what the mention adds about the entity stays."""
        tokens, own = self.tokens, self.namer.name(member)
        if own is None or self._defines(cluster, member):
            return None
        start, end, rest = own.start, own.end, tokens.filled(own.end, member.end)
        is_possessive = len(rest) == 1 and tokens.lowers[rest[0]] in self.language.possessive_markers
        is_narrowed = bool(rest) and tokens.lowers[rest[0]][0].isalpha()
        old = " ".join(tokens.text(start, end).lower().split())
        if (
            is_narrowed
            or f"{old} ".startswith(f"{wording.text.lower()} ")
            or {own.plural, wording.plural} == {True, False}
        ):
            return None
        if self.style == "brackets":
            end = rest[0] + 1 if is_possessive else end
            return Edit(start, end, f"{self._typed(start, end, {})} [{wording.text}]", cluster, member, {})
        text = self.inflector.capitalised(wording.text, start, None)
        if is_possessive:
            plural = bool(own.plural if wording.plural is None else wording.plural)
            end, text = rest[0] + 1, self.inflector.possessive(text, plural=plural)
        else:
            text = self._before(end, text)
        return Edit(start, end, text, cluster, member, dict.fromkeys(tokens.filled(start, end), "") | {start: text})

    def _may_stand_for(self, pronoun: Pronoun, wording: _Wording, cluster: int) -> bool:
        """A plural never stands for a singular pronoun, nor one person for a speaker and others."""
        if pronoun.number == "singular":
            return not wording.plural
        is_group = pronoun.number == "plural" and pronoun.person != "3"
        return not (is_group and wording.plural is False and self.entities.is_person(cluster))

    def _defines(self, cluster: int, member: Member) -> bool:
        """A predicate or an appositive would only repeat the name."""
        ends = self.entities.ends(cluster)
        return (
            self.tokens.lower(member.start - 1, -1) in self.language.copulas
            or member.start in ends
            or member.start - 1 in ends
            or any(number == cluster for number, _ in self.index.starting(member.end, member.end + 2))
        )

    def _changes_voice(self, name: Name, wording: _Wording, member: Member) -> bool:
        """Whether a name such as "my aunt" would be carried into or out of a quotation."""
        pronoun = self.language.pronouns.get(wording.text.split()[0].lower())
        if pronoun is None or pronoun.person not in ("1", "2"):
            return False
        if read_words not in self.index.derived:
            self.index.derived[read_words] = read_words(prose_doc(self.doc))
        words = self.index.derived[read_words]
        places = words.tokens.searchsorted([name.start, member.start])
        return bool(words.quoted[places].any() and words.segments[places[0]] != words.segments[places[1]])

    def _is_possessive(self, cluster: int, place: int, member: Member, pronoun: Pronoun) -> bool:
        if not {"object", "determiner"} <= pronoun.roles:
            return bool(pronoun.roles & {"determiner", "independent"})
        opens_mention = self.index.starting(member.start, member.start + 1)[0][1].end > member.end
        ends = self.entities.ends(cluster)
        scored = opens_mention or member.determiner
        return self.inflector.is_determiner(place, scored=scored, corefers=lambda last: ends.get(last + 1))

    # The words to put in their place.

    def _typed(self, start: int, end: int, changes: dict[int, str]) -> str:
        """The text from one word to another as it was typed, but for some changed words."""
        spellings, spaces = self.tokens.spellings, self.tokens.spaces
        parts = (
            (spellings[i].before, changes.get(i, spellings[i].typed), spellings[i].after, " " * spaces[i])
            for i in range(start, end)
        )
        return "".join([part for token in parts for part in token][1:-2])

    def _before(self, end: int, text: str) -> str:
        """The full stop of an abbreviation also ends a sentence."""
        following = self.tokens.spellings[end - 1].after or "".join(self.tokens.texts[end : end + 1])
        return text.removesuffix(".") if following == "." and len(text) > 1 else text

    def _is_chosen(self, cluster: int) -> bool:
        """Whether the user's function gives a cluster another name than its own, or none."""
        if self.choose is None:
            return False
        if cluster not in self._chosen:
            chosen = self.choose(cluster)
            if chosen is not None and not (isinstance(chosen, str) and chosen.strip()):
                raise SettingError(f"The function `name` must return a name as a string, or None, not {chosen!r}.")
            self._chosen[cluster] = (chosen, chosen != self.own_name(cluster))
        return self._chosen[cluster][1]

    def _wording(self, cluster: Part, inside: frozenset[int]) -> _Wording | None:
        if (cluster, inside) not in self._wordings:
            self._wordings[cluster, inside] = self._spell(cluster, inside)
        return self._wordings[cluster, inside]

    def _spell(self, cluster: Part, inside: frozenset[int]) -> _Wording | None:
        if isinstance(cluster, Member):
            lone = self.namer.name(cluster)
            return lone and _Wording(self._words(lone, inside), lone.plural)
        name, given, inside = self.entities.name(cluster), self.index.notes[cluster].name, inside | {cluster}
        if self._is_chosen(cluster):
            chosen = self._chosen[cluster][0]
            return None if chosen is None else _Wording(chosen, self._number(cluster, chosen))
        if given:
            return _Wording(given, self._number(cluster, given))
        if name is None:
            parts = self.entities.parts(cluster)
            names = [self._wording(part, inside) for part in parts] if inside.isdisjoint(parts) else []
            texts = [part.text for part in names if part]
            return _Wording(self.namer.join(texts), True) if texts and len(texts) == len(parts) else None
        plural = True if name.plural is None and self.entities.parts(cluster) else name.plural
        return _Wording(self._words(name, inside), plural)

    def _number(self, cluster: int, name: str) -> bool | None:
        """A name that was given to one person or thing is singular, even if it ends like a plural, as "lars" does."""
        return False if self.entities.is_singular(cluster) else self.namer.number_of(name)

    def _words(self, name: Name, inside: frozenset[int]) -> str:
        """A name's text, with its own pronouns resolved."""
        words = self.namer.spell(name)
        for edit in self.edits(name.start, name.end, inside) if len(inside) <= _DEEPEST else ():
            inner = self._wording(edit.cluster, inside)
            assert inner is not None
            is_first = edit.start == name.start  # where the edit may have given it a capital
            text = inner.text[0] + edit.text[1:] if is_first else edit.text
            words[edit.start - name.start : edit.end - name.start] = [""] * (edit.end - edit.start)
            words[edit.start - name.start] = text + " " * self.tokens.spaces[edit.end - 1]
        return " ".join(visible("".join(words)).split())
