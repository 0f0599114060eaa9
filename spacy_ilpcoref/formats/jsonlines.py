"""The jsonlines of e2e-coref and of fastcoref, one document a line."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

from ..document import Document, Mention
from ..errors import FormatError
from .characters import from_characters
from .files import DEFAULT_ENCODING, numbered_lines
from .limits import TOO_DEEP, is_too_deep
from .marked import has_marks, marked_document
from .subtokens import Token, join_pieces

PREDICTED = "predicted_clusters"
_Record = dict[str, Any]


def read_jsonlines(path: Path, encoding: str = DEFAULT_ENCODING, *, predicted: bool = False) -> Iterator[Document]:
    """The "clusters" of each line or, with `predicted`, those that a system added beside them, if it did."""
    kinds = set()
    for number, (place, line) in enumerate(numbered_lines(path, encoding), 1):
        if not line:
            continue
        if is_too_deep(line):
            raise FormatError(f"{place}: {TOO_DEEP}")
        try:
            record = json.loads(line)
            added = _predictions(record)
            field = added if added and (predicted or record.get("clusters") is None) else "clusters"
            document = _document(record, field, f"{path.stem}-{number}")
            "".join(
                [document.name, *document.words, *document.speakers, *(m.label for m in document.mentions)]
            ).encode()
        except FormatError as error:
            raise FormatError(f"{place}: {error}") from None
        except json.JSONDecodeError as error:
            where = f"{error.msg}, at {line[error.pos : error.pos + 20]!r}"
            raise FormatError(f"{place}: not JSON ({where}). Put one whole object on each line.") from None
        except UnicodeError:
            raise FormatError(f"{place}: holds lone surrogates, which are halves of characters. Remove them.") from None
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise FormatError(
                f'{place}: expected one JSON object a line, with "clusters" and "sentences", "tokens" or "text" '
                f"({type(error).__name__}: {str(error)[:200]}). Repair or remove the line."
            ) from None
        kinds.add(bool(added))
        if predicted and len(kinds) > 1:
            raise FormatError(
                f'{place}: only some lines have predictions beside their "clusters", so the others would be read '
                f'as perfect. Give every line "{PREDICTED}", which may be [].'
            )
        if added and field != added:
            document.notes[f'documents whose "clusters" were read, and not their "{added}"'] += 1
        for other in _rivals(record) if predicted and not added else ():
            document.notes[f'documents whose "clusters" were read; to use "{other}", rename it "{PREDICTED}"'] += 1
        yield document


def _predictions(record: _Record) -> str | None:
    """The field that e2e-coref and its successors add, or that `ilpcoref resolve` added under any name."""
    ours = [name for name, value in record.items() if isinstance(value, dict) and {"clusters", "status"} <= set(value)]
    return ours[-1] if ours else PREDICTED if PREDICTED in record else None


def _rivals(record: _Record) -> list[str]:
    """Fields that may hold a system's clusters under a name of its own, whose offsets we cannot know."""
    named = (name for name in record if re.search(r"^pred|.clusters$", name, re.IGNORECASE))
    return [name for name in named if isinstance(record[name], list)]


def _document(record: _Record, field: str, name: str) -> Document:
    name, clusters = str(record.get("doc_key", name)), record.get(field)
    if isinstance(clusters, dict):
        return _resolved(name, record["text"], clusters["clusters"])
    if clusters is None and has_marks(record.get("text")):
        return marked_document(name, record["text"], name)
    labels = record.get("labels") if clusters and field == "clusters" else None
    labels = labels or [[""] * len(cluster) for cluster in clusters or ()]
    spans = [
        (span, str(entity), label)
        for entity, (cluster, names) in enumerate(zip(clusters or (), labels, strict=True))
        for span, label in zip(cluster, names, strict=True)
    ]
    mentions = [Mention(*_offsets(span), entity, label or "") for span, entity, label in spans if span is not None]
    if record.get("sentences") or record.get("tokens") or "text" not in record:
        sentences = record.get("sentences") or [record["tokens"] if "tokens" in record else record["sentences"]]
        document = _from_tokens(name, record, sentences, mentions, end_is_included=True)
    elif isinstance(record["text"], list):  # fastcoref's output for a text that was split into words
        document = _from_tokens(name, record, [record["text"]], mentions, end_is_included=False)
    else:
        document = from_characters(name, record["text"], mentions)
        inside = sum(any(re.fullmatch(r"\w\w", record["text"][i - 1 : i + 1]) for i in m[:2]) for m in mentions)
        document.notes["mentions that start or end inside a word; check their offsets"] += inside
    document.scheme = str(record.get("scheme") or "")
    document.header = " ".join(str(record.get("conll_header") or "").splitlines())
    document.notes.update({"null mentions dropped": len(spans) - len(mentions)})
    document.notes.update({'documents without "clusters", read as having no mention': int(clusters is None)})
    document.notes = +document.notes
    return document


