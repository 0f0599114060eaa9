"""From the decoder's solution to the clusters that are written to a Doc."""

from __future__ import annotations

from spacy.tokens import Doc, Span

from ..annotations.clusters import ClusterNotes
from ..annotations.prose import holds_code
from ..decoding.confidence import confidences
from ..document import Member
from ..lang.naming import Namer
from ..lang.tokens import Tokens
from ..scores import CERTAIN, Facts, Scores, Solution, group
from ..text.mentions import Mentions
from .naming import name_clusters
from .plurals import Plurals
from .settings import Settings
from .tuning import Tuning


def read_solution(
    doc: Doc,
    mentions: Mentions,
    scores: Scores,
    facts: Facts,
    solution: Solution,
    *,
    settings: Settings,
    tuning: Tuning,
) -> tuple[list[list[Member]], dict[int, ClusterNotes]]:
    """The clusters in text order, and the notes on each by its index."""
    if not len(scores):
        return [], {}
    belief = confidences(scores, solution.entities, settings.calibration or tuning.calibration)
    belief[[end for link in facts.must_link for end in (link.first, link.second)]] = 1.0
    kept = belief >= settings.min_confidence
    kept[[*facts.identified, *facts.attributed]] = True
    kept[holds_code(doc, scores.spans) & (scores.mention < CERTAIN)] = False  # they were there to take code's pronouns
    namer = Namer(Tokens(doc), mentions.language)
    plurals = [p for p in Plurals(namer, scores, mentions, solution) if kept[[p.mention, *p.parts]].all()]
    # A doubtful mention stands only if the program linked it, or if it counts towards a bound.
    stands_alone = ((scores.mention > 0) | bool(facts.min_entities or facts.max_entities)) & settings.singletons
    # A speaker's only "I" needs a cluster to have the speaker's name, and a lone "they" needs one to have parts.
    stands_alone[[*facts.given_names, *(plural.mention for plural in plurals if tuning.lone_plurals)]] = True
    groups = ([mention for mention in members if kept[mention]] for members in group(solution.entities))
    chosen = sorted(members for members in groups if len(members) > 1 or (members and stands_alone[members[0]]))

    spans, heads = scores.spans.tolist(), mentions.words.tokens[mentions.heads].tolist()
    labels, determiners = [(*scores.labels, "")[n] for n in solution.types.tolist()], mentions.clauses.determiners
    beliefs = [round(value, 3) for value in belief.tolist()]
    clusters = [
        [Member(spans[m][0], spans[m][1], labels[m], heads[m], beliefs[m], determiners.get(m)) for m in members]
        for members in chosen
    ]
    clusters, notes = name_clusters(clusters, namer, scores, facts, tuning, plurals=plurals)
    places = {mention: place for place, members in enumerate(chosen) for mention in members}
    for plural in reversed(plurals):  # so that the first in a cluster holds
        if (place := places.get(plural.mention)) is not None:
            whole, *parts = (Span(doc, spans[m][0], spans[m][1], labels[m]) for m in (plural.mention, *plural.parts))
            notes[place] = notes[place].with_parts(whole, parts)
    return clusters, notes
