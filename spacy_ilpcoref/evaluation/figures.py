"""The figures that `spacy train` and `spacy evaluate` print."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from spacy.training import Example

from ..annotations.clusters import DEFAULT_PREFIX, Member, read_clusters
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
        (gold_clusters(example, prefix) or gold_clusters(example), read_clusters(example.predicted, prefix))
        for example in examples
    ]
    figures = evaluate(
        ((spans_of(key), spans_of(response)) for key, response in sides), singletons=singletons
    ).figures()
    known = any(key for key, _ in sides)
    names = ("muc", "bcub", "ceafm", "ceafe", "lea", "conll", "mela")
    flat = {f"coref_{name}_{part}": figures[name][part] if known else None for name in names for part in "prf"}
    return {**flat, "spans_coref_per_type": {name: figures[name] for name in names} if known else None}


def _annotated(
    examples: Iterable[Example], key: str
) -> Iterator[tuple[Any, list[tuple[int, int]], list[list[Member]]]]:
    """Each example's scores, predicted spans and gold clusters."""
    for example in examples:
        if MENTIONS in example.predicted.spans and (not key or key in example.predicted.spans[MENTIONS].attrs):
            spans = example.predicted.spans[MENTIONS]
            yield spans.attrs, [(start, end) for start, end in offsets(spans).tolist()], gold_clusters(example)


def score_mentions(examples: Iterable[Example], **_: Any) -> Figures:
    """Over the mentions that are likelier than not."""
    sides = [
        (spans_of(gold), [[span] for span, logit in zip(spans, attrs["mention"]) if logit > 0])
        for attrs, spans, gold in _annotated(examples, "mention")
    ]
    figures = evaluate(sides).figures()["mentions"]
    return {f"coref_mentions_{part}": figures[part] if sides else None for part in "prf"}


def score_anaphoricity(examples: Iterable[Example], **_: Any) -> Figures:
    """Accuracy over the predicted mentions that are right."""
    hits = []
    for attrs, spans, gold in _annotated(examples, "anaphoricity"):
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
    for attrs, spans, gold in _annotated(examples, "types"):
        label = {m[:2]: m.label for members in gold for m in members if m.label}
        hits += [
            label[span] == attrs["labels"][row.argmax()] for span, row in zip(spans, attrs["types"]) if span in label
        ]
    return {"coref_type_acc": float(np.mean(hits)) if hits else None}


def score_pairwise(examples: Iterable[Example], **_: Any) -> Figures:
    """The CoNLL F1 of best-first linking, with singletons, which needs no other scorer and no solver."""
    sides = []
    for attrs, spans, gold in _annotated(examples, "rank"):
        chosen = best_antecedents(attrs["rank"], attrs["anaphor"])
        chosen = chosen[attrs["rank"][chosen] > 0]
        clusters = group(connect(len(spans), attrs["antecedent"][chosen].tolist(), attrs["anaphor"][chosen].tolist()))
        likely = attrs.get("mention", np.ones(len(spans))) > 0
        sides.append((spans_of(gold), [[spans[m] for m in ms] for ms in clusters if len(ms) > 1 or likely[ms[0]]]))
    return {"coref_pairwise_f": evaluate(sides).f1() if sides else None}
