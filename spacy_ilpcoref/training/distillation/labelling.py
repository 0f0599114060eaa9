"""A PyTorch model's mentions and clusters for passages, in agreement with their marks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch

from ...document import Mention
from ...formats.marked import NON_REFERRING
from ...lang import LanguageData
from ...lang.phrases import guess_head
from ...ml.spans import select
from ...scores import Array
from ...text.words import Words, words_of
from .batches import describe, mention_batch, room
from .losses import by_anaphor
from .passages import DIFFERENT, SCHEMES, TYPES, Coverage, Origin, Passage
from .scorers import Scorers, on_device

_SURE, _DOUBTFUL = 0.45, 0.1  # the least probability of a mention, and of a doubtful one


def label(
    model: Scorers, passages: Sequence[Passage], language: LanguageData, *, window: int, words: int
) -> Iterator[Passage]:
    """Complete each passage, in batches of about `words` words."""
    model.eval()
    batch: list[Passage] = []
    for number, passage in enumerate(passages, 1):
        batch.append(passage)
        if number == len(passages) or sum(len(member.document.words) for member in batch) >= words:
            yield from _label_batch(model, batch, language, window)
            batch = []


def without_marks(passage: Passage) -> Passage:
    """The passage's bare words."""
    return Passage(replace(passage.document, mentions=[]), [], Coverage.LINKS)


@torch.no_grad()
def _label_batch(model: Scorers, passages: list[Passage], language: LanguageData, window: int) -> list[Passage]:
    device = next(model.parameters()).device
    texts = [words_of(p.document.words, p.document.spaces, p.document.sentence_starts) for p in passages]
    ends = np.cumsum([len(words) for words in texts])
    inputs = model.encoder.read(texts, [SCHEMES.index(p.document.scheme) for p in passages], window)
    vectors, lexical = model.encoder(on_device(inputs, device), int(ends[-1]))
    spans, heads = (
        np.split(part.cpu().numpy(), ends[:-1]) for part in model.spans(vectors, on_device(room(texts), device))
    )
    found = [_find(*parts, language) for parts in zip(passages, texts, spans, heads)]
    sure = [passage for passage, _ in found]
    if not any(passage.origins for passage in sure):
        return sure
    described = [describe(passage, words, language) for passage, words in zip(sure, texts)]
    batch = on_device(mention_batch(sure, described, trust_found=False), device)
    logits = model.score_mentions(vectors, lexical, batch)
    rank = logits.rank.where(batch.relation != DIFFERENT, -1e4)
    chances = by_anaphor(rank, batch, max(map(len, described)), absent=-1e4, none=0.0).softmax(1).cpu().numpy()
    cuts = np.cumsum([len(mentions) for mentions in described])[:-1]
    types = np.split(logits.types.argmax(1).cpu().numpy(), cuts)
    return [
        passage.with_mentions([*_link(passage, rows, labels), *((mention, Origin.DOUBTFUL) for mention in doubtful)])
        for (passage, doubtful), rows, labels in zip(found, np.split(chances, cuts), types)
    ]


def _find(
    passage: Passage, words: Words, logits: Array, head_scores: Array, language: LanguageData
) -> tuple[Passage, list[Mention]]:
    """The passage with the model's mentions beside its own, and the doubtful spans."""
    scores = head_scores.tolist()

    def mention(start: int, end: int) -> Mention:
        return Mention(start, end, f"found{start}-{end}", head=max(range(start, end), key=scores.__getitem__))

    chosen = select(logits, _SURE, {})
    starts, extras = np.nonzero(logits > np.log(_DOUBTFUL / (1 - _DOUBTFUL)))
    doubtful = [mention(start, start + extra + 1) for start, extra in zip(starts.tolist(), extras.tolist())]
    if passage.coverage == Coverage.COMPLETE:
        return passage, doubtful
    marked = _moved_to(passage.document.mentions, [mention(*span) for span in chosen], words, language)
    marked = [m if m.head is not None else m._replace(head=mention(m.start, m.end).head) for m in marked]
    others = select(logits, _SURE, {(m.start, m.end): 0.0 for m in marked})
    pairs = [*((m, Origin.MARKED) for m in marked), *((mention(*span), Origin.FOUND) for span in others)]
    return passage.with_mentions(pairs), doubtful


def _moved_to(marks: list[Mention], found: list[Mention], words: Words, language: LanguageData) -> list[Mention]:
    """Each corpus draws the edges of a phrase in its own way, so a mark moves to the model's mention with its head."""
    free = {(m.start, m.end): m for m in found}
    matches = [free.pop((mark.start, mark.end), None) for mark in marks]

    def coordinated(mention: Mention) -> bool:
        return not language.coordinators.isdisjoint(words.lowers[(mention.head or mention.start) : mention.end][:3])

    moved = []
    for mark, match in zip(marks, matches):
        if match is None and words.lowers[mark.end - 1] not in language.pronouns:
            head = guess_head(words.lowers, mark.start, mark.end, language)
            near = [
                m for m in free.values() if m.head == head and coordinated(m) == coordinated(mark._replace(head=head))
            ]
            if near:
                match = min(near, key=lambda m: abs(m.start - mark.start) + abs(m.end - mark.end))
                del free[match.start, match.end]
        if match or not mark.entity.startswith(NON_REFERRING):
            moved.append(match._replace(entity=mark.entity) if match else mark)
    return moved


def _link(passage: Passage, chances: Array, types: Array) -> list[tuple[Mention, Origin]]:
    """From left to right, join each mention to the likeliest entity that its mark allows."""
    if passage.coverage == Coverage.COMPLETE:
        return passage.mentions()
    entities, taken = np.arange(len(types)), np.zeros(len(types), dtype=bool)
    first: dict[str, int] = {}
    for j, (mention, origin) in enumerate(passage.mentions()):
        marked = origin == Origin.MARKED
        if marked and mention.entity in first:
            entities[j] = first[mention.entity]
            continue
        mass = np.bincount(entities[:j], chances[j, 1 : j + 1], j + 1)
        mass = np.where(taken[: j + 1] & marked, 0.0, mass)
        if mass.max() > chances[j, 0]:
            entities[j] = mass.argmax()
        if marked:
            first[mention.entity], taken[entities[j]] = entities[j], True
    return [
        (mention._replace(entity=str(entity), label=TYPES[label]), origin)
        for (mention, origin), entity, label in zip(passage.mentions(), entities.tolist(), types.tolist())
    ]
