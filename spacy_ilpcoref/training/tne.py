"""TNE's training split, from its release file or from the same documents in the layout of TNE's web pages."""

from __future__ import annotations

import gzip
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..formats.marked import Mark

_FILES = ("data/train-v1.1.jsonl.gz", "data_interface/train.jsonl.gz")


class Article(NamedTuple):
    """A text with its linked phrases. TNE misses links, so a phrase that it links to nothing is left out."""

    name: str
    text: str
    marks: list[Mark]

    def content(self) -> tuple[str, list[list[str]]]:
        """What both layouts agree on: the name, and each cluster's phrases without white space."""
        clusters: dict[str, list[str]] = {}
        for start, end, entity in self.marks:
            clusters.setdefault(entity, []).append("".join(self.text[start:end].split()))
        return self.name, sorted(map(sorted, clusters.values()))


def read_tne(path: Path) -> Iterator[Article]:
    """The articles of one file."""
    with gzip.open(path, "rt", encoding="utf-8") as file:
        for row in map(json.loads, file):
            released = isinstance(row["text"], str)
            start, end = ("first_char", "last_char") if released else ("start_index", "end_index")
            phrases = {phrase["id"]: (phrase[start], phrase[end]) for phrase in row["nps"]}
            clusters = [cluster for cluster in row["coref"] if len(cluster["members"]) > 1]
            marks = [Mark(*phrases[member], str(each["id"])) for each in clusters for member in each["members"]]
            yield Article(row["id"].removeprefix("r"), row["text"] if released else _with_lines(row["text"]), marks)


def _with_lines(parts: dict[str, Any]) -> str:
    characters = list(parts["raw_text"])
    for part in (*parts["subtitles"], *parts["paragraphs"]):
        if part["start_index"] and characters[part["start_index"] - 1] == " ":
            characters[part["start_index"] - 1] = "\n"
    return "".join(characters)


def training_articles(folder: Path) -> list[Article]:
    """The training split, which is empty if the folder holds it in neither layout."""
    return next((list(read_tne(folder / name)) for name in _FILES if (folder / name).is_file()), [])
