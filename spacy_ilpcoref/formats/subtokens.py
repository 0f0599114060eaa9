"""The jsonlines of BERT-based systems, whose "sentences" are segments of word pieces and whose offsets count pieces."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from ..document import Mention
from ..errors import FormatError

_SPECIAL = frozenset({"[CLS]", "[SEP]", "[PAD]", "<s>", "</s>", "<pad>"})
_WORD_START = re.compile("^[Ġ▁]")  # as RoBERTa and SentencePiece mark it


class Token(NamedTuple):
    """A word or a piece of one."""

    text: str
    starts_sentence: bool
    space: bool
    speaker: str


def join_pieces(
    pieces: list[Token], mentions: list[Mention], record: dict[str, Any]
) -> tuple[list[Token], list[Mention]]:
    """The words that the record's "subtoken_map" makes of the pieces, and the mentions in word offsets."""
    word_of, sentence_of = record["subtoken_map"], record.get("sentence_map")
    if len(word_of) != len(pieces) or (sentence_of and len(sentence_of) != len(pieces)):
        raise FormatError(
            f'"subtoken_map" and "sentence_map" need one value for each of the {len(pieces)} word pieces. '
            "If the offsets count whole words, remove both."
        )
    groups: dict[int, list[int]] = {}
    for index, (piece, word) in enumerate(zip(pieces, word_of)):
        if word is not None and piece.text not in _SPECIAL:
            groups.setdefault(word, []).append(index)
    numbers = list(groups)
    if not all(type(word) is int and 0 <= word < 2 * len(pieces) for word in numbers) or numbers != sorted(numbers):
        raise FormatError('"subtoken_map" must give each piece the index of its word, in rising order. Repair it.')
    count = numbers[-1] + 1 if numbers else 0
    spelt = record.get("tokens") if len(record.get("tokens") or ()) == count != len(pieces) else None
    # A word for which the tokenizer gave no piece keeps its place, so that the offsets are those of the corpus.
    words = [Token(spelt[word] if spelt else "_", False, True, "") for word in range(count)]
    sentence = None
    for word, indices in groups.items():
        first, *rest = (pieces[index].text for index in indices)
        text = _WORD_START.sub("", first) + "".join(piece.removeprefix("##") for piece in rest)
        before, sentence = sentence, sentence_of[indices[0]] if sentence_of else None
        starts = sentence != before if sentence_of else pieces[indices[0]].starts_sentence
        words[word] = Token(spelt[word] if spelt else text or "_", starts, True, pieces[indices[0]].speaker)
    own = {index: word for word, indices in groups.items() for index in indices}

    def moved(mention: Mention) -> Mention:
        inside = range(mention.start, mention.end)
        first, last = (next((own[i] for i in order if i in own), None) for order in (inside, reversed(inside)))
        start, end = (0, 0) if first is None or last is None else (first, last + 1)
        return mention._replace(start=start, end=end)

    return words, [moved(mention) for mention in mentions]
