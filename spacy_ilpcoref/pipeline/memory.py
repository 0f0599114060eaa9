"""The encodings that a frozen encoder has made, so that training runs it over each text only once."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from thinc.api import Model

from ..ml.encoder import places
from ..ml.encoding import EncoderInput, Encoding, join_encodings
from ..ml.layers import split_rows

_MOST_BYTES = 2 * 2**30  # about a million words


class Memory:
    """Holds for one set of weights. When it is full, new texts are encoded each time."""

    def __init__(self) -> None:
        self._encodings: dict[object, Encoding] = {}
        self._bytes = 0

    def encode(self, model: Model, inputs: EncoderInput) -> Encoding:
        """What `model.predict(inputs)` gives."""
        texts = [(words, scheme) for words, scheme in zip(*inputs) if len(words)]
        keys = [(tuple(words.texts), places([words], [scheme]).tobytes()) for words, scheme in texts]
        found = {key: self._encodings[key] for key in keys if key in self._encodings}
        if new := {key: text for key, text in zip(keys, texts) if key not in found}:
            fresh = model.predict(EncoderInput(*zip(*new.values())))
            counts = [len(words) for words, _ in new.values()]
            found.update(zip(new, map(Encoding, *(split_rows(part, counts) for part in fresh))))
            self._bytes += sum(part.nbytes for part in fresh)
            if self._bytes <= _MOST_BYTES:
                self._encodings.update(found.items())
        return join_encodings([found[key] for key in keys])


_SHARED: ContextVar[Memory | None] = ContextVar("shared_memory", default=None)


def shared_memory() -> Memory | None:
    """The memory of the `sharing_encodings` block that is running."""
    return _SHARED.get()


@contextmanager
def sharing_encodings() -> Iterator[None]:
    """In this block all frozen encoders use one memory. They must be copies of one encoder."""
    token = _SHARED.set(Memory())
    try:
        yield
    finally:
        _SHARED.reset(token)
