"""What the integer program adds, proves and costs. docs/figures.md has the method."""

import argparse
import importlib
import sys
import tempfile
import types
from collections import Counter
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from statistics import mean, median

from common import CORPUS, pipeline, report, timed  # isort: skip

import highspy
import numpy as np
from cached import scored
from spacy.vocab import Vocab

from spacy_ilpcoref.decoding import Facts, Link, Solution, write_program
from spacy_ilpcoref.decoding.objective import Objective
from spacy_ilpcoref.decoding.partition import Partition
from spacy_ilpcoref.decoding.problem import Result
from spacy_ilpcoref.decoding.search import search
from spacy_ilpcoref.evaluation.gold import bare_copy
from spacy_ilpcoref.formats.docbin import read_docs
from spacy_ilpcoref.metrics import compare
from spacy_ilpcoref.pipeline.decoders import best_first
from spacy_ilpcoref.training.tuning import EFFORTS, decode, judge

CORPORA = ("gum-dev", "litbank-dev")
HINTS = 3  # of each kind, for each document
SECONDS = 10.0  # for each program that is written out in full


def obedient_best_first(scores, facts):
    """Best-first, except that it starts from the must-links, and passes over antecedents that a hint forbids."""
    partition, pairs = Partition(scores, facts, grammar=False), np.flatnonzero(scores.rank > 0)
    pairs, linked = pairs[np.lexsort((-pairs, -scores.rank[pairs], scores.anaphor[pairs]))], set()
    for i, j in zip(scores.antecedent[pairs].tolist(), scores.anaphor[pairs].tolist()):
        if j not in linked and not partition.conflict(i, j):
            partition.join(i, j)
            linked.add(j)
    entities = partition.roots(range(len(scores)))
    return Solution(entities, np.full(len(scores), -1), merges={"best-first": len(scores) - len(partition)})


def greedy(decoder):
    return replace(decoder, solver=lambda problem, limits: search(problem))


def contraction_alone(decoder):
    """With no cap and no search, only the facts and the first step merge."""
    idle = replace(decoder, solver=lambda problem, limits: Result(np.arange(len(problem)), "greedy"))
    return replace(idle, max_full=0, max_component=10**9)


def with_hints(document):
    """True hints, drawn from the pairs of right mentions that best-first gets wrong, as a user would correct them."""
    entity = {member[:2]: number for number, members in enumerate(document.key) for member in members}
    truth = {i: entity[span] for i, span in enumerate(map(tuple, document.scores.spans.tolist())) if span in entity}
    guess, wrong = best_first()(document.scores, Facts()).entities.tolist(), {True: [], False: []}
    for i, j in combinations(truth, 2):
        if (together := truth[i] == truth[j]) != (guess[i] == guess[j]):
            wrong[together].append(Link(i, j, "a hint"))
    random = np.random.default_rng(0)
    must, cannot = ([wrong[kind][n] for n in random.permutation(len(wrong[kind]))[:HINTS]] for kind in (True, False))
    return document._replace(facts=replace(document.facts, must_link=must, cannot_link=cannot))


def objective_of(decoder, document, entities):
    objective = Objective(document.scores, document.facts, decoder.weights)
    return objective.best_types(entities)[1] + objective.link_value(entities, 0, len(entities))


def stages(model, decoder, corpora=CORPORA):
    rows = {}
    decoders = {
        "best-first": obedient_best_first,
        "contraction alone": contraction_alone(decoder),
        "greedy search": greedy(decoder),
        "HiGHS": decoder,
    }
    for corpus in corpora:
        plain = scored(model, corpus)
        for title, documents in ((corpus, plain), (f"{corpus} with hints", list(map(with_hints, plain)))):
            solved = {name: decode(documents, each) for name, each in decoders.items()}
            baseline = judge(documents, solved["best-first"])
            for name, solutions in solved.items():
                merges, figures = sum((Counter(s.merges) for s in solutions), Counter()), judge(documents, solutions)
                gain = compare(baseline, figures)
                rows[f"{title}, {name}"] = {
                    "objective": round(sum(objective_of(decoder, d, s.entities) for d, s in zip(documents, solutions))),
                    "CoNLL": round(100 * figures.f1(), 2),
                    "over best-first": round(100 * gain["difference"], 2),
                    "95% interval": [round(100 * gain[end], 2) for end in ("low", "high")],
                    "% of merges": {stage: round(100 * n / merges.total(), 1) for stage, n in merges.most_common()},
                }
    return rows


def held_out(model, decoder):
    """The weights are tuned on the development splits, so the gain there flatters the program."""
    return stages(model, decoder, ("gum-test", "litbank-test"))


def proofs(model, decoder):
    """Components of two fragments are counted apart, as they never reach HiGHS."""
    outcomes = Counter()

    def solve(problem, limits):
        result = decoder.solver(problem, limits)
        outcomes[f"{result.method}, {result.status}"] += 1
        return result

    rows = {}
    for corpus in CORPORA:
        outcomes.clear()
        solutions = decode(scored(model, corpus), replace(decoder, solver=solve))
        rows[corpus] = {**outcomes, "too large": sum(s.components for s in solutions) - outcomes.total()}
    return rows


def openings(model, count):
    """Short texts: the scores of the first mentions of each document."""
    texts = []
    for scores in (document.scores for corpus in CORPORA for document in scored(model, corpus)):
        kept = scores.anaphor < count
        mentions = {name: getattr(scores, name)[:count] for name in ("spans", "mention", "anaphoricity", "types")}
        pairs = {name: getattr(scores, name)[kept] for name in ("antecedent", "anaphor", "pair", "rank")}
        attributes = {name: rows[:count] for name, rows in scores.attributes.items()}
        texts.append(replace(scores, **mentions, **pairs, attributes=attributes))
    return texts


