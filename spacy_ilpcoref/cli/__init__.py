"""The `ilpcoref` command. Each name in `COMMANDS` is a module here, whose function `run` is that command."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from functools import wraps
from importlib import import_module
from typing import Any

import typer

from ..errors import CorefError
from ..terminal import print_any_character, say

COMMANDS = ("resolve", "score", "convert", "evaluate", "tune", "tune_replacements", "finetune", "init_config")


def _with_exit_status(run: Callable[..., int | None]) -> Callable[..., None]:
    """Exit with what `run` returns, and turn its errors into a message and a status."""

    @wraps(run)
    def command(**options: Any) -> None:
        try:
            status = run(**options) or 0
        except BrokenPipeError:  # the reader, such as `head`, has seen enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            status = 141
        except (CorefError, OSError) as error:
            say(*str(error).expandtabs(4).split("\n"))
            status = 2
        except KeyboardInterrupt:
            status = 130
        raise typer.Exit(status)

    return command


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line, by default that of the process, and return its exit status."""
    # Our matrices are too small to gain from threads, which would only slow other processes. numpy reads these once.
    for variable in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(variable, "1")
    print_any_character()
    app = typer.Typer(
        help="Coreference resolution for spaCy.",
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    )
    for name in COMMANDS:
        app.command(name.replace("_", "-"))(_with_exit_status(import_module(f"{__name__}.{name}").run))
    try:
        typer.main.get_command(app).main(argv, prog_name="ilpcoref")
    except SystemExit as stop:
        return int(stop.code or 0)
    return 0
