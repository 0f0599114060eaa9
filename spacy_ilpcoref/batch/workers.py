"""Where batches run: in this process, in several, or on a Dask cluster. Results keep their order."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import Any

from ..errors import CorefError, SettingError
from .records import Record
from .work import Done, Job, resolve_batch

Batch = tuple[int, Sequence[Record]]  # the number of its first record, and the records
Results = Iterator[tuple[Sequence[Record], Done]]
_AHEAD = 3  # batches in flight for each worker


def run_batches(job: Job, batches: Iterable[Batch], processes: int, scheduler: str | None) -> Results:
    if scheduler:
        yield from _on_cluster(job, batches, scheduler)
    elif processes > 1:
        pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _follow_parent)
        try:
            yield from _in_order(lambda batch: pool.submit(resolve_batch, job, *batch), batches, lambda: processes)
        except BrokenProcessPool:
            raise CorefError("A worker was killed, perhaps for memory. With --output, run again to go on.") from None
        finally:
            pool.shutdown(cancel_futures=True)
    else:
        yield from ((batch[1], resolve_batch(job, *batch)) for batch in batches)


def _follow_parent() -> None:
    """A worker would otherwise wait forever for a parent that was killed."""

    def wait() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


def _in_order(submit: Callable[[Batch], Any], batches: Iterable[Batch], workers: Callable[[], int]) -> Results:
    flying: deque[tuple[Sequence[Record], Any]] = deque()
    for batch in batches:
        flying.append((batch[1], submit(batch)))
        while len(flying) >= _AHEAD * max(workers(), 1):
            yield flying[0][0], flying.popleft()[1].result()
    while flying:
        yield flying[0][0], flying.popleft()[1].result()


def _on_cluster(job: Job, batches: Iterable[Batch], scheduler: str) -> Results:
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise SettingError("--scheduler needs: pip install 'spacy-ilpcoref[dask]'") from error
    try:
        client = Client(scheduler, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SettingError(f"No Dask scheduler answers at {scheduler} ({error}). Check the address.") from None

    def submit(batch: Batch) -> Any:
        # As one opaque callable, since Dask would search lists and tuples of arguments for its own keys.
        return client.submit(partial(resolve_batch, job, *batch), pure=False)

    with client:
        try:
            yield from _in_order(submit, batches, lambda: len(client.nthreads()))
        except (KilledWorker, CancelledError) as error:
            raise CorefError(f"The cluster lost a batch ({error}). With --output, run again to go on.") from None
