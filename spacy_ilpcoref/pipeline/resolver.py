"""`ilp_coref`: runs the scorers, gathers the facts, decodes, and writes the clusters."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example

from ..annotations.clusters import Member, write_clusters
from ..annotations.corpus import SPEAKERS
from ..annotations.hints import REQUIRED, check_bounds
from ..annotations.record import make_record
from ..annotations.scores import MENTIONS, read_mentions, scores_of
from ..decoding.confidence import CALIBRATION, FEATURES, confidences
from ..errors import SettingError
from ..lang import LanguageData, packaged_language
from ..rules import grammar
from ..rules.facts import Knowledge
from ..scores import Array, Facts, Scores, Solution, group
from ..text.mentions import Mentions, describe_mentions
from ..text.words import forget_words, read_words
from .base import Scorer, Sealed
from .inner import Scorers

_BATCH_WORDS = 3000  # larger batches gain nothing, and leave the cache


@dataclass(frozen=True)
class Settings:
    singletons: bool
    prefix: str
    constraints: dict[str, Callable]
    min_entities: int | None
    max_entities: int | None
    min_confidence: float
    calibration: Sequence[float] | None
    keep_scores: bool

    def __post_init__(self) -> None:
        check_bounds(self.min_entities, self.max_entities)
        if not all(map(callable, self.constraints.values())):
            raise SettingError(
                f"Each constraint is a registered function, as {{'@misc': NAME}}, not {self.constraints}."
            )
        if not self.prefix:
            raise SettingError("span_cluster_prefix is empty. Give it a name, such as 'coref_clusters'.")
        if not 0 <= self.min_confidence <= 1:
            raise SettingError(f"min_confidence is a probability from 0 to 1, not {self.min_confidence}.")
        if self.calibration is not None and len(self.calibration) != FEATURES:
            raise SettingError(f"calibration is null, or the {FEATURES} numbers that `ilpcoref tune` prints.")


def make_knowledge(
    nlp: Language,
    aliases: list[list[str]],
    ent_types: dict[str, str],
    kb_ids: bool,
    agreement: list[str],
    binding: bool,
    recurring_names: int,
) -> Knowledge:
    names = [[tuple(read_words(nlp.make_doc(name)).texts) for name in entity] for entity in aliases]
    every = [name for entity in names for name in set(entity)]
    if not all(every) or len(set(every)) < len(every):
        raise SettingError(f"Each alias needs a word, and may stand in one list only: {aliases}.")
    if not set(agreement) <= {"gender", "number"}:
        raise SettingError(f"agreement lists 'gender', 'number', both or neither, not {agreement}.")
    if recurring_names < 0:
        raise SettingError(f"recurring_names is a number of occurrences, or 0 for off, not {recurring_names}.")
    return Knowledge(names, ent_types, kb_ids, agreement, binding, recurring_names)


class Resolver(Sealed, Pipe):  # type: ignore[misc]
    def __init__(
        self,
        nlp: Language,
        name: str,
        scorers: Scorers,
        decoder: Callable[[Scores, Facts], Solution],
        knowledge: Knowledge,
        settings: Settings,
        scorer: Callable | None,
    ) -> None:
        self.name, self.vocab, self.decoder, self.scorer = name, nlp.vocab, decoder, scorer
        self._nlp, self._scorers, self._knowledge, self._settings = nlp, scorers, knowledge, settings

    def get_state(self) -> dict[str, Any]:
        return {"scorers": self._scorers.get_state()}

    def set_state(self, state: dict[str, Any]) -> None:
        self._scorers.set_state(state["scorers"])

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        own = {"prefix": self._settings.prefix, "singletons": self._settings.singletons}
        return self.scorer(examples, **(options | own)) if self.scorer else {}

    def __call__(self, doc: Doc) -> Doc:
        self._process([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        batch, words = [], 0
        for doc in stream:
            batch.append(doc)
            words += len(doc)
            if len(batch) >= batch_size or words >= _BATCH_WORDS:
                yield from self._handled(batch)
                batch, words = [], 0
        yield from self._handled(batch)

    def _handled(self, docs: list[Doc]) -> Iterator[Doc]:
        """After an error, each Doc is tried alone, so that the error handler meets only the bad one."""
        try:
            self._process(docs)
        except Exception as error:
            if len(docs) == 1:
                self.get_error_handler()(self.name, self, docs, error)
                return
        else:
            yield from docs
            return
        for doc in docs:
            yield from self._handled([doc])

    def _process(self, docs: list[Doc]) -> None:
        if not docs:
            return
        self._require_order()
        own = [doc.spans.get(MENTIONS) for doc in docs]
        try:
            for doc in docs:
                read_words(doc).pinned = True
            required = [self._knowledge.required(doc) for doc in docs]
            for doc, spans in zip(docs, required):
                if spans:
                    doc.spans[REQUIRED] = [doc[start:end] for start, end in spans]
            self._scorers.run(docs)
            language = self._language()
            for doc, spans in zip(docs, required):
                self._resolve(doc, spans, language)
        finally:
            for doc, spans_before in zip(docs, own):
                doc.spans.pop(REQUIRED, None)
                doc.spans.pop(MENTIONS, None)
                if spans_before is not None:
                    doc.spans[MENTIONS] = spans_before
                forget_words(doc)

    def _require_order(self) -> None:
        pipeline = self._nlp.pipeline
        after = [
            name for name, _ in pipeline[next((i for i, (_, p) in enumerate(pipeline) if p is self), len(pipeline)) :]
        ]
        for name in after:
            if self._nlp.get_pipe_meta(name).retokenizes:
                raise SettingError(
                    f"{name!r} changes the tokens after {self.name!r}, and spaCy would leave the clusters on the wrong "
                    f"words. Put it first: nlp.add_pipe(..., before={self.name!r})."
                )

    def _language(self) -> LanguageData:
        """The package's word lists, or else those that the scorers were trained with."""
        components = self._scorers.components.values() or (component for _, component in self._nlp.pipeline)
        trained = (component.language for component in components if isinstance(component, Scorer))
        return packaged_language(self.vocab.lang) or next(trained, LanguageData({}))

    def _resolve(self, doc: Doc, required: set[tuple[int, int]], language: LanguageData) -> None:
        settings = self._settings
        scores, mentions = scores_of(doc), read_mentions(doc, language)
        if required and len(scores := scores.with_spans(required)) != len(mentions):
            mentions = describe_mentions(mentions.words, mentions.words.from_tokens(scores.spans), None, language)
        pronouns = grammar.pronouns(mentions)
        scores, facts = self._knowledge.gather(doc, scores, mentions, pronouns)
        facts.min_entities = facts.min_entities or settings.min_entities
        facts.max_entities = facts.max_entities or settings.max_entities
        for constraint in settings.constraints.values():
            constraint([doc[start:end] for start, end in scores.spans.tolist()], facts)
        self._require_obedience(doc, facts)
        solution = self.decoder(scores, facts)
        clusters = self._clusters(scores, facts, solution, mentions, grammar.determiners(mentions, pronouns))
        kept = None
        if settings.keep_scores:
            spans = (doc[start:end] for start, end in scores.spans.tolist())
            kept = (scores, facts, np.array([(span.start_char, span.end_char) for span in spans]).reshape(-1, 2))
        write_clusters(doc, settings.prefix, clusters, make_record(solution, kept))

    def _require_obedience(self, doc: Doc, facts: Facts) -> None:
        bounded = facts.min_entities or facts.max_entities
        if bounded and self._settings.min_confidence:
            raise SettingError("min_confidence removes mentions, which could break bounds on entities. Set only one.")
        hinted = facts.must_link or facts.cannot_link or facts.attributes or bounded or self._knowledge.kb_ids
        if (hinted or SPEAKERS in doc.spans) and not getattr(self.decoder, "obeys_hints", False):
            raise SettingError(
                "This decoder cannot obey hints. Use the default, spacy-ilpcoref.Joint.v1, or remove them."
            )

    def _clusters(
        self, scores: Scores, facts: Facts, solution: Solution, mentions: Mentions, determiners: dict[int, bool]
    ) -> list[list[Member]]:
        settings = self._settings
        groups = [members for members in group(solution.entities) if len(members) > 1 or settings.singletons]
        if not groups:
            return []
        belief: Array = confidences(scores, solution.entities, settings.calibration or CALIBRATION)
        belief[[end for link in facts.must_link for end in (link.first, link.second)]] = 1.0
        kept = belief >= settings.min_confidence
        kept[[mention for name in ("speakers", "kb_id") for mention in facts.grammar_attributes.get(name, ())]] = True
        # A doubtful mention stands only if the program linked it, or if it counts towards a bound.
        stands_alone = (scores.mention > 0) | bool(facts.min_entities or facts.max_entities)
        spans, heads, labels = (
            scores.spans.tolist(),
            mentions.words.tokens[mentions.heads].tolist(),
            (*scores.labels, ""),
        )
        clusters = []
        for members in groups:
            members = [m for m in members if kept[m]]
            if len(members) > 1 or (members and settings.singletons and stands_alone[members[0]]):
                clusters.append(
                    [
                        Member(
                            spans[m][0],
                            spans[m][1],
                            labels[solution.types[m]],
                            heads[m],
                            round(belief.item(m), 3),
                            determiners.get(m),
                        )
                        for m in members
                    ]
                )
        return sorted(clusters, key=lambda members: (members[0].start, -members[0].end))
