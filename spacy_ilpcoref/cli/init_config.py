"""The command `ilpcoref init-config`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import SettingError
from ..formats.files import replacing
from ..terminal import say
from .options import StartingScorers


def run(
    file: Annotated[Path, Argument(metavar="FILE", help="The config to write, or - for standard output.")],
    *,
    scores: StartingScorers = "bundled",
    force: Annotated[bool, Option("--force", help="Replace FILE if it exists.")] = False,
) -> None:
    """Write a config with which `spacy train` fine-tunes trained scorers."""
    from ..training.config import sourcing_config

    text = sourcing_config(scores)
    if str(file) == "-":
        print(text, end="")
        return
    if file.is_file() and not force:
        raise SettingError(f"{file} exists. Name another file, or pass --force to replace it.")
    with replacing(file) as temporary:
        temporary.write_text(text, encoding="utf-8")
    say(f"Now run: python -m spacy train {file} --output OUTPUT --paths.train TRAIN --paths.dev DEV")
