"""The solver's share of the time, what its reductions lose, and the same program written out in full."""

import sys
from dataclasses import replace
from statistics import median

from common import CORPUS, pipeline, report, timed
from spacy.vocab import Vocab

from spacy_ilpcoref.decoding import Facts, highs
from spacy_ilpcoref.evaluation.gold import bare_copy
from spacy_ilpcoref.formats.docbin import read_docs
from spacy_ilpcoref.pipeline.decoders import joint
from spacy_ilpcoref.training.tuning import decode, judge, score_corpus

SECONDS = 40  # for each program that is written out in full


def share():
    nlp = pipeline()
    resolver, solving = nlp.get_pipe("ilp_coref"), []
    decoder = resolver.decoder

    def timed_decoder(scores, facts):
        seconds, solution = timed(lambda: decoder(scores, facts))
        solving.append(seconds)
        return solution

    resolver.decoder = timed_decoder
    docs = [bare_copy(doc) for doc in read_docs(CORPUS / "litbank-dev.spacy", Vocab())]
    totals = [timed(lambda doc=doc: resolver(doc))[0] for doc in docs]
    words = [total / len(doc) for total, doc in zip(totals, docs)]
    return {"solver's share": sum(solving) / sum(totals), "slowest against median": max(words) / median(words)}


def losses(documents):
    """Against the unreduced program, on the documents where that is proven within its limit."""
    reduced = decode(documents, joint())
    figures = {
        "components": sum(solution.components for solution in reduced),
        "proven optimal": sum(solution.optimal_components for solution in reduced),
    }
    full = decode(documents, joint(reduce=False, max_iterations=8000, max_nodes=10, max_seconds=20.0))
    done = [index for index, solution in enumerate(full) if solution.status == "optimal"]
    if not done:
        return figures | {"unreduced finished": 0}
    documents, reduced, full = ([side[index] for index in done] for side in (documents, reduced, full))
    return figures | {
        "unreduced finished": len(done),
        "objective lost a mention": sum(a.objective - b.objective for a, b in zip(full, reduced))
        / sum(len(document.scores) for document in documents),
        "CoNLL reduced, unreduced": [judge(documents, side).f1() for side in (reduced, full)],
    }


def first_mentions(scores, count):
    pairs = scores.anaphor < count
    mentions = {name: getattr(scores, name)[:count] for name in ("spans", "mention", "anaphoricity", "types")}
    return replace(
        scores, **mentions, **{n: getattr(scores, n)[pairs] for n in ("antecedent", "anaphor", "pair", "rank")}
    )


def in_full(document):
    """Every row goes to HiGHS at once. A run that does not finish gives a lower bound on the ratio."""
    rows = {}
    for count in (25, 50, 100, 200):
        scores = first_mentions(document.scores, count)
        ours = median(timed(lambda scores=scores: joint()(scores, Facts()))[0] for _ in range(5))
        limits = highs.Limits(10**9, 10**9, SECONDS)
        theirs, outcome = timed(
            lambda s=scores, limits=limits: highs.solve(joint().program(s, Facts()), limits, lazily=False)
        )
        rows[count] = {"ours": ours, "full": theirs, "ratio": theirs / ours, "status": outcome.status}
    return rows


def main():
    corpora = {name: score_corpus("bundled", CORPUS / f"{name}-dev.spacy") for name in ("gum", "litbank")}
    parts = {
        "share": share,
        "losses": lambda: {name: losses(documents) for name, documents in corpora.items()},
        "full": lambda: in_full(corpora["litbank"][0]),
    }
    for name in sys.argv[1:] or parts:
        report(f"solver-{name}", parts[name]())


if __name__ == "__main__":
    main()
