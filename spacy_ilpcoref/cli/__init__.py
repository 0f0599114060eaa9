"""The `ilpcoref` command. Each module here is one subcommand, with `add_arguments` and `run`."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from ..errors import CorefError

COMMANDS = ("resolve", "score", "convert", "evaluate", "tune")


def main(argv: Sequence[str] | None = None) -> int:
    # Our matrices are too small to gain from threads, which would only slow other processes. numpy reads these once.
    for variable in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(variable, "1")
    parser = argparse.ArgumentParser(prog="ilpcoref", description="Coreference resolution for spaCy.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in COMMANDS:
        module = import_module(f"{__name__}.{name}")
        text = module.__doc__ or ""
        command = commands.add_parser(
            name, help=text.partition("\n")[0], description=text, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    arguments = parser.parse_args(argv)
    try:
        return arguments.run(arguments) or 0
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (CorefError, OSError) as error:
        print(f"ilpcoref: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
