"""Dependency trees: the head that they give a mention, and the columns that UD's validator accepts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ..document import Syntax

_TAGS = frozenset("ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split())  # noqa: SIM905
_RELATION = re.compile(
    "(acl|advcl|advmod|amod|appos|aux|case|cc|ccomp|clf|compound|conj|cop|csubj|dep|det|discourse|dislocated|expl|fixed"
    "|flat|goeswith|iobj|list|mark|nmod|nsubj|nummod|obj|obl|orphan|parataxis|punct|reparandum|vocative|xcomp)(:[a-z]+)?"
)
# The labels of spaCy's English models that UD only spells differently.
_IN_UD = {
    "auxpass": "aux:pass",
    "csubjpass": "csubj:pass",
    "dobj": "obj",
    "intj": "discourse",
    "neg": "advmod",
    "nsubjpass": "nsubj:pass",
    "poss": "nmod:poss",
    "preconj": "cc:preconj",
    "predet": "det:predet",
    "prt": "compound:prt",
    "relcl": "acl:relcl",
}
_FEATURE = re.compile(r"[A-Z][A-Za-z0-9]*(\[[a-z0-9]+\])?=[A-Z0-9][A-Za-z0-9]*(,[A-Z0-9][A-Za-z0-9]*)*")


def head_in_tree(words: Sequence[int], syntax: Sequence[Syntax]) -> int | None:
    """Of a mention's words that depend on none in it, the one above all others, or else the first."""
    inside = set(words)
    roots = [word for word in words if syntax[word].head == word or syntax[word].head not in inside]
    roots = [word for word in roots if syntax[word].pos != "PUNCT"] or roots
    if len(roots) > 1 and (above := inside.intersection(*(_upwards(word, syntax) for word in roots))):
        return min(above)
    return roots[0] if roots else None


def _upwards(word: int, syntax: Sequence[Syntax]) -> set[int]:
    seen = set()
    while word not in seen:
        seen.add(word)
        word = syntax[word].head
    return seen


def tree_columns(sentence: range, syntax: Sequence[Syntax]) -> Iterator[tuple[list[str], str]]:
    """Each word's columns from LEMMA to DEPS, and its relation if UD has no name for it.

    The sentence gets one root. With no parse, all words depend on the first.
    """
    words = [syntax[index] if syntax else Syntax("X", index, "dep", "") for index in sentence]
    is_root = [word.head == index or word.head not in sentence for index, word in zip(sentence, words)]
    root = is_root.index(True) + 1
    for number, word in enumerate(words, 1):
        head, relation = word.head - sentence.start + 1, _IN_UD.get(word.relation, word.relation)
        if is_root[number - 1]:
            head, relation = (0, "root") if number == root else (root, "dep")
        is_known = not head or _RELATION.fullmatch(relation)
        features = "|".join(sorted(filter(_FEATURE.fullmatch, word.features.split("|")), key=str.lower))
        columns = [" ".join(word.lemma.split()), word.pos if word.pos in _TAGS else "X", "_".join(word.tag.split())]
        columns += [features, str(head), relation if is_known else "dep", ""]
        yield [column or "_" for column in columns], "" if is_known else relation
