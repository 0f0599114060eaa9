"""How `nlp.update` reaches the private scorers of `ilp_coref`."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from thinc.api import Model, Optimizer, noop

from ..annotations.clusters import DEFAULT_PREFIX, read_clusters, write_clusters
from ..annotations.coverage import Coverage, set_coverage, stated_coverage
from .base import Component
from .host import running_pipeline
from .inner import InnerPipeline
from .settings import Settings


class TrainsInner:
    """spaCy's protocol of a trainable component. With `scores="upstream"` the scorers before it train themselves."""

    name: str
    _inner: InnerPipeline
    _settings: Settings
    # spaCy asks for one, and walks it at each `add_pipe`, when the scorers must not be loaded yet.
    model: Model = noop()

    @property
    def is_trainable(self) -> bool:
        """Whether it has scorers of its own."""
        return not self._inner.upstream

    def _trainable(self) -> list[Component]:
        return [component for component in self._inner.loaded if isinstance(component, Component)]

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
        coverage: str | None = None,
    ) -> dict[str, float]:
        """Fine-tune the scorers on the examples that have clusters. `coverage` is "links" if they state none."""
        losses = {} if losses is None else losses
        if not self.is_trainable:
            if running_pipeline() and not self._trains_with_others():
                warnings.warn(
                    f"With scores='upstream', {self.name!r} has no scorers to train, and no component before it is "
                    "trainable. Set 'scores' to 'bundled', 'fast' or a folder, or run `ilpcoref finetune`.",
                    stacklevel=3,
                )
            return losses
        validate_examples(examples := list(examples), f"{self.name}.update")
        labelled = [found for example in examples if (found := self._labelled(example, coverage)) is not None]
        own: dict[str, float] = {}
        if labelled:
            for component in self._inner.components.values():
                if isinstance(component, Component):
                    component.update(labelled, drop=drop, losses=own)
        elif not self._trains_with_others():
            warnings.warn(
                f"{self.name!r} learns nothing from these examples. Give each reference Doc its clusters, as "
                f"doc.spans['{DEFAULT_PREFIX}_1'] and so on, or run `ilpcoref finetune` on a corpus.",
                stacklevel=3,
            )
        if sgd:
            self.finish_update(sgd)
        losses[self.name] = losses.get(self.name, 0.0) + sum(own.values())
        return losses

    def _labelled(self, example: Example, coverage: str | None) -> Example | None:
        reference: Doc = example.reference.copy()
        clusters = read_clusters(reference, self._settings.span_cluster_prefix) or read_clusters(reference)
        if not clusters:
            return None
        write_clusters(reference, DEFAULT_PREFIX, clusters)
        set_coverage(reference, Coverage.named(coverage) if coverage else stated_coverage(reference) or Coverage.LINKS)
        return Example(example.predicted.copy(), reference)

    def _trains_with_others(self) -> bool:
        nlp = running_pipeline()
        return any(
            other is not self and getattr(other, "is_trainable", False) for _, other in (nlp.pipeline if nlp else ())
        )

    def finish_update(self, sgd: Optimizer) -> None:
        """Apply the gradients."""
        for component in self._trainable():
            component.finish_update(sgd)

    def use_params(self, params: dict[Any, Any]) -> Iterator[None]:
        """Use an optimizer's averages for a while. `Language.use_params` steps through this generator itself."""
        with ExitStack() as stack:
            for component in self._trainable():
                stack.enter_context(component.model.use_params(params))
            yield
