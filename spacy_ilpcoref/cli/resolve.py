"""Resolve coreference in texts.

examples:
  ilpcoref resolve --text "Marta sold her kayak. She misses it."
  ilpcoref resolve story.txt --format text
  ilpcoref resolve articles/ --output clusters.jsonl --n-process 4
  cat posts.jsonl | ilpcoref resolve --from jsonl --field body --format jsonl

A folder gives its .txt, .md, .jsonl and .spacy files. A bad record is reported and passed over, and the exit status
is then 1. An --output appears only when it is whole: after an interruption, the same command goes on where it stopped.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
from pathlib import Path

from ..errors import SettingError
from .options import add_encoding, add_pipeline

ENDINGS = {".txt": "text", ".jsonl": "jsonl", ".conllu": "conllu", ".spacy": "docbin", ".html": "html"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help="files or folders; none or - for standard input")
    parser.add_argument("--text", help="resolve this text")
    parser.add_argument("-o", "--output", type=Path, help="the file to write, or for docbin also a new folder of parts")
    parser.add_argument(
        "--format",
        choices=[*ENDINGS.values(), "clusters"],
        help="default: by the output's ending; without one, coloured clusters on a terminal and else resolved text",
    )
    parser.add_argument("--from", dest="source", choices=["text", "jsonl", "docbin"], help="default: by the ending")
    parser.add_argument("--field", default="text", help="the JSONL field with the text (default: %(default)s)")
    parser.add_argument("--output-field", default="coref", help="the JSONL field to add (default: %(default)s)")
    add_encoding(parser)
    add_pipeline(parser)
    rewriting = parser.add_argument_group("resolved text")
    rewriting.add_argument(
        "--mentions", choices=["third_person", "pronouns", "all"], default="third_person", help="what to replace"
    )
    rewriting.add_argument("--label", dest="labels", action="append", help="replace only this type; may be repeated")
    rewriting.add_argument(
        "--min-confidence", type=float, default=0.0, metavar="P", help="replace only mentions this sure"
    )
    rewriting.add_argument(
        "--style", choices=["replace", "brackets"], default="replace", help='brackets: "she [Marta]"'
    )
    running = parser.add_argument_group("running")
    running.add_argument(
        "--n-process", type=int, default=1, metavar="N", help="processes on this machine; -1 for all cores"
    )
    running.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster (needs the dask extra)")
    running.add_argument(
        "--progress", action=argparse.BooleanOptionalAction, help="default: on a terminal, with --output"
    )


def _format(arguments: argparse.Namespace) -> str:
    if arguments.output is None:
        if arguments.format == "docbin":
            raise SettingError("A DocBin needs a place. Add --output FILE.spacy.")
        return arguments.format or ("clusters" if sys.stdout.isatty() else "text")
    if not (found := arguments.format or ENDINGS.get(arguments.output.suffix.lower())):
        raise SettingError(
            f"The ending of {arguments.output} tells no format. Use one of {list(ENDINGS)}, or add --format."
        )
    return found


def run(arguments: argparse.Namespace) -> int:
    from ..batch.records import Source
    from ..batch.runner import resolve_all
    from ..batch.work import Job

    processes = (os.cpu_count() or 1) if arguments.n_process == -1 else arguments.n_process
    if processes < 1 or (processes > 1 and arguments.scheduler):
        raise SettingError("Give --n-process a positive number or -1, and leave it out with --scheduler.")
    if not arguments.inputs and arguments.text is None and sys.stdin.isatty():
        raise SettingError('Nothing to resolve. Name a file, or add --text "...".')
    job = Job(
        model=arguments.model,
        settings=json.dumps(dict(arguments.settings)),
        format=_format(arguments),
        output_field=arguments.output_field,
        rewriting=json.dumps(
            {name: getattr(arguments, name) for name in ("mentions", "labels", "min_confidence", "style")}
        ),
        color=arguments.output is None and sys.stdout.isatty() and not os.environ.get("NO_COLOR"),
    )
    source = Source(
        arguments.inputs, arguments.text, arguments.source, arguments.field, arguments.encoding, arguments.output
    )
    progress = (
        arguments.output is not None and sys.stderr.isatty() if arguments.progress is None else arguments.progress
    )
    failures = resolve_all(source, job, arguments.output, processes, arguments.scheduler, progress)
    if failures:
        print(f"ilpcoref: {failures} bad record{'s were' if failures > 1 else ' was'} passed over.", file=sys.stderr)
    return int(failures > 0)
