"""Model-labelled training data: a teacher's clusters on the raw text that may train the bundled weights."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..annotations.clusters import read_clusters
from ..annotations.corpus import to_document
from ..document import Document
from ..errors import HintError, SettingError
from ..evaluation.probes import read_gap
from ..formats.files import read_text

_PASSAGE_WORDS = 700


def _gap(nlp: Language, root: Path) -> Iterator[Doc]:
    """GAP's labels go in as hints, so that the teacher only fills in the rest."""
    for row in read_gap(root / "gap" / "gap-development.tsv"):
        doc = nlp(row.text)
        pronoun = doc.char_span(*row.pronoun)
        named = [(_mention_of(doc, *place), right) for place, right in row.names]
        cluster = pronoun._.coref if pronoun is not None else None
        agrees = cluster is not None and all(
            (span is not None and span._.coref == cluster) == right for span, right in named
        )
        if pronoun is None or agrees:
            yield doc
            continue
        for span, right in named:
            if span is not None:
                (doc._.coref.must_link if right else doc._.coref.cannot_link)(span, pronoun)
        try:
            yield nlp(doc)
        except HintError:  # both names lie in one mention
            continue


def _mention_of(doc: Doc, start: int, end: int) -> Span | None:
    """The shortest mention whose head lies in a name, or else the name itself."""
    members = [
        m for members in read_clusters(doc) for m in members if m.head is not None and start <= doc[m.head].idx < end
    ]
    best = min(members, key=lambda member: (-(member.head or 0), member.end - member.start), default=None)
    return doc[best.start : best.end] if best else doc.char_span(start, end)


def _news(nlp: Language, root: Path) -> Iterator[Doc]:
    texts = (read_text(path) for path in sorted((root / "onestop").glob("*.txt")))
    return nlp.pipe(re.sub(r"\s*\n\s*", "\n\n", text) for text in texts)


def _books(nlp: Language, root: Path, words: int) -> Iterator[Doc]:
    """Passages from each book in turn, after the opening that LitBank annotates."""
    books = [list(_passages(read_text(path)))[4:-5] for path in sorted((root / "litbank" / "original").glob("*.txt"))]
    passages = [passage for turn in zip_longest(*books) for passage in turn if passage]
    return nlp.pipe(passages[: words // _PASSAGE_WORDS])


def _passages(book: str) -> Iterator[str]:
    paragraphs, count = [], 0
    for paragraph in re.split(r"\n\s*\n", book.replace("_", "")):
        paragraphs.append(paragraph)
        if (count := count + len(paragraph.split())) >= _PASSAGE_WORDS * 0.75:
            yield "\n\n".join(paragraphs)
            paragraphs, count = [], 0


def label(teacher: str, root: Path, source: str, book_words: int) -> Iterator[Document]:
    nlp = spacy.blank("en")
    nlp.add_pipe("ilp_coref", config={"scores": teacher, "singletons": True})
    if source not in ("gap", "news", "books"):
        raise SettingError(f"The source is 'gap', 'news' or 'books', not {source!r}.")
    docs = _books(nlp, root, book_words) if source == "books" else {"gap": _gap, "news": _news}[source](nlp, root)
    for number, doc in enumerate(docs):
        yield replace(to_document(doc, f"{source}-{number}"), scheme="gum")
