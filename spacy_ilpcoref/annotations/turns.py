"""A Doc's turns in word offsets: those that the user marked, and those that its layout shows."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from spacy.attrs import IDX, LENGTH
from spacy.tokens import Doc, Span, Token

from ..lang import LanguageData
from ..lang.speech import speech_of
from ..lang.spelling import plain
from ..text.conversation import Conversation, read_conversation
from ..text.turns import Named, Turn, person_key
from ..text.words import Words, language_of
from .corpus import SPEAKERS
from .hints import hint_spans


class Talk(NamedTuple):
    """Who speaks which words. A person is a `person_key`."""

    turns: list[Turn]  # of two that overlap, the later holds
    labels: list[Named]  # where the layout names them
    hinted: dict[int, str]  # for each turn that is the user's, by its index, the name as it was given


def speaker_spans(doc: Doc, *, find: bool) -> list[Span]:
    """Each "I" of a turn and, with `find`, each label, before any scorer has told people from headings."""
    language = language_of(doc)
    found = read_conversation(doc.text, language) if find else Conversation([], [])
    labels, turns = (
        [span for start, end, *_ in parts if (span := doc.char_span(start, end, alignment_mode="expand")) is not None]
        for parts in (found.names, found.turns)
    )
    tokens = (token for turn in (*turns, *hint_spans(doc, SPEAKERS)) for token in turn)
    pronouns = [doc[token.i : token.i + 1] for token in tokens if _is_speaker(token, language)]
    return [span for span in labels if plain(span.text)] + pronouns


def _is_speaker(token: Token, language: LanguageData) -> bool:
    """Whether a token is "I", and surely no numeral or initial as in "World War I" and "Part I."."""
    pronoun, doc = language.pronouns.get(token.lower_), token.doc
    if pronoun is None or (pronoun.person, pronoun.number) != ("1", "singular") or "subject" not in pronoun.roles:
        return False
    before, after = doc[max(token.i - 1, 0)], doc[min(token.i + 1, len(doc) - 1)]
    is_opener = before.lower_ in speech_of(language).openers or not language.may_follow_determiner(before.lower_)
    return after.text not in (".", ")", "-", "/") and (is_opener or not before.text[0].isupper())


def read_talk(doc: Doc, words: Words, language: LanguageData, is_person: Callable[[Named], bool] | None) -> Talk:
    """Without `is_person`, which judges a doubtful label, only the user's turns are read."""
    talk = Talk([], [], {})
    if is_person is not None:
        starts, lengths = doc.to_array([IDX, LENGTH]).astype(np.int64)[words.tokens].T
        ends = starts + lengths

        def named(name: Named) -> Named:
            first, stop = ends.searchsorted(name.start, "right"), starts.searchsorted(name.end)
            if first < stop and words.trailed is not None:  # a mention never ends on a trailer
                stop = words.trailed[stop - 1] + 1
            return Named(int(first), int(stop), name.person)

        turns, names = read_conversation(doc.text, language, lambda name: is_person(named(name)))
        places = starts.searchsorted(np.array([turn[:2] for turn in turns]).reshape(-1, 2)).tolist()
        talk.turns.extend(Turn(a, b, turn.speaker, turn.addressee) for (a, b), turn in zip(places, turns) if a < b)
        talk.labels.extend(label for name in names if (label := named(name)).start < label.end)
    if spans := hint_spans(doc, SPEAKERS):
        places = words.from_tokens(np.array([(span.start, span.end) for span in spans])).tolist()
        keys = _keys(list(dict.fromkeys(span.label_ for span in spans)), language)
        for (start, end), span in zip(places, spans):
            if start < end:
                talk.hinted[len(talk.turns)] = span.label_
                talk.turns.append(Turn(start, end, keys[span.label_]))
    return talk


def _keys(names: list[str], language: LanguageData) -> dict[str, str]:
    """Two names that the user spelt differently are two people, even if only in case."""
    people: dict[str, str] = {}
    for name in names:
        key = person_key(name, language) or name
        people[f"{key} ({name})" if key in people else key] = name
    return {name: key for key, name in people.items()}
