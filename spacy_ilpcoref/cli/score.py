"""The command `ilpcoref score`."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from ..document import Document
from ..errors import FormatError
from ..formats.files import DEFAULT_ENCODING
from ..terminal import printable, say
from .options import CorpusFormat, Encoding, Json, Singletons, WordColumn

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


def _read(path: Path, word_column: int | None, **options: Any) -> dict[str, Document]:
    from ..formats.columns import UnknownColumn
    from ..formats.corefud import PARTS_DROPPED, ZEROS_DROPPED
    from ..formats.registry import read_corpus

    try:
        found = list(read_corpus(path, word_column=word_column, **options))
    except UnknownColumn:
        say(f"{path}: the column with the words is unknown, so they are not compared. Name it with --word-column.")
        found = [replace(d, words=[""] * len(d.words)) for d in read_corpus(path, word_column=1, **options)]
    documents: dict[str, Document] = {}
    notes = Counter[str]()
    for document in found:
        if documents.setdefault(document.name, document) is not document:
            raise FormatError(f"{path}: two documents are named {document.name!r}. Rename one.")
        whole = (PARTS_DROPPED, ZEROS_DROPPED) if document.extents else ()  # these are scored as they are marked
        notes += Counter({note: count for note, count in document.notes.items() if note not in whole})
    for note, count in notes.items():
        say(f"{path}: {count} {note}")
    return documents


def _about(path: Path) -> Callable[[str], None]:
    return lambda message: say(f"{path}: {message}")


def run(
    key_path: Annotated[Path, Argument(metavar="KEY", help="The gold clusters.")],
    response: Annotated[Path, Argument(metavar="RESPONSE", help="The predicted clusters.")],
    other: Annotated[
        Path | None, Argument(metavar="OTHER", help="A second response, for a t-test and a bootstrap interval.")
    ] = None,
    *,
    match: Annotated[
        Literal["exact", "head", "partial"],
        Option(help="Mentions match by their span, by their head, or by a part with the key's head, as in CorefUD."),
    ] = "exact",
    as_json: Json = False,
    singletons: Singletons = True,
    source: CorpusFormat = None,
    word_column: WordColumn = None,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Score a response against a key.

    KEY and RESPONSE are files or folders in any format that `convert` reads. Documents are paired by name. One that is
    missing from a side counts as empty there, and is reported. With a second response, the two are compared.

    A response that has "predicted_clusters" is scored by those. The main metric of the CRAC shared tasks is CoNLL F1
    with --match head --no-singletons.
    """
    from ..evaluation.responses import paired, score_documents
    from ..metrics import compare

    key = _read(key_path, word_column, name=source, encoding=encoding)
    if not key:
        raise FormatError(f"{key_path}: holds no document. Check the file and its format.")
    paths = [path for path in (response, other) if path]
    responses = [
        paired(key, _read(path, word_column, name=source, encoding=encoding, predicted=True), _about(path))
        for path in paths
    ]
    names = dict.fromkeys(name for side in (key, *responses) for name in side)
    evaluations = []
    for path, found in zip(paths, responses):
        for name in sorted(key.keys() ^ found.keys()):
            say(f"{name!r} is missing from {path if name in key else key_path}, and counts as empty there")
        try:
            pairs = ((key.get(name), found.get(name)) for name in names)
            evaluations.append(score_documents(pairs, match=match, singletons=singletons, warn=_about(path)))
        except FormatError as error:
            raise FormatError(f"{path}: {error}") from None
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
