"""The command `ilpcoref resolve`."""

import json
import os
import sys
from importlib.metadata import version
from typing import Annotated, Any, Literal

from typer import Argument, Option

from ..errors import SettingError
from ..formats.files import DEFAULT_ENCODING
from ..terminal import say
from .options import DEFAULT_MODEL, Encoding, Model, Settings, parse_settings

OutputFormat = Literal["text", "same", "jsonl", "conllu", "docbin", "html", "clusters"]
InputFormat = Literal["text", "markdown", "html", "subtitles", "jsonl", "json", "csv", "tsv", "docbin", "conllu"]


def run(
    inputs: Annotated[
        list[str] | None,
        Argument(metavar="INPUT", help="Files or folders. With none, or with -, standard input is read."),
    ] = None,
    *,
    text: Annotated[str | None, Option(metavar="TEXT", help="Resolve this text.")] = None,
    output: Annotated[
        str | None,
        Option("--output", "-o", metavar="PATH", help="The file to write, or FOLDER/ for one file for each input."),
    ] = None,
    output_format: Annotated[
        OutputFormat | None,
        Option("--format", help='"same" keeps the format of the input. By default, the output decides.'),
    ] = None,
    kind: Annotated[
        InputFormat | None, Option("--from", help="The format of the inputs. By default, the file extension decides.")
    ] = None,
    field: Annotated[str, Option(metavar="NAME", help="The JSON field or the column with the text.")] = "text",
    output_field: Annotated[
        str | None,
        Option(
            metavar="NAME", help='The JSON field to add, by default "coref". A table gets a new column of this name.'
        ),
    ] = None,
    encoding: Encoding = DEFAULT_ENCODING,
    model: Model = DEFAULT_MODEL,
    settings: Settings = None,
    mentions: Annotated[
        Literal["third_person", "pronouns", "all"] | None,
        Option(help="The mentions to replace. By default, third-person pronouns."),
    ] = None,
    labels: Annotated[
        list[str] | None, Option("--label", metavar="TYPE", help="Replace only this entity type. May be repeated.")
    ] = None,
    min_confidence: Annotated[
        float | None,
        Option(metavar="P", help="Replace from this probability up, and not the model's own. 0 replaces all."),
    ] = None,
    style: Annotated[Literal["replace", "brackets"] | None, Option(help='"brackets" writes "she [Marta]".')] = None,
    n_process: Annotated[int, Option(metavar="N", help="Processes on this machine, or -1 for all cores.")] = 1,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster. Needs the dask extra.")
    ] = None,
    wait: Annotated[float, Option(metavar="SECONDS", min=0, help="How long the cluster may be without workers.")] = 30,
    progress: Annotated[
        bool | None, Option("--progress/--no-progress", help="By default it is shown on a terminal, with --output.")
    ] = None,
) -> int:
    """Resolve coreference in texts.

    \b
    Examples:
      ilpcoref resolve --text "Marta sold her kayak. She misses it."
      ilpcoref resolve articles/ --output resolved/ --n-process 4
      ilpcoref resolve reviews.csv --field body --output resolved.csv
      cat posts.jsonl | ilpcoref resolve --from jsonl --field body --format jsonl

    It reads text, Markdown, HTML, subtitles, JSON, JSONL, CSV, TSV, DocBin and CoNLL-U files. A bad record is reported
    and passed over, and the exit status is then 1. An --output appears only when it is whole: after an interruption,
    the same command goes on where it stopped.
    """
    from ..batch.destination import Destination
    from ..batch.inputs import Inputs
    from ..batch.job import Job
    from ..batch.readers import OBJECTS, TABLES, WHOLE_FILES
    from ..batch.runner import resolve_all
    from ..batch.source import Source
    from ..batch.workers import Workers

    processes = (os.cpu_count() or 1) if n_process == -1 else n_process
    if processes < 1 or (processes > 1 and scheduler):
        raise SettingError("Give --n-process a positive number or -1, and leave it out with --scheduler.")
    if not inputs and text is None and sys.stdin.isatty():
        raise SettingError('Nothing to resolve. Name a file, or add --text "...".')
    if "" in (output, output_field, *(inputs or ())):
        raise SettingError("An input, --output or --output-field is empty. Check for a variable that is not set.")
    rewriting = _rewriting(mentions=mentions, labels=labels or None, min_confidence=min_confidence, style=style)
    source = Source(
        inputs=Inputs(inputs or (["-"] if text is None else []), kind=kind),
        text=text,
        text_kind=kind if kind in WHOLE_FILES else "text",
        field=field,
        added=output_field,
        encoding=encoding,
    )
    destination = Destination(output, output_format, source.inputs, source.kinds)
    job = Job(
        version=version("spacy-ilpcoref"),
        model=model,
        settings=json.dumps(parse_settings(settings)),
        format=destination.format,
        output_field=output_field or "coref",
        rewriting=json.dumps(rewriting),
        color=destination.path is None and sys.stdout.isatty() and not os.environ.get("NO_COLOR"),
        one_each=destination.one_each,
    )
    for note in source.inputs.notes:
        say(note)
    if rewriting and job.format not in ("text", "same", "jsonl"):
        say(f"the format {job.format!r} has no resolved text, so its options change nothing. Add --format text.")
    if field != "text" and (OBJECTS | TABLES).isdisjoint(source.kinds):
        say("--field changes nothing, as no input is read as JSON or as a table. Add --from jsonl, json, csv or tsv.")
    has_fields = job.format == "jsonl" or (job.format == "same" and not (OBJECTS | TABLES).isdisjoint(source.kinds))
    if output_field and not has_fields:
        say("--output-field changes nothing, as the output is neither JSON nor a table. Add --format jsonl or same.")
    if progress is None:
        progress = bool(destination.files) and sys.stderr.isatty()
    workers = Workers(processes=processes, scheduler=scheduler, wait=wait)
    if failures := resolve_all(source, job, destination, workers, progress=progress):
        say(f"{failures} bad record{'s were' if failures > 1 else ' was'} passed over.")
    return int(failures > 0)


def _rewriting(**options: Any) -> dict[str, Any]:
    """The options of resolved text that were given. The others keep the defaults of `resolved_text`."""
    if not 0 <= (confidence := options["min_confidence"] or 0) <= 1:
        raise SettingError(f"--min-confidence is a probability from 0 to 1, such as 0.8, not {confidence:g}.")
    return {name: value for name, value in options.items() if value is not None}
