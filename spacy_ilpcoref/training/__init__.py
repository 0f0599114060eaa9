"""Corpora, augmentation and experiments. Every `spacy.blank()` imports this file, so it imports nothing."""
