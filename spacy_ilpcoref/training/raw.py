"""The unlabelled English texts that may train the shipped weights, as plain prose.

The labels under `assets/` are character offsets into these texts, so a change to a reader here invalidates them.
Each labelled passage carries a checksum, which makes such a change an error and not a silent shift.
"""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from zlib import crc32

from ..errors import FormatError

Texts = Iterator[tuple[str, str]]
HELD_OUT_BOOK = (
    "113_the_secret_garden"  # it trains nothing but its opening in LitBank, so that the book benchmark can use it
)
_IN_EVALUATION_CORPORA = ("m50088", "1982_", "Dancing_with_the_Stars")


def _read(path: Path, encoding: str = "utf-8-sig") -> str:
    return path.read_text(encoding=encoding)


def _paragraphs(text: str, *, unwrap: bool = True) -> str:
    """One blank line between paragraphs, and single spaces within them."""
    inside = r"\s+" if unwrap else r"[^\S\n]+"
    return "\n\n".join(filter(None, (re.sub(inside, " ", part).strip() for part in re.split(r"\n\s*\n", text))))


def _markdown(path: Path) -> str:
    """Headings, lists and emphasis stay, as users leave them in. Front matter, code, links and tags go."""
    text = re.sub(r"\A---.*?\n---\n|```.*?```|<table.*?</table>", "", _read(path), flags=re.DOTALL)
    text = re.sub(r"\{[:%{].*?\}+|!\[.*?\]\(.*?\)|<[^>]*>|(?m:^\[\d+\]: .*$)", "", text)
    text = re.sub(r"\[([^\[\]]*)\]\([^)]*\)", r"\1", text).replace("\\", "")
    return _paragraphs(re.sub(r"\n(?!\n|\s*(?:[-*#>]|\d+\.) )(?<!\n\n)", " ", text), unwrap=False)


def _picture_book(path: Path) -> str:
    return _paragraphs(re.sub(r"(?m)^#+ ?", "\n", _read(path).split("* License:")[0]))


def _tale(path: Path) -> str:
    with path.open(encoding="utf-8", newline="") as file:
        return _paragraphs("\n\n".join(row["text"] for row in csv.DictReader(file)))


def _meeting(path: Path) -> str:
    lines = []
    for turn in json.loads(_read(path))["meeting_transcripts"]:
        said = " ".join(re.sub(r"\{\w+\}|@", "", turn["content"]).replace("_", "").split())
        if re.search(r"\w", said):
            lines.append(f"{turn['speaker']}: {re.sub(r' ([,.?!])', lambda mark: mark[1], said)}")
    return "\n".join(lines)


def _lines(path: Path) -> str:
    return _paragraphs(_read(path).replace("\n", "\n\n"))


def _each(pattern: str, read: Callable[[Path], str]) -> Callable[[Path], Texts]:
    return lambda root: ((path.stem, read(path)) for path in sorted(root.glob(pattern)))


def _stories(root: Path) -> Texts:
    for path in sorted(root.glob("raw/squality/data/v1-3/txt/*.jsonl")):
        for line in _read(path).split("\n"):
            if line:
                story = json.loads(line)
                yield story["metadata"]["passage_id"], _paragraphs(story["document"])


def _service_dialogues(root: Path) -> Texts:
    for path in sorted(root.glob("raw/sgd/train/dialogues_*.json")):
        for dialogue in json.loads(_read(path)):
            turns = (f"{turn['speaker'].title()}: {turn['utterance']}" for turn in dialogue["turns"])
            yield dialogue["dialogue_id"], "\n".join(turns)


SOURCES: dict[str, Callable[[Path], Texts]] = {
    "18f-blog": _each("raw/18f-blog/content/posts/*.md", _markdown),
    "african-stories": _each("raw/african-stories/en/*.md", _picture_book),
    "books": _each("litbank/original/*.txt", lambda path: _paragraphs(_read(path).replace("_", ""))),
    "contracts": _each("raw/contracts/agreements/*/*.txt", lambda path: _paragraphs(_read(path))),
    "fairytaleqa": _each("raw/fairytaleqa/data-by-origin/section-stories/*/*.csv", _tale),
    "freshwiki": _each("raw/freshwiki/FreshWiki/txt/*.txt", _lines),
    "onestop": _each("onestop/*.txt", _lines),
    "openstax-history": _each("raw/openstax-history/contents/*.md", _markdown),
    "pratham-stories": _each("raw/pratham-stories/en/*.md", _picture_book),
    "qmsum": _each("raw/qmsum/data/*/all/*.json", _meeting),
    "sgd": _service_dialogues,
    "sotu": _each("raw/sotu/data/*.txt", _lines),
    "squality": _stories,
    "vetclaims": _each("raw/vetclaims/*/*.txt", lambda path: _paragraphs(_read(path, "cp1252"))),
}


@cache
def read_source(root: Path, source: str) -> dict[str, str]:
    """The texts of one of `SOURCES` by name, without those that overlap a corpus that we measure on."""
    texts = {name: text for name, text in SOURCES[source](root) if not name.startswith(_IN_EVALUATION_CORPORA)}
    if not texts:
        raise FormatError(f"{root} has no texts of {source!r}. Get the corpora with `spacy project run fetch-all`.")
    return texts


def is_held_out(name: str) -> bool:
    """Whether a text is among the tenth, chosen by name, that trains nothing."""
    return name == HELD_OUT_BOOK or crc32(name.encode()) % 10 == 0


def passages(text: str, words: int) -> Iterator[tuple[int, int]]:
    """Character ranges of about `words` words, cut at a line break if one is near, else after a sentence."""
    start, count, last = 0, 0, 0
    for boundary in re.finditer(r"\n+|(?<=[a-z]{3}[.?!]) (?=[A-Z])|\Z", text):
        count += len(text[last : boundary.start()].split())
        last = boundary.end()
        if count and (count >= words * (1.15 if boundary[0] == " " else 0.85) or last == len(text)):
            yield start, boundary.start()
            start, count = last, 0
