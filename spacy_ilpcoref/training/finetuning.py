"""Fine-tuning in one step: spaCy's training loop, the tuning, and the figures before and after."""

from __future__ import annotations

import io
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

import spacy
from spacy.language import Language
from spacy.training.loop import DIR_MODEL_BEST, train
from spacy.util import load_config_from_str, load_model_from_config

from ..annotations.clusters import read_clusters
from ..annotations.coverage import Coverage, comparable, coverage_of
from ..document import Document
from ..errors import SettingError
from ..evaluation.figures import spans_of
from ..formats.files import DEFAULT_ENCODING
from ..metrics import evaluate
from ..pipeline.encoder import Encoder
from ..pipeline.inner import find_scorers
from ..pipeline.memory import sharing_encodings
from ..pipeline.sources import load_scorers, scorer_configs
from ..pipeline.tuning import Tuning, read_tuning, write_tuning
from .config import config_text
from .documents import AUTO, Documents, even_pieces, read_labelled
from .tuning import ONLY_LINKS, fit

# More data gets fewer epochs: 17 for 6 batches, and 10 for the 60 batches of 20 research articles.
_STEPS_FOR_ONE_BATCH, _GROWTH, _LEAST_STEPS, _MOST_STEPS = 27, 0.75, 30, 2000
_MOST_CHECKPOINTS = 6


@dataclass(frozen=True, kw_only=True)
class Options:
    """docs/finetuning.md explains each."""

    scores: str = "bundled"
    max_steps: int | None = None
    coverage: str = AUTO
    scheme: str | None = None
    seed: int = 0
    source: str | None = None
    encoding: str = DEFAULT_ENCODING


class Outcome(NamedTuple):
    """The figures on the development data, as `Evaluation.figures` gives them, and what they could judge."""

    before: dict[str, Any]
    after: dict[str, Any]
    coverage: Coverage


def finetune(training: Path, dev: Path, output: Path, options: Options, report: Callable[[str], None]) -> Outcome:
    """Write the fine-tuned and tuned scorers to `output`, which must be new or empty, and appears only when whole."""
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise SettingError(f"{output} exists, and is not an empty folder. Remove it, or name another output.")
    if blocking := next((path for path in output.parents if path.is_file()), None):
        raise SettingError(f"{output} cannot be made, as {blocking} is a file. Name another output.")
    lang, components = scorer_configs(options.scores)
    start = read_tuning(find_scorers(options.scores))
    reading: dict[str, Any] = {"source": options.source, "encoding": options.encoding}
    (documents, coverage), (held_out, dev_coverage) = (
        read_labelled(path, options.coverage, lang, **reading) for path in (training, dev)
    )
    report(_describe(training, documents, coverage))
    report(_describe(dev, held_out, dev_coverage))
    seen = {tuple(document.words) for document in documents}
    if shared := sum(tuple(document.words) in seen for document in held_out):
        report(f"Warning: {shared} of the dev documents are also training data, so the dev scores will be too high.")

    config = load_config_from_str(config_text(options.scores))
    config["components"], config["system"]["seed"] = components, options.seed
    for name, path, known in (("train", training, coverage), ("dev", dev, dev_coverage)):
        config["paths"][name] = str(path).replace("$", "$$")
        config["corpora"][name] |= reading | {"coverage": str(known)}
    config["training"] |= _schedule(documents, held_out, config, options.max_steps)
    nlp = _pipeline(config, options)
    reader = Documents(dev, coverage=str(dev_coverage), max_length=0, **reading)
    singletons = any(len(entity) == 1 for document in held_out for entity in document.entities())

    with _new_folder(output) as (scratch, result), sharing_encodings():
        report("Scoring the dev data.")
        before = _figures(options.scores, options.scheme, reader, lang)
        report(f"Training up to step {config['training']['max_steps']}.")
        _train(nlp, scratch, start, singletons=singletons)
        nlp.to_disk(result)
        write_tuning(start, result)
        if dev_coverage == Coverage.LINKS:
            report(ONLY_LINKS)
        else:
            report("Fitting the decoder's weights and the calibration.")
            fit(str(result), [reader], lambda line: None, lang=lang, write=True)
        after = _figures(str(result), None, reader, lang)
    return Outcome(before, after, dev_coverage)


