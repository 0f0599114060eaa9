"""The figures that `spacy train` and `spacy evaluate` print."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from spacy.training import Example

from ..annotations.clusters import DEFAULT_PREFIX, Member, read_clusters
from ..annotations.coverage import Coverage, comparable, coverage_of
from ..annotations.gold import gold_clusters
from ..annotations.scores import MENTIONS, offsets
from ..decoding.greedy import best_antecedents
from ..metrics import evaluate
from ..scores import connect, group

Figures = dict[str, float | None]


def spans_of(clusters: Iterable[Iterable[Member]]) -> list[set[tuple[int, int]]]:
    """A span that stands in several clusters counts in the first."""
    seen: set[tuple[int, int]] = set()
    result = []
    for members in clusters:
        result.append({(member.start, member.end) for member in members} - seen)
        seen |= result[-1]
    return result


def score_clusters(
    examples: Iterable[Example], *, prefix: str = DEFAULT_PREFIX, singletons: bool = True, **_: Any
) -> dict[str, Any]:
    """`spacy evaluate` prints only keys that it knows, so the figures also stand as its table of a spans key."""
    sides = [
        comparable(
            spans_of(gold_clusters(example, prefix) or gold_clusters(example)),
            spans_of(read_clusters(example.predicted, prefix)),
            coverage_of(example.reference),
        )
        for example in examples
    ]
    figures = evaluate(sides, singletons=singletons).figures()
    known = any(key for key, _ in sides)
    names = ("muc", "bcub", "ceafm", "ceafe", "lea", "conll", "mela")
    flat = {f"coref_{name}_{part}": figures[name][part] if known else None for name in names for part in "prf"}
    return {**flat, "spans_coref_per_type": {name: figures[name] for name in names} if known else None}


def _annotated(
    examples: Iterable[Example], key: str
) -> Iterator[tuple[Any, list[tuple[int, int]], list[list[Member]], Coverage]]:
    """Each example's scores, predicted spans, gold clusters and their coverage."""
    for example in examples:
        if MENTIONS in example.predicted.spans and (not key or key in example.predicted.spans[MENTIONS].attrs):
            spans = example.predicted.spans[MENTIONS]
            found = [(start, end) for start, end in offsets(spans).tolist()]
            yield spans.attrs, found, gold_clusters(example), coverage_of(example.reference)


def score_mentions(examples: Iterable[Example], **_: Any) -> Figures:
    """Over the mentions that are likelier than not. Under partial labels, an unmarked one is no error."""
    sides = []
    for attrs, spans, gold, coverage in _annotated(examples, "mention"):
        likely = [[span] for span, logit in zip(spans, attrs["mention"]) if logit > 0]
        sides.append(comparable(spans_of(gold), likely, coverage if coverage == Coverage.COMPLETE else Coverage.LINKS))
    figures = evaluate(sides).figures()["mentions"]
    return {f"coref_mentions_{part}": figures[part] if sides else None for part in "prf"}


def score_anaphoricity(examples: Iterable[Example], **_: Any) -> Figures:
    """Accuracy over the predicted mentions that are right."""
    hits = []
    for attrs, spans, gold, _coverage in _annotated(examples, "anaphoricity"):
        anaphoric = {
            m[:2]: i > 0 for members in gold for i, m in enumerate(sorted(members, key=lambda m: (m[0], -m[1])))
        }
        hits += [
            anaphoric[span] == (logit > 0) for span, logit in zip(spans, attrs["anaphoricity"]) if span in anaphoric
        ]
    return {"coref_anaphoricity_acc": float(np.mean(hits)) if hits else None}


def score_entity_type(examples: Iterable[Example], **_: Any) -> Figures:
    """Accuracy over the predicted mentions that are right and have a type."""
    hits = []
    for attrs, spans, gold, _coverage in _annotated(examples, "types"):
        label = {m[:2]: m.label for members in gold for m in members if m.label}
        hits += [
            label[span] == attrs["labels"][row.argmax()] for span, row in zip(spans, attrs["types"]) if span in label
        ]
    return {"coref_type_acc": float(np.mean(hits)) if hits else None}


def score_pairwise(examples: Iterable[Example], **_: Any) -> Figures:
    """The CoNLL F1 of best-first linking, with singletons, which needs no other scorer and no solver."""
    sides = []
    for attrs, spans, gold, coverage in _annotated(examples, "rank"):
        chosen = best_antecedents(attrs["rank"], attrs["anaphor"])
        chosen = chosen[attrs["rank"][chosen] > 0]
        clusters = group(connect(len(spans), attrs["antecedent"][chosen].tolist(), attrs["anaphor"][chosen].tolist()))
        likely = attrs.get("mention", np.ones(len(spans))) > 0
        found = [[spans[m] for m in members] for members in clusters if len(members) > 1 or likely[members[0]]]
        sides.append(comparable(spans_of(gold), found, coverage))
    return {"coref_pairwise_f": evaluate(sides).f1() if sides else None}