def _offsets(span: Any) -> tuple[int, int]:
    if not isinstance(span, list) or [type(offset) for offset in span] != [int, int]:
        raise FormatError(f"the mention {str(span)[:50]} needs two integers. Write it as [start, end].")
    return span[0], span[1]


def _resolved(name: str, text: str, clusters: list[_Record]) -> Document:
    mentions = []
    for entity, cluster in enumerate(clusters):
        for mention in cluster["mentions"]:
            start, end = _offsets([mention["start"], mention["end"]])
            if text[start:end] != mention["text"]:
                raise FormatError(f'"text" lacks the mention {mention["text"]!r} at {start}. Resolve that field.')
            mentions.append(Mention(start, end, str(entity), cluster["label"]))
    return from_characters(name, text, mentions)


def _tokens(record: _Record, sentences: list[Any]) -> list[Token]:
    if not all(isinstance(words, list) and all(isinstance(word, str) for word in words) for words in sentences):
        raise FormatError("each sentence must be a list of words. Write each word as a string.")
    places = [(word, position == 0) for words in sentences for position, word in enumerate(words)]
    speakers = [s for item in record.get("speakers") or () for s in (item if isinstance(item, list) else [item])]
    speakers = ["" if s in ("-", "_", None) else str(s) for s in speakers] or [""] * len(places)
    spaces = record.get("spaces") or [True] * len(places)
    if not len(places) == len(speakers) == len(spaces):
        raise FormatError('"speakers" and "spaces" need one value a word. Complete them, or remove them.')
    return [Token(*place, bool(space), speaker) for place, space, speaker in zip(places, spaces, speakers)]


def _from_tokens(
    name: str, record: _Record, sentences: list[Any], mentions: list[Mention], *, end_is_included: bool
) -> Document:
    """Tokens of white space are left out, and one with a blank line ends its sentence."""
    tokens = _tokens(record, sentences)
    for mention in mentions:
        if mention.start == mention.end and not end_is_included:
            raise FormatError(
                f'the mention {list(mention[:2])} is empty, as offsets into a "text" of words exclude their end. '
                'If yours include it, rename "text" to "tokens".'
            )
        if not 0 <= mention.start < mention.end + end_is_included <= len(tokens):
            raise FormatError(
                f"the mention {list(mention[:2])} must lie within the {len(tokens)} words, with its start first. "
                "Count from 0, through the whole document."
            )
    mentions = [mention._replace(end=mention.end + end_is_included) for mention in mentions]
    if record.get("subtoken_map") is not None:
        tokens, mentions = join_pieces(tokens, mentions, record)
    document, starts_sentence = Document(name), True
    for token in tokens:
        starts_sentence = starts_sentence or token.starts_sentence or bool(re.fullmatch(r"\s*?\n.*\n\s*", token.text))
        if word := token.text.strip():
            document.add_word(word, starts_sentence=starts_sentence, space=token.space, speaker=token.speaker)
            starts_sentence = False
        elif document.words:
            document.spaces[-1] = True
    rank = [0, *accumulate(int(bool(token.text.strip())) for token in tokens)]
    moved = [mention._replace(start=rank[mention.start], end=rank[mention.end]) for mention in mentions]
    document.mentions = [mention for mention in moved if mention.start < mention.end]
    document.notes["mentions that hold no word dropped"] += len(moved) - len(document.mentions)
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
    optional = {"scheme": document.scheme, "conll_header": document.header}
    return json.dumps(record | {key: value for key, value in optional.items() if value}, ensure_ascii=False) + "\n"
