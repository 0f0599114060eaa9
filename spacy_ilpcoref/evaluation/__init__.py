"""Measuring a pipeline. Every `spacy.blank()` imports this file, so it imports nothing."""
