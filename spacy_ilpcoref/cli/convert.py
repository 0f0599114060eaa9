"""Convert a coreference corpus to another format.

It reads CoNLL-2012 (*conll), CorefUD CoNLL-U (.conllu), LitBank's TSV (.ann), the jsonlines of e2e-coref and
fastcoref (.jsonl), ACE's APF (.apf.xml) and DocBin (.spacy), from files or folders, and writes one file.
"""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ..document import Document
from ..errors import FormatError, SettingError
from .options import add_corpus_format


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", type=Path, nargs="+", metavar="INPUT")
    parser.add_argument("output", type=Path, metavar="OUTPUT")
    parser.add_argument("--to", choices=["conll", "conllu", "jsonlines", "docbin"], help="default: by the ending")
    parser.add_argument(
        "--tagger", metavar="PIPELINE", help="add this pipeline's tags to a DocBin, for the papers' models"
    )
    add_corpus_format(parser)


def run(arguments: argparse.Namespace) -> None:
    from ..formats.docbin import tagged, write_docs
    from ..formats.files import require_other
    from ..formats.registry import corpus_files, format_of, read_corpus, write_corpus

    require_other(
        arguments.output, (file for path in arguments.inputs for file, _ in corpus_files(path, arguments.source))
    )
    totals: Counter[str] = Counter()

    def documents() -> Iterator[Document]:
        for path in arguments.inputs:
            for document in read_corpus(path, arguments.source, arguments.encoding):
                yield document
                totals.update(documents=1, words=len(document.words), mentions=len(document.mentions))
                totals.update(+document.notes)
        if not totals:
            raise FormatError(f"{arguments.inputs[0]}: holds no document. Check the file and its format.")

    if not arguments.tagger:
        write_corpus(documents(), arguments.output, arguments.to)
    elif (arguments.to or format_of(arguments.output)) == "docbin":
        write_docs(tagged(documents(), arguments.tagger), arguments.output)
    else:
        raise SettingError("Only a DocBin keeps tags. Write a .spacy file, or leave out --tagger.")
    print(f"{arguments.output}: " + ", ".join(f"{count} {name}" for name, count in totals.items()), file=sys.stderr)
