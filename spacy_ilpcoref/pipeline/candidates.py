"""The mentions that could name each cluster, and the evidence that each of its other mentions is their entity."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..decoding.sampling import draw_entities, together
from ..document import Member
from ..lang import Pronoun
from ..lang.naming import Name, Namer
from ..scores import PERSON_TYPES, Array, Facts, Scores, log_softmax, sigmoid

KINDS = ("third_person", "first_or_second_person", "phrase")  # of mention. Each has its own weights.
_MOST_NAMES, _MOST_ALIKE = 6, 3
_VAGUE_TYPES = ("abstract", "event", "time")


class Candidate(NamedTuple):
    """A mention that could name its cluster."""

    mention: int  # its index in the scores
    name: Name | None  # None if no mention of the cluster can take a pronoun's place
    rows: slice  # of the table, one for each member of the cluster in turn


class _Row(NamedTuple):
    """What the words tell about one mention under one name."""

    mention: int
    name: int
    near: int  # the closest mention before it that could be a name, or else the name
    kind: int
    is_neuter: bool
    is_plural: bool
    is_possessive: bool
    like_pronouns: float  # the share of the cluster's pronouns that have its person, gender and number
    has_same_head: bool
    near_has_same_head: bool
    number_differs: bool
    # The same for all mentions under one name:
    name_is_proper: bool
    name_is_plural: bool
    name_is_bare: bool
    name_is_cut: bool
    name_length: float
    name_share: float  # the share of the cluster's names that have its head
    size: float
    is_person: bool
    is_vague: bool


class Candidates:
    """A table of every mention under every candidate of its cluster."""

    def __init__(self, namer: Namer, scores: Scores, facts: Facts, clusters: Sequence[Sequence[Member]]) -> None:
        self.namer, self.scores = namer, scores
        self.numbers = {(start, end): number for number, (start, end) in enumerate(scores.spans.tolist())}
        self._rows: list[_Row] = []
        self._beliefs, entities = np.ones(len(scores)), -1 - np.arange(len(scores))
        for number, members in enumerate(clusters):
            for member in members:
                entities[self.numbers[member[:2]]] = number
                self._beliefs[self.numbers[member[:2]]] = 1 if member.confidence is None else member.confidence
        self.by_cluster = [self._add(members) if len(members) > 1 else [] for members in clusters]
        self.table = _Row(*np.array(self._rows, dtype=np.float32).reshape(-1, len(_Row._fields)).T)
        self.mentions, self.names, self._near, self.kinds = (np.asarray(c, np.int64) for c in self.table[:4])
        self.is_pronoun = self.kinds != KINDS.index("phrase")
        links = (*facts.must_link, *facts.grammar_must_link)
        self.draws = draw_entities(scores, [link for link in links if entities[link.first] == entities[link.second]])

    def _add(self, members: Sequence[Member]) -> list[Candidate]:
        namer, lowers, names = self.namer, self.namer.tokens.lowers, self.namer.rank(members)
        numbers, pronouns = [self.numbers[m[:2]] for m in members], [namer.pronoun(m) for m in members]
        heads = {self.numbers[name.member[:2]]: lowers[name.head] for name in names}
        head_counts, forms = Counter(heads.values()), Counter(_form(p) for p in pronouns if p and p.person)
        candidates, shortlist = [], list[Name | None](self._shortlist(names))
        for name in shortlist or [None]:
            main = name.member if name else namer.stand_in(members)
            near = target = self.numbers[main[:2]]
            head, plural = heads.get(target, ""), name.plural if name else None
            shared = (
                bool(name and name.proper),
                bool(plural),
                bool(name and not name.proper and lowers[name.start] not in namer.language.function_words),
                bool(name and name.end < main.end - 1),
                np.log(main.end - main.start),
                head_counts[head] / max(len(heads), 1),
                np.log(len(members)),
                main.label in PERSON_TYPES,
                main.label in _VAGUE_TYPES,
            )
            candidates.append(Candidate(target, name, slice(len(self._rows), len(self._rows) + len(members))))
            for number, pronoun in zip(numbers, pronouns):
                person, gender, count = _form(pronoun) if pronoun else ("", "", "")
                own = (
                    0 if person == "3" else 1 if person else 2,
                    gender == "neuter",
                    count == "plural",
                    bool(pronoun and pronoun.roles == {"determiner"}),
                    forms[person, gender, count] / max(forms.total(), 1),
                    heads.get(number) == head,
                    heads.get(near) == head,
                    bool(count) and plural is not None and plural != (count == "plural"),
                )
                self._rows.append(_Row(number, target, near, *own, *shared))
                near = number if number in heads else near
        return candidates

    def _shortlist(self, names: Sequence[Name]) -> list[Name]:
        """The best few of some ranked names. Of those that read alike, the surest stay."""
        alike: dict[tuple[str, ...], list[Name]] = {}
        for name in names:
            alike.setdefault(self.namer.key(name), []).append(name)
        chosen = []
        for group in alike.values():
            shortest = min(name.member.end - name.member.start for name in group)  # "Acme" goes before "Acme's"
            first, *others = (name for name in group if name.member.end - name.member.start == shortest)
            chosen += [first, *sorted(others, key=lambda name: -(name.member.confidence or 0))[: _MOST_ALIKE - 1]]
        return chosen[:_MOST_NAMES]

    def evidence(self) -> dict[str, Array]:
        """Each feature, with a value for each row. Stored weights go by these names."""
        scores, table, own, name, near = self.scores, self.table, self.mentions, self.names, self._near
        joined, starts = together(self.draws, own, name), scores.spans[:, 0]
        (pair, is_scored), (near_pair, _) = self._pair(own, name), self._pair(own, near)
        types, belief = np.exp(log_softmax(scores.types)) if scores.labels else scores.types, _logit(self._beliefs)
        features = {field: np.asarray(getattr(table, field)) for field in _Row._fields[4:]} | {
            "bias": np.ones(len(own)),
            "joined": joined,
            "joined_odds": _logit(joined),
            "joined_odds_if_neuter": _logit(joined) * table.is_neuter,
            "joined_odds_if_plural": _logit(joined) * table.is_plural,
            "joined_odds_of_near": _logit(together(self.draws, own, near)),
            "pair": pair,
            "pair_is_scored": is_scored,
            "pair_of_near": near_pair,
            "belongs": belief[own],
            "name_belongs": belief[name],
            "mention": np.clip(scores.mention[own], -3, 7),
            "name_mention": np.clip(scores.mention[name], -3, 7),
            "anaphoricity": np.clip(scores.anaphoricity[own], -6, 6),
            "name_follows": name > own,
            "distance": np.log1p(np.abs(starts[own] - starts[name])),
            "rivals": np.log1p(np.minimum(own, 30)),  # few mentions come before one near the start
            "same_type": (types[own] * types[name]).sum(axis=1),
        }
        return features | {f"same_{key}": (p[own] * p[name]).sum(axis=1) for key, p in scores.attributes.items()}

    def _pair(self, one: Array, other: Array) -> tuple[Array, Array]:
        """The pairwise scorer's log-odds or 0, and whether it scored the pair."""
        scores, earlier, later = self.scores, np.minimum(one, other), np.maximum(one, other)
        if not len(scores.pair):
            return np.zeros(len(one)), np.zeros(len(one))
        keys, sought = scores.anaphor.astype(np.int64) * len(scores) + scores.antecedent, later * len(scores) + earlier
        places = np.minimum(keys.searchsorted(sought), len(keys) - 1)
        return np.clip(scores.pair[places], -6, 6) * (keys[places] == sought), keys[places] == sought

    def confidences(self, weights: Mapping[str, Mapping[str, float]]) -> Array:
        """For each row, the probability that the mention and the name are one entity, under each kind's weights."""
        odds = np.zeros(len(self.kinds))
        for feature, values in self.evidence().items():
            odds += values * np.array([weights[kind].get(feature, 0.0) for kind in KINDS])[self.kinds]
        return np.where(self.mentions == self.names, 1.0, sigmoid(odds))


def _form(pronoun: Pronoun) -> tuple[str, str, str]:
    return pronoun.person, pronoun.gender, pronoun.number


def _logit(probability: Array) -> Array:
    probability = np.clip(probability, 0.01, 0.99)
    return np.log(probability / (1 - probability))
