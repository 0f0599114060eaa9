"""The command `ilpcoref resolve`."""

import json
import os
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ..errors import SettingError
from ..formats.files import DEFAULT_ENCODING
from .options import DEFAULT_MODEL, Encoding, Model, Settings, parse_settings

ENDINGS = {".txt": "text", ".jsonl": "jsonl", ".conllu": "conllu", ".spacy": "docbin", ".html": "html"}


def _format(chosen: str | None, output: Path | None) -> str:
    if output is None:
        if chosen == "docbin":
            raise SettingError("A DocBin needs a place. Add --output FILE.spacy.")
        return chosen or ("clusters" if sys.stdout.isatty() else "text")
    if not (found := chosen or ENDINGS.get(output.suffix.lower())):
        raise SettingError(f"The ending of {output} tells no format. Use one of {list(ENDINGS)}, or add --format.")
    return found


def run(
    inputs: Annotated[
        list[str] | None,
        Argument(metavar="INPUT", help="Files or folders. With none, or with -, standard input is read."),
    ] = None,
    *,
    text: Annotated[str | None, Option(help="Resolve this text.")] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", readable=False, help="The file to write, or for docbin also a new folder of parts."),
    ] = None,
    output_format: Annotated[
        Literal["text", "jsonl", "conllu", "docbin", "html", "clusters"] | None,
        Option(
            "--format",
            help="By default, the output's extension decides. With no --output, a terminal gets coloured "
            "clusters and a pipe gets resolved text.",
        ),
    ] = None,
    kind: Annotated[
        Literal["text", "jsonl", "docbin"] | None,
        Option("--from", help="The format of the inputs. By default, the file extension decides."),
    ] = None,
    field: Annotated[str, Option(help="The JSONL field with the text.")] = "text",
    output_field: Annotated[str, Option(help="The JSONL field to add.")] = "coref",
    encoding: Encoding = DEFAULT_ENCODING,
    model: Model = DEFAULT_MODEL,
    settings: Settings = None,
    mentions: Annotated[
        Literal["third_person", "pronouns", "all"], Option(help="The mentions to replace.")
    ] = "third_person",
    labels: Annotated[
        list[str] | None, Option("--label", help="Replace only this entity type. May be repeated.")
    ] = None,
    min_confidence: Annotated[float, Option(metavar="P", help="Replace only mentions this sure.")] = 0.0,
    style: Annotated[Literal["replace", "brackets"], Option(help='"brackets" writes "she [Marta]".')] = "replace",
    n_process: Annotated[int, Option(metavar="N", help="Processes on this machine, or -1 for all cores.")] = 1,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster. Needs the dask extra.")
    ] = None,
    progress: Annotated[
        bool | None, Option("--progress/--no-progress", help="By default it is shown on a terminal, with --output.")
    ] = None,
) -> int:
    """Resolve coreference in texts.

    \b
    Examples:
      ilpcoref resolve --text "Marta sold her kayak. She misses it."
      ilpcoref resolve story.txt --format text
      ilpcoref resolve articles/ --output clusters.jsonl --n-process 4
      cat posts.jsonl | ilpcoref resolve --from jsonl --field body --format jsonl

    A folder gives its .txt, .md, .jsonl and .spacy files. A bad record is reported and passed over, and the exit status
    is then 1. An --output appears only when it is whole: after an interruption, the same command goes on where it
    stopped.
    """
    from ..batch.records import Source
    from ..batch.runner import resolve_all
    from ..batch.work import Job

    processes = (os.cpu_count() or 1) if n_process == -1 else n_process
    if processes < 1 or (processes > 1 and scheduler):
        raise SettingError("Give --n-process a positive number or -1, and leave it out with --scheduler.")
    if not inputs and text is None and sys.stdin.isatty():
        raise SettingError('Nothing to resolve. Name a file, or add --text "...".')
    job = Job(
        model=model,
        settings=json.dumps(parse_settings(settings)),
        format=_format(output_format, output),
        output_field=output_field,
        rewriting=json.dumps(
            {"mentions": mentions, "labels": labels or None, "min_confidence": min_confidence, "style": style}
        ),
        color=output is None and sys.stdout.isatty() and not os.environ.get("NO_COLOR"),
    )
    source = Source(inputs or [], text, kind, field, encoding, output)
    progress = output is not None and sys.stderr.isatty() if progress is None else progress
    failures = resolve_all(source, job, output, processes, scheduler, progress)
    if failures:
        print(f"ilpcoref: {failures} bad record{'s were' if failures > 1 else ' was'} passed over.", file=sys.stderr)
    return int(failures > 0)
