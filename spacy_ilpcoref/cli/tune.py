"""The command `ilpcoref tune`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .options import CoverageName


def run(
    corpora: Annotated[list[Path], Argument(metavar="DEV", help="Development data, as `convert` reads it.")],
    *,
    scores: Annotated[str, Option(metavar="FOLDER", help="The trained scorers.")] = "bundled",
    lang: Annotated[str, Option(metavar="CODE", help="Their language.")] = "en",
    effort: Annotated[
        str | None, Option(metavar="low|high", help="How much work the solver does. By default, as it does now.")
    ] = None,
    write: Annotated[bool, Option("--write", help="Store the result with the scorers, as tuning.json.")] = False,
    coverage: CoverageName = None,
) -> None:
    """Tune the decoder's weights and calibrate the confidences, on development data.

    It prints the result as two config blocks, and with --write stores it with the scorers, whose default it becomes.
    The calibration is fitted on the first corpus. A DocBin counts as complete unless --coverage is given.
    """
    from ..formats.registry import format_of
    from ..training.documents import AUTO, Documents
    from ..training.tuning import fit

    report = partial(print, file=sys.stderr)
    readers = [
        path if format_of(path) == "docbin" and not coverage else Documents(path, coverage=coverage or AUTO)
        for path in corpora
    ]
    tuning = fit(scores, readers, report, lang=lang, effort=effort, write=write)
    print(f"[components.ilp_coref]\ncalibration = {tuning.calibration}\n")
    print('[components.ilp_coref.decoder]\n@misc = "spacy-ilpcoref.Joint.v1"')
    print("\n".join(f"{name} = {value}" for name, value in tuning.decoder.items()))
