"""Where batches run: in this process, in several, or on a Dask cluster. Results keep their order."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from uuid import uuid4

from ..errors import CorefError
from .cluster import connect
from .job import Done, Job
from .records import Record
from .work import resolve_batch

Batch = tuple[int, Sequence[Record]]  # the number of its first record, and the records
Results = Iterator[tuple[Sequence[Record], Done]]
_AHEAD = 3  # batches in flight for each worker
_WINDOWS_PROCESSES = 61  # the most that a ProcessPoolExecutor takes there


@dataclass(frozen=True, kw_only=True)
class Workers:
    """The workers of one run."""

    processes: int
    scheduler: str | None
    wait: float  # the seconds that a cluster may be without workers
    run: str = field(default_factory=lambda: uuid4().hex)

    def resolve(self, job: Job, batches: Iterable[Batch]) -> Results:
        """Each batch's records, with their result."""
        if self.scheduler:
            with connect(self.scheduler, wait=self.wait) as cluster:
                yield from _in_order(lambda batch: cluster.submit(job, self.run, *batch), batches, cluster.size)
        elif self.processes > 1:
            yield from self._in_processes(job, batches)
        else:
            yield from ((batch[1], resolve_batch(job, self.run, *batch)) for batch in batches)

    def _in_processes(self, job: Job, batches: Iterable[Batch]) -> Results:
        size = min(self.processes, _WINDOWS_PROCESSES) if sys.platform == "win32" else self.processes
        pool = ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _follow_parent)
        try:
            yield from _in_order(
                lambda batch: pool.submit(resolve_batch, job, self.run, *batch).result, batches, lambda: size
            )
        except BrokenProcessPool:
            raise CorefError("A worker was killed, perhaps for memory. With --output, run again to go on.") from None
        finally:
            pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """A worker would otherwise wait forever for a parent that was killed."""

    def wait() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


def _in_order(
    submit: Callable[[Batch], Callable[[], Done]], batches: Iterable[Batch], workers: Callable[[], int]
) -> Results:
    """`submit` starts a batch, and returns a function that waits for its result."""
    flying: deque[tuple[Sequence[Record], Callable[[], Done]]] = deque()
    for batch in batches:
        flying.append((batch[1], submit(batch)))
        while len(flying) >= _AHEAD * max(workers(), 1):
            yield flying[0][0], flying.popleft()[1]()
    while flying:
        yield flying[0][0], flying.popleft()[1]()
