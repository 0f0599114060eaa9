"""What each cluster is called, which clusters it stands for, and which one a span names."""

from __future__ import annotations

from collections import Counter
from functools import cached_property

from spacy.tokens import Doc, Span, Token

from ..annotations.index import ClusterIndex, index_of
from ..annotations.prose import prose_doc
from ..document import Member
from ..lang import LanguageData, packaged_language
from ..lang.naming import Name, Namer
from ..lang.noun_phrases import conjuncts, names_the_same
from ..lang.tokens import Tokens
from ..scores import PERSON_TYPES

Part = int | Member  # the number of a cluster, or a mention that is in none


class Entities:
    """Answers about clusters by their numbers. Each is worked out once, and holds until `doc.spans` is edited."""

    def __init__(self, index: ClusterIndex, tokens: Tokens, language: LanguageData) -> None:
        self.index, self.tokens, self.language, self.namer = index, tokens, language, Namer(tokens, language)
        self._names: dict[int, Name | None] = {}
        self._parts: dict[int, list[Part]] = {}
        self._ends: dict[int, dict[int, int]] = {}
        self._mains: dict[int, int] = {}
        self._singulars: dict[int, bool] = {}

    @cached_property
    def labels(self) -> list[str]:
        """The commonest type among each cluster's mentions."""
        return [Counter(member.label for member in members).most_common(1)[0][0] for members in self.index.members]

    def is_person(self, cluster: int) -> bool:
        """Whether a cluster has the type of people, in any of the usual sets of types."""
        return self.labels[cluster] in PERSON_TYPES

    def is_singular(self, cluster: int) -> bool:
        """Whether most of a cluster's personal pronouns may be singular."""
        if cluster not in self._singulars:
            pronouns = filter(None, map(self.namer.pronoun, self.index.members[cluster]))
            numbers = Counter(pronoun.number for pronoun in pronouns if pronoun.person)
            self._singulars[cluster] = numbers.total() > 2 * numbers["plural"]
        return self._singulars[cluster]

    def ends(self, cluster: int) -> dict[int, int]:
        """The start of each of a cluster's mentions, by its end."""
        if cluster not in self._ends:
            self._ends[cluster] = {member.end: member.start for member in self.index.members[cluster]}
        return self._ends[cluster]

    def name(self, cluster: int) -> Name | None:
        """The name that the pipeline chose, unless the user has since removed it or added a better one."""
        if cluster not in self._names:
            names = self.namer.rank(self.index.members[cluster])
            if chosen := next((name for name in names if name.member.is_main), None):
                names = [name for name in names if name.member.confidence is None and name.merit > chosen.merit]
            self._names[cluster] = self.namer.best(names) if names else chosen
        return self._names[cluster]

    def main_position(self, cluster: int) -> int:
        """Which of a cluster's mentions names it best."""
        if cluster not in self._mains:
            name, members = self.name(cluster), self.index.members[cluster]
            self._mains[cluster] = members.index(name.member if name else self.namer.stand_in(members))
        return self._mains[cluster]

    def main(self, cluster: Part) -> Member:
        """That mention."""
        if isinstance(cluster, Member):
            return cluster
        return self.index.members[cluster][self.main_position(cluster)]

    def confidence(self, cluster: int, member: Member) -> float:
        """The probability that a mention and its cluster's main mention are one entity.

        The pipeline stores it for the main mention that it chose. For any other, the two mentions' own confidences
        give an estimate. Format 1 has only the mention's own.
        """
        if member.confidence is None:
            return 1.0
        if member.naming is None:
            return member.confidence
        if (main := self.main(cluster)).is_main:
            return member.naming
        return round(member.confidence * (1.0 if main.confidence is None else main.confidence), 3)

    def parts(self, cluster: int) -> list[Part]:
        """What a plural stands for: the parts that the pipeline found, or what one of its mentions coordinates."""
        if cluster not in self._parts:
            index = self.index
            joined = (
                conjuncts(self.tokens.lowers, m[:2], [part[:2] for _, part in index.within(*m[:2])], self.language)
                for m in (self.main(cluster), *index.members[cluster])
            )
            found = index.noted_parts(cluster) or [index.by_span[span][0] for span in next(filter(None, joined), [])]
            parts = list(dict.fromkeys(found))
            self._parts[cluster] = parts if len(parts) > 1 and cluster not in parts else []
        return self._parts[cluster]

    @cached_property
    def _by_head(self) -> dict[int, list[tuple[int, Member]]]:
        found: dict[int, list[tuple[int, Member]]] = {}
        for cluster, member in self.index.within(0, len(self.tokens)):
            for head in self.namer.heads(member):
                found.setdefault(head, []).append((cluster, member))
        return found

    def named_by(self, start: int, end: int) -> int | None:
        """The cluster that a range of tokens names: that of the closest mention whose head it holds."""
        if (start, end) in self.index.by_span:
            return self.index.by_span[start, end][0]
        fitting = (
            (abs(member.start - start) + abs(member.end - end), cluster)
            for token in range(start, end)
            for cluster, member in self._by_head.get(token, ())
            if names_the_same(self.tokens.words, (start, end), member[:2], self.language)
        )
        return min(fitting, default=(0, None))[1]


def language_of(doc: Doc) -> LanguageData | None:
    """A Doc on a bare Vocab, as from a DocBin, has no language, and is taken for English."""
    return packaged_language(doc.lang_ or "en")


def entities_of(doc: Doc, prefix: str, *, near: Span | Token | None = None) -> Entities:
    """The entities of a Doc's present clusters. `near` is the part of the Doc that the caller will ask about."""
    index = index_of(doc, prefix, near=near)
    if Entities not in index.derived:
        index.derived[Entities] = Entities(index, Tokens(prose_doc(doc)), language_of(doc) or LanguageData({}))
    return index.derived[Entities]
