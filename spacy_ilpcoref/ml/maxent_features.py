"""The features of the papers' three classifiers, after Soon et al. (2001) and Ng and Cardie (2002).

Each function gives (instances, templates) hashes. Part-of-speech tags come from the host's tagger.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from spacy.strings import hash_string  # type: ignore[attr-defined]

from ..errors import ScorerError
from ..scores import Array
from ..text.mentions import Kind, Mentions
from .features import bucket, mention_table, pair_rows
from .layers import join
from .pairs import Pairs

_MIX = np.uint64(0x9E3779B97F4A7C15)


class Described(NamedTuple):
    """One mention, in strings."""

    kind: str
    string: str
    head: str
    head_tag: str
    first: str
    first_tag: str
    length: str
    shape: str
    suffix: str
    pronoun: str
    title: str
    before: str
    before_tag: str
    before_tags: str
    after: str
    after_tag: str
    after_tags: str
    quoted: str


def _shape(word: str) -> str:
    return "X" if word.isupper() else "T" if word[0].isupper() else "x" if word.isalpha() else "."


def _describe(texts: Sequence[Mentions]) -> Array:
    """(mentions, fields of Described) hashes."""
    rows = []
    for mentions in texts:
        words = mentions.words
        if len(mentions) and not words.tags.any():
            raise ScorerError(
                "The maximum-entropy scorers need part-of-speech tags. Add them after a tagger such as "
                "en_core_web_sm's, and train on data from `ilpcoref convert --tagger`."
            )
        lowers, tags = [*words.lowers, "", ""], [*map(str, words.tags.tolist()), "", ""]
        places = (column.tolist() for column in (mentions.starts, mentions.ends, mentions.heads, mentions.kinds))
        for start, end, head, kind, string in zip(*places, mentions.strings):
            title = next((word for word in lowers[start : head + 1] if word in mentions.language.titles), "")
            described = Described(
                kind=str(kind),
                string=" ".join(string),
                head=lowers[head],
                head_tag=tags[head],
                first=lowers[start],
                first_tag=tags[start],
                length=str(min(end - start, 6)),
                shape="".join(map(_shape, words.texts[start:end]))[:4],
                suffix=lowers[head][-3:],
                pronoun=lowers[start] if kind > Kind.NAME else str(kind),
                title=title,
                before=lowers[start - 1],
                before_tag=tags[start - 1],
                before_tags=tags[start - 2] + tags[start - 1],
                after=lowers[end],
                after_tag=tags[end],
                after_tags=tags[end] + tags[end + 1],
                quoted=str(int(words.quoted[start])),
            )
            rows.append([hash_string(value) for value in described])
    return np.array(rows, dtype=np.uint64).reshape(-1, len(Described._fields))


def _templates(templates: Iterable[Sequence[Array]]) -> Array:
    """Hash each template's number with its values."""
    columns = []
    for number, parts in enumerate(templates, 1):
        column = np.full(len(parts[0]), number, dtype=np.uint64)
        for part in parts:
            column = (column * _MIX ^ part.astype(np.uint64)) * _MIX
            column ^= column >> np.uint64(29)
        columns.append(column)
    return np.stack(columns, axis=1)


def _columns(hashes: Array) -> Any:
    return Described(*hashes.T)


def entity_type(texts: Sequence[Mentions]) -> Array:
    """The string, features of the string, and the words and tags around it."""
    return _templates([column] for column in _describe(texts).T)


def anaphoricity(texts: Sequence[Mentions]) -> Array:
    """The mention itself, and the set of its possible antecedents."""
    m, table = _columns(_describe(texts)), mention_table(texts)
    own = [m.pronoun, m.head_tag, m.first_tag, m.length, m.shape, m.before_tag, m.after_tag]
    same_kind = []
    for mentions in texts:
        seen: Counter[int] = Counter()
        for kind in mentions.kinds.tolist():
            same_kind.append(min(seen[kind], 3))
            seen[kind] += 1
    # The rows tell: kind and quotation, length, distance to the same string and to the same head, the count of
    # that head, the number of mentions before, and nesting.
    return _templates([*([column] for column in (*own, *table.rows.T)), [m.kind, np.array(same_kind)]])


def pairwise(pairs: Pairs) -> Array:
    """Features of the anaphor, of the antecedent, and of their relation."""
    described, table = _describe(pairs.texts), mention_table(pairs.texts)
    i, j = pairs.antecedent, pairs.anaphor
    a, b = _columns(described[i]), _columns(described[j])
    commas = join([np.array([word == "," for word in mentions.words.lowers]) for mentions in pairs.texts])
    copulas = join([np.array([word in m.language.copulas for word in m.words.lowers]) for m in pairs.texts])
    one_between = table.start[j] - table.end[i] == 1
    between = one_between * (commas.take(table.end[i], mode="clip") + 2 * copulas.take(table.end[i], mode="clip"))
    single = [
        [column] for m in (a, b) for column in (m.pronoun, m.head_tag, m.first_tag, m.length, m.before_tag, m.after_tag)
    ]
    same_string, same_head = a.string == b.string, a.head == b.head
    return _templates(
        [
            *single,
            # Distances in mentions, sentences and words; nesting; string, head, substring and acronym matches;
            # the two kinds, which tell person, gender and number agreement; and quotations.
            *([row] for row in pair_rows(table, i, j)),
            [a.head_tag, b.head_tag],
            [a.head_tag, b.kind],
            [a.title, b.kind],
            [a.title == b.title, a.kind, b.kind, same_head],
            [same_string, b.kind],
            [same_head, a.kind, b.kind],
            [between, b.kind],
            [bucket(table.sentence[j] - table.sentence[i]), same_string],
        ]
    )
