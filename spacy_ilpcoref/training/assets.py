"""Getting the corpora: archives of pinned commits, checked against a digest of the files that we read."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import tarfile
import tempfile
from collections.abc import Iterable, Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.request import urlopen

from ..errors import FormatError, SettingError
from ..formats.files import read_text
from .tne import training_articles

VARIABLE = "ILPCOREF_CORPORA"


def corpora_folder(assets: Path) -> Path:
    return Path(os.environ.get(VARIABLE) or assets / "corpora")


def _wanted(name: str, source: dict[str, Any]) -> bool:
    listed = name in source.get("sampled", ()) or any(fnmatch(name, pattern) for pattern in source.get("files", ()))
    return listed and not any(fnmatch(name, pattern) for pattern in source.get("without", ()))


def digest(folder: Path, source: dict[str, Any]) -> str:
    """Over the names and contents of the source's files. GitHub's archives themselves are not stable."""
    if source.get("parsed") == "tne":
        content = sorted(article.content() for article in training_articles(folder))
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()
    total = hashlib.sha256()
    for name in sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()):
        if _wanted(name, source):
            total.update(name.encode() + b"\0" + hashlib.sha256((folder / name).read_bytes()).digest())
    return total.hexdigest()


def archive_path(assets: Path, source: dict[str, Any]) -> Path:
    """Where `spacy project assets` puts the source's archive."""
    return assets / "archives" / PurePosixPath(source["url"]).name


def fetch(assets: Path, names: Sequence[str] = ()) -> Iterable[str]:
    """Get the named corpora, or all, unless they are there or the variable names their folder, and verify them."""
    root, sources = corpora_folder(assets), json.loads(read_text(assets / "corpora.json"))
    if unknown := set(names) - set(sources):
        raise SettingError(f"{assets / 'corpora.json'} lacks {sorted(unknown)}. Choose among {list(sources)}.")
    for name in names or sources:
        source = sources[name]
        if "sample" in source:  # the file that lists the texts that we took from a larger collection
            source["sampled"] = set(read_text(assets / source["sample"]).splitlines())
        if not (root / name).is_dir() and not os.environ.get(VARIABLE):
            _unpack(source, archive_path(assets, source), root / name)
        _verify(root / name, source, f"Remove it and run this again without {VARIABLE}, to download it.")
        yield f"{root / name} matches {source['url']}"


def _verify(folder: Path, source: dict[str, Any], cure: str) -> None:
    if digest(folder, source) != source["sha256"]:
        raise FormatError(f"{folder} is missing, or differs from {source['url']}. {cure}")


def _unpack(source: dict[str, Any], stored: Path, folder: Path) -> None:
    """From the `stored` archive if it is there, or else straight from the source's address."""
    url, cure = source["url"], f"Try again, or set {VARIABLE}."
    if stored.is_file():
        url, cure = stored.resolve().as_uri(), f"Remove {stored}, and try again."
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        target = Path(scratch) / folder.name
        try:
            with urlopen(url, timeout=60) as response, tarfile.open(fileobj=response, mode="r|gz") as archive:
                for member in archive:
                    path = PurePosixPath(*PurePosixPath(member.name).parts[1:])
                    if member.isfile() and path.is_relative_to(source["folder"]) and ".." not in path.parts:
                        name = path.relative_to(source["folder"]).as_posix()
                        if _wanted(name, source):
                            (target / name).parent.mkdir(parents=True, exist_ok=True)
                            with (target / name).open("wb") as file:
                                shutil.copyfileobj(archive.extractfile(member), file)  # type: ignore
        except (OSError, tarfile.TarError, EOFError) as error:
            raise FormatError(f"Cannot read {url} ({error}). {cure}") from None
        _verify(target, source, f"It was discarded. {cure}")
        target.rename(folder)
