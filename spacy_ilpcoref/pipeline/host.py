"""What spaCy is doing with a component right now.

spaCy tells a component only which pipeline created it. With `add_pipe(source=...)` one object serves several
pipelines, so the call stack is the one place that says which of them is running.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

from spacy.language import Language


def _callers() -> Iterator[FrameType]:
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        yield frame


def _pipeline_arguments() -> dict[str, Any]:
    """The arguments of the innermost method of a pipeline that is in progress."""
    in_spacy = (frame.f_locals for frame in _callers() if frame.f_globals.get("__name__") == Language.__module__)
    return next((arguments for arguments in in_spacy if isinstance(arguments.get("self"), Language)), {})


def running_pipeline() -> Language | None:
    """The innermost pipeline with a call in progress, or None if a component was called directly."""
    return _pipeline_arguments().get("self")


def updated_after(component: object) -> list[Any]:
    """The components that the running `Language.update` has yet to train after this one."""
    frozen = _pipeline_arguments().get("exclude", ())
    return [other for name, other in components_after(component, running_pipeline()) if name not in frozen]


def is_running(function: Callable) -> bool:
    """Whether a call of this function is in progress."""
    return any(frame.f_code is function.__code__ for frame in _callers())


def components_after(component: object, nlp: Language | None) -> list[tuple[str, Any]]:
    """The active components that follow this one in a pipeline, with their names."""
    pipeline = nlp.pipeline if nlp else []
    return next((pipeline[place + 1 :] for place, (_, other) in enumerate(pipeline) if other is component), [])
