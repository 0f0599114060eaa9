"""The command `ilpcoref evaluate`."""

import json
from collections import Counter
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from ..document import Document
from ..errors import FormatError
from ..formats.files import DEFAULT_ENCODING
from .options import (
    DEFAULT_MODEL,
    CorpusFormat,
    Encoding,
    Json,
    Model,
    Settings,
    Singletons,
    WordColumn,
    parse_settings,
)
from .score import table

if TYPE_CHECKING:
    from spacy.language import Language


def run(
    corpus: Annotated[Path, Argument(metavar="CORPUS", help="A file or folder in any format that `convert` reads.")],
    *,
    model: Model = DEFAULT_MODEL,
    settings: Settings = None,
    singletons: Singletons = True,
    gold_mentions: Annotated[bool, Option("--gold-mentions", help="Give the pipeline the gold mentions.")] = False,
    short: Annotated[
        int | None, Option(metavar="WORDS", min=1, help="First cut the documents into texts of about this size.")
    ] = None,
    probe: Annotated[
        Literal["gap", "winobias", "links"] | None, Option(help="The file is a test set of this kind.")
    ] = None,
    as_json: Json = False,
    source: CorpusFormat = None,
    word_column: WordColumn = None,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Score a pipeline on a corpus, and break its errors down by kind.

    The pipeline gets the gold words and spaces alone, unless --gold-mentions also gives it sentences and mentions.
    """
    from ..evaluation import probes
    from ..evaluation.analysis import OUTCOMES
    from ..evaluation.gold import GOLD_MENTIONS
    from ..formats.registry import read_corpus
    from ..pipeline.loading import load_pipeline
    from ..training.augment import cut

    defaults = {"singletons": True} | ({"mentions": GOLD_MENTIONS} if gold_mentions else {})
    nlp = load_pipeline(model, defaults | parse_settings(settings))
    if probe:
        print(json.dumps(getattr(probes, f"score_{probe}")(nlp, corpus)))
        return
    documents = list(read_corpus(corpus, source, encoding, word_column=word_column))
    if not any(document.mentions for document in documents):
        raise FormatError(f"{corpus}: holds no mention to score against. Check the file and its format.")
    if short:
        documents = [piece for document in documents for piece in cut(document, [short], Random(0))]
    report = _report(nlp, documents, singletons=singletons, gold_mentions=gold_mentions)
    if as_json:
        print(json.dumps(report))
        return
    print(f"{table(report['scores'])}\n\nMention F1 {100 * report['scores']['mentions']['f']:.2f}")
    for name, error in report["calibration_error"].items():
        print(f"Calibration error of {name} {'unknown' if error is None else round(error, 3)}")
    if report["replacements"]:
        print(f"\n{_replacements_table(report['replacements'])}")
    print(f"\n{'':28}" + "".join(f"{outcome:>18}" for outcome in OUTCOMES))
    for kind, counts in report["errors"].items():
        print(f"{kind:28}" + "".join(f"{counts[outcome]:18}" for outcome in OUTCOMES))


def _replacements_table(by_pronoun: dict[str, dict[str, Any]]) -> str:
    counts, shares = ("pronouns", "replaced", "right"), ("precision", "reach")
    lines = [f"{'Replacements':14}" + "".join(f"{name:>11}" for name in (*counts, *shares))]
    for kind, row in by_pronoun.items():
        cells = [*(row[name] for name in counts), *("-" if row[n] is None else f"{100 * row[n]:.1f}" for n in shares)]
        lines.append(f"{kind:14}" + "".join(f"{cell:>11}" for cell in cells))
    return "\n".join(lines)


def _report(nlp: "Language", documents: list[Document], *, singletons: bool, gold_mentions: bool) -> dict[str, Any]:
    from ..annotations.clusters import read_clusters
    from ..annotations.corpus import to_doc
    from ..evaluation import analysis, replacements
    from ..evaluation.gold import bare_copy, with_gold
    from ..lang import LanguageData, packaged_language

    references = [to_doc(document, nlp.vocab) for document in documents]
    docs = list(nlp.pipe(map(with_gold if gold_mentions else bare_copy, references)))
    if any(len(doc) != len(reference) for doc, reference in zip(docs, references)):
        raise FormatError("The pipeline changes the gold tokens. Evaluate it without the component that merges them.")
    least = 1 if singletons else 2
    keys, responses = (
        [[members for members in clusters if len(members) >= least] for clusters in side]
        for side in (map(read_clusters, references), map(analysis.predicted, docs))
    )
    language = packaged_language(nlp.vocab.lang) or LanguageData({})
    errors = sum((analysis.errors_by_kind(*sides, language) for sides in zip(docs, keys, responses)), Counter())
    found = [one for pair in zip(references, docs) for one in replacements.outcomes(*pair)] if language.data else []
    return {
        "scores": analysis.score(keys, responses).figures(),
        "calibration_error": analysis.calibration(keys, responses) | {"replacements": replacements.calibration(found)},
        "replacements": replacements.by_pronoun(found) if found else {},
        "errors": {
            kind: {outcome: errors[kind, outcome] for outcome in analysis.OUTCOMES} for kind, _ in sorted(errors)
        },
    }
