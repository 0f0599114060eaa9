"""The command `ilpcoref finetune`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..formats.files import DEFAULT_ENCODING
from ..terminal import printable, say
from .options import CorpusFormat, CoverageName, Encoding, StartingScorers

_COLUMNS = {"muc": "MUC", "bcub": "B-cubed", "ceafe": "CEAF-e", "conll": "CoNLL", "mentions": "mentions"}


def run(
    training: Annotated[Path, Argument(metavar="TRAIN", help="A file or folder in any format that `convert` reads.")],
    *,
    dev: Annotated[Path, Option("--dev", metavar="DEV", help="Other documents, to choose, tune and score on.")],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="A new folder for the scorers.")],
    scores: StartingScorers = "bundled",
    max_steps: Annotated[
        int | None, Option(metavar="N", min=1, help="How many batches to learn from. By default, TRAIN's size decides.")
    ] = None,
    coverage: CoverageName = None,
    scheme: Annotated[
        str | None, Option(metavar="NAME", help="The annotation scheme to start from, such as ontonotes.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", min=0, max=2**32 - 1, help="The seed of shuffling and dropout.")] = 0,
    source: CorpusFormat = None,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Adapt trained scorers to your own labelled text.

    It trains them, refits the decoder's weights and the calibration, and prints the dev scores before and after. The
    setting scores=DIR of ilp_coref then loads the result.
    """
    from ..training.finetuning import Options, finetune

    options = Options(
        scores=scores,
        max_steps=max_steps,
        coverage=coverage or "auto",
        scheme=scheme,
        seed=seed,
        source=source,
        encoding=encoding,
    )
    outcome = finetune(training, dev, output, options, say)
    print(f"{'dev F1':8}" + "".join(f"{title:>10}" for title in _COLUMNS.values()))
    for name, figures in (("before", outcome.before), ("after", outcome.after)):
        print(f"{name:8}" + "".join(f"{100 * figures[key]['f']:10.2f}" for key in _COLUMNS))
    if (loss := outcome.before["conll"]["f"] - outcome.after["conll"]["f"]) > 0:
        say(
            f"Warning: the scorers in {output} are worse on the dev data than {scores!r}, by {100 * loss:.2f} points "
            f"of CoNLL F1. Keep using {scores!r}, or add training data, or check --coverage."
        )
    else:
        print(printable(f"Use them with nlp.add_pipe('ilp_coref', config={ {'scores': str(output)} })"))
