"""Names that the user knows to be of one entity."""

import re
from collections.abc import Iterator

from spacy.matcher import PhraseMatcher
from spacy.tokens import Doc, Span
from spacy.util import registry
from spacy.vocab import Vocab

from ..errors import SettingError
from ..lang.spelling import plain
from ..scores import Facts
from .base import MentionSpans, chains

_MARKS = r"[\u0300-\u036f\u3099\u309a\u00ad\u200b]*"  # accents that follow their letter, and invisible hyphens
_LETTER = r"[^\W\d_¹²³⁰-⁹\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]"  # of a script that puts spaces between its words
# A tokenizer may split a name in one place and not in another, so both sides are cut into these smaller units.
_UNIT = re.compile(rf"(?:{_LETTER}{_MARKS})+|\d+|\S{_MARKS}")
# What a token may hold before and after an alias: punctuation, signs of trade marks, and footnotes as in "IBM.[1]".
_BEFORE = re.compile(r"(.*[\s\]])?[(\"'“‘\ufeff]*", re.DOTALL)
_AFTER = re.compile(r"(['’]s)?[.,;:!?)\"'’”…*†‡®™¹²³⁰-⁹]*([\s\[].*|(?<=[.,;:])\(\d+\)?)?", re.DOTALL)


@registry.misc("spacy-ilpcoref.Aliases.v1")
class Aliases:
    """Links all occurrences of the names in each list. Case counts; white space and Unicode normal form do not."""

    def __init__(self, aliases: list[list[str]]) -> None:
        self._entities: dict[tuple[str, ...], int] = {}
        for entity, names in enumerate(aliases):
            for name in names:
                units = tuple(unit for unit, _, _ in _units(name))
                if not units or self._entities.setdefault(units, entity) != entity:
                    raise SettingError(f"Each alias needs a word, and may stand in one list only. Check {name!r}.")
        self._known = {unit for units in self._entities for unit in units}
        vocab = Vocab()
        self._matcher = PhraseMatcher(vocab)
        self._matcher.add("alias", [Doc(vocab, words=list(units)) for units in self._entities])

    def _matches(self, doc: Doc) -> dict[Span, int]:
        """Each alias in the text, with its entity's number. Of overlapping ones the leftmost, then longest, counts."""
        text = doc.text
        units = list(_units(text))
        # All units of no alias become one placeholder, so that the matcher's vocabulary never grows.
        words = [unit if unit in self._known else " " for unit, _, _ in units]
        found = self._matcher(Doc(self._matcher.vocab, words=words))  # type: ignore[attr-defined]
        matches, free = {}, 0
        for _, first, last in sorted(found, key=lambda match: (match[1], -match[2])):
            start, end = units[first][1], units[last - 1][2]
            span = doc.char_span(start, end, alignment_mode="expand")
            assert span is not None
            is_whole = _BEFORE.fullmatch(text, span.start_char, start) and _AFTER.fullmatch(text, end, span.end_char)
            if is_whole and span.start >= free:
                matches[span], free = self._entities[tuple(words[first:last])], span.end
        return matches

    def required(self, doc: Doc) -> list[Span]:
        """The aliases in the text."""
        return list(self._matches(doc))

    def __call__(self, mentions: MentionSpans, facts: Facts) -> None:
        matches = self._matches(mentions.doc)
        facts.must_link += chains(dict(zip(mentions.numbers(list(matches)), matches.values())), "an alias")


def _units(text: str) -> Iterator[tuple[str, int, int]]:
    """Each run of letters, run of digits or other sign, in plain spelling and with its character offsets."""
    for match in _UNIT.finditer(text):
        if unit := match[0] if match[0].isascii() and match[0] != "`" else plain(match[0]):
            yield unit, *match.span()
