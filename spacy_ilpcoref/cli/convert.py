"""The command `ilpcoref convert`."""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..document import Document
from ..errors import FormatError, SettingError
from ..formats.files import DEFAULT_ENCODING
from ..terminal import printable
from .options import CorpusFormat, Encoding, WordColumn


def run(
    inputs: Annotated[list[Path], Argument(metavar="INPUT", help="Files or folders.")],
    output: Annotated[Path, Argument(metavar="OUTPUT", help="The file to write.")],
    *,
    to: Annotated[
        str | None,
        Option(metavar="FORMAT", help="Such as conllu, jsonlines or docbin. By default, the file extension decides."),
    ] = None,
    tagger: Annotated[
        str | None, Option(metavar="PIPELINE", help="Add this pipeline's tags to a DocBin, for the papers' models.")
    ] = None,
    predicted: Annotated[
        bool, Option("--predicted", help="Where a file has a system's clusters beside the gold ones, read the former.")
    ] = False,
    source: CorpusFormat = None,
    word_column: WordColumn = None,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Convert a coreference corpus to another format.

    It reads CoNLL-2012 (*conll), CorefUD CoNLL-U (.conllu), LitBank's TSV (.ann), the jsonlines of e2e-coref and
    fastcoref (.jsonl), ACE's APF (.apf.xml), CRAFT's Knowtator-2 (.xml), marked text such as "[a:Marta] sold [a:her]
    kayak" (.marked, .txt) and DocBin (.spacy), from files or folders, and writes one file.
    """
    from ..formats.docbin import tagged, write_docs
    from ..formats.files import require_other
    from ..formats.registry import corpus_files, format_of, read_corpus, write_corpus

    require_other(output, (file for path in inputs for file, _ in corpus_files(path, source)))
    totals: Counter[str] = Counter()

    def documents() -> Iterator[Document]:
        for path in inputs:
            for document in read_corpus(path, source, encoding, word_column=word_column, predicted=predicted):
                yield document
                totals.update(documents=1, words=len(document.words), mentions=len(document.mentions))
                totals.update(+document.notes)
        if not totals:
            raise FormatError(f"{inputs[0]}: holds no document. Check the file and its format.")

    if not tagger:
        write_corpus(documents(), output, to)
    elif (to or format_of(output)) == "docbin":
        write_docs(tagged(documents(), tagger), output)
    else:
        raise SettingError("Only a DocBin keeps tags. Write a .spacy file, or leave out --tagger.")
    counts = ", ".join(f"{count} {name}" for name, count in totals.items())
    print(printable(f"{output}: {counts}"), file=sys.stderr)
