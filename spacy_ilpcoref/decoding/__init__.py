"""Decoders: Scores and Facts in, a Solution out. Nothing here knows spaCy or any language."""

from ..scores import Facts, Link, Scores, Solution
from .highs import write_program
from .program import Program, Rows, lazy

__all__ = ["Facts", "Link", "Program", "Rows", "Scores", "Solution", "lazy", "write_program"]
