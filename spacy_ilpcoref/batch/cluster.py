"""Batches on a Dask cluster. The scheduler sees only bytes, so it needs neither this package nor spaCy."""

from __future__ import annotations

import pickle
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from importlib.metadata import version
from typing import Any

from ..errors import CorefError, SettingError
from ..terminal import say
from .job import Done, Job
from .work import resolve_batch

_POLL_SECONDS = 1


class _Call:
    """Becomes the result of `_on_worker` where it is unpickled."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return _on_worker, self.arguments


def _on_worker(job: Job, *arguments: Any) -> bytes:
    """The pickled result or error."""
    try:
        if (found := version("spacy-ilpcoref")) != job.version:
            raise SettingError(f"A worker has spacy-ilpcoref {found}. Install {job.version} on every worker.")
        return pickle.dumps(resolve_batch(job, *arguments))
    except CorefError as error:
        return pickle.dumps(error)


class Cluster:
    """A connection to a scheduler."""

    def __init__(self, client: Any, address: str, wait: float) -> None:
        self._client, self._address, self._wait = client, address, wait

    def size(self) -> int:
        """The number of workers."""
        try:
            return len(self._client.nthreads())
        except (OSError, RuntimeError) as error:
            raise CorefError(f"The scheduler is gone ({error}). With --output, run again to go on.") from None

    def submit(self, *arguments: Any) -> Callable[[], Done]:
        """Start `resolve_batch`, and return a function that waits for it."""
        return partial(self._result, self._client.submit(pickle.loads, pickle.dumps(_Call(*arguments)), pure=False))

    def _result(self, future: Any) -> Done:
        from distributed import KilledWorker

        self._await(future)
        try:
            result = pickle.loads(future.result())
        except (KilledWorker, CancelledError) as error:
            raise CorefError(f"The cluster lost a batch ({error}). With --output, run again to go on.") from None
        except Exception as error:
            raise CorefError(
                f"A worker failed ({type(error).__name__}: {error}). Install the same spacy-ilpcoref on every worker."
            ) from None
        if isinstance(result, CorefError):
            raise result
        return result

    def _await(self, future: Any) -> None:
        """The batch is submitted before there are workers, since a cluster that scales starts them on demand."""
        from distributed import TimeoutError

        deadline = None
        while not future.done():
            if self.size():
                deadline = None
            elif deadline is None:
                deadline = time.monotonic() + self._wait
                say(f"the scheduler at {self._address} has no workers; waiting up to {self._wait:g} seconds for one")
            elif time.monotonic() > deadline:
                raise CorefError(f"No worker came. Start one with `dask worker {self._address}`, or raise --wait.")
            with suppress(TimeoutError, CancelledError):
                future.exception(timeout=_POLL_SECONDS)


@contextmanager
def connect(address: str, *, wait: float) -> Iterator[Cluster]:
    """`wait` is how many seconds the cluster may be without workers."""
    try:
        from distributed import Client
    except ImportError as error:
        raise SettingError("--scheduler needs: pip install 'spacy-ilpcoref[dask]'") from error
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SettingError(f"No Dask scheduler answers at {address} ({error}). Check the address.") from None
    with client:
        yield Cluster(client, address, wait)
