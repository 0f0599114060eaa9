"""Corpus documents as Docs, and back."""

from __future__ import annotations

from itertools import groupby

from spacy.tokens import Doc, Span, SpanGroup
from spacy.vocab import Vocab

from ..document import Document, Mention, Syntax
from ..lang.spelling import plain
from ..text.words import read_words
from .clusters import DEFAULT_PREFIX, FORMAT, ClusterNotes, Member, read_attrs, realign, write_clusters
from .index import ClusterIndex

SOURCE = "coref_source"  # an empty group, whose attrs hold the document's name and annotation scheme
SPEAKERS = "coref_speakers"  # turns, labelled with their speaker


def source_of(doc: Doc, key: str) -> str:
    """The Doc's "name", "scheme" or "header", or nothing."""
    return read_attrs(doc.spans[SOURCE]).get(key, "") if SOURCE in doc.spans else ""


def set_source(doc: Doc, *, name: str = "", scheme: str = "", header: str = "") -> None:
    """Store the name, annotation scheme and CoNLL header of the corpus document that a Doc was made from."""
    attrs = {"format": FORMAT, "name": name, "scheme": scheme} | ({"header": header} if header else {})
    doc.spans[SOURCE] = SpanGroup(doc, name=SOURCE, attrs=attrs)


def to_doc(document: Document, vocab: Vocab, prefix: str = DEFAULT_PREFIX) -> Doc:
    """A corpus document as a Doc, with its clusters under `prefix`."""
    doc = Doc(vocab, words=document.words, spaces=document.spaces, sent_starts=list(document.sentence_starts))
    set_source(doc, name=document.name, scheme=document.scheme, header=document.header)
    entities = ([Member(m.start, m.end, m.label, m.head) for m in entity] for entity in document.entities())
    firsts = {m.entity: Span(doc, m.start, m.end, m.label) for m, *_ in document.entities()} if document.parts else {}
    notes = {
        number: ClusterNotes().with_parts(firsts[entity], (firsts[part] for part in document.parts[entity]))
        for number, entity in enumerate(firsts)
        if entity in document.parts and firsts.keys() >= set(document.parts[entity])
    }
    write_clusters(doc, prefix, entities, notes=notes)
    turns, start = [], 0
    for speaker, run in groupby(document.speakers):
        end = start + len(list(run))
        if speaker:
            turns.append(Span(doc, start, end, speaker))
        start = end
    if turns:
        doc.spans[SPEAKERS] = turns
    return doc


def to_document(doc: Doc, default_name: str, prefix: str = DEFAULT_PREFIX) -> Document:
    """The Doc's words and clusters. White-space tokens are left out, as no corpus format has them."""
    words = read_words(doc, split_trailers=False)
    document = Document(source_of(doc, "name") or default_name, scheme=source_of(doc, "scheme"))
    document.header, speakers = source_of(doc, "header"), [""] * len(doc)
    for turn in realign(doc, SPEAKERS) if SPEAKERS in doc.spans else ():
        speakers[turn.start : turn.end] = [turn.label_] * len(turn)
    tokens, sentences = words.tokens.tolist(), [-1, *words.sentences.tolist()]
    parts = (part for position in dict.fromkeys(tokens) for part in doc[position].text.split() if plain(part))
    for index, (position, following) in enumerate(zip(tokens, [*tokens[1:], len(doc)])):
        document.add_word(
            next(parts),
            starts_sentence=sentences[index] != sentences[index + 1],
            space=bool(doc[position].whitespace_) or following != position + 1,
            speaker=speakers[position],
        )
    if doc.has_annotation("DEP"):
        document.syntax = _syntax(doc, tokens)
    clusters = ClusterIndex(doc, prefix)
    for number, members in enumerate(clusters.members):
        if (noted := clusters.noted_parts(number)) and all(isinstance(part, int) for part in noted):
            document.parts[str(number)] = list(map(str, noted))
        for member in members:
            start, end, head = words.tokens.searchsorted([member.start, member.end, member.head or 0]).tolist()
            if start < end:
                known = member.head is not None and start <= head < end
                document.mentions.append(Mention(start, end, str(number), member.label, head if known else None))
    return document.tidy()


def _syntax(doc: Doc, tokens: list[int]) -> list[Syntax]:
    """The parse, for words that have these tokens. What depends on white space goes to the next word above it."""
    last_word = {token: word for word, token in enumerate(tokens)}
    syntax = []
    for word, position in enumerate(tokens):
        token = doc[position]
        if word != last_word[position]:  # a merged token has several words
            syntax.append(Syntax("X", last_word[position], "dep", ""))
            continue
        head = next((last_word[above.i] for above in token.ancestors if above.i in last_word), word)
        syntax.append(Syntax(token.pos_, head, token.dep_, str(token.morph), token.lemma_, token.tag_))
    return syntax
