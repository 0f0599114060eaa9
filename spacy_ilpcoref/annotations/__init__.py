"""Reads and writes of `doc.spans`, and nothing else."""
