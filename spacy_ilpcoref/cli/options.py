"""Options that several commands share, as types for the parameters of their `run`."""

import codecs
import json
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from typer import BadParameter, Option

from ..errors import SettingError
from ..formats.files import DEFAULT_ENCODING

DEFAULT_MODEL = "blank:en"
_PYTHON_VALUES = {"True": True, "False": False, "None": None}


def _encoding(name: str) -> str:
    try:
        "a".encode(name)  # refuses the codecs that are not for text, such as hex
        return DEFAULT_ENCODING if codecs.lookup(name).name == "utf-8" else name
    except (LookupError, UnicodeError):
        raise BadParameter(f"there is no encoding {name!r}; try utf-16 or cp1252") from None


def parse_settings(assignments: Iterable[str] | None) -> dict[str, Any]:
    """The settings that `--set NAME=VALUE` gave. A value is JSON, Python's True, False or None, or plain text."""
    settings = {}
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise SettingError(f"Write --set NAME=VALUE, not {assignment!r}.")
        try:
            settings[name] = json.loads(value)
        except ValueError:
            settings[name] = _PYTHON_VALUES.get(value, value)
    return settings


Encoding = Annotated[
    str, Option("--encoding", metavar="NAME", callback=_encoding, help="The encoding of the input files.")
]
CorpusFormat = Annotated[
    str | None,
    Option(
        "--from",
        metavar="FORMAT",
        help="conll, conllu, litbank, jsonlines, ace, craft, marked or docbin. By default, the file extension decides.",
    ),
]
WordColumn = Annotated[
    int | None,
    Option("--word-column", metavar="N", min=1, help="The CoNLL column with the words, if the file does not show it."),
]
Model = Annotated[
    str,
    Option("--model", metavar="PIPELINE", help="A spaCy pipeline's name or folder. ilp_coref is added if it has none."),
]
Settings = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="NAME=VALUE",
        help="A setting of ilp_coref, as JSON or plain text, such as singletons=true. May be repeated.",
    ),
]
CoverageName = Annotated[
    Literal["auto", "complete", "chains", "entities", "links"] | None,
    Option(
        "--coverage",
        help="What the corpus marks: every mention (complete), all but singletons (chains), some entities in full "
        "(entities), or only some mentions (links). With auto, it is guessed.",
    ),
]
StartingScorers = Annotated[
    str, Option("--scores", metavar="bundled|fast|PATH", help="The trained scorers to start from.")
]
Singletons = Annotated[bool, Option("--singletons/--no-singletons", help="Count clusters of one mention, or not.")]
Json = Annotated[bool, Option("--json", help="Print JSON, with fractions in place of percentages.")]
