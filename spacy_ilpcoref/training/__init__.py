"""Corpora, augmentation and experiments: what `spacy project run` needs beyond the components."""
