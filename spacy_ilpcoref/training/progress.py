"""The progress of training. spaCy's own table cuts the names of our components down to the part that they share."""

from __future__ import annotations

from collections.abc import Callable
from typing import IO, Any

from spacy.language import Language
from tqdm import tqdm


def show_progress(nlp: Language, stdout: IO, stderr: IO) -> tuple[Callable[[dict[str, Any] | None], None], Callable]:
    """A logger of spaCy's training loop: a line for each evaluation, the best step, and on a terminal a bar."""
    settings = nlp.config.interpolate()["training"]
    steps, every = settings["max_steps"], settings["eval_frequency"]
    if steps % every:
        stderr.write(
            f"Warning: the last evaluation is at step {steps - steps % every} of {steps}, and model-best gains nothing "
            f"from later steps. Pass a --training.eval_frequency that divides {steps}.\n"
        )
    bar = tqdm(total=steps and steps + 1, file=stderr, disable=None, leave=False, unit="step")

    def log(info: dict[str, Any] | None) -> None:
        bar.update()
        if info is not None:
            line = f"step {info['step']:5}  epoch {info['epoch']:3}  {info['seconds']:5} s"
            line += f"  loss {sum(info['losses'].values()):9.1f}  dev score {100 * info['score']:6.2f}"
            tqdm.write(line, file=stderr)
            if steps and 0 < info["step"] > steps - every:
                tqdm.write(_verdict(max(info["checkpoints"])[1]), file=stderr)

    return log, bar.close


def _verdict(best_step: int) -> str:
    if best_step:
        return f"The scorers of step {best_step} are the best."
    return (
        "Warning: training made the dev score worse, so the best scorers are those of step 0, which have learned "
        "nothing. Add training data that is like the dev data, take more steps, or check the coverage."
    )
