"""The jsonlines of e2e-coref ("sentences") and of fastcoref ("tokens" or "text"), one document a line."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..document import Document, Mention
from ..errors import FormatError
from .characters import from_characters
from .files import DEFAULT_ENCODING, numbered_lines
from .marked import has_marks, marked_document


def read_jsonlines(path: Path, encoding: str = DEFAULT_ENCODING) -> Iterator[Document]:
    for number, (place, line) in enumerate(numbered_lines(path, encoding), 1):
        if line:
            try:
                yield _document(json.loads(line), f"{path.stem}-{number}")
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                raise FormatError(
                    f'{place}: expected one JSON object with "clusters" and "sentences", "tokens" or "text" '
                    f"({type(error).__name__}: {error}). Mend or remove the line."
                ) from None


def _document(record: dict[str, Any], name: str) -> Document:
    """Word offsets include their end. With "text" alone, offsets count characters and exclude it."""
    name = str(record.get("doc_key", name))
    if "clusters" not in record and has_marks(record.get("text")):
        return marked_document(name, record["text"], name)
    labels = record.get("labels") or [[""] * len(cluster) for cluster in record["clusters"]]
    found = [
        (start, end, str(entity), label)
        for entity, (cluster, names) in enumerate(zip(record["clusters"], labels, strict=True))
        for (start, end), label in zip(cluster, names, strict=True)
    ]
    if "sentences" not in record and "tokens" not in record:
        return from_characters(name, record["text"], [Mention(*mention) for mention in found])
    document = Document(name, scheme=record.get("scheme", ""))
    sentences = record["sentences"] if "sentences" in record else [record["tokens"]]
    for sentence in sentences:
        if not isinstance(sentence, list) or not all(isinstance(word, str) and word for word in sentence):
            raise ValueError("each sentence is a list of words")
        for position, word in enumerate(sentence):
            document.add_word(word, starts_sentence=position == 0)
    speakers = [s for item in record.get("speakers", ()) for s in (item if isinstance(item, list) else [item])]
    document.speakers = ["" if s in ("-", "_", None) else str(s) for s in speakers] or document.speakers
    document.spaces = [bool(space) for space in record.get("spaces", document.spaces)]
    if not len(document.words) == len(document.speakers) == len(document.spaces):
        raise ValueError("speakers and spaces need one value a word")
    for start, last, entity, label in found:
        if not (isinstance(start + last, int) and 0 <= start <= last < len(document.words)):
            raise ValueError(f"the mention {[start, last]} needs two integers within the {len(document.words)} words")
        document.mentions.append(Mention(start, last + 1, entity, label))
    return document.tidy()


def write_jsonlines(document: Document, number: int) -> str:
    """The form of e2e-coref, with "labels" in the shape of "clusters", and "spaces"."""
    sentences, entities = document.sentences(), document.entities()
    record = {
        "doc_key": document.name,
        "sentences": [[document.words[index] for index in sentence] for sentence in sentences],
        "speakers": [[document.speakers[index] or "-" for index in sentence] for sentence in sentences],
        "clusters": [[[mention.start, mention.end - 1] for mention in entity] for entity in entities],
        "labels": [[mention.label for mention in entity] for entity in entities],
        "spaces": document.spaces,
    }
    return json.dumps(record | ({"scheme": document.scheme} if document.scheme else {}), ensure_ascii=False) + "\n"
