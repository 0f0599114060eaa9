"""What spaCy imports: the factories, the extension, and the registered functions of every package.

Every `spacy.blank()` imports this module, so each function imports what it builds only when called.
"""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from thinc.api import Model

from . import rules  # noqa: F401
from .errors import SettingError
from .evaluation import registered as _evaluation  # noqa: F401
from .pipeline import decoders, registered  # noqa: F401
from .training import registered as _training  # noqa: F401

_MENTIONS = ["doc.spans"]


def _named(section: str, name: str, **settings: Any) -> dict[str, Any]:
    return {f"@{section}": f"spacy-ilpcoref.{name}.v1", **settings}


@Language.factory(
    "ilp_coref_encoder",
    default_config={"model": _named("architectures", "Encoder", width=256, depth=2, table_width=384), "scheme": None},
)
def make_encoder(nlp: Language, name: str, *, model: Model, scheme: str | None) -> Any:
    """The encoder, whose word vectors the neural scorers read."""
    from .pipeline.encoder import Encoder

    return Encoder(nlp.vocab, model, name, scheme=scheme)


@Language.factory(
    "ilp_coref_mentions",
    assigns=_MENTIONS,
    default_config={
        "model": _named("architectures", "SpanScorer", width=256, hidden_width=128, max_width=30),
        "threshold": 0.3,
        "given": None,
        "loss_weight": 1.0,
        "scorer": _named("scorers", "MentionScores"),
    },
    default_score_weights={"coref_mentions_f": 1.0, "coref_mentions_p": 0.0, "coref_mentions_r": 0.0},
)
def make_mentions(
    nlp: Language,
    name: str,
    *,
    model: Model,
    threshold: float,
    given: str | None,
    loss_weight: float,
    scorer: Callable | None,
) -> Any:
    """The scorer that finds mentions."""
    from .pipeline.mentions import MentionScorer

    return MentionScorer(
        nlp.vocab, model, name, threshold=threshold, given=given, loss_weight=loss_weight, scorer=scorer
    )


@Language.factory(
    "ilp_coref_anaphoricity",
    requires=_MENTIONS,
    assigns=_MENTIONS,
    default_config={
        "model": _named("architectures", "MentionClassifier", width=256, hidden_width=48),
        "loss_weight": 0.2,
        "scorer": _named("scorers", "AnaphoricityScores"),
    },
    default_score_weights={"coref_anaphoricity_acc": 1.0},
)
def make_anaphoricity(nlp: Language, name: str, *, model: Model, loss_weight: float, scorer: Callable | None) -> Any:
    """The scorer of whether a mention has an antecedent."""
    from .pipeline.classifiers import AnaphoricityClassifier

    return AnaphoricityClassifier(nlp.vocab, model, name, loss_weight=loss_weight, scorer=scorer)


@Language.factory(
    "ilp_coref_entity_type",
    requires=_MENTIONS,
    assigns=_MENTIONS,
    default_config={
        "model": _named("architectures", "MentionClassifier", width=256, hidden_width=96),
        "loss_weight": 0.3,
        "scorer": _named("scorers", "EntityTypeScores"),
    },
    default_score_weights={"coref_type_acc": 1.0},
)
def make_entity_type(nlp: Language, name: str, *, model: Model, loss_weight: float, scorer: Callable | None) -> Any:
    """The scorer of each mention's entity type."""
    from .pipeline.classifiers import EntityTypeClassifier

    return EntityTypeClassifier(nlp.vocab, model, name, loss_weight=loss_weight, scorer=scorer)


@Language.factory(
    "ilp_coref_attributes",
    requires=_MENTIONS,
    assigns=_MENTIONS,
    default_config={
        "model": _named("architectures", "MentionClassifier", width=256, hidden_width=48),
        "loss_weight": 0.1,
    },
)
def make_attributes(nlp: Language, name: str, *, model: Model, loss_weight: float) -> Any:
    """The scorer of each mention's gender, number and animacy."""
    from .pipeline.attributes import AttributeClassifier

    return AttributeClassifier(nlp.vocab, model, name, loss_weight=loss_weight, scorer=None)


