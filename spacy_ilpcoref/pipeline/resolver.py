"""`ilp_coref`: runs the scorers, gathers the facts, decodes, and writes the clusters."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import load_config, load_model_from_path

from ..annotations.clusters import write_clusters
from ..annotations.hints import REQUIRED
from ..annotations.prose import copy_groups, find_prose, markup_of, prose_doc
from ..annotations.record import make_record
from ..annotations.scores import MENTIONS, read_scores
from ..errors import SettingError
from ..lang import LanguageData, packaged_language
from ..rules.base import required_offsets
from ..rules.gathering import gather_facts, weigh_labels
from ..scores import Facts, Scores, Solution
from ..text.markup.subtitles import is_subtitles
from ..text.mentions import describe_mentions
from .base import Scorer
from .clustering import read_solution
from .decoders import with_weights
from .host import components_after, is_running, running_pipeline
from .inner import InnerPipeline
from .mentions import MentionScorer
from .quotes import find_quotes
from .saving import SavedState
from .settings import Settings
from .tuning import TUNING_FILE, Tuning, read_tuning
from .updating import TrainsInner
from .workspace import WORKSPACE, workspace_of

Decoder = Callable[[Scores, Facts], Solution]


class Resolver(SavedState, TrainsInner, Pipe):  # type: ignore[misc]
    """The component that users add. `nlp` is the pipeline that creates it."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        inner: InnerPipeline,
        decoder: Decoder,
        settings: Settings,
        scorer: Callable | None,
    ) -> None:
        self.name, self.vocab, self.scorer = name, nlp.vocab, scorer
        self._nlp, self._inner, self._rules, self._settings = nlp, inner, settings.make_rules(), settings
        self._decoder = decoder

    @property
    def tuning(self) -> Tuning:
        """What was fitted for the scorers on development data."""
        return self._inner.tuning

    @tuning.setter
    def tuning(self, tuning: Tuning) -> None:
        self._inner.tuning = tuning

    @property
    def decoder(self) -> Decoder:
        """The decoder, with the scorers' tuned weights wherever the config gave it none."""
        return with_weights(self._decoder, self.tuning.decoder)

    @decoder.setter
    def decoder(self, decoder: Decoder) -> None:
        self._decoder = decoder

    def get_state(self) -> dict[str, Any]:
        return self._inner.get_state()

    def set_state(self, state: dict[str, Any]) -> None:
        self._inner.set_state(state)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Resolver:
        """Load the saved scorers, unless `spacy.load(config=...)` has changed `scores`."""
        folder = Path(path).parent
        if is_running(load_model_from_path):
            saved = load_config(folder / "config.cfg", interpolate=True)["components"].get(self.name, {})
            if saved.get("scores", "bundled") != self._inner.source:
                return self
        super().from_disk(path, exclude=exclude)
        if self._inner.upstream and (folder / TUNING_FILE).exists():  # `ilpcoref tune` has since tuned this pipeline
            self._inner.tuning = read_tuning(folder)
        return self

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        """The figures of the predicted clusters against the reference ones."""
        own = {"prefix": self._settings.span_cluster_prefix, "singletons": self._settings.singletons}
        return self.scorer(examples, **(options | own)) if self.scorer else {}

    def __call__(self, doc: Doc) -> Doc:
        """Replace the Doc's clusters."""
        self._process([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """Resolve a stream. A batch ends at `batch_size` Docs, or at as many words as the encoder wants."""
        batch, words = [], 0
        for doc in stream:
            batch.append(doc)
            words += len(doc)
            if len(batch) >= batch_size or words >= self._inner.batch_words:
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

    def _process(self, originals: list[Doc]) -> None:
        if not originals:
            return
        self._require_order()
        docs = [self._prose(doc) for doc in originals]
        own = [doc.spans.get(MENTIONS) for doc in docs]
        try:
            are_given = any(isinstance(scorer, MentionScorer) and scorer.given for scorer in self._scorers())
            required = [required_offsets(self._rules, doc, are_given=are_given) for doc in docs]
            for doc, spans in zip(docs, required):
                if spans:
                    doc.spans[REQUIRED] = [doc[start:end] for start, end in spans]
            self._inner.run(docs)
            language = self._language()
            for doc, spans, original in zip(docs, required, originals):
                self._resolve(doc, spans, language, original)
        finally:
            for doc, spans_before in zip(docs, own):
                doc.spans.pop(REQUIRED, None)
                doc.spans.pop(MENTIONS, None)
                if spans_before is not None:
                    doc.spans[MENTIONS] = spans_before
                doc.spans.pop(WORKSPACE, None)

    def _prose(self, doc: Doc) -> Doc:
        """The Doc itself, or if it has markup, a copy with its prose alone."""
        markup = self._settings.markup or markup_of(doc)
        if markup is None and self._settings.speakers and not self._inner.upstream and is_subtitles(doc[:40].text):
            markup = "subtitles"
        if markup is None:
            return doc
        if self._inner.upstream:
            raise SettingError("Upstream scorers have read the markup as words. Set 'scores' to their folder.")
        find_prose(doc, markup, self._nlp.tokenizer)
        copy_groups(doc, copy := prose_doc(doc))
        return copy

    def _require_order(self) -> None:
        nlp = running_pipeline() or self._nlp
        for name, _ in components_after(self, nlp):
            if nlp.get_pipe_meta(name).retokenizes:
                raise SettingError(
                    f"{name!r} changes the tokens after {self.name!r}, and spaCy would leave the clusters on the wrong "
                    f"words. Put it first: nlp.add_pipe(..., before={self.name!r})."
                )

    def _scorers(self) -> Iterator[Scorer]:
        components = self._inner.components.values() or (component for _, component in self._nlp.pipeline)
        return (component for component in components if isinstance(component, Scorer))

    def _language(self) -> LanguageData:
        """The package's word lists, or else those that the scorers were trained with."""
        trained = (scorer.language for scorer in self._scorers())
        return packaged_language(self.vocab.lang) or next(trained, LanguageData({}))

    def _resolve(self, doc: Doc, required: set[tuple[int, int]], language: LanguageData, original: Doc) -> None:
        settings = self._settings
        scores, mentions = read_scores(doc), workspace_of(doc).mentions(doc, language)
        if required and len(scores := scores.with_spans(required)) != len(mentions):
            mentions = describe_mentions(mentions.words, mentions.words.from_tokens(scores.spans), None, language)
        scores = weigh_labels(doc, scores, mentions, settings.ent_types)
        facts = gather_facts(
            doc, scores, mentions, self._rules, least=settings.min_entities, most=settings.max_entities
        )
        self._require_obedience(facts)
        solution = self.decoder(scores, facts)
        clusters, notes = read_solution(doc, mentions, scores, facts, solution, settings=settings, tuning=self.tuning)
        kept = None
        if settings.keep_scores:
            spans = (doc[start:end] for start, end in scores.spans.tolist())
            kept = (scores, facts, np.array([(span.start_char, span.end_char) for span in spans]).reshape(-1, 2))
        quotes = find_quotes(doc, scores, mentions, solution) if settings.speakers else []
        record = make_record(solution, kept, quotes)
        write_clusters(original, settings.span_cluster_prefix, clusters, record, notes=notes)

    def _require_obedience(self, facts: Facts) -> None:
        bounded = facts.min_entities or facts.max_entities
        if bounded and self._settings.min_confidence:
            raise SettingError("min_confidence removes mentions, which could break bounds on entities. Set only one.")
        if getattr(self.decoder, "obeys_hints", False):
            return
        facts.attributed, facts.given_names = set(), {}  # its clusters will not follow the turns
        if facts.must_link or facts.cannot_link or facts.attributes or bounded or facts.identified:
            raise SettingError(
                "This decoder cannot obey hints. Use the default, spacy-ilpcoref.Joint.v1, or remove them."
            )
