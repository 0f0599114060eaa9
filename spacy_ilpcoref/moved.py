"""Keeps the import paths of release 0.1.0 working for the modules that have moved since."""

from __future__ import annotations

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

# Each old module, and the modules that now hold its names.
MOVED = {
    "annotations.characters": ["rules.names"],
    "annotations.extension": ["extension"],
    "annotations.facts": ["rules.gathering", "annotations.gold"],
    "annotations.grammar": ["lang.clauses"],
    "annotations.mentions": ["text.mentions"],
    "annotations.naming": ["lang.naming"],
    "annotations.pictures": ["output.pictures"],
    "annotations.resolved": ["output.resolved"],
    "annotations.scored": ["annotations.scores"],
    "annotations.words": ["text.words"],
    "decoding.blocks": ["decoding.partition"],
    "formats.any": ["formats.registry"],
    "language": ["lang.data"],
    "pipeline.factories": ["factories"],
    "pipeline.over_mentions": ["pipeline.base"],
    "pipeline.scorers": ["pipeline.inner"],
    "pipeline.scoring": ["evaluation.figures"],
    "training.analysis": ["evaluation.analysis"],
    "training.probes": ["evaluation.probes"],
}
_PACKAGE = f"{__package__}."


class _Importer:
    """The finder and loader of the old modules."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        is_moved = name.startswith(_PACKAGE) and name.removeprefix(_PACKAGE) in MOVED
        return ModuleSpec(name, self) if is_moved else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        for home in MOVED[module.__name__.removeprefix(_PACKAGE)]:
            names = vars(import_module(_PACKAGE + home))
            vars(module).update({name: value for name, value in names.items() if not name.startswith("__")})


def install() -> None:
    """Make the old modules importable."""
    sys.meta_path.insert(0, _Importer())
