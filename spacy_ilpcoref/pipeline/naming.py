"""Choosing the mention that names each cluster, and noting how sure each other mention is of that name."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..annotations.clusters import ClusterNotes
from ..document import Member
from ..lang.naming import Namer
from ..scores import Array, Facts, Scores, connect
from .candidates import Candidate, Candidates
from .tuning import Tuning

# What a name may lose in mean confidence and still be chosen: if it is proper, and for each other point of merit.
_PROPER, _MERIT, _EARLIER = 0.25, 0.1, 0.01
_ATTRIBUTED = 0.97  # the confidence of a pronoun whose person the layout of a transcript or a mail tells


def choose(candidates: Candidates, options: Sequence[Candidate], confidences: Array) -> Candidate:
    """The name that serves a cluster's pronouns best, or with no pronouns, its other mentions."""
    if len(options) == 1:
        return options[0]

    def worth(place: int) -> float:
        _, name, rows = options[place]
        is_other = candidates.mentions[rows] != candidates.names[rows]
        is_pronoun = candidates.kinds[rows] < 2
        assert name is not None
        merit = _PROPER * name.proper + _MERIT * sum(name.merit[1:]) - _EARLIER * place
        return merit + confidences[rows][is_pronoun if is_pronoun.any() else is_other].mean()

    return options[max(range(len(options)), key=worth)]


def name_clusters(
    clusters: Sequence[Sequence[Member]], namer: Namer, scores: Scores, facts: Facts, tuning: Tuning
) -> tuple[list[list[Member]], dict[int, ClusterNotes]]:
    """The clusters with their main mentions and each mention's `naming`, and the notes to store with them."""
    if not clusters:
        return [], {}
    candidates = Candidates(namer, scores, facts, clusters)
    confidences = candidates.confidences(tuning.naming)
    blocks = connect(len(scores), (link.first for link in facts.must_link), (link.second for link in facts.must_link))
    linked = {end for link in facts.must_link for end in (link.first, link.second)} | facts.identified
    own, names, told = candidates.mentions, candidates.names, list(facts.attributed | facts.identified)
    if facts.attributed:
        is_told = np.isin(own, told) & np.isin(names, told)
        confidences[is_told] = np.maximum(confidences[is_told], _ATTRIBUTED)
    is_hinted = (blocks[own] == blocks[names]) & (own != names)
    confidences[is_hinted] = 1.0
    named, notes = [], {}
    for place, (members, options) in enumerate(zip(clusters, candidates.by_cluster)):
        numbers = [candidates.numbers[member[:2]] for member in members]
        given = next((number for number in numbers if number in facts.given_names), None)
        main, values = numbers[0], [1.0]
        if options:  # a name that the user linked to a pronoun goes before any other
            hinted = [o for o in options if (is_hinted[o.rows] & (candidates.kinds[o.rows] < 2)).any()]
            main, _, rows = choose(candidates, hinted or options, confidences)
            values = confidences[rows].tolist()
        if given is not None:
            values = [
                1.0 if n in facts.identified else _ATTRIBUTED if n in facts.attributed else min(v, m.confidence or 0)
                for n, v, m in zip(numbers, values, members)
            ]
        named.append(
            [
                member._replace(naming=round(value, 3), is_main=number == main, is_linked=number in linked)
                for member, number, value in zip(members, numbers, values)
            ]
        )
        notes[place] = ClusterNotes(tuning.threshold, name="" if given is None else facts.given_names[given])
    return named, notes
