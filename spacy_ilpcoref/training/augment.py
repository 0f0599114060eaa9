"""Changes to a training document that keep its clusters right."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from random import Random

from ..document import Document
from ..errors import SettingError
from ..lang import LanguageData


def crop(document: Document, start: int, end: int) -> Document:
    mentions = [
        m._replace(start=m.start - start, end=m.end - start, head=None if m.head is None else m.head - start)
        for m in document.mentions
        if start <= m.start and m.end <= end
    ]
    words, spaces, speakers = document.words[start:end], document.spaces[start:end], document.speakers[start:end]
    starts = document.sentence_starts[start:end]
    return Document(document.name, words, spaces, starts, speakers, mentions, document.scheme)


def cut(document: Document, lengths: list[int], random: Random) -> list[Document]:
    """Runs of whole sentences that cover the document, each of about a length drawn from `lengths`."""
    pieces, start, length = [], 0, random.choice(lengths)
    for sentence in document.sentences():
        left = len(document.words) - sentence.stop
        if not left or (sentence.stop - start >= length and left > length // 4):
            pieces.append(crop(document, start, sentence.stop))
            start, length = sentence.stop, random.choice(lengths)
    return pieces


def retokenize(document: Document, split: Callable[[str], list[str]]) -> Document:
    """Split the words further, as a tokenizer would."""
    result, first = Document(document.name, scheme=document.scheme), []
    for word, space, starts in zip(document.words, document.spaces, document.sentence_starts):
        first.append(len(result.words))
        parts = split(word) if "-" in word else [word]
        for index, part in enumerate(parts):
            result.add_word(part, starts_sentence=starts and not index, space=space and index == len(parts) - 1)
    first.append(len(result.words))
    result.mentions = [
        m._replace(start=first[m.start], end=first[m.end], head=None if m.head is None else first[m.head + 1] - 1)
        for m in document.mentions
    ]
    return result


def lower(document: Document) -> Document:
    return replace(document, words=[word.lower() for word in document.words])


class Swapper:
    """Gives people new first names, and may exchange the genders, by the lists in a file such as swaps-en.json."""

    def __init__(self, name: str, language: LanguageData) -> None:
        path = Path(name) if Path(name).is_file() else Path(__file__).parent / f"swaps-{name}.json"
        if not path.is_file():
            raise SettingError(f"There are no swap lists {name!r}. Give 'en', the path of such a file, or null.")
        data = json.loads(path.read_text(encoding="utf-8"))
        self.language = language
        self.names = {gender: data[gender].split() for gender in ("masculine", "feminine")}
        pairs = [pair.split("/") for pair in data["pairs"].split()]
        self.opposite = {b: a for a, b in reversed(pairs)} | dict(reversed(pairs))
        self.before_noun: dict[str, str] = data["before_noun"]
        self.keep = set(data["keep"].split())

    def __call__(self, document: Document, random: Random, *, swap: bool) -> Document:
        names = self._new_names(document, random, swap)
        words = list(document.words)
        for index, word in enumerate(document.words):
            small = word.lower()
            if word in names:
                words[index] = names[word]
            elif swap and small in self.opposite and word not in self.keep:
                following = "".join(document.words[index + 1 : index + 2]).lower()
                new = self.before_noun.get(small) if self.language.may_follow_determiner(following) else None
                new = new or self.opposite[small]
                words[index] = new.upper() if word.isupper() else new.capitalize() if word[0].isupper() else new
        return replace(document, words=words)

    def _new_names(self, document: Document, random: Random, swap: bool) -> dict[str, str]:
        """A first name is the first word of a name of someone who is "he" or "she", and follows no other name."""
        firsts: dict[str, str] = {}
        surnames = set()
        for entity in document.entities():
            phrases = [document.words[m.start : m.end] for m in entity]
            pronouns = [self.language.pronouns.get(words[0].lower()) for words in phrases if len(words) == 1]
            genders = {pronoun.gender for pronoun in pronouns if pronoun} & self.names.keys()
            for words in phrases:
                words = [word for word in words if word.lower() not in self.language.possessive_markers]
                if words and all(word.istitle() for word in words) and words[0].lower() not in self.language.pronouns:
                    surnames.update(words[1:][-1:])
                    listed = (self.language.titles, self.language.function_words, self.opposite)
                    if len(genders) == 1 and not any(words[0].lower() in known for known in listed):
                        firsts[words[0]] = min(genders)
        fresh = {gender: random.sample(names, len(names)) for gender, names in self.names.items()}
        other = {"masculine": "feminine", "feminine": "masculine"}
        pools = {name: fresh[other[gender] if swap else gender] for name, gender in firsts.items()}
        return {name: pool.pop() for name, pool in pools.items() if name not in surnames and pool}
