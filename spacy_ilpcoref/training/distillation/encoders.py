"""PyTorch twins of the transformer encoder and the recurrent encoder."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...ml.encoder import CHUNK, PLACE_ROWS, SPELLING_ROWS, chunk_lengths, places, spelling
from ...ml.encoding import LEXICAL_WIDTH
from ...ml.windows import GELU_SLOPE, HINT_ROWS, PieceInput, piece_input
from ...scores import Array
from ...text.words import Words

Split = Callable[[str], list[int]]
_HINT_GAIN = 10.0  # so that hints can move a layer's output at the encoder's low learning rate


class Packed(NamedTuple):
    """Windows laid end to end in rows of one length, so that little is padding."""

    pieces: PieceInput
    slots: Array  # (pieces,) where each piece lies in the flattened rows
    windows: Array  # (rows, length) the window in each slot, or -1


def _mean_by_word(values: Tensor, words: Tensor, count: int) -> Tensor:
    """Pieces of the word -1, which mark the ends of a window, are left out."""
    total = values.new_zeros(count + 1, values.shape[1]).index_add(0, words + 1, values)
    sizes = values.new_zeros(count + 1).index_add(0, words + 1, values.new_ones(len(words)))
    return (total / sizes[:, None].clamp(min=1))[1:]


class Block(nn.Module):
    """One layer of BERT. With `quick`, its GELU is x · sigmoid(1.702 x), which numpy computes far faster."""

    def __init__(self, width: int, hidden_width: int, heads: int, *, quick: bool, epsilon: float) -> None:
        super().__init__()
        self.heads, self.quick, self.dropout = heads, quick, nn.Dropout(0.0)
        self.attend, self.mix = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.expand, self.contract = nn.Linear(width, hidden_width), nn.Linear(hidden_width, width)
        self.first_norm, self.second_norm = nn.LayerNorm(width, epsilon), nn.LayerNorm(width, epsilon)

    def _look(self, projected: Tensor, mask: Tensor | None) -> Tensor:
        parts = projected.unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        query, key, value = parts if mask is not None else parts.contiguous()
        if mask is None:  # on a CPU, the fused kernel is the slower way to a gradient
            seen = (query * query.shape[3] ** -0.5 @ key.mT).softmax(3) @ value
        else:
            seen = functional.scaled_dot_product_attention(query, key, value, attn_mask=mask)
        return seen.transpose(1, 2).flatten(2)

    def forward(self, states: Tensor, windows: Tensor | list[int]) -> Tensor:
        """`windows` is a mask that keeps them apart, or their lengths if they lie end to end in one row."""
        projected = self.attend(states)
        if isinstance(windows, list):
            seen = torch.cat([self._look(window, None) for window in projected.split(windows, dim=1)], dim=1)
        else:
            seen = self._look(projected, windows)
        states = self.first_norm(states + self.dropout(self.mix(seen)))
        hidden = self.expand(states)
        hidden = functional.silu(hidden * GELU_SLOPE) / GELU_SLOPE if self.quick else functional.gelu(hidden)
        return self.second_norm(states + self.dropout(self.contract(hidden)))


class Transformer(nn.Module):
    """BERT or RoBERTa over windows of word pieces. The table of pieces is never trained."""

    def __init__(self, table: Tensor, positions: int, blocks: Sequence[Block], split: Split, ends: tuple[int, int]):
        super().__init__()
        self.width, self.split, self.ends = table.shape[1], split, ends
        self.register_buffer("table", table)
        self.positions, self.hints = nn.Embedding(positions, self.width), nn.Embedding(HINT_ROWS, self.width)
        nn.init.zeros_(self.hints.weight)
        self.norm = nn.LayerNorm(self.width, blocks[0].first_norm.eps)
        self.blocks, self.dropout = nn.ModuleList(blocks), nn.Dropout(0.1)
        self.bfloat16 = torch.cuda.is_available() or torch.cpu._is_avx512_bf16_supported()
        self.frozen = 0

    def adapt(self, *, frozen: int, dropout: float) -> None:
        """Set the dropout within the layers, and leave the lowest `frozen` ones as they are.

        The hints then enter above those, so that no gradient has to pass through them.
        """
        self.frozen = frozen
        for module in (self.positions, self.norm, *self.blocks[:frozen]) if frozen else ():
            module.requires_grad_(False)
        for block in self.blocks[frozen:]:
            block.dropout = nn.Dropout(dropout)

    def read(self, texts: Sequence[Words], schemes: Sequence[int], window: int) -> Packed:
        """The input of `forward`, as numpy arrays."""
        pieces = piece_input(texts, schemes, split=self.split, ends=self.ends, window=window)
        length = -(-int(pieces.lengths.max()) // 16) * 16
        used: list[int] = []
        starts = np.zeros(len(pieces.lengths), dtype=np.int64)
        for number in np.argsort(-pieces.lengths).tolist():
            size = int(pieces.lengths[number])
            row = next((row for row, taken in enumerate(used) if taken + size <= length), len(used))
            used += [0] * (row == len(used))
            starts[number] = row * length + used[row]
            used[row] += size
        slots = np.repeat(starts, pieces.lengths) + pieces.positions
        windows = np.full(len(used) * length, -1, dtype=np.int32)
        windows[slots] = np.repeat(np.arange(len(starts)), pieces.lengths)
        return Packed(pieces, slots, windows.reshape(-1, length))

    def forward(self, packed: Packed, count: int) -> tuple[Tensor, Tensor]:
        """The `count` words in their context, and out of it."""
        pieces = packed.pieces
        static = self.table[pieces.ids]
        states, hints = static + self.positions(pieces.positions), self.hints(pieces.hints).sum(0)
        through = self._in_rows if states.is_cuda else self._end_to_end
        with torch.autocast(states.device.type, torch.bfloat16, enabled=self.bfloat16):
            if self.frozen:
                states = through(self.norm(states), packed, self.blocks[: self.frozen]) + _HINT_GAIN * hints
            else:
                states = self.norm(states + hints)
            states = through(self.dropout(states), packed, self.blocks[self.frozen :])
        vectors = _mean_by_word(states.float(), pieces.words, count)
        lexical = _mean_by_word(static[:, :LEXICAL_WIDTH], pieces.words, count)
        return self.dropout(vectors), functional.normalize(lexical, dim=1)

    def _end_to_end(self, states: Tensor, packed: Packed, blocks: nn.ModuleList) -> Tensor:
        """A CPU pays for padding, and little for each call."""
        for block in blocks:
            states = block(states[None], packed.pieces.lengths.tolist())[0]
        return states

    def _in_rows(self, states: Tensor, packed: Packed, blocks: nn.ModuleList) -> Tensor:
        """A GPU pays for each call, and little for padding."""
        windows = torch.as_tensor(packed.windows)
        rows = states.new_zeros(windows.numel(), self.width).index_copy(0, packed.slots, states)
        rows, apart = rows.unflatten(0, windows.shape), windows[:, None, :, None] != windows[:, None, None, :]
        mask = torch.zeros_like(apart, dtype=torch.bfloat16 if self.bfloat16 else rows.dtype)
        mask.masked_fill_(apart, -torch.inf)
        for block in blocks:
            rows = block(rows, mask)
        return rows.flatten(0, 1).index_select(0, packed.slots)


class Chunks(NamedTuple):
    """The input of the recurrent encoder."""

    ids: Array  # the pieces of the batch's distinct words
    owners: Array  # the distinct word of each piece
    spellings: Array  # (distinct words, 2)
    rows: Array  # (n,) the distinct word of each word
    places: Array  # (2, n)
    order: Array  # (2, steps, chunks) the word that each direction reads; a short chunk is padded at its end
    back: Array  # (2, n) where each word lies in a direction's flattened `order`


class Recurrent(nn.Module):
    """Residual BiLSTM layers over a frozen table of pieces."""

    def __init__(self, table: Tensor, split: Split, width: int, depth: int) -> None:
        super().__init__()
        self.width, self.split, self.dropout = width, split, nn.Dropout(0.1)
        self.register_buffer("table", table)
        self.project = nn.Linear(table.shape[1], width)
        self.spell, self.place = nn.Embedding(SPELLING_ROWS, width), nn.Embedding(PLACE_ROWS, width)
        for embedding in (self.spell, self.place):
            nn.init.normal_(embedding.weight, std=0.05)
        self.layers = nn.ModuleList(nn.ModuleList(nn.LSTM(width, width // 2) for _ in range(2)) for _ in range(depth))

    def read(self, texts: Sequence[Words], schemes: Sequence[int], window: int) -> Chunks:
        """The input of `forward`, as numpy arrays. Chunks have a fixed limit, so `window` is not used."""
        numbers: dict[str, int] = {}
        rows = np.array([numbers.setdefault(text, len(numbers)) for words in texts for text in words.texts])
        splits = [self.split(word) for word in numbers]
        lengths = np.array([length for words in texts for length in chunk_lengths(words.sentences, CHUNK)])
        starts, steps = np.cumsum(lengths) - lengths, np.arange(lengths.max())[:, None]
        order = np.stack([starts + steps, starts + lengths - 1 - steps]) * (steps < lengths)
        cells = np.flatnonzero(steps < lengths)
        return Chunks(
            np.array([piece for split in splits for piece in split]),
            np.repeat(np.arange(len(splits)), [len(split) for split in splits]),
            np.array([spelling(word) for word in numbers]),
            rows,
            places(texts, schemes),
            order,
            cells[np.argsort(order.reshape(2, -1)[:, cells])],
        )

    def forward(self, chunks: Chunks, count: int) -> tuple[Tensor, Tensor]:
        """The words in their context, and out of it. On a CPU, padded rows train much faster than packed ones."""
        static = _mean_by_word(self.table[chunks.ids], chunks.owners, len(chunks.spellings))
        known = functional.dropout(static.new_ones(len(static), 1), 0.02, self.training)
        spelt = self.project(self.dropout(static)) * known + self.spell(chunks.spellings).sum(1)
        vectors = spelt.index_select(0, chunks.rows) + self.place(chunks.places).sum(0)
        for depth, layer in enumerate(self.layers):
            seen = self.dropout(vectors)
            halves = [
                lstm(functional.embedding(order, seen))[0].flatten(0, 1).index_select(0, back)
                for lstm, order, back in zip(layer.children(), chunks.order, chunks.back)
            ]
            vectors = vectors * (1.0 if depth else 0.3) + torch.cat(halves, dim=1)
        lexical = functional.normalize(static[:, :LEXICAL_WIDTH], dim=1)[chunks.rows]
        return functional.dropout(vectors, 0.05, self.training), lexical
