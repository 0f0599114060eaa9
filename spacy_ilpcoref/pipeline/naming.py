"""Choosing the mention that names each cluster, and noting how sure each other mention is of that name."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..annotations.clusters import ClusterNotes
from ..decoding.sampling import together
from ..document import Member
from ..lang.naming import Namer
from ..scores import Array, Facts, Scores, connect
from .candidates import Candidate, Candidates
from .plurals import Plural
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
        is_pronoun = candidates.is_pronoun[rows]
        assert name is not None
        merit = _PROPER * name.proper + _MERIT * sum(name.merit[1:]) - _EARLIER * place
        return merit + confidences[rows][is_pronoun if is_pronoun.any() else is_other].mean()

    return options[max(range(len(options)), key=worth)]


def name_clusters(
    clusters: Sequence[Sequence[Member]],
    namer: Namer,
    scores: Scores,
    facts: Facts,
    tuning: Tuning,
    *,
    plurals: Sequence[Plural] = (),
) -> tuple[list[list[Member]], dict[int, ClusterNotes]]:
    """The clusters with their main mentions and each mention's `naming`, and the notes to store with them."""
    if not clusters:
        return [], {}
    candidates = Candidates(namer, scores, facts, clusters)
    confidences, is_hinted = _confidences(candidates, facts, tuning)
    numbers = [[candidates.numbers[member[:2]] for member in members] for members in clusters]
    naming, mains, nameless, notes = np.ones(len(scores)), set(), {}, {}
    for place, (own, options) in enumerate(zip(numbers, candidates.by_cluster)):
        main, name = own[0], None
        if options:  # a name that the user linked to a pronoun goes before any other
            hinted = [o for o in options if (is_hinted[o.rows] & candidates.is_pronoun[o.rows]).any()]
            main, name, rows = choose(candidates, hinted or options, confidences)
            naming[own] = confidences[rows]
        mains.add(main)
        notes[place] = ClusterNotes(tuning.threshold)
        if (given := next((number for number in own if number in facts.given_names), None)) is not None:
            notes[place] = notes[place]._replace(name=facts.given_names[given])
            naming[own] = _ATTRIBUTED * together(candidates.draws, np.array(own), np.full(len(own), given))
            naming[[number for number in own if number in facts.identified]] = 1.0
        elif name is None:
            nameless[own[0]] = own
    for first, parts, confidence in plurals:
        if confidence is not None and (own := nameless.get(first, [])):  # its parts will name it
            joined = together(candidates.draws, np.array(own), np.full(len(own), first))
            naming[own] = confidence * naming[parts].prod() * joined
    linked = {end for link in facts.must_link for end in (link.first, link.second)} | facts.identified
    values = naming.round(3).tolist()
    return [
        [m._replace(naming=values[n], is_main=n in mains, is_linked=n in linked) for m, n in zip(members, own)]
        for members, own in zip(clusters, numbers)
    ], notes


def _confidences(candidates: Candidates, facts: Facts, tuning: Tuning) -> tuple[Array, Array]:
    """For each row of the table, its confidence, and whether the user linked its mention to its name."""
    own, names, confidences = candidates.mentions, candidates.names, candidates.confidences(tuning.naming)
    if told := list(facts.attributed | facts.identified):
        is_told = np.isin(own, told) & np.isin(names, told)
        confidences[is_told] = np.maximum(confidences[is_told], _ATTRIBUTED)
    links = facts.must_link
    blocks = connect(len(candidates.scores), (link.first for link in links), (link.second for link in links))
    is_hinted = (blocks[own] == blocks[names]) & (own != names)
    return np.where(is_hinted, 1.0, confidences), is_hinted
