"""ACE's APF: NAME.apf.xml with the entities, beside NAME.sgm with the text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

from ..document import Document, Mention
from ..errors import FormatError
from .characters import from_characters
from .files import DEFAULT_ENCODING, read_text


def read_ace(path: Path, encoding: str = DEFAULT_ENCODING) -> Iterator[Document]:
    """A mention is its extent. Offsets count the SGML's characters outside tags, and include their end."""
    name = re.sub(r"(\.sgm)?[._](apf|tmx\.rdc)\.xml$", "", path.name, flags=re.IGNORECASE)
    source = next((p for p in (path.with_name(name + end) for end in (".sgm", ".SGM")) if p.is_file()), None)
    text = re.sub(r"<[^<>]*>", "", read_text(source or path.with_name(f"{name}.sgm"), encoding))
    try:
        root = ElementTree.fromstring(read_text(path, encoding).lstrip())
    except ElementTree.ParseError as error:
        raise FormatError(f"{path}:{error.position[0]}: not well-formed XML ({error}). Mend the file.") from None
    mentions = []
    for number, entity in enumerate(root.iter("entity")):
        label = entity.get("TYPE") or (entity.findtext("entity_type") or "").strip()
        for mention in entity.iter("entity_mention"):
            place = f"{path}: the mention {mention.get('ID')}"
            extent = mention.find("extent/charseq")
            try:  # ACE 2003 and later use attributes, and ACE 2 child elements
                start, last = (int(extent.get(key) or extent.findtext(key.lower())) for key in ("START", "END"))  # type: ignore
            except (AttributeError, TypeError, ValueError):
                raise FormatError(f"{place} has no extent with a start and an end. Add one.") from None
            quoted, found = "".join((extent.text or "").split()), "".join(text[start : last + 1].split())  # type: ignore
            if quoted and quoted not in (found, unescape(found)):
                raise FormatError(f"{place} is {quoted!r}, but the SGML has {found!r} there. Use the unchanged SGML.")
            mentions.append(Mention(start, last + 1, str(number), label))
    yield from_characters(name, text, mentions)
