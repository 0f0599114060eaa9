"""What the benchmarks share. Importing this first keeps numpy to one thread."""

import json
import os
import time
from pathlib import Path

for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
    os.environ[variable] = "1"

ROOT = Path(__file__).parent.parent
CORPORA = Path(os.environ.get("ILPCOREF_CORPORA") or ROOT / "assets" / "corpora")
CORPUS, RESULTS = ROOT / "corpus", ROOT / "results"


def pipeline(**config):
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("ilp_coref", config=config)
    nlp("Ann left. She ran.")
    return nlp


def articles():
    return [path.read_text(encoding="utf-8-sig") for path in sorted((CORPORA / "onestop").glob("*.txt"))]


def timed(work):
    """The CPU seconds of all threads, and the result."""
    started = time.process_time()
    result = work()
    return time.process_time() - started, result


def report(name, figures):
    """Print the figures, and keep them for plots.py."""
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{name}.json").write_text(json.dumps(figures), encoding="utf-8")
    for key, value in figures.items():
        print(f"{key}: {json.dumps(json.loads(json.dumps(value), parse_float=lambda text: round(float(text), 4)))}")


def interval(counts, figure, resamples=2000):
    """A figure of the summed rows of `counts` as a percentage, with its 95% bootstrap interval over the rows."""
    import numpy as np

    draws = np.random.default_rng(0).multinomial(len(counts), np.full(len(counts), 1 / len(counts)), resamples)
    low, high = np.nanpercentile(figure(np.tensordot(draws, counts, 1)), [2.5, 97.5])
    return [round(100 * float(value), 1) for value in (figure(np.sum(counts, axis=0)), low, high)]


def share(groups):
    """The `interval` of the share of true values, in groups of them."""
    counts = [(sum(group), len(group)) for group in groups if group]
    return interval(counts, lambda total: total[..., 0] / total[..., 1]) if counts else None
