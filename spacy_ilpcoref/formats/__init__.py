"""Readers and writers of coreference corpora."""
