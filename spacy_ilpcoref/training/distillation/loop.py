"""One run of training: a model on a stream of passages."""

from __future__ import annotations

import gc
import json
import os
import time
from collections import Counter
from collections.abc import Iterator
from configparser import SectionProxy
from mmap import mmap
from multiprocessing import get_context
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import nn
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
    """Each item holds the encoder's input, the room for spans, the mentions, the targets and the most mentions."""

    def __init__(self, stream: Stream, learner: Learner, language: LanguageData, seed: int, trust: bool) -> None:
        self.stream, self.learner, self.language, self.seed, self.trust = stream, learner, language, seed, trust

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
            window = int(random.choice(self.learner.settings["training_windows"].split()))
            yield (
                self.learner.model.encoder.read(texts, schemes, window),
                room(texts),
                mention_batch(passages, described, trust_found=self.trust),
                targets(passages, described, trust_found=self.trust),
                max(map(len, described)),
            )


class Trainee:
    """A learner with its optimizer.

    `pace` scales the model's learning rates. With `quick_hints`, a transformer's hints learn at the scorers' rate.
    """

    def __init__(self, learner: Learner, *, pace: float = 1.0, quick_hints: bool = False) -> None:
        self.learner, settings, named = learner, learner.settings, dict(learner.model.named_parameters())
        slow = [name for name in named if name.startswith("encoder.") and not (quick_hints and ".hints." in name)]
        groups = [
            {"params": [named.pop(name) for name in slow], "peak": pace * float(settings["encoder_rate"])},
            {"params": list(named.values()), "peak": pace * float(settings["scorer_rate"])},
        ]
        self.optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
        self.totals: Counter[str] = Counter()

    def share_weights(self) -> None:
        """Let forked processes update the same weights. Each keeps its own gradients and optimizer."""
        for group in self.optimizer.param_groups:
            for weights in (weights for weights in group["params"] if weights.requires_grad):
                shared = torch.frombuffer(mmap(-1, weights.nbytes), dtype=weights.dtype)  # /dev/shm is often too small
                weights.data = shared.view_as(weights).copy_(weights.data)

    def step(self, item: tuple, progress: float) -> None:
        """One update, at a rate that rises at first and then falls to zero."""
        inputs, spaces, mentions, truth, columns = item
        model = self.learner.model.train()
        vectors, lexical = model.encoder(inputs, len(spaces))
        spans, heads = model.spans(vectors, spaces)
        parts = losses(
            Outputs(spans, heads, model.score_mentions(vectors, lexical, mentions)), mentions, truth, columns
        )
        (torch.stack(list(parts.values())).sum() / len(spaces)).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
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


def _stream(run: SectionProxy, folder: Path, language: LanguageData) -> Stream:
    shares = {name: float(share) for name, share in map(str.split, run["shares"].strip().splitlines())}
    sets: dict[str, list[Passage]] = {}
    for name in shares:
        passages = load_passages(folder / run["passages"] / name)
        own_scheme = name == "tne-train" and not run.getboolean("trust_found")  # the teacher relabels it as GUM would
        sets[name] = [passage.in_scheme("tne") for passage in passages] if own_scheme else passages
    gc.freeze()  # workers would otherwise copy the passages, and spend their time on walking them
    lengths = [int(length) for length in run["crop_lengths"].split()]
    return Stream(sets, shares, language, words=int(run["batch_words"]), lengths=lengths)


class Run:
    """The section [run.NAME], ready to go on from its checkpoint if there is one."""

    def __init__(self, config: Path, name: str, folder: Path, language: LanguageData) -> None:
        self.name, self.language, self.checkpoint = name, language, folder / f"{name}.checkpoint"
        self.settings = run = read_section(config, f"run.{name}")
        torch.manual_seed(int(run["seed"]))
        gc.disable()
        model, start = run["model"], run.get("start")
        learner = load_learner(config, folder / f"{start}-{model}.pt") if start else new_learner(config, model)
        self.trainee = Trainee(
            learner, pace=run.getfloat("pace", 1.0), quick_hints=run.getboolean("quick_hints", False)
        )
        self.stream = _stream(run, folder, language)
        self.start = [weights.detach().clone() for weights in learner.model.parameters()] if start else []
        gc.enable()
        self.step = torch.zeros((), dtype=torch.long).share_memory_()
        if self.checkpoint.is_file():
            step, weights, moments = torch.load(self.checkpoint)
            self.step.fill_(step)
            learner.model.load_state_dict(weights)
            self.trainee.optimizer.load_state_dict(moments)

    def finish(self, seconds: float) -> None:
        """Do the remaining steps, and then move the weights back towards their start by the share `keep_start`.

        On a CPU, processes that update shared weights with no lock (Niu et al., 2011) are faster than as many threads.
        """
        ranks = range(1, int(self.settings["processes"]) if DEVICE.type == "cpu" else 1)
        if ranks:
            torch.set_num_threads(1)
            self.trainee.share_weights()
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
        for weights, first in zip(self.trainee.learner.model.parameters(), self.start):
            weights.data.lerp_(first, self.settings.getfloat("keep_start", 0.0))

    def _work(self, rank: int, seconds: float) -> None:
        """Train on a stream of its own. The process of rank 0 also reports, and writes checkpoints."""
        run, trainee, steps = self.settings, self.trainee, int(self.settings["steps"])
        seed = int(run["seed"]) + int(self.step) + rank * steps
        torch.manual_seed(seed)
        workers = min(int(run["workers"]), (os.cpu_count() or 1) - 1) if DEVICE.type == "cuda" else 0
        batches = Batches(self.stream, trainee.learner, self.language, seed, bool(run.getboolean("trust_found")))
        started = saved = time.monotonic()
        reported = 0
        for item in DataLoader(batches, None, num_workers=workers, collate_fn=tuple):
            if (progress := max((int(self.step) + 1) / (steps + 1), (time.monotonic() - started) / seconds)) >= 1:
                break
            self.step += 1
            trainee.step(on_device(item, DEVICE), progress)
            if rank == 0 and int(progress * 20) > reported:
                reported = int(progress * 20)
                print(self.name, int(self.step), f"{time.monotonic() - started:.0f} s", trainee.mean_losses())
            if rank == 0 and time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                state = int(self.step), trainee.learner.model.state_dict(), trainee.optimizer.state_dict()
                with replacing(self.checkpoint) as temporary:
                    torch.save(state, temporary)
                saved = time.monotonic()


def train(config: Path, name: str, folder: Path, language: LanguageData, *, seconds: float = float("inf")) -> None:
    """Do the section [run.NAME], save its model and print its dev scores. `seconds` compresses the schedule."""
    torch.set_float32_matmul_precision("high")
    run = Run(config, name, folder, language)
    run.finish(seconds)
    learner = run.trainee.learner
    save_learner(learner, folder / f"{run.settings.get('saves', name)}-{learner.name}.pt")
    run.checkpoint.unlink(missing_ok=True)
    print(json.dumps({"run": name, "steps": int(run.step), **dev_scores(learner, folder / "marked", language)}))
