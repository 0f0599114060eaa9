"""The settings of `ilp_coref`, checked, and the rules that they switch on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from .. import rules
from ..annotations.hints import check_bounds
from ..decoding.confidence import FEATURES
from ..errors import SettingError
from ..text.markup import check_markup


@dataclass(frozen=True, kw_only=True)
class Settings:
    """docs/settings.md explains each."""

    markup: str | None
    speakers: bool
    singletons: bool
    span_cluster_prefix: str
    aliases: list[list[str]]
    ent_types: dict[str, str]
    kb_ids: bool
    agreement: list[str]
    binding: bool
    recurring_names: int
    constraints: dict[str, rules.Rule]
    min_entities: int | None
    max_entities: int | None
    min_confidence: float
    calibration: Sequence[float] | None
    keep_scores: bool

    def __post_init__(self) -> None:
        check_markup(self.markup)
        check_bounds(self.min_entities, self.max_entities)
        if not all(map(callable, self.constraints.values())):
            raise SettingError(
                f"Each constraint is a registered function, as {{'@misc': NAME}}, not {self.constraints}."
            )
        if not self.span_cluster_prefix:
            raise SettingError("span_cluster_prefix is empty. Give it a name, such as 'coref_clusters'.")
        if not 0 <= self.min_confidence <= 1:
            raise SettingError(f"min_confidence is a probability from 0 to 1, not {self.min_confidence}.")
        if self.calibration is not None and len(self.calibration) != FEATURES:
            raise SettingError(f"calibration is null, or the {FEATURES} numbers that `ilpcoref tune` prints.")

    def make_rules(self) -> list[rules.Rule]:
        """The rules in order. Where two links of grammar contradict each other, the earlier one holds."""
        chosen: list[rules.Rule | None] = [
            rules.Hints(),
            rules.Aliases(self.aliases) if self.aliases else None,
            rules.Speakers(find=self.speakers),
            rules.KbIds() if self.kb_ids else None,
            rules.Quotations() if self.speakers else None,
            rules.Agreement(self.agreement),
            rules.RecurringNames(self.recurring_names),
            rules.Binding() if self.binding else None,
            *self.constraints.values(),
        ]
        return [rule for rule in chosen if rule is not None]
