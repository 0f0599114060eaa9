"""A CoNLL-U document as an input of `ilpcoref resolve`, and the same document with the predicted mentions."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from itertools import accumulate
from pathlib import PurePath

from spacy.tokens import Doc

from ..annotations.clusters import read_clusters
from ..document import Document, Mention
from ..formats.conllu import read_document
from ..formats.trees import head_in_tree
from .records import Record


def treebank_document(record: Record) -> Document:
    """The words, sentences and speakers of a record that `readers.conllu` gave."""
    file, _, first = record.place.rpartition(":")
    lines = enumerate(str(record.content).split("\n"), int(first))
    return read_document(((f"line {number}", line) for number, line in lines), PurePath(file).stem)


def with_mentions(document: Document, doc: Doc, prefix: str) -> Document:
    """The document with the Doc's clusters. They are placed by characters, as a pipeline may merge or split tokens.

    The CorefUD scorer compares heads, and the key's are those of its tree. So the tree gives ours, if there is one.
    """
    starts = [0, *accumulate(len(word) + space for word, space in zip(document.words, document.spaces))]
    for entity, members in enumerate(read_clusters(doc, prefix)):
        for member in members:
            span = doc[member.start : member.end]
            words = range(bisect_right(starts, span.start_char) - 1, bisect_left(starts, span.end_char))
            head = None if member.head is None else bisect_right(starts, doc[member.head].idx) - 1
            head = head_in_tree(words, document.syntax) if document.syntax else head
            document.mentions.append(Mention(words.start, words.stop, str(entity), member.label, head))
    return document.tidy()
