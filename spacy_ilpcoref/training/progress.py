"""The progress of training. spaCy's own table cuts the names of our components down to the part that they share."""

from __future__ import annotations

from collections.abc import Callable
from typing import IO, Any

from spacy.language import Language
from tqdm import tqdm


def show_progress(nlp: Language, stdout: IO, stderr: IO) -> tuple[Callable[[dict[str, Any] | None], None], Callable]:
    """A logger of spaCy's training loop: a line for each evaluation, and on a terminal a bar."""
    steps = nlp.config.interpolate()["training"]["max_steps"]
    bar = tqdm(total=steps and steps + 1, file=stderr, disable=None, leave=False, unit="step")

    def log(info: dict[str, Any] | None) -> None:
        bar.update()
        if info is not None:
            line = f"step {info['step']:5}  epoch {info['epoch']:3}  {info['seconds']:5} s"
            line += f"  loss {sum(info['losses'].values()):9.1f}  dev score {100 * info['score']:6.2f}"
            tqdm.write(line, file=stderr)

    return log, bar.close
