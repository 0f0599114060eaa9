"""CRAFT's Knowtator-2 XML: NAME.xml with the identity chains, and NAME.txt with the article."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from ..document import Document, Mention
from ..errors import FormatError
from .characters import from_characters
from .files import DEFAULT_ENCODING, companion, read_text
from .xmlfiles import read_xml


def read_craft(path: Path, encoding: str = DEFAULT_ENCODING) -> Iterator[Document]:
    """The members of the identity chains. CRAFT marks no singletons and no types, and keeps appositives apart."""
    article = read_xml(path, encoding).find("document")
    if article is None or article.find("graph-space") is None:
        raise FormatError(f"{path}: holds no Knowtator-2 chains. Use CRAFT's coreference-annotation/knowtator-2.")
    text = read_text(_text_file(path), encoding)
    by_id = {annotation.get("id"): annotation for annotation in article.iter("annotation")}
    by_vertex = {vertex.get("id"): by_id.get(vertex.get("annotation")) for vertex in article.iter("vertex")}
    mentions, notes = [], Counter[str]()
    for link in article.iterfind("graph-space/triple[@property='Coreferring strings']"):
        member = by_vertex.get(link.get("object"))
        if member is None or not (parts := [_offsets(span, text, path) for span in member.iter("span")]):
            raise FormatError(f"{path}: the triple {link.get('id')} leads to no span. Restore the file.")
        mentions.append(Mention(*max(parts, key=lambda part: part[1] - part[0]), link.get("subject", "")))
        notes["discontinuous mentions cut to their longest part"] += len(parts) > 1
    document = from_characters(path.stem, text, mentions)
    document.notes += notes
    # A mention that was cut may now repeat another and be dropped, which can leave a chain with one member.
    document.mentions = [mention for chain in document.entities() if len(chain) > 1 for mention in chain]
    yield document.tidy()


def _text_file(path: Path) -> Path:
    """The article lies beside its annotation, or where CRAFT's own layout has it."""
    beside = path.with_suffix(".txt")
    in_release = path.absolute().parent / ".." / ".." / "articles" / "txt" / beside.name
    for candidate in map(companion, (beside, in_release)):
        if candidate.is_file():
            return candidate
    raise FormatError(f"{path}: its article is missing. Put {beside.name} beside it, or in ../../articles/txt.")


def _offsets(span: ElementTree.Element, text: str, path: Path) -> tuple[int, int]:
    place = f"{path}: the span {span.get('id')}"
    try:
        start, end = int(span.attrib["start"]), int(span.attrib["end"])
    except (KeyError, ValueError):
        raise FormatError(f"{place} has no start and end. Add them.") from None
    if span.text and span.text.split() != text[start:end].split():
        raise FormatError(f"{place} is {span.text!r}, but the article has {text[start:end]!r}. Use the unchanged text.")
    return start, end
