"""What the words of a mention tell about it as a name: whether it is a noun phrase, its number, and its core."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from .data import LanguageData
from .phrases import guess_head

_LONG = 6  # a mention of more words loses what follows its head


def is_quantified(lowers: list[str], language: LanguageData) -> bool:
    """Whether a phrase counts or only points, as "most firms", "a third of them" and "the other one" do."""
    rules, head = language.rewriting, guess_head(lowers, 0, len(lowers), language)
    is_amount = lowers[head] in rules.amounts or rules.is_numeral(lowers[head]) or lowers[head] in rules.quantifiers
    if is_amount and not rules.partitive.isdisjoint(lowers[head + 1 : head + 3]):
        return True
    if lowers[head] in rules.pro_forms or lowers[head] in rules.numerals or "%" in lowers:
        return True
    counting = lowers[: head + 1] if lowers[0] in language.indefinite else lowers[:1]
    return lowers[0] in language.never_names or not rules.quantifiers.isdisjoint(counting[:2])


def is_clause(words: list[str], language: LanguageData, *, follows: Sequence[str] = ()) -> bool:
    """Whether some words are a clause or a verb phrase. `follows` is the rest of their mention.

    Only lowercase words count, since "May" and "Will" are no verbs.
    """
    rules, opener = language.rewriting, language.pronouns.get(words[0].lower())
    if words[0] in language.after_head - language.definite:
        return True
    if opener and not opener.roles & {"determiner", "demonstrative"}:
        return language.coordinators.isdisjoint(words[1:2])  # but "he and Ana"
    for index, word in enumerate(words):
        before, after = words[index - 1].lower() if index else "", "".join(words[index + 1 : index + 2])
        is_modified = before in language.function_words - language.coordinators or before == "-"
        is_auxiliary = word in language.auxiliaries or word in language.copulas - language.possessive_markers
        if is_auxiliary and not is_modified:  # but "the will"
            return True
        # Within a noun phrase, a determiner or a pronoun follows only a function word or a mark.
        starts_phrase = word in rules.made_definite or word in language.definite or word in language.pronouns
        if starts_phrase and word not in language.relatives and language.may_follow_determiner(before):
            return before not in rules.quantifiers and word not in rules.numerals
        ends_phrase = not language.may_follow_determiner(after.lower()) or language.is_adverb(after)
        if word.islower() and rules.is_past(word) and ends_phrase and after != "-" and not is_modified:
            return True
    # A bare phrase that goes on with a past tense is a clause. After a determiner, that may be a participle.
    is_bare = words[0].lower() not in language.function_words
    return is_bare and bool(follows) and rules.is_past(follows[0]) and language.prepositions.isdisjoint(follows[1:2])


def is_plural(lowers: list[str], language: LanguageData, *, proper: bool) -> bool | None:
    """None where the words do not tell, as for "the sheep", "Siemens" and "the Beatles"."""
    rules, head = language.rewriting, guess_head(lowers, 0, len(lowers), language)
    if not rules.plurals:
        return None
    if "".join(lowers[head + 1 : head + 2]) in (",", rules.conjunction) and rules.conjunction in lowers:
        return None if proper else True
    if lowers[0] in rules.singular_words or lowers[head] in rules.singulars:
        return False
    if lowers[head] in rules.either_number:
        return None
    if lowers[head] in rules.plurals or rules.plural_ending.search(lowers[head]):
        return None if proper else True
    return None if proper and lowers[0] == rules.article and len(lowers) == 2 else False  # "the French"


def personal_name(words: list[str], head: int, language: LanguageData) -> tuple[int, int]:
    """The words of "bar owner Ana Holt" or "Ana Holt of Acme" that are the name. "The Prime Minister" stays whole."""
    start, end = head, head + 1
    while start and words[start - 1][0].isupper():
        start -= 1
    while end < len(words) and words[end][0].isupper():
        end += 1
    lowers = [word.lower() for word in words]
    if (after_office := _after_office(words[:end], language)) and language.coordinators.isdisjoint(lowers):
        return after_office, end
    described = any(word in language.function_words for word in lowers[:head])
    listed = any(word in language.coordinators for word in lowers)
    follows_a_name = any(word[0].isupper() for word in words[1:start])
    if end - start < 2 or described or listed or follows_a_name:
        return 0, len(words)
    if start and lowers[start - 1] == "-":  # "ex-President Holt"
        start = 0
    has_affiliation = end < len(words) and lowers[end] in language.prepositions
    if not has_affiliation or lowers[end - 1] in language.titles:  # "Crown Prince of Norway" is all one name
        end = len(words)
    return start, end


def _after_office(words: list[str], language: LanguageData) -> int:
    """Where a full name starts after an office, as in "Treasury Secretary Ana Holt", or 0. A lone title stays."""
    rules, start = language.rewriting, len(words)
    while start and words[start - 1].lower() not in rules.offices:
        start -= 1
        if not words[start][0].isupper() and words[start] not in rules.name_particles | {"-"}:
            return 0
    is_title = start == 1 and words[0].lower() in language.titles and words[0][0].isupper()
    return start if len(words) - start > 1 and words[start][0].isupper() and not is_title else 0


def apposed_name(words: list[str], head: int, end: int, language: LanguageData) -> tuple[int, int] | None:
    """The name in "her deputy, Tom Berg,", whose description has this head and this end."""
    if words[end : end + 1] != [","] or not words[head].islower():
        return None
    name = list(
        takewhile(lambda word: word not in (",", "(") and word not in language.possessive_markers, words[end + 1 :])
    )
    is_name = all(word[0].isupper() or word in language.rewriting.name_particles | {"-"} for word in name)
    if not name or not is_name or not name[-1][0].isupper() or name[0].lower() in language.pronouns:
        return None
    rest = words[end + 1 + len(name) :]
    is_owner = len(rest) > 1 and rest[0] in language.possessive_markers  # "her deputy, Tom's brother"
    # After a capitalised word, only a title tells a person from the rest of an address: "a man from Troy, New York".
    is_address = words[end - 1][0].isupper() and name[0].lower().removesuffix(".") not in language.titles
    is_listed = not language.coordinators.isdisjoint([*words[:end], *rest[:3]])
    return None if is_owner or is_address or is_listed else (end + 1, end + 1 + len(name))


def short_end(lowers: list[str], head: int, language: LanguageData) -> int:
    """Where brackets, an apposition or a relative clause begin. The commas of a list are no such place."""
    rest = lowers[head + 1 :]
    listed = any(word in language.coordinators for word in rest) and not any(w in language.relatives for w in rest)
    listed = listed and not any(word in language.prepositions or word == "(" for word in rest)
    for index in range(head + 1, len(lowers)):
        word = lowers[index]
        if word in ("(", "[", "]", "--", ":", ";") or word in language.relatives or (word == "," and not listed):
            break
    else:
        index = len(lowers)
    if index > head + 1 and not listed and lowers[head + 1] not in language.possessive_markers:
        if lowers[head + 1] in language.coordinators:  # a coordination cut short would name only its first part
            return index
        attached = lowers[head + 1] in language.prepositions
        if index > _LONG or (not attached and language.is_participle(lowers[head + 1])):
            return head + 1
        if any(word in language.pronouns and word not in language.definite for word in lowers[head + 1 : index]):
            return head + 1
    return index


def conjuncts(
    lowers: Sequence[str], whole: tuple[int, int], inner: Sequence[tuple[int, int]], language: LanguageData
) -> list[tuple[int, int]]:
    """The mentions that a coordination joins, or none if it is no coordination or some of them are missing.

    `inner` are the mentions within `whole`, in text order and outer ones first. `lowers` is empty for white space.
    """
    rules, position, is_joined = language.rewriting, whole[0], False
    found: list[tuple[int, int]] = []
    for start, end in inner:
        if start < position or (start, end) == whole:
            continue
        between = {word for word in lowers[position:start] if word}
        allowed = {",", rules.conjunction} if found else rules.quantifiers
        if is_joined and between != {rules.conjunction}:
            break
        if not between <= allowed or (found and not between):
            return []
        found.append((start, end))
        position, is_joined = end, rules.conjunction in between
    rest = [word for word in lowers[position : whole[1]] if word]
    is_complete = not rest or not language.may_follow_determiner(rest[0])
    return found if is_joined and is_complete and rules.conjunction not in rest[:1] else []


def names_the_same(
    words: Sequence[str], span: tuple[int, int], mention: tuple[int, int], language: LanguageData
) -> bool:
    """Whether a span that holds a mention's head names what the mention does, though their edges differ.

    Neither may lack a part of a coordination, and the span may add only what modifies the head. `words` are those of
    the whole text, and empty for white space.
    """

    def lowers(start: int, end: int) -> list[str]:
        return [word.lower() for word in words[start:end] if word]

    before, after = (lowers(*sorted(edges)) for edges in zip(span, mention))
    is_listed = after[:1] == [","] and language.relatives.isdisjoint(after[1:2])
    if not (language.coordinators | {"&"}).isdisjoint([*before, *(after if is_listed else after[:1])]):
        return False
    if span[1] > mention[1]:
        own = lowers(*span)
        if guess_head(own, 0, len(own), language) >= len(own) - len(after):
            return False
    added = (word for word in words[span[0] : mention[0]] if word[:1].islower())
    return all(word in language.definite | language.indefinite | language.titles for word in added)
