"""The wall-clock speed of `ilpcoref resolve` with two processes, and two Dask workers, against one. Start-up counts."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import articles, report


def seconds(folder, name, *options):
    started = time.perf_counter()
    command = [sys.executable, "-m", "spacy_ilpcoref", "resolve", folder / "in.jsonl", "-o", folder / f"{name}.jsonl"]
    subprocess.run([*command, *options], check=True)
    spent = time.perf_counter() - started
    if (folder / f"{name}.jsonl").read_bytes() != (folder / "one.jsonl").read_bytes():
        raise SystemExit(f"The output of {name} differs from that of one process.")
    return spent


def main():
    from distributed import LocalCluster

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "in.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in articles()))
        one, two = seconds(folder, "one"), seconds(folder, "two", "--n-process", "2")
        os.environ.update(MALLOC_TRIM_THRESHOLD_=str(2**28), MALLOC_MMAP_THRESHOLD_=str(2**25))
        with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
            dask = seconds(folder, "dask", "--scheduler", cluster.scheduler_address)
    report("processes", {"seconds with one": one, "two processes": one / two, "two Dask workers": one / dask})


if __name__ == "__main__":
    main()
