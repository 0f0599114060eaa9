""" "I" is the speaker of a turn, and "you" is the other speaker."""

import numpy as np
from spacy.util import registry

from ..annotations.corpus import SPEAKERS
from ..annotations.hints import hint_spans
from ..scores import Facts
from .base import MentionSpans, identify


@registry.misc("spacy-ilpcoref.Speakers.v1")
class Speakers:
    """Tells who each "I" and "you" is, from the turns that `set_speaker` marked.

    "You" is decided only when two people talk. A quotation inside a turn is somebody else's speech.
    """

    def __call__(self, mentions: MentionSpans, facts: Facts) -> None:
        if not (spans := hint_spans(mentions.doc, SPEAKERS)):
            return
        described, words = mentions.described, mentions.described.words
        places = words.from_tokens(np.array([(span.start, span.end) for span in spans])).tolist()
        turns = [(start, end, span.label_) for (start, end), span in zip(places, spans) if start < end]
        people, identities = {speaker for _, _, speaker in turns}, {}
        for start, end, speaker in turns:
            is_one_quotation = words.segments[start] == words.segments[end - 1]
            for index in range(*described.starts.searchsorted([start, end])):
                pronoun = described.pronouns.get(index)
                is_reported = words.quoted[described.starts[index]] and not is_one_quotation
                if pronoun and pronoun.number != "plural" and not is_reported:
                    if pronoun.person == "1":
                        identities[index] = speaker
                    elif pronoun.person == "2" and len(people) == 2:
                        identities[index] = min(people - {speaker})
        identify(facts, identities, "speakers")
