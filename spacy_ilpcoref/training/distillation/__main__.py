"""The steps of the `distill` workflow in project.yml."""

from __future__ import annotations

import argparse
import sys
from itertools import accumulate
from pathlib import Path

from ...errors import CorefError
from ...lang import LanguageData, packaged_language
from .passages import Coverage, load_passages, save_passages


def _english() -> LanguageData:
    language = packaged_language("en")
    assert language is not None
    return language


def _prepare(arguments: argparse.Namespace) -> None:
    """Read the corpora, or the named groups of them, into FOLDER/marked."""
    from ..assets import corpora_folder
    from .sources import read_sources

    for group, read in read_sources(arguments.assets, corpora_folder(arguments.assets)).items():
        for name, passages in read() if group in arguments.names or not arguments.names else ():
            save_passages(passages, arguments.folder / "marked" / name)
            words, marks = sum(len(p.document.words) for p in passages), sum(len(p.origins) for p in passages)
            print(f"{name}: {len(passages)} passages, {words} words, {marks} marks")


def _train(arguments: argparse.Namespace) -> None:
    """Do the named runs of the config."""
    from .loop import train

    for name in arguments.names:
        train(arguments.config, name, arguments.folder, _english(), seconds=arguments.seconds)


def _label(arguments: argparse.Namespace) -> None:
    """Have the first name, a trained model, complete the sets that match the other names, into FOLDER/MODEL."""
    import torch

    from .labelling import label
    from .recipes import load_learner

    torch.set_float32_matmul_precision("high")
    model, *patterns = arguments.names
    learner = load_learner(arguments.config, arguments.folder / f"{model}.pt")
    for path in sorted({path for pattern in patterns for path in (arguments.folder / "marked").glob(pattern)}):
        if not (target := arguments.folder / model / path.name).exists():
            passages, window = load_passages(path), int(learner.settings["window"])
            totals = accumulate(len(passage.document.words) for passage in passages)
            chosen = [passage for passage, total in zip(passages, totals) if total <= arguments.words]
            save_passages(list(label(learner.model, chosen, _english(), window=window, words=6000)), target)


def _store(arguments: argparse.Namespace) -> None:
    """Write the named model's labels to ASSETS/silver, as offsets."""
    from .silver import write_silver

    for path in sorted((arguments.folder / arguments.names[0]).iterdir()):
        write_silver(load_passages(path), arguments.assets / "silver" / f"{path.name}.jsonl.xz")


def _restore(arguments: argparse.Namespace) -> None:
    """Put the labels of ASSETS/silver on the prepared passages, into FOLDER/NAME. Complete sets are copied there."""
    from .silver import read_silver

    for path in sorted((arguments.folder / "marked").glob("*")):
        passages, target = load_passages(path), arguments.folder / arguments.names[0] / path.name
        if (labels := arguments.assets / "silver" / f"{path.name}.jsonl.xz").is_file():
            save_passages(read_silver(labels, passages), target)
        elif all(passage.coverage == Coverage.COMPLETE for passage in passages):
            save_passages(passages, target)


def _export(arguments: argparse.Namespace) -> None:
    """Write each named model as a spaCy pipeline of scorers, FOLDER/NAME-scorers."""
    from .export import to_pipeline
    from .recipes import load_learner

    for name in arguments.names:
        learner = load_learner(arguments.config, arguments.folder / f"{name}.pt")
        to_pipeline(learner, _english()).to_disk(arguments.folder / f"{name}-scorers")


def main() -> int:
    """Run one step, and give the exit status."""
    parser = argparse.ArgumentParser(prog="python -m spacy_ilpcoref.training.distillation")
    steps = parser.add_subparsers(required=True)
    for step in (_prepare, _train, _label, _store, _restore, _export):
        command = steps.add_parser(step.__name__.lstrip("_"), help=step.__doc__)
        command.add_argument("names", nargs="*" if step is _prepare else "+")
        command.add_argument("--assets", type=Path, default=Path("assets"))
        command.add_argument("--config", type=Path, default=Path("configs/distillation.ini"))
        command.add_argument("--folder", type=Path, default=Path("training/distillation"))
        if step is _train:
            command.add_argument("--seconds", type=float, default=float("inf"), help="fit each run into this time")
        if step is _label:
            command.add_argument("--words", type=float, default=float("inf"), help="the most to label of each set")
        command.set_defaults(run=step)
    arguments = parser.parse_args()
    try:
        arguments.run(arguments)
    except CorefError as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
