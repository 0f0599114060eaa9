"""One run of `ilpcoref resolve`, from the source to the output."""

from __future__ import annotations

import hashlib
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from importlib.metadata import version
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from ..errors import FormatError
from ..output.pictures import html_page
from .journal import Journal
from .records import Record, Source
from .work import Job
from .workers import Batch, run_batches

_BATCH_RECORDS, _BATCH_SIZE = 128, 30_000


def _batches(records: Iterable[Record], number: int) -> Iterator[Batch]:
    """Batches depend on the input alone, so every way of running gives the same bytes."""
    batch, size = [], 0
    for record in records:
        batch.append(record)
        size += len(record.content)
        if len(batch) == _BATCH_RECORDS or size >= _BATCH_SIZE:
            yield number, batch
            number, batch, size = number + len(batch), [], 0
    if batch:
        yield number, batch


def _chained(digest: str, records: Iterable[Record]) -> str:
    for record in records:
        digest = hashlib.sha256(ascii((digest, record)).encode()).hexdigest()
    return digest


def _report(errors: Iterable[str]) -> None:
    for error in errors:
        tqdm.write(f"ilpcoref: {error}", file=sys.stderr)


def _remaining(source: Source, journal: Journal) -> Iterator[Record]:
    """The records that an earlier run did not finish, if it read the same ones up to there."""
    records, done = iter(source), journal.state["records"]
    if _chained("", islice(records, done)) == journal.state["digest"]:
        _report([f"going on after {done} finished records", *journal.state["errors"]] if done else [])
        return records
    journal.restart()
    if not source.can_reread:
        raise FormatError("The input differs from that of the interrupted run, whose work is now dropped. Run again.")
    _report(["the input has changed since the interrupted run, so this one starts anew"])
    return iter(source)


def resolve_all(
    source: Source, job: Job, output: Path | None, processes: int, scheduler: str | None, progress: bool
) -> int:
    """The number of bad records."""
    header = html_page([], "Coreference").encode() if job.format == "html" else b""
    if output is None:
        failures = 0
        sys.stdout.buffer.write(header)
        with tqdm(unit=" texts", disable=not progress) as bar:
            for records, done in run_batches(job, _batches(source, 1), processes, scheduler):
                sys.stdout.buffer.write(done.output)
                sys.stdout.buffer.flush()
                _report(done.errors)
                failures += len(done.errors)
                bar.update(len(records))
        return failures
    with closing(Journal(output, [version("spacy-ilpcoref"), *job], docbin=job.format == "docbin")) as journal:
        remaining = _remaining(source, journal)
        if header and not journal.state["size"]:
            journal.append(header, 0, "", [])
        with tqdm(unit=" texts", disable=not progress, initial=journal.state["records"], total=source.count()) as bar:
            for records, done in run_batches(
                job, _batches(remaining, journal.state["records"] + 1), processes, scheduler
            ):
                journal.append(done.output, len(records), _chained(journal.state["digest"], records), done.errors)
                _report(done.errors)
                bar.update(len(records))
        journal.finish()
        return journal.state["failures"]
