"""Whether each third-person pronoun is linked to a right noun phrase. This needs only partial labels."""

from __future__ import annotations

from collections.abc import Iterator

from ..document import Document, Mention
from ..lang import LanguageData
from ..lang.phrases import guess_head, pronoun_of


def pronoun_results(key: Document, response: Document, language: LanguageData) -> Iterator[tuple[str, bool]]:
    """Each third-person pronoun whose entity in `key` has a noun phrase, with whether `response` has it right.

    It is right if the closest noun phrase before it in its cluster, or else the first after it, belongs to that
    entity. Two phrases match if they have the same edges or the same head.
    """
    lowers = [word.lower() for word in key.words]

    def phrases(entity: list[Mention]) -> list[Mention]:
        return [m for m in entity if m.end - m.start > 1 or not pronoun_of(key.words[m.start], language)]

    def identities(mention: Mention) -> set[object]:
        guessed = guess_head(lowers, mention.start, mention.end, language)
        return {(mention.start, mention.end), guessed, guessed if mention.head is None else mention.head}

    clusters = {
        (m.start, m.end): phrases(entity) for entity in response.entities() for m in entity if m.end == m.start + 1
    }
    for entity in key.entities():
        right = set().union(*map(identities, phrases(entity)))
        for mention in entity:
            pronoun = pronoun_of(key.words[mention.start], language) if mention.end == mention.start + 1 else None
            if right and pronoun and pronoun.person == "3":
                cluster = clusters.get((mention.start, mention.end), [])
                closest = [m for m in cluster if m.start < mention.start][-1:] or cluster[:1]
                yield lowers[mention.start], any(identities(m) & right for m in closest)
