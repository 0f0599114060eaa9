"""The registered architectures. Every `spacy.blank()` imports this module, so they import late."""

from spacy.util import registry
from thinc.api import Model


@registry.architectures("spacy-ilpcoref.Encoder.v1")
def encoder(width: int, depth: int, table_width: int, context: Model | None = None) -> Model:
    """The recurrent encoder."""
    from ..ml.encoder import build_encoder

    return build_encoder(width, depth, table_width, context)


@registry.architectures("spacy-ilpcoref.BertEncoder.v1")
def bert_encoder(width: int, window: int) -> Model:
    """The frozen transformer of the bundled scorers, which reads at most `window` word pieces at once."""
    from ..ml.bert_encoder import build_bert_encoder

    return build_bert_encoder(width, window)


@registry.architectures("spacy-ilpcoref.Transformer.v1")
def transformer(
    name: str,
    width: int,
    hidden_width: int,
    layers: int,
    frozen_layers: int = 0,
    window: int = 300,
    rate_factor: float = 0.04,
    bfloat16: bool = False,
) -> Model:
    """A layer that fine-tunes a Hugging Face model with PyTorch."""
    from ..ml.transformer import build_transformer

    return build_transformer(
        name,
        width=width,
        hidden_width=hidden_width,
        layers=layers,
        frozen_layers=frozen_layers,
        window=window,
        rate_factor=rate_factor,
        bfloat16=bfloat16,
    )


@registry.architectures("spacy-ilpcoref.HuggingFaceEncoder.v1")
def hugging_face_encoder(transformer: Model) -> Model:
    """An encoder that is a `Transformer.v1` alone, with no LSTM above it."""
    from ..ml.transformer import build_hugging_face_encoder

    return build_hugging_face_encoder(transformer)


@registry.architectures("spacy-ilpcoref.SpanScorer.v1")
def span_scorer(width: int, hidden_width: int, max_width: int) -> Model:
    """The neural model of `ilp_coref_mentions`."""
    from ..ml.spans import build_span_scorer

    return build_span_scorer(width, hidden_width, max_width)


@registry.architectures("spacy-ilpcoref.GivenSpans.v1")
def given_spans() -> Model:
    """A model of `ilp_coref_mentions` that finds nothing, for mentions that the user supplies."""
    from ..ml.spans import build_given_spans

    return build_given_spans()


@registry.architectures("spacy-ilpcoref.MentionClassifier.v1")
def mention_classifier(width: int, hidden_width: int) -> Model:
    """The neural model of the scorers that classify mentions."""
    from ..ml.classifier import build_classifier

    return build_classifier(width, hidden_width)


@registry.architectures("spacy-ilpcoref.PairScorer.v1")
def pair_scorer(width: int, mention_width: int, hidden_width: int) -> Model:
    """The neural model of `ilp_coref_pairwise`."""
    from ..ml.pairs import build_pair_scorer

    return build_pair_scorer(width, mention_width, hidden_width)


@registry.architectures("spacy-ilpcoref.MaxentAnaphoricity.v1")
def maxent_anaphoricity(variance: float) -> Model:
    """The papers' anaphoricity model."""
    from ..ml.maxent import build_maxent

    return build_maxent("anaphoricity", variance)


@registry.architectures("spacy-ilpcoref.MaxentEntityType.v1")
def maxent_entity_type(variance: float) -> Model:
    """The papers' entity-type model."""
    from ..ml.maxent import build_maxent

    return build_maxent("entity_type", variance)


@registry.architectures("spacy-ilpcoref.MaxentPairwise.v1")
def maxent_pairwise(variance: float, sampling: str = "soon") -> Model:
    """The papers' pairwise model."""
    from ..ml.maxent import build_maxent

    return build_maxent("pairwise", variance, sampling)
