"""`doc._.coref`. It stores nothing itself: every answer is derived from `doc.spans`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span, SpanGroup, Token

from .annotations import hints
from .annotations.clusters import FORMAT, Member, cluster_keys, find_prefix, read_members, read_record, realign
from .annotations.corpus import SPEAKERS
from .annotations.hints import trimmed
from .annotations.prose import prose_doc
from .annotations.record import SolutionReport, read_kept
from .errors import HintError, SettingError
from .lang import PRONOUN_VALUES, LanguageData, packaged_language
from .lang.naming import choose_name
from .output import pictures
from .output.markup import rewrite_source
from .output.resolved import Replacement, Rewriter
from .scores import Facts, Scores


def _language(doc: Doc) -> LanguageData:
    """A Doc on a bare Vocab, as from a DocBin, has no language, and is taken for English."""
    return packaged_language(doc.lang_ or "en") or LanguageData({})


@dataclass(frozen=True)
class Cluster:
    """One entity: a view of `doc.spans[key]`."""

    doc: Doc
    key: str

    @cached_property
    def _members(self) -> list[Member]:
        return read_members(realign(self.doc, self.key))

    @property
    def mentions(self) -> list[Span]:
        return list(realign(self.doc, self.key))

    @cached_property
    def main(self) -> Span:
        """The mention that names the entity best."""
        return self.mentions[self._members.index(choose_name(self.doc, self._members, _language(self.doc)).member)]

    @property
    def label(self) -> str:
        labels = [member.label for member in self._members]
        return max(dict.fromkeys(labels), key=labels.count)

    @property
    def confidences(self) -> list[float | None]:
        """For each mention, the probability that it belongs here. It is None for one that the user added."""
        return [member.confidence for member in self._members]

    @property
    def confidence(self) -> float | None:
        """The expected share of its mentions that belong here."""
        known = [confidence for confidence in self.confidences if confidence is not None]
        return sum(known) / len(known) if known else None

    def __iter__(self) -> Iterator[Span]:
        return iter(self.mentions)

    def __len__(self) -> int:
        return len(self.doc.spans[self.key])

    def __repr__(self) -> str:
        return f"{self.main.text}: {self.mentions}"


class Coref:
    """The clusters of a Doc under one prefix, and the user's hints about the Doc."""

    def __init__(self, doc: Doc, prefix: str | None = None) -> None:
        self.doc, self.prefix = doc, prefix or find_prefix(doc)

    def using(self, prefix: str) -> Coref:
        """The view of another pipe's clusters."""
        return Coref(self.doc, prefix)

    @property
    def clusters(self) -> list[Cluster]:
        return [Cluster(self.doc, key) for key in cluster_keys(self.doc, self.prefix) if len(realign(self.doc, key))]

    def cluster_of(self, part: Span | Token) -> Cluster | None:
        """The cluster with exactly this span, or with the shortest mention that holds this token."""
        found = []
        for key in cluster_keys(self.doc, self.prefix):
            spans = self.doc.spans[key]
            for span in spans if spans.attrs.get("tokens") == len(self.doc) else realign(self.doc, key):
                if span.start <= part.i < span.end if isinstance(part, Token) else _same(span, part):
                    found.append((len(span), key))
        return Cluster(self.doc, min(found)[1]) if found else None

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

    def _rewrite(self, span: Span | None, options: dict[str, Any]) -> tuple[str, list[Replacement]]:
        if span is not None and span.doc is not self.doc:
            raise SettingError("The span belongs to another Doc. Use span.doc._.coref.")
        if packaged_language(self.doc.lang_ or "en") is None:
            raise SettingError(f"Resolved text needs word lists for {self.doc.lang_!r}, and the package has none.")
        prose, span = prose_doc(self.doc), self.doc[:] if span is None else span
        rewriter = Rewriter(prose, [cluster._members for cluster in self.clusters], _language(self.doc), **options)
        text, changes = rewriter.rewrite(prose[span.start : span.end])
        return (text, changes) if prose is self.doc else rewrite_source(span, changes)

    def resolved_text(self, span: Span | None = None, **options: Any) -> str:
        """The text of the Doc or of a span. The options are `mentions`, `labels`, `min_confidence` and `style`."""
        return self._rewrite(span, options)[0]

    def replacements(self, span: Span | None = None, **options: Any) -> list[Replacement]:
        """What `resolved_text` changes, with the same arguments."""
        return self._rewrite(span, options)[1]

    def _entities(self) -> list[pictures.Entity]:
        return [pictures.Entity(c.main.text, c.label, c.confidence, c.mentions) for c in self.clusters]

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
