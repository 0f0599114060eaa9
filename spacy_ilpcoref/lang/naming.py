"""Which mention names a cluster best, and which of its words to use."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from spacy.tokens import Doc, Span

from ..document import Member
from ..scores import PERSON_TYPES
from .data import LanguageData
from .phrases import guess_head, pronoun_of
from .spelling import BLANK_LINE, plain

_LONG = 6  # a mention of more words loses what follows its head
_TOO_LONG = 10


class Name(NamedTuple):
    """A mention as the name of its cluster."""

    member: Member
    span: Span | None  # the words to use; None if no mention can stand in for a pronoun
    proper: bool = False


def starts_sentence(doc: Doc, index: int) -> bool:
    """Whether a capital at this token may be owed to its place alone."""
    while index and not plain(doc[index - 1].text):
        index -= 1
        if BLANK_LINE.search(doc[index].text):
            return True
    return not index or bool(doc[index].is_sent_start) or plain(doc[index - 1].text)[-1] in '.!?:"'


def is_common_word(doc: Doc, index: int, language: LanguageData) -> bool:
    """Whether a capitalised token is an ordinary word that only opens a sentence."""
    token = doc[index]
    if not token.text.istitle() or not starts_sentence(doc, index):
        return False
    if token.pos_ and token.lower_ not in language.titles:
        return token.pos_ != "PROPN"
    return token.lower_ in language.function_words or language.is_common(token.lower_)


def choose_name(doc: Doc, members: Sequence[Member], language: LanguageData) -> Name:
    """The best of `rank_names`, or else the first mention that is no pronoun."""
    if names := rank_names(doc, members, language):  # "Acme" before "Acme's"
        alike = (name for name in names if str(name.span) == str(names[0].span))
        return min(alike, key=lambda name: name.member.end - name.member.start)
    nominal = (m for m in members if m.end - m.start > 1 or not pronoun_of(plain(doc[m.start].text), language))
    return Name(next(nominal, members[0]), None)


def rank_names(doc: Doc, members: Sequence[Member], language: LanguageData) -> list[Name]:
    """A proper name before a description, then the commonest head word, then the fuller and the earlier mention."""
    # In "chose it as the venue", the second mention only says what the first is.
    complements = {m.end + 1 for m in members if doc[m.end : m.end + 1].text in language.complement_markers}
    found = (_name(doc, member, language) for member in members)
    names = [name for name in found if name and (name.proper or name.member.start not in complements)]
    lasts = Counter(name.span[-1].lower for name in names if name.span)

    def merit(name: Name) -> tuple[int, ...]:
        assert name.span is not None
        words = [token for token in name.span if not token.is_space]
        full = 2 <= len(words) <= 4 and all(token.text[0].isupper() for token in words)
        return name.proper, name.proper and lasts[words[-1].lower] * 4 >= max(lasts.values()), name.proper and full

    return sorted(names, key=merit, reverse=True)


def _name(doc: Doc, member: Member, language: LanguageData) -> Name | None:
    tokens = [index for index in range(member.start, member.end) if plain(doc[index].text)]
    texts = [plain(doc[index].text) for index in tokens]
    lowers = [text.lower() for text in texts]
    if not tokens or (len(tokens) == 1 and pronoun_of(texts[0], language)):
        return None
    opener = language.pronouns.get(lowers[0])
    if (opener and not opener.roles & {"determiner", "demonstrative"}) or lowers[0] in language.never_names:
        return None
    head = tokens.index(member.head) if member.head in tokens else guess_head(lowers, 0, len(tokens), language)
    end = _short_end(lowers, head, language)
    while end > 1 and (lowers[end - 1] in language.possessive_markers or lowers[end - 1] in ",;:.-"):
        end -= 1
    head = min(head, end - 1)
    # A capitalised word such as "May" or "Will" is no verb.
    clause = any(
        text in language.auxiliaries or text in language.copulas - language.possessive_markers for text in texts[:end]
    )
    proper = texts[head][0].isupper() and not is_common_word(doc, tokens[head], language)
    proper = proper and lowers[0] not in language.indefinite
    predicate = tokens[0] > 0 and plain(doc[tokens[0] - 1].lower_) in language.copulas and not proper
    if clause or predicate or end > _TOO_LONG or lowers[:end].count('"') % 2:
        return None
    start = 0
    if proper and member.label in PERSON_TYPES:
        start, end = _personal_name(texts[:end], head, language)
    return Name(member, doc[tokens[start] : tokens[end - 1] + 1], proper)


def _personal_name(texts: list[str], head: int, language: LanguageData) -> tuple[int, int]:
    """The words of "bar owner Ana Holt" or "Ana Holt of Acme" that are the name. "The Prime Minister" stays whole."""
    start, end = head, head + 1
    while start and texts[start - 1][0].isupper():
        start -= 1
    while end < len(texts) and texts[end][0].isupper():
        end += 1
    lowers = [text.lower() for text in texts]
    described = any(word in language.function_words for word in lowers[:head])
    listed = any(word in language.coordinators for word in lowers)
    follows_a_name = any(word[0].isupper() for word in texts[1:start])
    if end - start < 2 or described or listed or follows_a_name:
        return 0, len(texts)
    if start and lowers[start - 1] == "-":  # "ex-President Holt"
        start = 0
    has_affiliation = end < len(texts) and lowers[end] in language.prepositions
    if not has_affiliation or lowers[end - 1] in language.titles:  # "Crown Prince of Norway" is all one name
        end = len(texts)
    return start, end


def _short_end(lowers: list[str], head: int, language: LanguageData) -> int:
    """Where brackets, an apposition or a relative clause begin. The commas of a list are no such place."""
    rest = lowers[head + 1 :]
    listed = any(word in language.coordinators for word in rest) and not any(w in language.relatives for w in rest)
    listed = listed and not any(word in language.prepositions or word == "(" for word in rest)
    for index in range(head + 1, len(lowers)):
        word = lowers[index]
        if word in ("(", "[", "--", ":", ";") or word in language.relatives or (word == "," and not listed):
            break
    else:
        index = len(lowers)
    if index > head + 1 and not listed and lowers[head + 1] not in language.possessive_markers:
        attached = lowers[head + 1] in language.prepositions or lowers[head + 1] in language.coordinators
        if index > _LONG or (not attached and language.is_participle(lowers[head + 1])):
            return head + 1
        if any(word in language.pronouns and word not in language.definite for word in lowers[head + 1 : index]):
            return head + 1
    return index