@Language.factory(
    "ilp_coref_pairwise",
    requires=_MENTIONS,
    assigns=_MENTIONS,
    default_config={
        "model": _named("architectures", "PairScorer", width=256, mention_width=256, hidden_width=80),
        "window": 200,
        "loss_weight": 1.0,
        "scorer": _named("scorers", "PairwiseScores"),
    },
    default_score_weights={"coref_pairwise_f": 1.0},
)
def make_pairwise(
    nlp: Language, name: str, *, model: Model, window: int | None, loss_weight: float, scorer: Callable | None
) -> Any:
    """The scorer of pairs of mentions."""
    from .pipeline.pairwise import PairwiseScorer

    return PairwiseScorer(nlp.vocab, model, name, window=window, loss_weight=loss_weight, scorer=scorer)


@Language.factory(
    "ilp_coref",
    assigns=["doc.spans"],
    default_config={
        "scores": "bundled",
        "runtime": "numpy",
        "decoder": _named("misc", "Joint"),
        "markup": None,
        "speakers": True,
        "singletons": False,
        "span_cluster_prefix": "coref_clusters",
        "mentions": None,
        "scheme": None,
        "aliases": [],
        "ent_types": {},
        "kb_ids": False,
        "agreement": ["gender"],
        "binding": True,
        "recurring_names": 10,
        "constraints": {},
        "min_entities": None,
        "max_entities": None,
        "min_confidence": 0.0,
        "calibration": None,
        "keep_scores": False,
        "scorer": _named("scorers", "ClusterScores"),
    },
    default_score_weights={
        f"coref_{name}_f": float(name == "conll") for name in ("conll", "muc", "bcub", "ceafm", "ceafe", "mela")
    },
)
def make_resolver(
    nlp: Language,
    name: str,
    *,
    scores: str,
    runtime: str,
    decoder: Callable,
    markup: str | None,
    speakers: bool,
    singletons: bool,
    span_cluster_prefix: str,
    mentions: str | None,
    scheme: str | None,
    aliases: list[list[str]],
    ent_types: dict[str, str],
    kb_ids: bool,
    agreement: list[str],
    binding: bool,
    recurring_names: int,
    constraints: dict[str, Any],
    min_entities: int | None,
    max_entities: int | None,
    min_confidence: float,
    calibration: list[float] | None,
    keep_scores: bool,
    scorer: Callable | None,
) -> Any:
    """The component that users add. docs/settings.md explains its settings."""
    from .pipeline.inner import InnerPipeline
    from .pipeline.resolver import Resolver
    from .pipeline.settings import Settings

    if Doc.get_extension("coref")[2] is not _doc_coref:
        raise SettingError("Another plugin has set the extension Doc._.coref. Remove that plugin, or rename its own.")
    settings = Settings(
        markup=markup,
        speakers=speakers,
        singletons=singletons,
        span_cluster_prefix=span_cluster_prefix,
        aliases=aliases,
        ent_types=ent_types,
        kb_ids=kb_ids,
        agreement=agreement,
        binding=binding,
        recurring_names=recurring_names,
        constraints=constraints,
        min_entities=min_entities,
        max_entities=max_entities,
        min_confidence=min_confidence,
        calibration=calibration,
        keep_scores=keep_scores,
    )
    inner = InnerPipeline(scores, language=nlp.vocab.lang, mentions=mentions, scheme=scheme, runtime=runtime)
    return Resolver(nlp, name, inner=inner, decoder=decoder, settings=settings, scorer=scorer)


def _doc_coref(doc: Doc) -> Any:
    from .extension import Coref

    return Coref(doc)


def _part_coref(part: Span | Token) -> Any:
    return _doc_coref(part.doc).cluster_of(part)


# Set here, and not by the component, so that stored Docs have the extension in any program that has made an `nlp`.
for _kind, _getter in ((Doc, _doc_coref), (Span, _part_coref), (Token, _part_coref)):
    if not _kind.has_extension("coref"):
        _kind.set_extension("coref", getter=_getter)  # type: ignore[arg-type]
