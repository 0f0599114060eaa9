"""The command `ilpcoref tune-replacements`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def run(
    corpora: Annotated[list[Path], Argument(metavar="DEV", help="Development data, as `convert` reads it.")],
    *,
    scores: Annotated[str, Option(metavar="FOLDER", help="The trained scorers.")] = "bundled",
    lang: Annotated[str, Option(metavar="CODE", help="Their language.")] = "en",
    precision: Annotated[float, Option(help="The share of right replacements to reach in each corpus.")] = 0.87,
    held_out: Annotated[
        Path | None, Option(metavar="FILE", help="A fully marked corpus that only chooses the threshold.")
    ] = None,
    write: Annotated[bool, Option("--write", help="Store the result with the scorers, in tuning.json.")] = False,
) -> None:
    """Fit the confidence of replacements, and choose the threshold below which resolved text abstains.

    Run it after `tune`. The first corpus must mark all mentions. The others need only mark the third-person
    pronouns and the mentions of their entities. It prints the precision and the reach at several thresholds.
    """
    from ..training.replacements import fit

    fit(scores, corpora, print, lang=lang, precision=precision, held_out=held_out, write=write)
