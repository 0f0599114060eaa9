"""Runs that are killed, or spread over processes or a cluster, give the bytes of a plain run."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from commands import COMMAND, RESOLVED, resolve
from conftest import ROOT, TEXT

from spacy_ilpcoref.batch import cluster, workers
from spacy_ilpcoref.pipeline.inner import find_scorers


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Many batches with one bad record, and what one process makes of them."""
    folder = tmp_path_factory.mktemp("corpus")
    lines = [json.dumps({"id": number, "text": f"{TEXT} Day {number}."}) for number in range(700)]
    (folder / "in.jsonl").write_text("\n".join([lines[0], "{", *lines[1:]]))
    assert resolve(folder / "in.jsonl", "-o", folder / "out.jsonl") == 1
    return folder / "in.jsonl", (folder / "out.jsonl").read_bytes()


def under_way(source, output, *arguments):
    """A run that has finished its first batch."""
    process = subprocess.Popen([*COMMAND, source, "-o", output, *arguments])
    state = output.with_name(f".{output.name}.partial") / "state.json"
    deadline = time.monotonic() + 100
    while not state.exists() and process.poll() is None and time.monotonic() < deadline:
        time.sleep(0.005)
    return process


@pytest.mark.parametrize("changed", [False, True])
def test_a_killed_run_goes_on(corpus, tmp_path, capsys, changed):
    source, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text(corpus[0].read_text().replace("Day 3.", "Day three." if changed else "Day 3."))
    process = under_way(source, output)
    process.kill()
    process.wait()
    assert not output.exists()
    with (tmp_path / ".out.jsonl.partial" / "data").open("ab") as data:
        data.write(b'{"half a rec')
    source.write_bytes(corpus[0].read_bytes())
    assert resolve(source, "-o", output) == 1
    assert ("starts anew" if changed else "going on after") in capsys.readouterr().err
    assert output.read_bytes() == corpus[1]


def test_two_processes(corpus, tmp_path):
    assert resolve(corpus[0], "-o", tmp_path / "out.jsonl", "--n-process", 2) == 1
    assert (tmp_path / "out.jsonl").read_bytes() == corpus[1]


def test_a_cluster_that_loses_a_worker(corpus, tmp_path):
    distributed = pytest.importorskip("distributed")
    local = distributed.LocalCluster(n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None)
    with local, distributed.Client(local) as client:
        victim = min(client.run(os.getpid).values())
        process = under_way(corpus[0], tmp_path / "out.jsonl", "--scheduler", local.scheduler_address)
        os.kill(victim, signal.SIGKILL)
        assert not (tmp_path / "out.jsonl").exists()
        assert process.wait(200) == 1
    assert (tmp_path / "out.jsonl").read_bytes() == corpus[1]


def test_windows_takes_at_most_61_processes(monkeypatch):
    sizes = []
    monkeypatch.setattr(workers, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(workers, "ProcessPoolExecutor", lambda size, *_: sizes.append(size) or ThreadPoolExecutor(1))
    assert resolve("--text", TEXT, "--n-process", 128) == 0
    assert sizes == [61]


BARE_SCHEDULER = """
import asyncio, sys
sys.modules["spacy_ilpcoref"] = sys.modules["spacy"] = None
from distributed import Scheduler, Worker
async def main():
    async with Scheduler(host="127.0.0.1", port=0, dashboard_address="127.0.0.1:0", dashboard=False) as scheduler:
        print(scheduler.address, flush=True)
        await asyncio.to_thread(sys.stdin.readline)
        async with Worker(scheduler.address, host="127.0.0.1", dashboard_address="127.0.0.1:0"):
            await asyncio.to_thread(sys.stdin.readline)
asyncio.run(main())
"""


@pytest.fixture
def scheduler():
    """A scheduler that cannot import the package. A line on its standard input starts a worker that cannot either."""
    pytest.importorskip("distributed")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", BARE_SCHEDULER], text=True, **pipes) as process:
        yield process, process.stdout.readline().strip()
        process.kill()


@contextmanager
def worker(address):
    """A worker in this process."""
    from distributed import Worker
    from distributed.utils import LoopRunner, sync

    async def start():
        return await Worker(address, nthreads=1, host="127.0.0.1", dashboard_address="127.0.0.1:0")

    runner = LoopRunner()
    runner.start()
    started = sync(runner.loop, start)
    try:
        yield
    finally:
        sync(runner.loop, started.close)
        runner.stop()


def test_a_scheduler_with_no_worker_and_then_one_without_the_package(scheduler, capsys):
    process, address = scheduler
    assert resolve("--text", TEXT, "--scheduler", address, "--wait", 0) == 2
    message = capsys.readouterr().err
    assert "has no workers" in message and f"dask worker {address}" in message
    print(file=process.stdin, flush=True)
    assert resolve("--text", TEXT, "--scheduler", address) == 2
    assert "Install the same spacy-ilpcoref on every worker" in capsys.readouterr().err


def test_a_worker_sees_that_its_model_has_changed(scheduler, tmp_path, capsys):
    model = shutil.copytree(ROOT / "tests/release/fixtures/scorers", tmp_path / "model")
    arguments = ["--text", TEXT, "--scheduler", scheduler[1], "--set", f"scores={model}"]
    with worker(scheduler[1]):
        assert resolve(*arguments) == 0
        assert capsys.readouterr().out == RESOLVED + "\n"
        shutil.copytree(find_scorers("fast"), model, dirs_exist_ok=True)
        assert resolve(*arguments, "--format", "jsonl") == resolve(*arguments[:2], "--format", "jsonl") == 0
    retrained, fast = capsys.readouterr().out.splitlines()
    assert retrained == fast


def test_a_scheduler_that_dies(scheduler, monkeypatch, capsys):
    process, address = scheduler
    monkeypatch.setattr(cluster, "say", lambda _: process.kill())  # once it is known to have no workers
    assert resolve("--text", TEXT, "--scheduler", address) == 2
    assert "run again to go on" in capsys.readouterr().err
