"""Options that several commands share."""

from __future__ import annotations

import argparse
import codecs
import json
from typing import Any

from ..formats.files import DEFAULT_ENCODING


def _encoding(name: str) -> str:
    try:
        return DEFAULT_ENCODING if codecs.lookup(name).name == "utf-8" else name
    except LookupError:
        raise argparse.ArgumentTypeError(f"there is no encoding {name!r}; try utf-16 or cp1252") from None


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write NAME=VALUE, not {text!r}")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


def add_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", type=_encoding, default=DEFAULT_ENCODING, help="of the input (default: UTF-8)")


def add_corpus_format(parser: argparse.ArgumentParser) -> None:
    formats = "conll, conllu, litbank, jsonlines, ace or docbin"
    parser.add_argument("--from", dest="source", metavar="FORMAT", help=f"{formats} (default: by the file's ending)")
    add_encoding(parser)


def add_pipeline(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        default="blank:en",
        help="a spaCy pipeline's name or folder; ilp_coref is added if it has none (default: %(default)s)",
    )
    parser.add_argument(
        "--set",
        dest="settings",
        type=_setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a setting of ilp_coref, as JSON or plain text, such as singletons=true; may be repeated",
    )
