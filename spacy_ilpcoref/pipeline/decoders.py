"""The registered decoders. Each gives a function from (Scores, Facts) to a Solution."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from spacy.util import registry

from ..errors import SettingError

# The weights and the effort of Joint.v1 for scorers with no tuning. Pipelines saved by release 0.1.0 rely on them.
UNTUNED = {
    "pair_weight": 0.02,
    "pair_shift": 1.5,
    "anaphoricity_weight": 0.2,
    "type_weight": 0.3,
    "link_shift": 0.0,
    "doubt_weight": 3.0,
    "same_name_bonus": 2.0,
    "support_weight": 0.0,
    "pair_decay": 0.0,
    "blend": 0.0,
    "gender_weight": 0.0,
    "number_weight": 0.0,
    "animacy_weight": 0.0,
    "max_full": 25,
    "contraction": 0.5,
    "max_component": 12,
}


def _tunable_fields(given: dict[str, float], tuned: dict[str, float]) -> dict[str, Any]:
    from ..decoding.objective import Weights

    values = UNTUNED | tuned | given
    weights = Weights(
        pair=values["pair_weight"],
        pair_shift=values["pair_shift"],
        anaphoricity=values["anaphoricity_weight"],
        type=values["type_weight"],
        link_shift=values["link_shift"],
        doubt=values["doubt_weight"],
        same_name=values["same_name_bonus"],
        support=values["support_weight"],
        pair_decay=values["pair_decay"],
        blend=values["blend"],
        attributes={name: values[f"{name}_weight"] for name in ("gender", "number", "animacy")},
    )
    effort = {name: values[name] for name in ("max_full", "contraction", "max_component")}
    return {"weights": weights, "given": given, **effort}


def with_weights(decoder: Any, tuned: dict[str, float]) -> Callable:
    """A Joint.v1 decoder with tuned values wherever its settings gave none. Any other decoder stays as it is."""
    from ..decoding.joint import JointDecoder

    if not isinstance(decoder, JointDecoder) or decoder.given is None or not tuned:
        return decoder
    return replace(decoder, **_tunable_fields(decoder.given, tuned))


def _greedy(rule: str, **options: Any) -> Callable:
    from ..decoding.greedy import Greedy

    return Greedy(rule, **options)


@registry.misc("spacy-ilpcoref.Joint.v1")
def joint(
    pair_weight: float | None = None,
    pair_shift: float | None = None,
    anaphoricity_weight: float | None = None,
    type_weight: float | None = None,
    link_shift: float | None = None,
    doubt_weight: float | None = None,
    same_name_bonus: float | None = None,
    reduce: bool = True,
    contraction: float | None = None,
    window: int = 600,
    max_component: int | None = None,
    max_iterations: int = 5000,
    max_nodes: int = 50,
    max_seconds: float = 30.0,
    *,
    max_full: int | None = None,
    support_weight: float | None = None,
    pair_decay: float | None = None,
    blend: float | None = None,
    gender_weight: float | None = None,
    number_weight: float | None = None,
    animacy_weight: float | None = None,
) -> Callable:
    """The default decoder. A setting that is None comes from the scorers' tuning."""
    given = {name: value for name, value in locals().items() if name in UNTUNED and value is not None}

    from ..decoding.joint import JointDecoder
    from ..decoding.limits import Limits

    return JointDecoder(
        limits=Limits(iterations=max_iterations, nodes=max_nodes, seconds=max_seconds),
        reduce=reduce,
        window=window,
        **_tunable_fields(given, {}),
    )


@registry.misc("spacy-ilpcoref.ClosestFirst.v1")
def closest_first() -> Callable:
    return _greedy("closest")


@registry.misc("spacy-ilpcoref.BestFirst.v1")
def best_first() -> Callable:
    return _greedy("best")


@registry.misc("spacy-ilpcoref.AllLinks.v1")
def all_links() -> Callable:
    return _greedy("all")


def _filters(models: str, source: str) -> dict[str, str | None]:
    if models not in ("a", "e", "a,e"):
        raise SettingError(f"The filters are 'a' (anaphoricity), 'e' (entity type) or 'a,e', not {models!r}.")
    return {"anaphoricity": source if "a" in models else None, "types": source if "e" in models else None}


@registry.misc("spacy-ilpcoref.Cascade.v1")
def cascade(filters: str, threshold: float = 0.5, force: bool = True) -> Callable:
    return _greedy("closest", threshold=threshold, force=force, **_filters(filters, "predicted"))


@registry.misc("spacy-ilpcoref.Oracle.v1")
def oracle(filters: str) -> Callable:
    return _greedy("closest", force=True, **_filters(filters, "gold"))


@registry.misc("spacy-ilpcoref.OracleLink.v1")
def oracle_link(threshold: float = 0.5) -> Callable:
    return _greedy("gold", anaphoricity="predicted", threshold=threshold)


@registry.misc("spacy-ilpcoref.ILP.v1")
def ilp(
    models: str = "c,a,e",
    transitivity: bool = False,
    euclideanity: bool = False,
    anti_euclideanity: bool = False,
    constraints: dict[str, Any] | None = None,
    max_iterations: int = 20_000,
    max_nodes: int = 20,
    max_seconds: float = 120.0,
) -> Callable:
    from ..decoding.constraints import EQUIVALENCE
    from ..decoding.limits import Limits
    from ..decoding.papers import SYSTEMS, PapersProgram

    if models not in SYSTEMS:
        raise SettingError(f"The models of an ILP are one of {list(SYSTEMS)}, not {models!r}.")
    switched = [rows for rows, on in zip(EQUIVALENCE, (transitivity, euclideanity, anti_euclideanity)) if on]
    limits = Limits(iterations=max_iterations, nodes=max_nodes, seconds=max_seconds)
    return PapersProgram((*SYSTEMS[models], *switched, *(constraints or {}).values()), limits)
