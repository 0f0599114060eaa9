"""A pipeline's scores on a corpus, and its errors by kind."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ..annotations.clusters import Member, read_clusters
from ..lang import LanguageData
from ..metrics import Evaluation, evaluate
from ..scores import Array, in_text_order
from ..text.mentions import Kind, describe_mentions
from ..text.words import read_words
from .figures import spans_of

Clusters = list[list[Member]]
OUTCOMES = ("right", "missed mention", "missed link", "wrong link", "spurious mention")
_BINS = 10


def predicted(doc: Doc) -> Clusters:
    """The clusters on a Doc."""
    return read_clusters(doc, doc._.coref.prefix)


def score(keys: Iterable[Clusters], responses: Iterable[Clusters], *, singletons: bool = True) -> Evaluation:
    """The metrics of predicted clusters against the right ones, over a corpus."""
    return evaluate(zip(map(spans_of, keys), map(spans_of, responses)), singletons=singletons)


def _antecedents(clusters: Clusters) -> dict[tuple[int, int], list[tuple[int, int]]]:
    ordered = [in_text_order(spans) for spans in spans_of(clusters)]
    return {span: spans[:index] for spans in ordered for index, span in enumerate(spans)}


def errors_by_kind(doc: Doc, key: Clusters, response: Clusters, language: LanguageData) -> Counter[tuple[str, str]]:
    """One outcome a mention. A link is judged by the closest predicted antecedent that is a gold mention."""
    gold, found, words = _antecedents(key), _antecedents(response), read_words(doc)
    spans = in_text_order(gold.keys() | found.keys())
    mentions = describe_mentions(words, words.from_tokens(np.array(spans).reshape(-1, 2)), None, language)
    counts: Counter[tuple[str, str]] = Counter()
    for span, kind, start in zip(spans, mentions.kinds.tolist(), mentions.starts.tolist()):
        if span not in gold or span not in found:
            outcome = "missed mention" if span in gold else "spurious mention"
        elif (closest := next((other for other in reversed(found[span]) if other in gold), None)) is None:
            outcome = "missed link" if gold[span] else "wrong link" if found[span] else "right"
        else:
            outcome = "right" if closest in gold[span] else "wrong link"
        name = "nominal" if kind < Kind.NAME else "name" if kind == Kind.NAME else "pronoun, 3rd person"
        if Kind.SPEAKER <= kind <= Kind.ADDRESSEE or kind == Kind.DEMONSTRATIVE:
            name = "demonstrative" if kind == Kind.DEMONSTRATIVE else "pronoun, 1st or 2nd person"
        counts[name, outcome] += 1
        counts["any kind, in a quotation", outcome] += int(words.quoted[start])
    return counts


def membership(key: Clusters, response: Sequence[Sequence[tuple[int, int]]]) -> list[list[bool]]:
    """Whether each mention belongs: its gold entity is the commonest of its cluster, and not its alone.

    A predicted singleton belongs if it is a gold singleton.
    """
    entity = {member[:2]: number for number, members in enumerate(key) for member in members}
    result = []
    for spans in response:
        counts = Counter(entity[span] for span in spans if span in entity)
        best, count = counts.most_common(1)[0] if counts else (-1, 0)
        sound = count > 1 if len(spans) > 1 else count == 1 and len(key[best]) == 1
        result.append([sound and entity.get(span) == best for span in spans])
    return result


def calibration_error(confidence: Array, right: Array) -> float:
    """The expected gap between confidence and accuracy, over ten bins of equal width."""
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / max(len(bins), 1))


def calibration(keys: Iterable[Clusters], responses: Iterable[Clusters]) -> dict[str, Any]:
    """Of the mentions in clusters of two or more, and of those clusters."""
    mentions, clusters = [], []
    for key, response in zip(keys, responses):
        response = [members for members in response if len(members) > 1 and members[0].confidence is not None]
        for members, right in zip(response, membership(key, [[m[:2] for m in members] for members in response])):
            rows = [(member.confidence or 0.0, flag) for member, flag in zip(members, right)]
            mentions += rows
            clusters.append(np.mean(rows, axis=0))
    named = (("mentions", mentions), ("clusters", clusters))
    return {name: calibration_error(*np.array(rows, dtype=float).T) if rows else None for name, rows in named}
