"""All the turns that a text's layout shows, with one key for each person."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NamedTuple

from ..lang import LanguageData
from ..lang.speech import speech_of
from ..lang.titles import read_name
from .lines import Layout
from .mail import find_messages
from .markup.subtitles import voices
from .turns import Named, Turn, find_turns, is_role


class Conversation(NamedTuple):
    """In character offsets of the text. Where turns overlap, the later in the list is the inner one."""

    turns: list[Turn]
    names: list[Named]


def read_conversation(
    text: str, language: LanguageData, is_person: Callable[[Named], bool] = lambda _: True
) -> Conversation:
    """The turns of e-mails and of transcripts. `is_person` judges the labels that could also be headings."""
    if not any(sign in text for sign in ":：[<\n\r\f\u2029") and not speech_of(language).greeting.match(text):
        return Conversation([], [])
    layout, declared = Layout(text, language), voices(text)

    def placed(start: int, end: int) -> tuple[int, int]:
        return layout.in_source(start), layout.in_source(end - 1) + 1

    def is_speaker(name: Named) -> bool:
        start, end = placed(name.start, name.end)
        return start in declared or is_person(Named(start, end, name.person))

    turns, names, body = find_messages(layout, language)
    spoken, labels = find_turns(layout, body, language, is_speaker)
    keys = _full_names({name.person for name in names + labels}, language)
    return Conversation(
        [
            Turn(*placed(start, end), keys.get(speaker, speaker), addressee and keys.get(addressee, addressee))
            for start, end, speaker, addressee in turns + spoken
            if start < end
        ],
        [Named(*placed(start, end), keys.get(person, person)) for start, end, person in names + labels],
    )


def _full_names(keys: Collection[str], language: LanguageData) -> dict[str, str]:
    """For a short name such as "reyes" or "mr reyes", the one longer name that holds it."""
    names = {key: read_name(key, language) for key in keys if not is_role(key, language)}
    holders: dict[str, list[str]] = {}
    for key, name in names.items():
        for word in set(name.words) if len(name.words) > 1 and len(name.words[-1]) > 1 else ():
            holders.setdefault(word, []).append(key)
    found = {key: holders.get(name.words[0], []) for key, name in names.items() if len(name.words) == 1}
    fitting = {key: longer[0] for key, longer in found.items() if len(longer) == 1}
    for key, longer in list(fitting.items()):  # "Mr Holt" and "Mrs Holt" cannot both be "Ana Holt"
        rivals = (other for other in found if found[other] == [longer])
        if any(names[key].contradicts(names[other]) for other in (longer, *rivals)):
            del fitting[key]
    return fitting
