"""Telling from a corpus's own marks how much of its text they cover."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable

from ..annotations.coverage import Coverage
from ..document import Document
from ..lang import LanguageData

_LEAST_CASES = 20  # fewer phrases of a kind are no evidence


def guess_coverage(documents: Iterable[Document], language: LanguageData) -> Coverage:
    """The most that the marks give evidence of. The limits lie between the shares of corpora of known coverage."""
    shares = _marked_shares(documents, language)
    if shares.get("once", 0) >= 0.8:  # GUM has 0.94, and corpora without singletons 0.2 to 0.4
        return Coverage.COMPLETE
    if shares.get("again", 0) < 0.55:  # CRAFT has 0.74, and GUM's pronouns with their antecedents 0.29
        return Coverage.LINKS
    # CRAFT has 0.55 and 0.51, LitBank 0.47 and 0.13, and GUM's entities that have a pronoun 0.35 and 0.91.
    is_whole = shares.get("repeated", 0) >= 0.45 and shares.get("things", 1) >= 0.3
    return Coverage.CHAINS if is_whole else Coverage.ENTITIES


def _marked_shares(documents: Iterable[Document], language: LanguageData) -> dict[str, float]:
    """The share that is marked of four kinds of phrase, which can be found with no model. A rare kind is left out.

    "once" and "repeated" are definite phrases whose first two words occur once, or more often, in their document.
    "again" are those whose first two words begin a mention somewhere else, and the further places of marked names.
    "things" are neuter pronouns.
    """
    marked, total = Counter[str](), Counter[str]()
    for document in documents:
        lowers = [word.lower() for word in document.words]
        starts = {mention.start for mention in document.mentions}
        inside = {index for mention in document.mentions for index in range(mention.start, mention.end)}
        definite, names = defaultdict(list), defaultdict(list)
        for index, word in enumerate(lowers[:-1]):
            if pronoun := language.pronouns.get(word):
                is_thing = pronoun.gender == "neuter" and pronoun.person == "3"
                total["things"] += is_thing
                marked["things"] += is_thing and index in starts
            elif word in language.definite and word not in language.relatives:
                definite[word, lowers[index + 1]].append(index in starts)
            elif document.words[index].istitle() and word not in language.function_words:
                names[word].append(index in inside)
        for flags in definite.values():
            kind = "once" if len(flags) == 1 else "repeated"
            total[kind] += len(flags)
            marked[kind] += sum(flags)
        whole_names = {lowers[m.start] for m in document.mentions if m.end - m.start == 1}
        for flags in (*definite.values(), *(flags for name, flags in names.items() if name in whole_names)):
            if any(flags):
                total["again"] += len(flags) - 1
                marked["again"] += sum(flags) - 1
    return {kind: marked[kind] / count for kind, count in total.items() if count >= _LEAST_CASES}
