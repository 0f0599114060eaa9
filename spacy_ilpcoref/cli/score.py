"""The command `ilpcoref score`."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from ..document import Document
from ..errors import FormatError
from ..formats.files import DEFAULT_ENCODING
from ..terminal import printable, say
from .options import CorpusFormat, Encoding, Json, Singletons

NAMES = {
    "muc": "MUC",
    "bcub": "B3",
    "ceafm": "CEAF-m",
    "ceafe": "CEAF-e",
    "lea": "LEA",
    "conll": "CoNLL",
    "mela": "MELA",
}


def table(figures: dict[str, dict[str, float]]) -> str:
    rows = (
        f"{title:8}" + "".join(f"{100 * figures[name][part]:10.2f}" for part in "rpf") for name, title in NAMES.items()
    )
    return "\n".join([f"{'':8}{'recall':>10}{'precision':>10}{'F1':>10}", *rows])


def _read(path: Path, source: str | None, encoding: str) -> dict[str, Document]:
    from ..formats.registry import read_corpus

    documents: dict[str, Document] = {}
    for document in read_corpus(path, source, encoding):
        if documents.setdefault(document.name, document) is not document:
            raise FormatError(f"{path}: two documents are named {document.name!r}. Rename one.")
        for note, count in document.notes.items():
            say(f"{path}: {document.name}: {count} {note}")
    return documents


def _paired(key: dict[str, Document], key_path: Path, response: dict[str, Document], path: Path) -> dict[str, Document]:
    if key.keys().isdisjoint(response) and len(key) == len(response):
        say(f"{path}: no document has a name of the key's, so they are paired in order")
        response = dict(zip(key, response.values()))
    for name in sorted(key.keys() ^ response.keys()):
        say(f"{name!r} is missing from {path if name in key else key_path}, and counts as empty there")
    for name in key.keys() & response.keys():
        if len(key[name].words) != len(response[name].words):
            raise FormatError(
                f"{path}: {name!r} has {len(response[name].words)} words, and {len(key[name].words)} in the key. "
                "Give both the same tokens."
            )
    return response


def run(
    key_path: Annotated[Path, Argument(metavar="KEY", help="The gold clusters.")],
    response: Annotated[Path, Argument(metavar="RESPONSE", help="The predicted clusters.")],
    other: Annotated[
        Path | None, Argument(metavar="OTHER", help="A second response, for a t-test and a bootstrap interval.")
    ] = None,
    *,
    as_json: Json = False,
    singletons: Singletons = True,
    source: CorpusFormat = None,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Score a response against a key.

    KEY and RESPONSE are files or folders in any format that `convert` reads. Documents are paired by name. One that is
    missing from a side counts as empty there, and is reported. With a second response, the two are compared.
    """
    from ..metrics import compare, evaluate

    key = _read(key_path, source, encoding)
    if not key:
        raise FormatError(f"{key_path}: holds no document. Check the file and its format.")
    paths = [path for path in (response, other) if path]
    responses = [_paired(key, key_path, _read(path, source, encoding), path) for path in paths]
    names = dict.fromkeys(name for side in (key, *responses) for name in side)
    gold, *found = ([side[n].clusters() if n in side else [] for n in names] for side in (key, *responses))
    evaluations = [evaluate(zip(gold, clusters), singletons=singletons) for clusters in found]
    figures = [{name: evaluation.figures()[name] for name in NAMES} for evaluation in evaluations]
    if len(paths) == 1:
        print(json.dumps(figures[0]) if as_json else table(figures[0]))
        return
    tests: dict[str, Any] = {name: compare(evaluations[0], evaluations[1], name) for name in NAMES}
    if as_json:
        print(json.dumps({"first": figures[0], "second": figures[1], "comparison": tests}))
        return
    for path, each in zip(paths, figures):
        print(f"{printable(str(path))}\n{table(each)}\n")
    print(f"The second's F1 minus the first's, over {len(names)} documents")
    print(f"{'':8}{'change':>10}{'95% interval':>18}{'p (t-test)':>12}")
    for name, test in tests.items():
        interval = f"{100 * test['low']:+.2f} to {100 * test['high']:+.2f}"
        print(f"{NAMES[name]:8}{100 * test['difference']:+10.2f}{interval:>18}{test['p']:12.4f}")
