"""Writing CoNLL-U that UD's validator and the CorefUD scorer accept."""

from __future__ import annotations

import re
from collections.abc import Iterator
from unicodedata import is_normalized, normalize
from urllib.parse import quote

from ..document import Document
from .brackets import whole_sentences
from .corefud import FIELDS, entity_marks
from .trees import tree_columns

NEWDOC = re.compile(r"#\s*newdoc\b")
HEADER = "meta::conll_header"
_DECLARATION = re.compile(r"#\s*global\.Entity\b")
_LINKS = ("Bridge=", "SplitAnte=", "Split=")  # they name the ids of the entities that are replaced


def write_conllu(document: Document, number: int) -> str:
    """One document of a file. Its `number` keeps ids unique within the file."""
    if not document.words:
        document.notes["documents without a word left out"] += 1
        return ""
    return "\n".join(_kept_lines(document, number) if document.lines else _new_lines(document, number)) + "\n"


def _kept_lines(document: Document, number: int) -> Iterator[str]:
    """The lines that the document was read from, with its mentions in place of theirs."""
    ids = [line.partition("\t")[0] if line[:1].isdecimal() else "" for line in document.lines]
    empty_nodes, count = [], 0
    for name in ids:
        count += name.isdecimal()
        if "." in name:
            empty_nodes.append(count)
    marks = iter(entity_marks(document, number, empty_nodes))
    declaration, is_declared = f"# global.Entity = {FIELDS}", any(map(_DECLARATION.match, document.lines))
    if not any(map(NEWDOC.match, document.lines)):
        yield from [f"# newdoc id = {_one_line(document.name)}", declaration][: 2 - is_declared]
    for name, line in zip(ids, document.lines):
        if name:
            start, _, misc = line.rpartition("\t")
            yield f"{start}\t{_with_entity(misc, next(marks) if name.isdecimal() else '', document)}"
        else:
            yield declaration if _DECLARATION.match(line) else line
            if NEWDOC.match(line) and not is_declared:
                yield declaration


def _with_entity(misc: str, marks: str, document: Document) -> str:
    items = [] if misc == "_" else misc.split("|")
    if links := sum(item.startswith(_LINKS) for item in items):
        document.notes["Bridge and SplitAnte attributes dropped"] += links
    items = [item for item in items if not item.startswith(("Entity=", *_LINKS))]
    if marks:
        items.insert(
            next((i for i, item in enumerate(items) if item.lower() > "entity"), len(items)), f"Entity={marks}"
        )
    return "|".join(items) or "_"


def _new_lines(document: Document, number: int) -> Iterator[str]:
    marks, forms = entity_marks(document, number), [_one_line(word) for word in document.words]
    # The text must be in NFC too, so an accent that is a word of its own may not join the word before it.
    pairs = zip(document.spaces, forms, forms[1:])
    spaces = [*(space or not is_normalized("NFC", form + following) for space, form, following in pairs), True]
    yield f"# newdoc id = {_one_line(document.name) or f'd{number}'}"
    yield f"# global.Entity = {FIELDS}"
    if document.header:
        yield f"# {HEADER} = {quote(document.header, safe='()/;')}"
    for count, sentence in enumerate(whole_sentences(document), 1):
        speakers = {document.speakers[index] for index in sentence}
        yield f"# sent_id = d{number}s{count}"
        if len(speakers) == 1 and _one_line(min(speakers)):
            yield f"# speaker = {_one_line(min(speakers))}"
        yield "# text = " + "".join(forms[index] + " " * spaces[index] for index in sentence).rstrip()
        for index, (columns, relation) in zip(sentence, tree_columns(sentence, document.syntax)):
            misc = {
                "Entity": marks[index],
                "Relation": quote(relation, safe=""),
                "SpaceAfter": "" if spaces[index] else "No",
                "Speaker": quote(document.speakers[index], safe="") if len(speakers) > 1 else "",
            }
            last = "|".join(f"{key}={value}" for key, value in misc.items() if value) or "_"
            yield normalize("NFC", "\t".join([str(index - sentence.start + 1), forms[index], *columns, last]))
        yield ""


def _one_line(text: str) -> str:
    return normalize("NFC", " ".join(text.split()))
