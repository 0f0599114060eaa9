"""One run of `ilpcoref resolve`, from the source to the output."""

from __future__ import annotations

import hashlib
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from itertools import groupby, islice

from tqdm import tqdm

from ..errors import FormatError
from ..terminal import say
from .destination import Destination
from .job import Done, Job
from .journal import Journal
from .pipelines import fingerprint
from .records import SAME, Record
from .source import Source
from .workers import Batch, Workers

_BATCH_RECORDS, _BATCH_SIZE = 128, 30_000
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def resolve_all(source: Source, job: Job, destination: Destination, workers: Workers, *, progress: bool) -> int:
    """Resolve every record, and return the number of bad ones."""
    with tqdm(unit=" texts", disable=not progress, total=source.count()) as bar:
        report = partial(_report, bar=bar, warned=set())
        if not destination.files:
            return _to_stream(source, job, destination, workers, report)
        key = [*job, fingerprint(job, workers.run), hashlib.sha256(ascii(destination.files).encode()).hexdigest()]
        with closing(Journal(destination.journal_folder, key, output=destination.path)) as journal:
            remaining = _remaining(source, job, journal)
            bar.update(journal.state.records)
            for records, done in workers.resolve(job, _batches(remaining, journal.state.records + 1)):
                journal.append(done, records=len(records), digest=_chained(journal.state.digest, records))
                report(done)
            _put_in_place(journal, destination)
            failures = journal.state.failures
            journal.restart()
            return failures


def _records(source: Source, job: Job) -> Iterator[Record]:
    """Headers and blank lines matter only where the input is written back."""
    return (record for record in source if job.format == SAME or record.content is not None or record.error)


def _batches(records: Iterable[Record], number: int) -> Iterator[Batch]:
    """Batches depend on the input alone, so every way of running gives the same bytes."""
    batch, size = [], 0
    for record in records:
        batch.append(record)
        size += max(len(record.content or ""), sum(map(len, record.frame[:3])) // 100 if record.frame else 0)
        if len(batch) == _BATCH_RECORDS or size >= _BATCH_SIZE:
            yield number, batch
            number, batch, size = number + len(batch), [], 0
    if batch:
        yield number, batch


def _report(done: Done, *, bar: tqdm, warned: set[str]) -> None:
    for line in (*(warning for warning in done.warnings if warning not in warned), *done.errors):
        say(line)
    warned.update(done.warnings)
    bar.update(sum(piece.texts + piece.bad for piece in done.pieces))


def _to_stream(
    source: Source, job: Job, destination: Destination, workers: Workers, report: Callable[[Done], None]
) -> int:
    failures, header = 0, destination.header()
    with ExitStack() as stack:
        stream = stack.enter_context(destination.path.open("ab")) if destination.path else sys.stdout.buffer
        for _, done in workers.resolve(job, _batches(_records(source, job), 1)):
            data, header = header + b"".join(piece.data for piece in done.pieces), b""
            if stream.isatty() and job.format != "clusters":  # which has its own codes, and no others
                data = _CONTROL.sub("\ufffd", data.decode(errors="replace")).encode()
            stream.write(data)
            stream.flush()
            report(done)
            failures += len(done.errors)
        stream.write(header)
    return failures


def _chained(digest: str, records: Iterable[Record]) -> str:
    for record in records:
        digest = hashlib.sha256(ascii((digest, record)).encode()).hexdigest()
    return digest


def _remaining(source: Source, job: Job, journal: Journal) -> Iterator[Record]:
    """The records that an earlier run did not finish, if it read the same ones up to there."""
    records, done = _records(source, job), journal.state.records
    if _chained("", islice(records, done)) == journal.state.digest:
        for line in [f"going on after {done} finished records", *journal.state.errors] if done else []:
            say(line)
        return records
    journal.restart()
    if not source.can_reread:
        raise FormatError("The input differs from that of the interrupted run, whose work is now dropped. Run again.")
    say("the input has changed since the interrupted run, so this one starts anew")
    return _records(source, job)


def _put_in_place(journal: Journal, destination: Destination) -> None:
    """Write each output, except one that would hold no result, or only a part of the input that it should copy."""
    texts, bad, lost = Counter[int](), Counter[int](), Counter[int]()
    for piece in journal.pieces():
        texts[piece.output] += piece.texts
        bad[piece.output] += piece.bad
        lost[piece.output] += piece.lost
    if not any(texts.values()) and not any(bad.values()):
        if old := next((file for file in destination.files if file.is_file() and file.stat().st_size), None):
            journal.restart()
            raise FormatError(f"The input holds no record, so {old} stays as it was. Check the input.")
        say(f"the input holds no record, so {destination.path} holds no result")
    for index, pieces in groupby(journal.pieces(), lambda piece: piece.output):
        if bad[index] and not texts[index]:
            say(f"{destination.files[index]} was not written, as no record for it was good")
        elif lost[index]:
            say(f"{destination.files[index]} was not written, as a part of its input could not be read")
        else:
            destination.write(index, (piece.data for piece in pieces))
    for index in range(len(destination.files)):
        if index not in texts:  # its input is empty
            destination.write(index, [])
