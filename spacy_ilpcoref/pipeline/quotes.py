"""The quotations of a Doc with their speakers, once its mentions are clustered."""

from __future__ import annotations

from collections import Counter

from spacy.tokens import Doc

from ..annotations.record import StoredQuote
from ..rules.quotations import attributions, own_pronouns
from ..scores import Scores, Solution
from ..text.attribution import is_speech
from ..text.mentions import Kind, Mentions
from ..text.quotations import Quotation


def find_quotes(doc: Doc, scores: Scores, mentions: Mentions, solution: Solution) -> list[StoredQuote]:
    """Titles and terms in quotation marks are left out, unless the narration says who said them."""
    words, quotes, labels = mentions.words, [], (*scores.labels, "")
    for quotation, found in zip(words.quotations, attributions(scores, mentions)):
        if found is None and not is_speech(words, quotation):
            continue
        speaker = found.mention if found else _first_person(mentions, quotation, solution)
        span = doc[words.tokens[quotation.start] : words.tokens[quotation.end - 1] + 1]
        quote = StoredQuote(span.start_char, span.end_char)
        if speaker is not None:
            mention = doc[scores.spans[speaker, 0] : scores.spans[speaker, 1]]
            quote = quote._replace(
                speaker=(mention.start_char, mention.end_char), label=labels[solution.types[speaker]]
            )
        quotes.append(quote)
    return quotes


def _first_person(mentions: Mentions, quotation: Quotation, solution: Solution) -> int | None:
    """An "I" of the quotation, from the entity that most of them are in."""
    own = [index for index in own_pronouns(mentions, quotation) if mentions.kinds[index] == Kind.SPEAKER]
    votes = Counter(solution.entities[own].tolist())
    return max(own, key=lambda index: votes[solution.entities[index]], default=None)
