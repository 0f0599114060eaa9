"""One run of training: one or more models, on one stream of passages, with or without a teacher."""

from __future__ import annotations

import gc
import json
import os
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from configparser import SectionProxy
from mmap import mmap
from multiprocessing import get_context
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from ...errors import CorefError
from ...evaluation.pronouns import pronoun_results
from ...formats.files import replacing
from ...lang import LanguageData
from ...metrics import evaluate
from .batches import describe, mention_batch, room, targets
from .labelling import label, without_marks
from .losses import Outputs, losses
from .passages import SCHEMES, Coverage, Passage, load_passages
from .recipes import DEVICE, Learner, load_learner, new_learner, read_section, save_learner
from .scorers import on_device
from .stream import Stream

_WARM_UP = 0.06
_SECONDS_BETWEEN_SAVES = 300


class Batches(IterableDataset):
    """Each item holds the encoders' inputs, the room for spans, the mentions, the targets and the most mentions."""

    def __init__(self, stream: Stream, readers: Sequence[Learner], language: LanguageData, seed: int, trust: bool):
        self.stream, self.readers, self.language, self.seed, self.trust = stream, readers, language, seed, trust

    def __iter__(self) -> Iterator[tuple]:
        worker = get_worker_info()
        seed = self.seed * 1000 + (worker.id if worker else 0)
        random = Random(seed)
        for batch in self.stream.batches(seed):
            passages, texts = zip(*batch)
            described = [describe(passage, words, self.language) for passage, words in batch]
            if max(map(len, described)) < 2:
                continue
            schemes = [SCHEMES.index(passage.document.scheme) for passage in passages]
            windows = [int(random.choice(reader.settings["training_windows"].split())) for reader in self.readers]
            yield (
                tuple(r.model.encoder.read(texts, schemes, window) for r, window in zip(self.readers, windows)),
                room(texts),
                mention_batch(passages, described, trust_found=self.trust),
                targets(passages, described, trust_found=self.trust),
                max(map(len, described)),
            )


def _as_tensors(item: Any) -> Any:
    """Tensors leave a worker through shared memory, where arrays would be pickled."""
    if isinstance(item, tuple):
        parts = [_as_tensors(part) for part in item]
        return item._make(parts) if hasattr(item, "_make") else tuple(parts)
    return torch.from_numpy(item.copy()) if isinstance(item, np.ndarray) else item


class Trainee:
    """A learner with its optimizer, and the layer through which it imitates a teacher's word vectors."""

    def __init__(self, learner: Learner, teacher: Learner | None) -> None:
        self.learner, model, settings = learner, learner.model, learner.settings
        self.imitate = nn.Linear(model.encoder.width, teacher.model.encoder.width if teacher else 1).to(DEVICE)
        heads = [value for name, value in model.named_parameters() if not name.startswith("encoder.")]
        groups = [
            {"params": list(model.encoder.parameters()), "peak": float(settings["encoder_rate"])},
            {"params": [*heads, *self.imitate.parameters()], "peak": float(settings["scorer_rate"])},
        ]
        self.optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
        self.parts = {"model": model, "imitate": self.imitate, "optimizer": self.optimizer}
        self.totals: Counter[str] = Counter()

    def share_weights(self) -> None:
        """Let forked processes update the same weights. Each keeps its own gradients and optimizer."""
        for group in self.optimizer.param_groups:
            for weights in (weights for weights in group["params"] if weights.requires_grad):
                shared = torch.frombuffer(mmap(-1, weights.nbytes), dtype=weights.dtype)  # /dev/shm is often too small
                weights.data = shared.view_as(weights).copy_(weights.data)

    def step(self, inputs: Any, item: tuple, teacher: Outputs | None, progress: float) -> None:
        """One update, at a rate that rises at first and then falls to zero."""
        _, spaces, mentions, truth, columns = item
        outputs = _outputs(self.learner.model.train(), inputs, spaces, mentions)
        parts = losses(outputs, teacher, mentions, truth, columns)
        if teacher is not None:
            likeness = functional.cosine_similarity(
                self.imitate(outputs.vectors), teacher.vectors - teacher.vectors.mean(0)
            )
            parts["vectors"] = float(self.learner.settings["imitation"]) * (1 - likeness).sum()
        (torch.stack(list(parts.values())).sum() / len(spaces)).backward()
        nn.utils.clip_grad_norm_(self.learner.model.parameters(), 1.0)
        for group in self.optimizer.param_groups:
            group["lr"] = group["peak"] * min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
        self.optimizer.step()
        self.optimizer.zero_grad()
        self.totals.update({name: value.detach() for name, value in parts.items()} | {"words": len(spaces)})

    def mean_losses(self) -> dict[str, float]:
        """Each part of the loss for a word, since the last call."""
        totals, self.totals = self.totals, Counter()
        words = totals.pop("words")
        return {name: round(float(value) / words, 4) for name, value in totals.items()}


def _outputs(model: Any, inputs: Any, spaces: torch.Tensor, mentions: Any) -> Outputs:
    vectors, lexical = model.encoder(inputs, len(spaces))
    spans, heads = model.spans(vectors, spaces)
    return Outputs(vectors, spans, heads, model.score_mentions(vectors, lexical, mentions))


