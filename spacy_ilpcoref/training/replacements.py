"""Fitting the confidence of replacements, and the threshold below which resolved text abstains."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import spacy
from spacy.tokens import Doc

from ..annotations.clusters import read_clusters, read_record, write_clusters
from ..annotations.corpus import to_doc
from ..errors import FormatError, SettingError
from ..evaluation.gold import bare_copy
from ..evaluation.replacements import Key, Outcome, calibration, figures, outcomes
from ..formats.registry import read_corpus
from ..lang.idioms import is_fixed
from ..output.entities import entities_of
from ..pipeline.candidates import KINDS, Candidates
from ..pipeline.inner import find_scorers
from ..pipeline.naming import choose, name_clusters
from ..pipeline.tuning import Tuning, read_tuning, write_tuning
from ..scores import Array
from .regression import logistic_regression

_THRESHOLDS = [step / 100 for step in range(50, 100)]
# The deviation of the prior on each weight. It is narrow, since one entity's pronouns are right or wrong together.
_SPREAD = 0.2


class Resolved(NamedTuple):
    """A document with the pipeline's response, which has its kept scores."""

    reference: Doc
    doc: Doc


class _Table:
    """One document's rows of evidence, and which of them are right."""

    def __init__(self, resolved: Resolved, *, is_complete: bool) -> None:
        reference, doc = resolved
        found, key = entities_of(doc, doc._.coref.prefix), Key(reference)
        scores, facts = doc._.coref.kept_scores()
        self.candidates = table = Candidates(found.namer, scores, facts, found.index.members)
        self.evidence = table.evidence()
        self.is_right, self.is_judged = np.zeros((2, len(table.kinds)), dtype=bool)
        for members, options in zip(found.index.members, table.by_cluster):
            for _, name, rows in options:
                for row, member in enumerate(members, rows.start):
                    if name is None or member == name.member:
                        continue
                    pronoun = found.namer.pronoun(member)
                    if pronoun and (
                        "reflexive" in pronoun.roles or is_fixed(found.tokens, member.start, found.language)
                    ):
                        continue
                    self.is_right[row] = key.is_right(member, name.member, exact=is_complete)
                    self.is_judged[row] = is_complete or table.kinds[row] == 0

    def chosen(self, tuning: Tuning) -> Array:
        """Whether each row is judged, and under the name that this tuning chooses."""
        rows, confidences = np.zeros_like(self.is_judged), self.candidates.confidences(tuning.naming)
        for options in filter(None, self.candidates.by_cluster):
            rows[choose(self.candidates, options, confidences).rows] = True
        return rows & self.is_judged


def fit_naming(corpora: Sequence[Sequence[Resolved]], start: Tuning) -> Tuning:
    """Logistic regression for each kind of mention, around the weights of `start`.

    The weights also choose the names, so they are fitted on all candidates, and then again on the chosen ones.
    The first corpus, which is complete, weighs as much as all others together.
    """
    tables = [[_Table(each, is_complete=not place) for each in corpus] for place, corpus in enumerate(corpora)]
    flat = [table for corpus in tables for table in corpus]
    names = sorted({name for table in flat for name in table.evidence})
    features = np.vstack([np.array([t.evidence.get(n, np.zeros(len(t.is_right))) for n in names]).T for t in flat])
    right, kinds = np.concatenate([t.is_right for t in flat]), np.concatenate([t.candidates.kinds for t in flat])
    is_first = np.arange(len(right)) < sum(len(table.is_right) for table in tables[0])
    tuning, used = start, np.concatenate([table.is_judged for table in flat])
    for _ in range(3):
        naming = {}
        for number, kind in enumerate(KINDS):
            rows, prior = used & (kinds == number), np.array([start.naming[kind].get(name, 0.0) for name in names])
            share = min((rows & is_first).sum() / max((rows & ~is_first).sum(), 1), 1)
            counts = np.where(is_first[rows], 1, share) * _SPREAD**2
            naming[kind] = dict(zip(names, logistic_regression(features[rows], right[rows], prior, counts)))
        tuning = replace(start, naming=naming)
        used = np.concatenate([table.chosen(tuning) for table in flat])
    return tuning


def outcomes_under(tuning: Tuning, corpus: Sequence[Resolved], *, exact: bool) -> Iterator[Outcome]:
    """Name each Doc's clusters anew, and judge its replacements."""
    for reference, doc in corpus:
        prefix = doc._.coref.prefix
        found, (scores, facts) = entities_of(doc, prefix), doc._.coref.kept_scores()
        clusters, notes = name_clusters(read_clusters(doc, prefix), found.namer, scores, facts, tuning)
        write_clusters(doc, prefix, clusters, read_record(doc, prefix), notes=notes)
        yield from outcomes(reference, doc, exact=exact)


def lowest_threshold(corpora: Sequence[Sequence[Outcome]], precision: float) -> float:
    """The lowest, from one half up, at which the first corpus and the mean of all come closest to a precision."""

    def worst(threshold: float) -> float:
        shares = [figures(found, threshold)["precision"] or 0.0 for found in corpora]
        return min(precision, shares[0], sum(shares) / len(shares))

    return max(_THRESHOLDS, key=worst)


def fit(
    scores: str,
    corpora: Sequence[Path],
    report: Callable[[str], None],
    *,
    lang: str = "en",
    precision: float = 0.87,
    held_out: Path | None = None,
    write: bool = False,
) -> Tuning:
    """Fit the naming and the threshold of a set of scorers. `write` stores them with the rest of their tuning.

    The first corpus marks all mentions. The others need only mark third-person pronouns and their entities.
    `held_out` marks all mentions too. It fits nothing, and must reach the precision in place of the first corpus.
    """
    if not 0 < precision < 1:
        raise SettingError(f"The precision is a share between 0 and 1, such as 0.9, not {precision}.")
    nlp = spacy.blank(lang)
    nlp.add_pipe("ilp_coref", config={"scores": scores, "keep_scores": True})
    paths = [*corpora, *([held_out] if held_out else [])]
    references = [[to_doc(document, nlp.vocab) for document in read_corpus(path)] for path in paths]
    for path, docs in zip(paths, references):
        if not any(map(read_clusters, docs)):
            raise FormatError(f"{path}: holds no mention to fit to. Check the file and its format.")
    resolved = [list(map(Resolved, docs, nlp.pipe(map(bare_copy, docs)))) for docs in references]
    if not any(read_clusters(doc) for _, doc in resolved[0]):
        raise FormatError(f"{corpora[0]}: the scorers link nothing in it, so there is nothing to fit. Give more text.")
    tuning = fit_naming(resolved[: len(corpora)], replace(read_tuning(find_scorers(scores)), naming=Tuning().naming))
    found = [
        list(outcomes_under(tuning, corpus, exact=place in (0, len(corpora)))) for place, corpus in enumerate(resolved)
    ]
    judged = [found[-1], *found[:-1]] if held_out else found
    tuning = replace(tuning, threshold=lowest_threshold(judged, precision), lone_plurals=True)
    for path, each in zip(paths, found):
        report(f"{path}: calibration error {calibration(each) or 0:.3f}")
        for threshold in sorted({0, 0.5, 0.6, 0.7, 0.8, 0.9, tuning.threshold}):
            row, mark = figures(each, threshold), "  chosen" * (threshold == tuning.threshold)
            report(
                f"  from {threshold:.2f}: {row['precision'] or 0:6.1%} right, {row['reach'] or 0:6.1%} reached{mark}"
            )
    if write:
        write_tuning(tuning, find_scorers(scores))
    return tuning
