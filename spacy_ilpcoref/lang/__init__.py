"""All that knows a language: its word lists, its grammar and its ways of naming."""

from .data import PRONOUN_VALUES, LanguageData, Pronoun, packaged_language, read_language

__all__ = ["PRONOUN_VALUES", "LanguageData", "Pronoun", "packaged_language", "read_language"]
