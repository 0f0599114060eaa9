"""Reading an XML file within the limits."""

from __future__ import annotations

from pathlib import Path
from xml.etree import ElementTree

from ..errors import FormatError
from .files import read_text
from .limits import MAX_DEPTH, TOO_DEEP


class _Builder(ElementTree.TreeBuilder):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path, self._depth = path, 0

    def start(self, tag: str, attributes: dict[str, str], /) -> ElementTree.Element:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise FormatError(f"{self._path}: {TOO_DEEP}")
        return super().start(tag, attributes)

    def end(self, tag: str, /) -> ElementTree.Element:
        self._depth -= 1
        return super().end(tag)


def read_xml(path: Path, encoding: str) -> ElementTree.Element:
    """The root element. No corpus declares entities, and they could make a small file expand past any limit."""
    text = read_text(path, encoding).lstrip()
    if "<!ENTITY" in text:
        raise FormatError(f"{path}: declares XML entities, which are not read. Write out their text.")
    try:
        return ElementTree.fromstring(text, ElementTree.XMLParser(target=_Builder(path)))
    except ElementTree.ParseError as error:
        raise FormatError(f"{path}:{error.position[0]}: not well-formed XML ({error}). Repair the file.") from None
