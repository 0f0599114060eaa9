"""ACE's APF: NAME.apf.xml with the entities, beside NAME.sgm with the text."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from html import unescape
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ..document import Document, Mention
from ..errors import FormatError
from .characters import from_characters
from .files import DEFAULT_ENCODING, companion, read_text
from .xmlfiles import read_xml

_ESCAPE = re.compile(r"&(?:amp|lt|gt|quot|apos|#[0-9]{1,7}|#x[0-9a-f]{1,6});", re.IGNORECASE)


class _Extent(NamedTuple):
    mention: Mention
    quoted: str  # its words, as the APF file gives them, if it does
    place: str


def read_ace(path: Path, encoding: str = DEFAULT_ENCODING) -> Iterator[Document]:
    """A mention is its extent. Offsets count the SGML's characters outside tags, and include their end.

    Files differ in whether "&amp;" counts as five characters or as one. The words that the APF file quotes decide.
    """
    name = re.sub(r"(\.sgm)?[._](apf|tmx\.rdc)\.xml$", "", path.name, flags=re.IGNORECASE)
    escaped = re.sub(r"<[^<>]*>", "", read_text(companion(path.with_name(f"{name}.sgm")), encoding))
    text, as_one = _unescaped(escaped), list(_extents(read_xml(path, encoding), path))
    extents = min(_without_escapes(as_one, escaped), as_one, key=lambda reading: len(_misplaced(reading, text)))
    for mention, quoted, place in _misplaced(extents, text):
        found = text[mention.start : mention.end]
        raise FormatError(f"{place} is {quoted!r}, but the SGML has {found!r} there. Use the unchanged SGML.")
    yield from_characters(name, text, [extent.mention for extent in extents])


def _extents(root: Element, path: Path) -> Iterator[_Extent]:
    for number, entity in enumerate(root.iter("entity")):
        label = entity.get("TYPE") or (entity.findtext("entity_type") or "").strip()
        for mention in entity.iter("entity_mention"):
            place = f"{path}: the mention {mention.get('ID')}"
            extent = next(mention.iterfind("extent/charseq"), Element("charseq"))
            try:  # ACE 2003 and later use attributes, and ACE 2 child elements
                start, last = (int(extent.get(key) or extent.findtext(key.lower(), "")) for key in ("START", "END"))
            except ValueError:
                raise FormatError(f"{place} has no extent with a start and an end. Add one.") from None
            yield _Extent(Mention(start, last + 1, str(number), label), (extent.text or "").strip(), place)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: unescape(found[0].lower()), text)


def _without_escapes(extents: list[_Extent], escaped: str) -> list[_Extent]:
    """Offsets into the escaped text, as offsets into the unescaped one."""
    ends, saved = [0], [0]
    for found in _ESCAPE.finditer(escaped):
        ends.append(found.end())
        saved.append(saved[-1] + len(found[0]) - len(_unescaped(found[0])))

    def moved(mention: Mention) -> Mention:
        start, end = (offset - saved[bisect_right(ends, offset) - 1] for offset in (mention.start, mention.end))
        return mention._replace(start=start, end=end)

    return [extent._replace(mention=moved(extent.mention)) for extent in extents]


def _misplaced(extents: list[_Extent], text: str) -> list[_Extent]:
    def is_there(mention: Mention, quoted: str) -> bool:
        found = "".join(text[mention.start : mention.end].split())
        return found in ("".join(spelling.split()) for spelling in (quoted, _unescaped(quoted)))

    return [extent for extent in extents if extent.quoted and not is_there(extent.mention, extent.quoted)]
