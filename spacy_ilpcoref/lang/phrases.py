"""What the words of one phrase tell: whether it is a pronoun, and where its head is."""

from __future__ import annotations

from .data import LanguageData, Pronoun


def pronoun_of(text: str, language: LanguageData) -> Pronoun | None:
    """Two capitals are taken for an abbreviation where the word could be a thing's name ("US", "IT")."""
    pronoun = language.pronouns.get(text.lower())
    if pronoun and len(text) == 2 and text.isupper() and "object" in pronoun.roles:
        return None
    return pronoun


def guess_head(lowers: list[str], start: int, end: int, language: LanguageData) -> int:
    """The last word before the first preposition, relative word, conjunction, comma or bracket.

    Of capitalised words in a row, Universal Dependencies would take the first. The scorers' heads are the last.
    """
    head = start
    for index in range(start + 1, end):
        word = lowers[index]
        begun = lowers[head] not in language.function_words and lowers[head][0].isalnum()
        if begun and (word in language.after_head or word in (",", "(", "--", ":", ";")):
            break
        if word[0].isalnum():
            head = index
    return head
