"""Decoders: Scores and Facts in, a Solution out. Nothing here knows spaCy or any language."""
