"""Coreference resolution for spaCy by integer linear programming."""

from . import moved

moved.install()
