"""What the commands print for people. A name from a file or a folder can never send codes to the terminal."""

from __future__ import annotations

import io
import sys

from tqdm import tqdm


def printable(text: str) -> str:
    """The text on one line, with each control character written as an escape, such as `\\x1b`."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def say(*lines: str) -> None:
    """Write a message to standard error, above any progress bar."""
    tqdm.write("ilpcoref: " + "\n".join(map(printable, lines)), file=sys.stderr)


def print_any_character() -> None:
    """Make `print` escape what its encoding lacks, as cp1252 lacks arrows, where it would otherwise fail."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
