"""The papers' tables, for any trained scorers and test corpus."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..metrics import Evaluation, compare
from ..pipeline import decoders
from ..scores import Solution
from .tuning import Scored, decode, judge

BASELINE = "COREF closest"
SYSTEMS: dict[str, Callable[[], Callable]] = {
    BASELINE: decoders.closest_first,
    "COREF best": decoders.best_first,
    "COREF above .5": decoders.all_links,
    "AC-CASCADE": lambda: decoders.cascade("a", force=False),
    "ORACLE-LINK": decoders.oracle_link,
    **{f"CASCADE {filters}→c": partial(decoders.cascade, filters) for filters in ("a", "e", "a,e")},
    **{f"ORACLE {filters},c": partial(decoders.oracle, filters) for filters in ("a", "e", "a,e")},
    **{f"ILP {models}": partial(decoders.ilp, models) for models in ("c", "c,a", "c,e", "c,a,e")},
    "ILP c,a,e trans": partial(decoders.ilp, "c,a,e", anti_euclideanity=True),
    "default decoder": decoders.joint,
}
# Each table's rows. 2007 has its own names for three systems.
TABLES = {
    "2007, Table 1": {"COREF-PAIRWISE": BASELINE, "AC-CASCADE": "AC-CASCADE", "ORACLE-LINK": "ORACLE-LINK"},
    "2007, Table 2": {"COREF-PAIRWISE": BASELINE, "COREF-ILP": "ILP c", "JOINT-ILP": "ILP c,a"},
    "2009, Table 2": {n: n for n in SYSTEMS if n.startswith(("COREF", "CASCADE", "ORACLE "))},
    "2009, Table 3": {n: n for n in SYSTEMS if n in (BASELINE, "COREF above .5", "default decoder") or "ILP c," in n},
}


def run_systems(documents: Sequence[Scored]) -> dict[str, dict[str, Any]]:
    """Each system's figures, as plain data."""
    results: dict[str, dict[str, Any]] = {}
    evaluations: dict[str, Evaluation] = {}
    genres = np.array([d.name.split("_")[1] if d.name.startswith("GUM_") else "" for d in documents])
    for name, make in SYSTEMS.items():
        started = time.process_time()
        solutions = decode(documents, make())
        seconds = time.process_time() - started
        evaluation = evaluations[name] = judge(documents, solutions)
        results[name] = {
            "figures": evaluation.figures(),
            "p": {measure: compare(evaluations[BASELINE], evaluation, measure)["p"] for measure in ("muc", "mela")},
            "genres": {
                genre: Evaluation(evaluation.counts[genres == genre]).f1("mela") for genre in sorted(set(genres) - {""})
            },
            "seconds": seconds / len(documents),
            "statuses": [solution.status for solution in solutions],
            **_accuracies(documents, solutions, before=name == BASELINE),
        }
    return results


def _accuracies(documents: Sequence[Scored], solutions: Sequence[Solution], *, before: bool) -> dict[str, float]:
    """Of anaphoricity and types: the classifiers' own `before` any inference, or else the solution's."""
    anaphoricity, types = [], []
    for document, solution in zip(documents, solutions):
        scores, facts = document.scores, document.facts
        truth = np.ones(len(scores), dtype=bool)
        truth[np.unique(facts.gold_entities or [], return_index=True)[1]] = False
        said = solution.entities != np.arange(len(scores)) if solution.anaphoric is None else solution.anaphoric
        anaphoricity += (truth == (scores.anaphoricity > 0 if before else said)).tolist()
        types += (np.array(scores.labels)[solution.types] == facts.gold_types).tolist()
    return {"anaphoricity": float(np.mean(anaphoricity)), "types": float(np.mean(types))}


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join("| " + " | ".join(row) + " |" for row in (header, ["---"] * len(header), *rows))


def tables(results: dict[str, dict[str, Any]]) -> Iterator[str]:
    """Markdown. p is from a paired t-test over documents, against closest-first."""

    def cells(system: str, *columns: str) -> list[str]:
        return [f"{100 * results[system]['figures'][column[:-2]][column[-1]]:.1f}" for column in columns]

    for title, rows in TABLES.items():
        columns, measure = ["muc r", "muc p", "muc f"], "muc" if title.startswith("2007") else "mela"
        columns += ["bcub r", "bcub p", "bcub f", "ceafm f", "mela f"] if measure == "mela" else []
        body = [
            [name, *cells(system, *columns), f"{results[system]['p'][measure]:.3f}"] for name, system in rows.items()
        ]
        yield f"{title}\n\n" + _table(["system", *(c.upper() for c in columns), f"p ({measure.upper()})"], body)
    body = [
        [
            "classifiers alone" if name == BASELINE else name,
            *(f"{100 * found[key]:.1f}" for key in ("anaphoricity", "types")),
            f"{found['seconds']:.3f}",
            "" if name == BASELINE else f"{found['statuses'].count('optimal')} of {len(found['statuses'])}",
            str(found["statuses"].count("time_limit")),
        ]
        for name, found in results.items()
        if name == BASELINE or found["statuses"][0] != "greedy"
    ]
    header = ["system", "anaphoricity", "types", "CPU s a document", "proven optimal", "stopped by the clock"]
    yield "Joint inference\n\n" + _table(header, body)
    if genres := results[BASELINE]["genres"]:
        names = list(TABLES["2009, Table 3"])
        body = [[genre, *(f"{100 * results[name]['genres'][genre]:.1f}" for name in names)] for genre in genres]
        yield "MELA by genre\n\n" + _table(["genre", *names], body)
