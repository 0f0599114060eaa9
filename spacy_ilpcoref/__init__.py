"""Coreference resolution for spaCy by integer linear programming."""
