"""Score a pipeline on a corpus, and break its errors down by kind.

The pipeline gets the gold words and spaces alone, unless --gold-mentions also gives it sentences and mentions.
"""

from __future__ import annotations

import argparse
import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import FormatError
from .options import add_corpus_format, add_pipeline
from .score import table

if TYPE_CHECKING:
    from spacy.language import Language


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", type=Path, help="a file or folder in any format that `convert` reads")
    add_pipeline(parser)
    parser.add_argument("--singletons", action=argparse.BooleanOptionalAction, default=True, help="count them, or not")
    parser.add_argument("--gold-mentions", action="store_true", help="give the pipeline the right mentions")
    parser.add_argument(
        "--short", type=int, metavar="WORDS", help="first cut the documents into texts of about this size"
    )
    parser.add_argument("--probe", choices=["gap", "winobias", "links"], help="the file is a test set of this kind")
    parser.add_argument("--json", action="store_true", help="print JSON, with fractions")
    add_corpus_format(parser)


def run(arguments: argparse.Namespace) -> None:
    from ..evaluation import probes
    from ..evaluation.analysis import OUTCOMES
    from ..evaluation.gold import GOLD_MENTIONS
    from ..pipeline.loading import load_pipeline

    settings = {"singletons": True} | ({"mentions": GOLD_MENTIONS} if arguments.gold_mentions else {})
    nlp = load_pipeline(arguments.model, settings | dict(arguments.settings))
    if arguments.probe:
        print(json.dumps(getattr(probes, f"score_{arguments.probe}")(nlp, arguments.corpus)))
        return
    report = _report(nlp, arguments)
    if arguments.json:
        print(json.dumps(report))
        return
    print(f"{table(report['scores'])}\n\nMention F1 {100 * report['scores']['mentions']['f']:.2f}")
    for name, error in report["calibration_error"].items():
        print(f"Calibration error of {name} {'unknown' if error is None else round(error, 3)}")
    print(f"\n{'':28}" + "".join(f"{outcome:>18}" for outcome in OUTCOMES))
    for kind, counts in report["errors"].items():
        print(f"{kind:28}" + "".join(f"{counts[outcome]:18}" for outcome in OUTCOMES))


def _report(nlp: Language, arguments: argparse.Namespace) -> dict[str, Any]:
    from random import Random

    from ..annotations.clusters import read_clusters
    from ..annotations.corpus import to_doc
    from ..evaluation import analysis
    from ..evaluation.gold import bare_copy, with_gold
    from ..formats.registry import read_corpus
    from ..lang import LanguageData, packaged_language
    from ..training.augment import cut

    documents = list(read_corpus(arguments.corpus, arguments.source, arguments.encoding))
    if not any(document.mentions for document in documents):
        raise FormatError(f"{arguments.corpus}: holds no mention to score against. Check the file and its format.")
    if arguments.short:
        documents = [piece for document in documents for piece in cut(document, [arguments.short], Random(0))]
    references = [to_doc(document, nlp.vocab) for document in documents]
    docs = list(nlp.pipe(map(with_gold if arguments.gold_mentions else bare_copy, references)))
    if any(len(doc) != len(reference) for doc, reference in zip(docs, references)):
        raise FormatError("The pipeline changes the gold tokens. Evaluate it without the component that merges them.")
    least = 1 if arguments.singletons else 2
    keys, responses = (
        [[members for members in clusters if len(members) >= least] for clusters in side]
        for side in (map(read_clusters, references), map(analysis.predicted, docs))
    )
    language = packaged_language(nlp.vocab.lang) or LanguageData({})
    errors = sum((analysis.errors_by_kind(*sides, language) for sides in zip(docs, keys, responses)), Counter())
    return {
        "scores": analysis.score(keys, responses).figures(),
        "calibration_error": analysis.calibration(keys, responses),
        "errors": {
            kind: {outcome: errors[kind, outcome] for outcome in analysis.OUTCOMES} for kind, _ in sorted(errors)
        },
    }
