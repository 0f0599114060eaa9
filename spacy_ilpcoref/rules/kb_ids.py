"""An entity linker's identifiers decide between named entities."""

from spacy.tokens import Doc, Span
from spacy.util import registry

from ..scores import Facts
from .base import MentionSpans, identify


@registry.misc("spacy-ilpcoref.KbIds.v1")
class KbIds:
    """Spans of `doc.ents` with one `kb_id` are one entity, and with different ones are not. "NIL" says nothing."""

    def required(self, doc: Doc) -> list[Span]:
        """The linked entities."""
        return [ent for ent in doc.ents if ent.kb_id_ not in ("", "NIL") and ent.text.strip()]

    def __call__(self, mentions: MentionSpans, facts: Facts) -> None:
        if ents := self.required(mentions.doc):
            identify(facts, {index: ent.kb_id_ for index, ent in zip(mentions.numbers(ents), ents)}, "kb_id")
