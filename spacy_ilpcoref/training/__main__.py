"""The steps of project.yml that are not spaCy's own. They are not part of the public interface."""

from __future__ import annotations

import argparse
import json
import sys
from functools import partial
from pathlib import Path

from ..errors import CorefError
from ..formats.files import replacing
from ..formats.registry import write_corpus
from ..terminal import print_any_character
from . import assets, bundle, corpora, reproduction, silver, tuning
from .distillation.sources import held_out


def _assets(arguments: argparse.Namespace) -> None:
    for line in assets.fetch(arguments.assets, arguments.names):
        print(line)


def _corpora(arguments: argparse.Namespace) -> None:
    root = assets.corpora_folder(arguments.assets)
    readers = corpora.SPLITS | {"held-out": partial(held_out, arguments.assets)}
    for corpus in arguments.names:
        for name, documents in readers[corpus](root):
            write_corpus(documents, arguments.output / f"{name}.spacy")
            print(f"{name}: {len(documents)} documents, {sum(len(document.words) for document in documents)} words")


def _label(arguments: argparse.Namespace) -> None:
    documents = silver.label(
        arguments.teacher, assets.corpora_folder(arguments.assets), arguments.source, arguments.words
    )
    write_corpus(documents, arguments.output)


def _bundle(arguments: argparse.Namespace) -> None:
    bundle.bundle(arguments.trained, arguments.output)


def _reproduce(arguments: argparse.Namespace) -> None:
    results = reproduction.run_systems(tuning.score_corpus(arguments.scores, arguments.corpus, gold=True))
    with replacing(arguments.output) as temporary:
        temporary.write_text(json.dumps(results), encoding="utf-8")
    print(f"## {arguments.scores} on {arguments.corpus}", *reproduction.tables(results), sep="\n\n", end="\n\n")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m spacy_ilpcoref.training")
    steps = parser.add_subparsers(required=True)
    for step, parameters in (
        (_assets, {"assets": Path}),
        (_corpora, {"assets": Path, "output": Path}),
        (_label, {"assets": Path, "teacher": str, "source": str, "output": Path}),
        (_bundle, {"trained": Path, "output": Path}),
        (_reproduce, {"scores": str, "corpus": Path, "output": Path}),
    ):
        command = steps.add_parser(step.__name__.lstrip("_"))
        for name, kind in parameters.items():
            command.add_argument(name, type=kind)
        if step is _assets:
            command.add_argument("names", nargs="*", help="the corpora to get; by default, all")
        if step is _corpora:
            command.add_argument("names", nargs="+", choices=[*corpora.SPLITS, "held-out"])
        if step is _label:
            command.add_argument("--words", type=int, default=450_000, help="how much of the books to label")
        command.set_defaults(run=step)
    arguments = parser.parse_args()
    print_any_character()
    try:
        arguments.run(arguments)
    except CorefError as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
