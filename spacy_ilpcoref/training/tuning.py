"""Choosing the decoder's weights, and calibrating the confidences, on development data."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import spacy

from ..annotations.clusters import read_clusters
from ..annotations.corpus import source_of
from ..annotations.coverage import Coverage, comparable, coverage_of
from ..decoding.confidence import evidence
from ..errors import SettingError
from ..evaluation.analysis import Clusters, membership
from ..evaluation.figures import spans_of
from ..evaluation.gold import GOLD_MENTIONS, GoldCorpus
from ..metrics import Evaluation, evaluate
from ..pipeline.decoders import UNTUNED, joint
from ..pipeline.inner import find_scorers
from ..pipeline.tuning import Tuning, read_tuning, write_tuning
from ..scores import Facts, Scores, Solution, group
from .documents import Documents
from .regression import logistic_regression

# How much work the solver does. "low" suits scorers about as quick as the decoder, and "high" suits a transformer.
EFFORTS: dict[str, dict[str, float]] = {
    "low": {"max_full": 25, "contraction": 0.5, "max_component": 8},
    "high": {"max_full": 50, "contraction": 0.9, "max_component": 30},
}
CHOICES = {
    "link_shift": (-2.0, -1.5, -1.0, -0.5, 0.0, 0.5, 1.0, 1.5),
    "doubt_weight": (0.0, 1.0, 3.0, 6.0, 12.0),
    "pair_weight": (0.01, 0.02, 0.04, 0.06, 0.09, 0.14),
    "pair_shift": (0.0, 0.5, 1.0, 1.5, 2.0, 2.5),
    "support_weight": (0.0, 1.0, 2.0, 4.0),
    "blend": (0.0, 0.25, 0.5),
    "pair_decay": (0.0, 0.25, 0.5, 0.75),
    "anaphoricity_weight": (0.0, 0.1, 0.2, 0.4, 0.8),
    "type_weight": (0.1, 0.3, 0.6, 1.2),
    "same_name_bonus": (0.0, 1.0, 2.0, 4.0),
}
_ATTRIBUTE_CHOICES = (0.0, 0.3, 0.6, 1.2, 2.4)
# These gain only together, so no change of one weight at a time would find them.
_SECOND_START = {"pair_weight": 0.06, "pair_decay": 0.5, "blend": 0.25, "support_weight": 1.0}
ONLY_LINKS = (
    "The dev data has the coverage 'links', which cannot show a wrong link to an unmarked phrase. "
    "So it does not tune the decoder's weights or the calibration."
)
_LEAST_GAIN, _LEAST_MENTIONS = 0.0005, 3  # a gain on dev that is smaller, or worth fewer mentions, is noise


class Scored(NamedTuple):
    """One document, ready for any decoder."""

    name: str
    scores: Scores
    facts: Facts
    key: Clusters
    coverage: Coverage = Coverage.COMPLETE

    def clusters(self, solution: Solution) -> list[list[tuple[int, int]]]:
        """The spans of each entity. A doubtful mention that stays alone is left out, as `ilp_coref` leaves it."""
        spans = [(start, end) for start, end in self.scores.spans.tolist()]
        kept = (
            members for members in group(solution.entities) if len(members) > 1 or self.scores.mention[members[0]] > 0
        )
        return [[spans[member] for member in members] for members in kept]

    def judged(self, clusters: list[list[int]]) -> list[list[int]]:
        """The clusters of mention numbers that the key can call right or wrong."""
        if self.coverage == Coverage.COMPLETE:
            return clusters
        marked, spans = set().union(*spans_of(self.key)), list(map(tuple, self.scores.spans.tolist()))
        linked = [members for members in clusters if len(members) > 1]
        return [ms for ms in linked if self.coverage == Coverage.CHAINS or any(spans[m] in marked for m in ms)]


def score_corpus(
    scores: str, corpus: Path | Documents, *, gold: bool = False, lang: str = "en", **settings: Any
) -> list[Scored]:
    """Run the scorers once, on a DocBin or on the examples of a reader."""
    nlp = spacy.blank(lang)
    config = {"scores": scores, "keep_scores": True, "decoder": {"@misc": "spacy-ilpcoref.BestFirst.v1"}}
    nlp.add_pipe("ilp_coref", config=config | {"mentions": GOLD_MENTIONS if gold else None} | settings)
    scored = []
    for example in corpus(nlp) if callable(corpus) else GoldCorpus(corpus, gold)(nlp):
        doc = nlp(example.predicted)
        found, facts = doc._.coref.kept_scores()
        key = read_clusters(example.reference)
        scored.append(Scored(source_of(doc, "name"), found, facts, key, coverage_of(example.reference)))
    return scored


def judge(documents: Sequence[Scored], solutions: Sequence[Solution], *, singletons: bool = True) -> Evaluation:
    """Score a solution of each document against its key."""
    sides = (
        comparable(spans_of(document.key), document.clusters(solution), document.coverage)
        for document, solution in zip(documents, solutions)
    )
    return evaluate(sides, singletons=singletons)


def decode(documents: Sequence[Scored], decoder: Callable[[Scores, Facts], Solution]) -> list[Solution]:
    """Run a decoder on each document."""
    return [decoder(document.scores, document.facts) for document in documents]


def tune(
    corpora: Sequence[Sequence[Scored]], report: Callable[[str], None], *, start: dict[str, float] | None = None
) -> dict[str, float]:
    """One pass of coordinate ascent on CoNLL F1, from the settings `start`. Each corpus weighs by its mentions.

    A weight steps through its choices for as long as that gains, so most take two runs of the decoder. These runs
    have the low effort, which is several times as quick. The result must then beat `start` at the effort of `start`.
    """
    sizes = [1 + sum(len(document.scores) for document in documents) for documents in corpora]
    singletons = [any(len(members) == 1 for d in documents for members in d.key) for documents in corpora]
    first = best = UNTUNED | (start or {})
    highest = -np.inf

    def improves(change: dict[str, float], effort: dict[str, float] = EFFORTS["low"]) -> bool:
        nonlocal best, highest
        decoder = _joint(best | change | effort)
        f1s = [judge(part, decode(part, decoder), singletons=kept).f1() for part, kept in zip(corpora, singletons)]
        merit = float(np.average(f1s, weights=sizes))
        if is_better := merit > highest + max(_LEAST_GAIN, _LEAST_MENTIONS / sum(sizes)):
            best, highest = best | change, merit
        report(f"{' '.join(f'{100 * f1:.2f}' for f1 in f1s)}  {'kept' if is_better else '    '}  {change or best}")
        return is_better

    improves({})
    improves(_SECOND_START)
    predicted = {f"{name}_weight" for documents in corpora for d in documents for name in d.scores.attributes}
    for name, values in (CHOICES | {name: _ATTRIBUTE_CHOICES for name in UNTUNED if name in predicted}).items():
        current = best[name]
        for direction in ([v for v in values if v > current], [v for v in reversed(values) if v < current]):
            for value in direction:
                if not improves({name: value}):
                    break
            if best[name] != current:
                break
    if best != first and first != first | EFFORTS["low"]:
        changes, best, highest = {name: best[name] for name in best if best[name] != first[name]}, first, -np.inf
        report("At the scorers' own effort:")
        improves({}, {})
        improves(changes, {})
    return best


def fit(
    scores: str,
    corpora: Sequence[Path | Documents],
    report: Callable[[str], None],
    *,
    lang: str = "en",
    effort: str | None = None,
    write: bool = False,
) -> Tuning:
    """Fit all of a set of scorers' tuning, starting from what they have. `write` stores it in their folder.

    `effort` names one of EFFORTS, which then becomes part of the tuning. A corpus of links alone is left out.
    """
    if effort is not None and effort not in EFFORTS:
        raise SettingError(f"The solver's effort is one of {list(EFFORTS)}, not {effort!r}.")
    folder = find_scorers(scores)
    before = read_tuning(folder)
    scored = [score_corpus(scores, path, lang=lang) for path in corpora]
    telling = [documents for documents in scored if all(d.coverage != Coverage.LINKS for d in documents)]
    if len(telling) < len(scored):
        report(ONLY_LINKS)
    fitted = replace(before, decoder=before.decoder | (EFFORTS[effort] if effort else {}))
    if telling:
        weights = tune(telling, report, start=fitted.decoder)
        calibration = calibrate(telling[0], decode(telling[0], _joint(weights)), prior=before.calibration)
        fitted = replace(before, decoder=weights, calibration=calibration)
    if write:
        write_tuning(fitted, folder)
    return fitted


def _joint(settings: dict[str, Any]) -> Callable[[Scores, Facts], Solution]:
    return joint(**settings)


def calibrate(documents: Sequence[Scored], solutions: Sequence[Solution], *, prior: Any = 0.0) -> list[float]:
    """The weights of the mentions' confidences, which with little data stay near `prior`."""
    rows, right = [], []
    for document, solution in zip(documents, solutions):
        spans = [(start, end) for start, end in document.scores.spans.tolist()]
        clusters = document.judged(group(solution.entities))
        rows.append(evidence(document.scores, solution.entities)[[m for members in clusters for m in members]])
        right += [
            flag for flags in membership(document.key, [[spans[m] for m in ms] for ms in clusters]) for flag in flags
        ]
    return logistic_regression(np.vstack(rows), right, prior)
