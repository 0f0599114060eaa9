"""The attributes that the mentions of an entity should share, and how a corpus that marks none of them shows them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..scores import Array
from ..text.mentions import Kind

ATTRIBUTES = {
    "gender": ("masculine", "feminine", "neuter"),
    "number": ("singular", "plural"),
    "animacy": ("animate", "inanimate"),
}
ATTRIBUTE_SIZES = tuple(map(len, ATTRIBUTES.values()))


def known_attributes(kinds: Array, entities: Array, labels: Sequence[str]) -> Array:
    """The (mentions, attributes) values that an entity's pronouns and a mention's GUM type show, and -1 for the rest.

    They belong to the entity: a "they" that stands for one person is singular, and an organization is never plural.
    """
    entities = np.unique(entities, return_inverse=True)[1]
    he, she, it, speaker, they, speakers = (
        np.bincount(entities, kinds == kind, len(entities))[entities] > 0
        for kind in (Kind.MASCULINE, Kind.FEMININE, Kind.NEUTER, Kind.SPEAKER, Kind.PLURAL, Kind.SPEAKERS)
    )
    types = np.array(labels, dtype=str)
    being, body = np.isin(types, ["person", "animal"]), types == "organization"
    thing = body | np.isin(types, ["abstract", "event", "object", "place", "plant", "substance", "time"])
    single, several = he | she | it | speaker, (they | speakers) & ~body
    return np.stack(
        [
            np.select([he & ~she, she & ~he, thing], [0, 1, 2], -1),
            np.select([single, several], [0, 1], -1),
            np.select([being | he | she, thing & ~body], [0, 1], -1),
        ],
        axis=1,
    )
