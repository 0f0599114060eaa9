"""What one worker does: a batch of records in, the bytes of their output out."""

from __future__ import annotations

import json
import re
import threading
from collections.abc import Sequence
from itertools import groupby

from spacy.language import Language
from spacy.tokens import Doc, DocBin

from ..annotations.corpus import to_doc
from ..annotations.prose import set_markup
from ..errors import FormatError
from ..text.runs import tokenize
from .job import Done, Job, Piece
from .pipelines import pipeline, reads_markup, rewriting_options
from .readers import MARKUPS
from .records import SAME, Record
from .render import copied, format_for, render
from .treebanks import treebank_document

_BUSY = threading.Lock()  # a Dask worker's threads share one pipeline, and a memory zone allows one user
_Numbered = tuple[int, Record]


def resolve_batch(job: Job, run: str, first_number: int, records: Sequence[Record]) -> Done:
    """Resolve records that are numbered from `first_number` on."""
    pieces, warnings = [], []
    with _BUSY:
        nlp = pipeline(job, run)
        with nlp.memory_zone():
            # The inputs of a batch share one call of the pipeline, even if each has an output of its own.
            results = _resolve(nlp, job, list(enumerate(records, first_number)))
            for output, group in groupby(zip(records, results), lambda pair: pair[0].file if job.one_each else 0):
                (first, *_), own = zip(*group)
                pieces.append(_piece(job, first.kind, output, own))
            errors = [result.error for result in results if isinstance(result, Record) and result.error]
    if not reads_markup(nlp) and any(record.kind == "markdown" for record in records):
        warnings.append("Markdown is read as plain text, code included, since the scorers run before ilp_coref")
    return Done(pieces, errors, warnings)


def _resolve(nlp: Language, job: Job, numbered: Sequence[_Numbered]) -> list[bytes | Doc | Record]:
    """After a failure, each record is tried alone. One that gives no output comes back as a Record."""
    options = rewriting_options(job, nlp)
    good = [(number, record) for number, record in numbered if record.content is not None]
    try:
        docs = nlp.pipe(_input(nlp, job, record) for _, record in good)
        done = {number: render(doc, number, record, job, options) for (number, record), doc in zip(good, docs)}
    except Exception as error:
        if len(numbered) > 1:
            return [result for item in numbered for result in _resolve(nlp, job, [item])]
        return [numbered[0][1].failed(str(error) or type(error).__name__)]
    return [done.get(number, record) for number, record in numbered]


def _input(nlp: Language, job: Job, record: Record) -> Doc:
    if isinstance(record.content, bytes):
        return Doc(nlp.vocab).from_bytes(record.content)
    treebank = to_doc(treebank_document(record), nlp.vocab) if record.kind == "conllu" else None
    text = (record.content or "") if treebank is None else treebank.text
    if len(text) > nlp.max_length:
        raise FormatError(f"has {len(text):,} characters, over the limit of {nlp.max_length:,}. Split it.")
    if half := re.search("[\ud800-\udfff]", text):
        raise FormatError(f"its text has a lone surrogate, {half[0]!a}, at character {half.start()}. Remove it.")
    if treebank is not None:
        return treebank
    doc = tokenize(text, nlp.tokenizer)
    if record.kind not in MARKUPS or "markup" in json.loads(job.settings):
        return doc
    if record.kind != "markdown" or reads_markup(nlp):  # such pipelines have always taken .md files
        set_markup(doc, record.kind)
    return doc


def _piece(job: Job, kind: str, output: int, results: Sequence[bytes | Doc | Record]) -> Piece:
    others = [result for result in results if isinstance(result, Record)]
    bad = [record for record in others if record.error]
    lost = sum(record.frame is None for record in bad) if job.format == SAME else 0
    if format_for(job.format, kind) == "docbin":
        data = DocBin(docs=[result for result in results if isinstance(result, Doc)], store_user_data=True).to_bytes()
    else:
        data = b"".join(_bytes(job, result) for result in results)
    return Piece(output, len(results) - len(others), len(bad), lost, data)


def _bytes(job: Job, result: bytes | Doc | Record) -> bytes:
    """In the input's own format, a record that has no result is copied."""
    if isinstance(result, Record) and result.frame and job.format == SAME:
        return copied(result.frame)
    return result if isinstance(result, bytes) else b""
