"""The registered decoders. Each gives a function from (Scores, Facts) to a Solution."""

from collections.abc import Callable
from typing import Any

from spacy.util import registry

from ..errors import SettingError


def _greedy(rule: str, **options: Any) -> Callable:
    from ..decoding.greedy import Greedy

    return Greedy(rule, **options)


@registry.misc("spacy-ilpcoref.Joint.v1")
def joint(
    pair_weight: float = 0.02,
    pair_shift: float = 1.5,
    anaphoricity_weight: float = 0.2,
    type_weight: float = 0.3,
    link_shift: float = 0.0,
    doubt_weight: float = 3.0,
    same_name_bonus: float = 2.0,
    reduce: bool = True,
    contraction: float = 0.5,
    window: int = 600,
    max_component: int = 12,
    max_iterations: int = 5000,
    max_nodes: int = 50,
    max_seconds: float = 30.0,
    *,
    max_full: int = 25,
    support_weight: float = 0.0,
    gender_weight: float = 0.0,
    number_weight: float = 0.0,
    animacy_weight: float = 0.0,
) -> Callable:
    from ..decoding.joint import JointDecoder
    from ..decoding.limits import Limits
    from ..decoding.objective import Weights

    weights = Weights(
        pair=pair_weight,
        pair_shift=pair_shift,
        anaphoricity=anaphoricity_weight,
        type=type_weight,
        link_shift=link_shift,
        doubt=doubt_weight,
        same_name=same_name_bonus,
        support=support_weight,
        attributes={"gender": gender_weight, "number": number_weight, "animacy": animacy_weight},
    )
    return JointDecoder(
        weights=weights,
        limits=Limits(iterations=max_iterations, nodes=max_nodes, seconds=max_seconds),
        reduce=reduce,
        max_full=max_full,
        contraction=contraction,
        window=window,
        max_component=max_component,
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
