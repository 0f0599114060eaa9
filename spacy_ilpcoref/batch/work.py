"""What one worker does: a batch of records in, the bytes of their output out."""

from __future__ import annotations

import json
import threading
from collections.abc import Sequence
from dataclasses import asdict
from functools import lru_cache
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, DocBin

from ..annotations.corpus import set_source, source_of, to_document
from ..formats.conllu import write_conllu
from ..lang import packaged_language
from ..output.pictures import html_view
from ..pipeline.loading import load_pipeline
from .records import Record

_BUSY = threading.Lock()  # a Dask worker's threads share one pipeline, and a memory zone allows one user


class Job(NamedTuple):
    """All that decides the output, apart from the records. `settings` and `rewriting` are JSON."""

    model: str
    settings: str
    format: str
    output_field: str
    rewriting: str
    color: bool


class Done(NamedTuple):
    output: bytes
    errors: list[str]


@lru_cache(maxsize=2)
def _pipeline(model: str, settings: str) -> Language:
    nlp = load_pipeline(model, json.loads(settings))
    nlp("")  # a fault of the pipeline must stop the run, and not count as a bad record
    return nlp


def resolve_batch(job: Job, first_number: int, records: Sequence[Record]) -> Done:
    with _BUSY:
        nlp = _pipeline(job.model, job.settings)
        with nlp.memory_zone():
            results = _resolve(nlp, job, list(enumerate(records, first_number)))
            errors = [result.error for result in results if isinstance(result, Record)]
            if job.format == "docbin":
                docs = [result for result in results if isinstance(result, Doc)]
                return Done(DocBin(docs=docs, store_user_data=True).to_bytes(), errors)
            return Done(b"".join(result for result in results if isinstance(result, bytes)), errors)


def _resolve(nlp: Language, job: Job, numbered: Sequence[tuple[int, Record]]) -> list[bytes | Doc | Record]:
    """After a failure, each record is tried alone. A bad one comes back as a Record with its error."""
    good = [(number, record) for number, record in numbered if not record.error]
    try:
        texts = (r.content if isinstance(r.content, str) else Doc(nlp.vocab).from_bytes(r.content) for _, r in good)
        done = {number: _render(doc, number, record, job) for (number, record), doc in zip(good, nlp.pipe(texts))}
    except Exception as error:
        if len(numbered) > 1:
            return [result for item in numbered for result in _resolve(nlp, job, [item])]
        return [Record(numbered[0][1].place, error=f"{numbered[0][1].place}: {error}")]
    return [done.get(number, record) for number, record in numbered]


def _render(doc: Doc, number: int, record: Record, job: Job) -> bytes | Doc:
    coref, options = doc._.coref, json.loads(job.rewriting)
    if job.format == "docbin":
        set_source(doc, name=source_of(doc, "name") or record.place, scheme=source_of(doc, "scheme"))
        doc.user_data.update({"fields": record.fields} if record.fields else {})
        return doc
    if job.format == "jsonl":
        fields = record.fields or {"source": record.place, "text": doc.text}
        if job.output_field in fields:
            raise ValueError(f"the field {job.output_field!r} is taken. Name another with --output-field.")
        text = json.dumps(fields | {job.output_field: _as_json(coref, options)}, ensure_ascii=False)
    elif job.format == "conllu":
        document = to_document(doc, record.place, coref.prefix)
        text = write_conllu(document, number) if document.words else ""
    elif job.format == "html":
        text = html_view(doc, coref._entities(), record.place)
    else:
        text = coref.resolved_text(**options) if job.format == "text" else coref.to_terminal(color=job.color)
    ended = text if text.endswith("\n") or (not text and job.format == "conllu") else text + "\n"
    return ended.encode("utf-8", "backslashreplace")


def _as_json(coref: Any, options: dict[str, Any]) -> dict[str, Any]:
    clusters = [
        {
            "main": cluster.main.text,
            "label": cluster.label,
            "confidence": cluster.confidence and round(cluster.confidence, 3),
            "mentions": [
                {"start": span.start_char, "end": span.end_char, "text": span.text, "confidence": confidence}
                for span, confidence in zip(cluster.mentions, cluster.confidences)
            ],
        }
        for cluster in coref.clusters
    ]
    result = {"clusters": clusters, "status": coref.solution.status}
    if packaged_language(coref.doc.lang_):
        text, replacements = coref._rewrite(None, options)
        result |= {"resolved_text": text, "replacements": [asdict(replacement) for replacement in replacements]}
    return result