def whole(model, decoder):
    """What it costs to solve a text whole, and how often the reductions or greedy search miss that optimum."""
    rows, full, reduced = {}, replace(decoder, reduce=False), replace(decoder, max_full=0)
    for count in (12, 25, 50, 100):
        runs = [
            [timed(lambda: each(scores, Facts())) for each in (full, reduced, greedy(full))]  # noqa: B023
            for scores in openings(model, count)
        ]
        proven = [[solution.objective for _, solution in run] for run in runs if run[0][1].status == "optimal"]
        rows[count] = {
            "texts": len(runs),
            "proven": len(proven),
            "time against reduced": sum(run[0][0] for run in runs) / sum(run[1][0] for run in runs),
            "reduced is worse": sum(best > found + 1e-4 for best, found, _ in proven),
            "greedy is worse": sum(best > found + 1e-4 for best, _, found in proven),
            "objective lost a mention by reducing": mean(best - found for best, found, _ in proven) / count,
        }
    return rows


def written_out(model, decoder):
    """One program solved twice: by the decoder, and by HiGHS's own search with every row. Reading it is not timed."""
    rows, full = {}, replace(decoder, reduce=False)
    for count in (12, 25, 50):
        runs = []
        for scores in openings(model, count)[::5]:
            highs = highspy.Highs()
            for option, value in {
                "output_flag": False,
                "threads": 1,
                "mip_rel_gap": 0.0,
                "time_limit": SECONDS,
            }.items():
                highs.setOptionValue(option, value)
            with tempfile.TemporaryDirectory() as folder:
                write_program(full.program(scores, Facts()), path := Path(folder) / "program.mps")
                highs.readModel(str(path))
            (ours, solution), (theirs, _) = timed(lambda s=scores: full(s, Facts())), timed(highs.run)
            done = highs.getModelStatus() == highspy.HighsModelStatus.kOptimal and solution.status == "optimal"
            if done and abs(highs.getObjectiveValue() - solution.objective) > 1e-2:
                sys.exit(f"Two optima of one program: {highs.getObjectiveValue()} and {solution.objective}.")
            runs.append((ours, theirs, done, highs.getModelStatus() == highspy.HighsModelStatus.kTimeLimit))
        ours, theirs, done, stopped = zip(*runs)
        rows[count] = {"ours": mean(ours), "written out": mean(theirs), "ratio": sum(theirs) / sum(ours)}
        rows[count] |= {"texts": len(runs), "both proven": sum(done), "stopped": sum(stopped)}
    return rows


def share(model, decoder):
    """The decoder's part of the component's time."""
    resolver, solving, rows = pipeline(scores=model).get_pipe("ilp_coref"), [], {}

    def timed_decoder(scores, facts):
        seconds, solution = timed(lambda: decoder(scores, facts))
        solving.append(seconds)
        return solution

    timed_decoder.obeys_hints, resolver.decoder = True, timed_decoder
    for corpus in CORPORA:
        solving.clear()
        docs = [bare_copy(doc) for doc in read_docs(CORPUS / f"{corpus}.spacy", Vocab())]
        totals = [timed(lambda doc=doc: resolver(doc))[0] for doc in docs]
        words = [total / len(doc) for total, doc in zip(totals, docs)]
        rows[corpus] = {"share": sum(solving) / sum(totals), "slowest against median": max(words) / median(words)}
    return rows


def effort(model, decoder, checkout=None):
    """The time of each effort, against the first decoder's. They take turns, and the quickest of three runs counts."""
    decoders = {"release": default_decoder_of(checkout)} if checkout else {}
    decoders |= {"tuned": decoder} | {name: replace(decoder, **settings) for name, settings in EFFORTS.items()}
    corpora, rows = {corpus: scored(model, corpus) for corpus in CORPORA}, {}
    inputs = {corpus: [(d.scores, d.facts) for d in documents] for corpus, documents in corpora.items()}
    inputs |= {f"{count} mentions": [(scores, Facts()) for scores in openings(model, count)] for count in (6, 25)}
    for title, texts in inputs.items():
        turns = [(text, each) for _ in range(3) for text in texts for each in decoders.values()]
        seconds = [timed(lambda text=text, each=each: each(*text))[0] for text, each in turns]
        totals = np.reshape(seconds, (3, len(texts), -1)).min(axis=0).sum(axis=0)
        rows[f"{title}, time"] = dict(zip(decoders, (totals / totals[0]).round(2).tolist()))
    for corpus, documents in corpora.items():
        f1s = (judge(documents, decode(documents, each)).f1() for each in decoders.values())
        rows[f"{corpus}, CoNLL"] = {name: round(100 * f1, 2) for name, f1 in zip(decoders, f1s)}
    return rows


def default_decoder_of(checkout):
    """Another version's decoder, imported under another name."""
    sys.modules["other"] = types.ModuleType("other")
    sys.modules["other"].__path__ = [str(checkout / "spacy_ilpcoref")]
    return importlib.import_module("other.pipeline.decoders").joint()


def main():
    parts = {part.__name__: part for part in (stages, held_out, proofs, whole, written_out, share, effort)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["bundled", "fast"], help="names or folders (default: both)")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--release", type=Path, help="a checkout of a release, whose decoder `effort` also times")
    arguments = parser.parse_args()
    for model in arguments.models:
        decoder = pipeline(scores=model).get_pipe("ilp_coref").decoder
        for name in arguments.parts:
            print(f"\n# {model}: {name}", flush=True)
            options = {"checkout": arguments.release} if name == "effort" else {}
            report(f"solver-{name}-{Path(model).name}", parts[name](model, decoder, **options))


if __name__ == "__main__":
    main()
