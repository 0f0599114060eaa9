"""`doc._.coref`. It stores nothing itself: every answer is derived from `doc.spans`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np
from spacy.tokens import Doc, Span, SpanGroup, Token

from .annotations import hints
from .annotations.clusters import FORMAT, read_record
from .annotations.corpus import SPEAKERS
from .annotations.hints import trimmed
from .annotations.index import index_of, prefix_of
from .annotations.prose import markup_of
from .annotations.record import SolutionReport, StoredQuote, read_kept
from .document import Member
from .errors import HintError, SettingError
from .lang import PRONOUN_VALUES
from .output import pictures
from .output.chunks import resolve_chunk
from .output.entities import entities_of, language_of
from .output.markup import rewrite
from .output.resolved import Replacement, Rewriter
from .output.views import Chunk, Cluster, LoneCluster, Quote
from .scores import Facts, Scores


class Coref:
    """The clusters of a Doc under one prefix, and the user's hints about the Doc."""

    def __init__(self, doc: Doc, prefix: str | None = None) -> None:
        self.doc, self.prefix = doc, prefix or prefix_of(doc)

    def using(self, prefix: str) -> Coref:
        """The view of another pipe's clusters."""
        return Coref(self.doc, prefix)

    @property
    def clusters(self) -> list[Cluster]:
        """The clusters, in the order of their keys."""
        return [Cluster(self.doc, key) for key in index_of(self.doc, self.prefix).keys]

    def cluster_of(self, part: Span | Token) -> Cluster | None:
        """The cluster with exactly this span, or with the shortest mention that holds this token."""
        index = index_of(self.doc, self.prefix, near=self._own(part))
        if isinstance(part, Token):
            number = index.by_token.get(part.i)
        else:
            number = index.by_span.get((part.start, part.end), (None,))[0]
        return None if number is None else Cluster(self.doc, index.keys[number])

    def of(self, span: Span | Token) -> Cluster | None:
        """The cluster that a span names, even if its edges differ from the mention's, as those of `doc.ents` may."""
        entities = entities_of(self.doc, self.prefix, near=self._own(span))
        number = entities.named_by(*((span.i, span.i + 1) if isinstance(span, Token) else (span.start, span.end)))
        return None if number is None else Cluster(self.doc, entities.index.keys[number])

    @property
    def quotes(self) -> list[Quote]:
        """The outermost quotations in order. It is empty unless the pipeline ran with `speakers`."""
        rows = (read_record(self.doc, self.prefix) or {}).get("quotes", ())
        return [self._quote(StoredQuote(*row)) for row in rows]

    def _quote(self, stored: StoredQuote) -> Quote:
        def span_at(start: int, end: int) -> Span:
            return cast(Span, self.doc.char_span(start, end, alignment_mode="expand"))

        if stored.speaker is None:
            return Quote(span_at(*stored[:2]), None)
        mention = span_at(*stored.speaker)
        if (speaker := self.cluster_of(mention)) is None:
            speaker = LoneCluster(self.doc, "", Member(mention.start, mention.end, stored.label))
        return Quote(span_at(*stored[:2]), speaker)

    def _own(self, part: Any) -> Any:
        if not isinstance(part, Span | Token):
            raise SettingError(f"Give a Span, such as doc[0:2] or doc.char_span(0, 5), not {part!r:.60}.")
        if part.doc is not self.doc:
            raise SettingError("The span belongs to another Doc. Use span.doc._.coref.")
        return part

    @property
    def solution(self) -> SolutionReport | None:
        record = read_record(self.doc, self.prefix)
        return SolutionReport(**record["solution"]) if record else None

    def __repr__(self) -> str:
        return f"Coref({self.clusters})"

    # Hints, to be given before the pipeline runs.

    def _span(self, part: Span | Token, label: str = "") -> Span:
        if not isinstance(part, Span | Token) or part.doc is not self.doc:
            raise HintError(f"A hint needs a Span or Token of this Doc, such as doc[0:2], not {part!r}.")
        span = self.doc[part.i : part.i + 1] if isinstance(part, Token) else part
        return Span(self.doc, *trimmed(span), label)

    def must_link(self, first: Span | Token, second: Span | Token) -> None:
        hints.add_hint(self.doc, hints.MUST_LINK, self._span(first), self._span(second))

    def cannot_link(self, first: Span | Token, second: Span | Token) -> None:
        hints.add_hint(self.doc, hints.CANNOT_LINK, self._span(first), self._span(second))

    def fix(
        self, span: Span | Token, *, label: str | None = None, gender: str | None = None, number: str | None = None
    ) -> None:
        """Fix the type, gender or number of a mention, and so of its entity."""
        given = {name: value for name, value in (("type", label), ("gender", gender), ("number", number)) if value}
        if not given or any(value not in PRONOUN_VALUES.get(name, (value,)) for name, value in given.items()):
            choices = {name: PRONOUN_VALUES[name] for name in ("gender", "number")}
            raise HintError(f"fix() needs a label, or one of {choices}, not {given}.")
        hints.add_hint(self.doc, hints.FIXED, *(self._span(span, f"{name}={value}") for name, value in given.items()))

    def set_speaker(self, turn: Span, speaker: str) -> None:
        if not speaker or not isinstance(speaker, str):
            raise HintError(f"A speaker is a name, not {speaker!r}. Pass a string.")
        hints.add_hint(self.doc, SPEAKERS, self._span(turn, speaker))

    def bound_entities(self, *, least: int | None = None, most: int | None = None) -> None:
        """Bound the number of entities, singletons included."""
        least, most = hints.check_bounds(least, most)
        attrs = {"format": FORMAT, "least": least, "most": most}
        self.doc.spans[hints.BOUNDS] = SpanGroup(self.doc, name=hints.BOUNDS, attrs=attrs)

    # What needs the setting keep_scores.

    def kept_scores(self) -> tuple[Scores, Facts]:
        """What the decoder was given."""
        record = read_record(self.doc, self.prefix)
        if record is None or "scores" not in record:
            raise SettingError("The Doc has no scores. Run it through 'ilp_coref' with config={'keep_scores': True}.")
        scores, facts = read_kept(record)
        text = self.doc.text
        return scores, replace(facts, texts=[text[start:end] for start, end in record["characters"].tolist()])

    def explain(self, first: Span | Token, second: Span | Token) -> Any:
        """Why two spans are together or apart."""
        from .decoding.explanation import Explanation, explain

        scores, facts = self.kept_scores()
        record = read_record(self.doc, self.prefix) or {}
        spans = [self._span(first), self._span(second)]
        places = [np.flatnonzero((record["characters"] == (s.start_char, s.end_char)).all(axis=1)) for s in spans]
        for span, place in zip(spans, places):
            if not len(place):
                reason = (
                    f"{span.text!r} (tokens {span.start}:{span.end}) was not found as a mention; a hint makes it one"
                )
                return Explanation(False, "the mention scorer", (reason,))
        found = explain(scores, facts, record["entities"], int(places[0][0]), int(places[1][0]))
        clusters = [self.cluster_of(span) for span in spans]
        if found.together and not _same(*spans) and (None in clusters or clusters[0] != clusters[1]):
            reason = "The decoder put them together, but one was removed afterwards:"
            return replace(
                found, together=False, decided_by="min_confidence or an edit", reasons=(reason, *found.reasons)
            )
        return found

    # Resolved text and pictures.

    def _rewriter(self, span: Span, *, name: Callable[[Cluster], str | None] | None = None, **options: Any) -> Rewriter:
        if isinstance(span, Token):
            raise SettingError(f"Give a Span and not a Token: doc[{span.i}:{span.i + 1}].")
        if language_of(self.doc) is None:
            raise SettingError(f"Resolved text needs word lists for {self.doc.lang_!r}, and the package has none.")
        if name is not None and not callable(name):
            raise SettingError(f"`name` is a function from a cluster to a string or None, not {name!r}.")
        entities = entities_of(self.doc, self.prefix, near=self._own(span))
        choose = None if name is None else lambda number: name(Cluster(self.doc, entities.index.keys[number]))
        return Rewriter(self.doc, entities, name=choose, **options)

    def _rewrite(self, span: Span | None, options: dict[str, Any]) -> tuple[str, list[Replacement]]:
        span = self.doc[:] if span is None else span
        rewriter = self._rewriter(span, **options)
        return rewrite(rewriter, span, rewriter.edits(span.start, span.end))

    def resolved_text(self, span: Span | None = None, **options: Any) -> str:
        """The text of the Doc or of a span, with names in place of the pronouns that the pipeline is sure of.

        The options are `mentions`, `labels`, `min_confidence`, `style` and `name`.
        """
        return self._rewrite(span, options)[0]

    def replacements(self, span: Span | None = None, **options: Any) -> list[Replacement]:
        """What `resolved_text` changes, with the same arguments."""
        return self._rewrite(span, options)[1]

    def chunks(self, spans: Iterable[Span], **options: Any) -> list[Chunk]:
        """Each span as a text that can be read alone. The options are those of `resolved_text`."""
        if isinstance(spans, Span | Doc):
            raise SettingError("chunks() takes several spans, such as doc.sents or [doc[:]].")
        chunks = []
        for span in spans:
            rewriter = self._rewriter(span, **options)
            text, replacements, numbers = resolve_chunk(rewriter, span)
            clusters = [Cluster(self.doc, rewriter.index.keys[number]) for number in numbers]
            chunks.append(Chunk(span, text, clusters, replacements))
        return chunks

    def _entities(self) -> list[pictures.Entity]:
        is_plain = markup_of(self.doc) is None  # else a mention's text may hold tags and character references
        return [
            pictures.Entity(c.main.text if is_plain else c.name, c.label, c.confidence, c.mentions)
            for c in self.clusters
        ]

    def to_html(self, path: str | Path | None = None, *, title: str = "Coreference") -> str:
        """A page that needs no other file. With `path`, it is also written there."""
        page = pictures.html_page([pictures.html_view(self.doc, self._entities())], title)
        if path is not None:
            Path(path).write_text(page, encoding="utf-8")
        return page

    def _repr_html_(self) -> str:
        return pictures.html_assets(pictures.html_view(self.doc, self._entities()))

    def to_displacy(self) -> dict[str, Any]:
        """For `displacy.render(..., style="span", manual=True)`."""
        return pictures.displacy_spans(self.doc, self._entities())

    def to_terminal(self, *, color: bool = True) -> str:
        return pictures.terminal_view(self.doc, self._entities(), color=color)


def _same(one: Span, other: Span) -> bool:
    return one.start == other.start and one.end == other.end