def dev_scores(learner: Learner, folder: Path, language: LanguageData) -> dict[str, float]:
    """With greedy decoding: CoNLL F1 on the complete corpora, and the share of right pronouns on the others."""
    figures = {}
    for path in sorted(folder.glob("*-dev")):
        keys = load_passages(path)
        bare = [without_marks(key) for key in keys]
        found = label(learner.model, bare, language, window=int(learner.settings["window"]), words=6000)
        pairs = [(key.document, response.sure().document) for key, response in zip(keys, found)]
        if keys[0].coverage == Coverage.COMPLETE:
            clusters = [(key.clusters(), response.clusters()) for key, response in pairs]
            figure = evaluate(clusters, singletons=keys[0].document.scheme != "ontonotes").f1()
        else:
            figure = float(np.mean([right for pair in pairs for _, right in pronoun_results(*pair, language)]))
        figures[path.name] = round(100 * figure, 1)
    return figures


def _stream(run: SectionProxy, folder: Path, language: LanguageData, *, teaching: bool) -> Stream:
    shares = {name: float(share) for name, share in map(str.split, run["shares"].strip().splitlines())}
    sets: dict[str, list[Passage]] = {}
    for name in shares:
        passages = load_passages(folder / run["passages"] / name)
        sets[name] = (
            [passage.in_scheme("tne") for passage in passages] if teaching and name == "tne-train" else passages
        )
    gc.freeze()  # workers would otherwise copy the passages, and spend their time on walking them
    return Stream(sets, shares, language, words=int(run["batch_words"]))


class Run:
    """The section [run.NAME], ready to go on from its checkpoint if there is one."""

    def __init__(self, config: Path, name: str, folder: Path, language: LanguageData) -> None:
        self.name, self.language, self.checkpoint = name, language, folder / f"{name}.checkpoint"
        self.settings = run = read_section(config, f"run.{name}")
        torch.manual_seed(int(run["seed"]))
        gc.disable()
        self.teacher = load_learner(config, folder / f"{run['teacher']}.pt") if run.get("teacher") else None
        learners = [
            load_learner(config, folder / f"{start}-{model}.pt")
            if (start := run.get("start"))
            else new_learner(config, model)
            for model in run["models"].split()
        ]
        self.trainees = [Trainee(learner, self.teacher) for learner in learners]
        self.trust = bool(run.getboolean("trust_found"))
        self.stream = _stream(run, folder, language, teaching=not (self.teacher or self.trust))
        gc.enable()
        self.step = torch.zeros((), dtype=torch.long).share_memory_()
        if self.checkpoint.is_file():
            step, states = torch.load(self.checkpoint)
            self.step.fill_(step)
            for trainee, state in zip(self.trainees, states):
                for key, part in trainee.parts.items():
                    part.load_state_dict(state[key])

    def finish(self, seconds: float) -> None:
        """Do the remaining steps.

        On a CPU, processes that update shared weights with no lock (Niu et al., 2011) are faster than as many threads.
        """
        ranks = range(1, int(self.settings["processes"]) if DEVICE.type == "cpu" else 1)
        if ranks:
            torch.set_num_threads(1)
            for trainee in self.trainees:
                trainee.share_weights()
        others = [get_context("fork").Process(target=self._work, args=(rank, seconds), daemon=True) for rank in ranks]
        for process in others:
            process.start()
        self._work(0, seconds)
        for process in others:
            process.join()
            if process.exitcode:
                raise CorefError(
                    f"A training process ended with status {process.exitcode}. Run the step again to go on."
                )

    def _work(self, rank: int, seconds: float) -> None:
        """Train on a stream of its own. The process of rank 0 also reports, and writes checkpoints."""
        run, teacher, steps = self.settings, self.teacher, int(self.settings["steps"])
        seed = int(run["seed"]) + int(self.step) + rank * steps
        torch.manual_seed(seed)
        readers = [trainee.learner for trainee in self.trainees] + ([teacher] if teacher else [])
        on_gpu = DEVICE.type == "cuda"
        workers = min(int(run["workers"]), (os.cpu_count() or 1) - 1) if on_gpu else 0
        batches = Batches(self.stream, readers, self.language, seed, self.trust)
        started = saved = time.monotonic()
        reported = 0
        for item in DataLoader(batches, None, num_workers=workers, collate_fn=_as_tensors, pin_memory=on_gpu):
            if (progress := max((int(self.step) + 1) / (steps + 1), (time.monotonic() - started) / seconds)) >= 1:
                break
            self.step += 1
            item, taught = on_device(tuple(item), DEVICE), None
            if teacher:
                with torch.no_grad():
                    taught = _outputs(teacher.model.eval(), item[0][-1], item[1], item[2])
            for trainee, inputs in zip(self.trainees, item[0]):
                trainee.step(inputs, item, taught, progress)
            if rank == 0 and int(progress * 20) > reported:
                reported, spent = int(progress * 20), f"{time.monotonic() - started:.0f} s"
                for trainee in self.trainees:
                    print(self.name, trainee.learner.name, int(self.step), spent, trainee.mean_losses())
            if rank == 0 and time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                states = [{key: part.state_dict() for key, part in trainee.parts.items()} for trainee in self.trainees]
                with replacing(self.checkpoint) as temporary:
                    torch.save((int(self.step), states), temporary)
                saved = time.monotonic()


def train(config: Path, name: str, folder: Path, language: LanguageData, *, seconds: float = float("inf")) -> None:
    """Do the section [run.NAME], save its models and print their dev scores. `seconds` compresses the schedule."""
    torch.set_float32_matmul_precision("high")
    run = Run(config, name, folder, language)
    run.finish(seconds)
    learners = [trainee.learner for trainee in run.trainees]
    for learner in learners:
        save_learner(learner, folder / f"{run.settings.get('saves', name)}-{learner.name}.pt")
    run.checkpoint.unlink(missing_ok=True)
    for learner in learners:
        figures = dev_scores(learner, folder / "marked", language)
        print(json.dumps({"run": name, "model": learner.name, "steps": int(run.step), **figures}))
