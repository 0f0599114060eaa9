"""A resolved Doc in each output format."""

from __future__ import annotations

import json
import re
from dataclasses import asdict
from typing import Any

import srsly
from spacy.tokens import Doc

from ..annotations.corpus import set_source, source_of, to_document
from ..errors import FormatError
from ..formats.conllu import write_conllu
from ..lang import packaged_language
from ..output.pictures import html_view
from .job import Job
from .readers import MARKUPS, OBJECTS, TABLES
from .readers.objects import with_field
from .readers.tables import write_cell
from .records import SAME, Frame, Record
from .treebanks import treebank_document, with_mentions


def format_for(job_format: str, kind: str) -> str:
    """The format in which an input of this kind is written."""
    return kind if job_format == SAME and kind in ("docbin", "conllu") else job_format


def render(doc: Doc, number: int, record: Record, job: Job, options: dict[str, Any]) -> bytes | Doc:
    """The output of the run's record with this number. `options` are those of resolved text."""
    coref, name = doc._.coref, record.place.encode("utf-8", "backslashreplace").decode()
    if format_for(job.format, record.kind) == "docbin":
        return _for_docbin(doc, name, record)
    if job.format == SAME and record.frame:
        return _written_back(doc, record, record.frame, job, options)
    if job.format == "jsonl":
        text = re.sub(r"[\r\n][ \t\r\n]*", " ", _as_object(doc, record, job, options))
    elif record.kind == "conllu" == format_for(job.format, record.kind):
        text = write_conllu(with_mentions(treebank_document(record), doc, coref.prefix), number)
    elif job.format == "conllu":
        text = write_conllu(to_document(doc, name, coref.prefix), number)
    elif job.format == "html":
        text = html_view(doc, coref._entities(), name)
    else:
        text = coref.resolved_text(**options) if job.format == "text" else coref.to_terminal(color=job.color)
    ended = (
        text if text.endswith("\n") or (not text and format_for(job.format, record.kind) == "conllu") else text + "\n"
    )
    return ended.encode("utf-8", "backslashreplace")


def copied(frame: Frame) -> bytes:
    """The bytes that a record came from."""
    return (frame.before + frame.raw + frame.after).encode(frame.codec, "surrogateescape")


def _for_docbin(doc: Doc, name: str, record: Record) -> Doc:
    set_source(
        doc, name=source_of(doc, "name") or name, scheme=source_of(doc, "scheme"), header=source_of(doc, "header")
    )
    if record.fields:
        try:
            srsly.msgpack_dumps(record.fields)
        except (ValueError, OverflowError, TypeError) as error:
            raise FormatError(
                f"a DocBin cannot store its fields ({error}), as with a lone surrogate or an integer over 64 bits. "
                "Change the field, or write JSONL."
            ) from None
        doc.user_data["fields"] = record.fields
    return doc


def _written_back(doc: Doc, record: Record, frame: Frame, job: Job, options: dict[str, Any]) -> bytes:
    if record.kind in OBJECTS:
        raw = _as_object(doc, record, job, options)
        try:
            raw.encode(frame.codec)
        except UnicodeError:  # the input had such characters as escapes
            raw = re.sub(r"[^\0-\x7f]", lambda found: json.dumps(found[0])[1:-1], raw)
    else:
        raw = doc._.coref.resolved_text(**options)
    if record.kind in MARKUPS:  # a name can have letters that the source spells as references, such as &euml;
        codec = "ascii" if record.kind == "html" and frame.raw.isascii() else frame.codec  # it may declare any charset
        raw = raw.encode(codec, "xmlcharrefreplace").decode(codec)
    if record.kind in TABLES:
        raw = frame.raw if frame.raw and raw == record.content else write_cell(raw, frame, old=record.content)
    return copied(frame._replace(raw=raw))


def _as_object(doc: Doc, record: Record, job: Job, options: dict[str, Any]) -> str:
    fields = record.fields or {"source": record.place, "text": doc.text}
    if job.output_field in fields:
        raise FormatError(f"the field {job.output_field!r} is taken. Name another with --output-field.")
    raw = record.frame.raw if record.frame and record.kind in OBJECTS else json.dumps(fields, ensure_ascii=False)
    return with_field(raw, job.output_field, _as_json(doc._.coref, options))


def _as_json(coref: Any, options: dict[str, Any]) -> dict[str, Any]:
    has_names = packaged_language(coref.doc.lang_)
    clusters = [
        {
            "main": cluster.main.text,
            **({"name": cluster.name} if has_names else {}),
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
    if has_names:
        text, replacements = coref._rewrite(None, options)
        result |= {"resolved_text": text, "replacements": [asdict(replacement) for replacement in replacements]}
    return result
