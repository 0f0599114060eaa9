"""JSON Lines and JSON. Each object is a record, and keeps its own spelling of numbers and strings."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from io import StringIO

from ...formats.limits import JSON_STEPS, JSON_TOKEN, MAX_RECORD, TOO_DEEP, is_too_deep, too_long
from ..records import Frame, Record
from .stream import Line, Stream

MAX_JSON = 256 * 2**20
_SPACE = " \t\r\n\ufeff"  # files that were joined with `cat` have byte-order marks between their lines


def read_json_lines(stream: Stream) -> Iterator[Record]:
    """A record for each line."""
    return _from_lines(stream, stream.lines())


def read_json(stream: Stream) -> Iterator[Record]:
    """An array of objects, one object, or several in a row, as JSON Lines and the output of `jq` are."""
    text = stream.text(MAX_JSON)
    if re.match(r"\s*\{[^\n]*\}[ \t\r]*\n\s*\{", text):
        yield from _from_lines(stream, (Line(*line) for line in enumerate(StringIO(text, newline=""), 1)))
        return
    start = len(text) - len(text.lstrip(_SPACE))
    in_array, done, line = text.startswith("[", start), 0, 1
    yield Record(stream.place, frame=Frame(stream.bom, "", "", stream.codec))
    for number, (first, last) in enumerate(_values(text, start + in_array, in_array=in_array), 1):
        record = _record(stream, line + text.count("\n", done, first), text[first:last], before=text[done:first])
        line, done = line + text.count("\n", done, last), last
        yield record._replace(error=f"{record.error} It is item {number}.") if record.error and in_array else record
    rest = Record(f"{stream.place}:{line}", frame=Frame(text[done:], "", "", stream.codec))
    closed = re.fullmatch(r"[\s\[,]*\]\s*", text[done:])
    yield rest.failed("the array does not end here with `]`. Check the file.") if in_array and not closed else rest


def with_field(raw: str, name: str, value: object) -> str:
    """The source of an object that has a field already, with one more."""
    body = raw[:-1].rstrip(_SPACE)
    return f"{body}, {json.dumps({name: value}, ensure_ascii=False)[1:-1]}{raw[len(body) :]}"


def _from_lines(stream: Stream, lines: Iterable[Line]) -> Iterator[Record]:
    yield Record(stream.place, frame=Frame(stream.bom, "", "", stream.codec))
    for number, text in lines:
        if text is None:
            yield Record(stream.place, error=too_long(f"{stream.place}:{number}"))
        else:
            raw = text.strip(_SPACE)
            before, _, after = text.partition(raw) if raw else (text, "", "")
            yield _record(stream, number, raw, before=before, after=after)


def _values(text: str, start: int, *, in_array: bool) -> Iterator[tuple[int, int]]:
    """The range of each outermost value. They are found before parsing, so that a bad one spoils no other."""

    def trimmed(first: int, last: int) -> Iterator[tuple[int, int]]:
        if part := text[first:last].lstrip(_SPACE):
            yield last - len(part), last - len(part) + len(part.rstrip(_SPACE))

    depth = 0
    for token in JSON_TOKEN.finditer(text, start):
        depth += JSON_STEPS.get(token[0], 0)
        if in_array and depth < 0:
            yield from trimmed(start, token.start())
            return
        if depth == 0 and token[0] in (",", "}"):
            yield from trimmed(start, token.start() if token[0] == "," else token.end())
            start = token.end()
    yield from trimmed(start, len(text))


def _record(stream: Stream, line: int, raw: str, *, before: str, after: str | None = None) -> Record:
    """`after` is the rest of its line, which only a record of JSON Lines has."""
    record = Record(f"{stream.place}:{line}", frame=Frame(before, raw, after or "", stream.codec))
    if not raw.strip():
        return record
    if len(raw) > MAX_RECORD:
        return record._replace(error=too_long(record.place))
    if problem := stream.check(raw):
        return record.failed(problem)
    if is_too_deep(raw):
        return record.failed(TOO_DEEP)
    try:
        fields = json.loads(raw)
    except json.JSONDecodeError as error:
        where = f"line {line + error.lineno - 1}, at {raw[error.pos : error.pos + 20]!r}"
        cure = "Correct it." if after is None else "Put one whole object on each line, or read JSON with --from json."
        return record.failed(f"not JSON ({error.msg}; {where}). {cure}")
    except ValueError:
        return record.failed("holds an integer with more digits than Python reads. Write it as a string.")
    if not isinstance(fields, dict):
        array = ", or read an array with --from json" * (after is not None and isinstance(fields, list))
        return record.failed(f'no text, as it is no object. Write each record as {{"{stream.field}": "..."}}{array}.')
    if not isinstance(fields.get(stream.field), str):
        texts = [name[:40] for name, value in fields.items() if isinstance(value, str)][:10]
        is_nested = any(isinstance(value, (dict, list)) for value in fields.values())
        cure = f"Name its field with --field; it has {texts}." if texts else "Give it a string."
        cure += " Nested fields are not read." * is_nested
        found = f", but {json.dumps(fields[stream.field])[:30]}" if stream.field in fields else ""
        return record.failed(f"no text in the field {stream.field!r}{found}. {cure}")
    return record._replace(content=fields[stream.field], fields=fields)