def _describe(path: Path, documents: list[Document], coverage: Coverage) -> str:
    words, mentions = (sum(len(getattr(document, key)) for document in documents) for key in ("words", "mentions"))
    count = f"{len(documents)} document{'s' * (len(documents) != 1)}"
    return f"{path}: {count}, {words} words, {mentions} mentions, coverage '{coverage}'."


def _schedule(documents: list[Document], held_out: list[Document], config: Any, steps: int | None) -> dict[str, int]:
    """spaCy's loop saves only where it evaluates, so the last step must be such a place.

    It counts steps from 0. That step gets the rate 0, so the first checkpoint is the scorers as they were.
    """
    size, longest = config["training"]["batcher"]["size"], config["corpora"]["train"]["max_length"]
    if steps is None:
        pieces = (piece for document in documents for piece in even_pieces(document, longest))
        batches = sum(min(len(piece.words) / size, 1) for piece in pieces)
        steps = round(min(max(_STEPS_FOR_ONE_BATCH * batches**_GROWTH, _LEAST_STEPS), _MOST_STEPS))
        steps += -steps % _MOST_CHECKPOINTS
    # Between two evaluations, training should read at least as many words as an evaluation does.
    apart = max(steps / _MOST_CHECKPOINTS, sum(len(document.words) for document in held_out) / size)
    config["training"]["optimizer"]["learn_rate"] |= {"warmup_steps": max(steps // 20, 1), "total_steps": steps + 1}
    every = next((gap for gap in range(ceil(apart), steps) if steps % gap == 0), steps)
    return {"max_steps": steps, "eval_frequency": every}


def _pipeline(config: Any, options: Options) -> Language:
    for settings in config["components"].values():
        if settings["factory"] == "ilp_coref_encoder" and options.scheme:
            settings["scheme"] = options.scheme
    nlp = load_model_from_config(config, auto_fill=True)
    load_scorers(nlp, options.scores)
    encoders = [component for _, component in nlp.pipeline if isinstance(component, Encoder)]
    if not encoders:
        raise SettingError(f"The scorers {options.scores!r} are not neural. Fit them anew with `spacy train`.")
    encoders[0].scheme_number(options.scheme)
    return nlp


def _train(nlp: Language, scratch: Path, tuning: Tuning, *, singletons: bool) -> None:
    """Leave the scorers at the checkpoint whose clusters are best.

    Best-first linking would be quicker to judge by, but its best checkpoint can be a bad one for the decoder.
    """
    own_weights = nlp.config["training"]["score_weights"]
    resolver: Any = nlp.add_pipe("ilp_coref", config={"scores": "upstream", "singletons": singletons})
    resolver.tuning = tuning
    nlp.config["training"]["score_weights"] = dict.fromkeys(own_weights) | {"coref_conll_f": 1.0}
    train(nlp, scratch, stdout=io.StringIO(), stderr=sys.stderr)
    nlp.from_disk(scratch / DIR_MODEL_BEST)
    nlp.remove_pipe("ilp_coref")
    nlp.config["training"]["score_weights"] = own_weights


def _figures(scores: str, scheme: str | None, corpus: Documents, lang: str) -> dict[str, Any]:
    """Of the whole component, as a user would load it."""
    nlp = spacy.blank(lang)
    nlp.add_pipe("ilp_coref", config={"scores": scores, "scheme": scheme, "singletons": True})
    sides = []
    for example in corpus(nlp):
        key, response = (spans_of(read_clusters(doc)) for doc in (example.reference, nlp(example.predicted)))
        sides.append(comparable(key, response, coverage_of(example.reference)))
    return evaluate(sides, singletons=any(len(entity) == 1 for key, _ in sides for entity in key)).figures()


@contextmanager
def _new_folder(output: Path) -> Iterator[tuple[Path, Path]]:
    """A scratch folder, and the path in it that becomes `output` if the block succeeds."""
    output = output.resolve()
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output.parent, prefix=f".{output.name[:50]}.") as scratch:
        yield Path(scratch), (result := Path(scratch) / "result")
        if output.exists():
            shutil.copytree(result, output, dirs_exist_ok=True)
        else:
            result.rename(output)
