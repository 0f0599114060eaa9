"""How much work one program may take."""

from __future__ import annotations

import time
from dataclasses import dataclass

from ..errors import SettingError


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The work allowed for one program. Only `seconds` depends on the machine, so it is only a backstop."""

    iterations: int  # of the simplex method, over all relaxations
    nodes: int  # of the integer search, apart from the first relaxation
    seconds: float

    def __post_init__(self) -> None:
        if min(self.iterations, self.nodes) < 0 or not self.seconds > 0:
            raise SettingError(f"max_iterations and max_nodes must be 0 or more, and max_seconds above 0: {self}.")


class LimitReached(Exception):
    """Ends a search. `status` is "limit" for work, or "time_limit" for the clock."""

    def __init__(self, status: str) -> None:
        self.status = status


class Budget:
    """What is left of the limits during a search."""

    def __init__(self, limits: Limits) -> None:
        self.iterations, self.nodes = limits.iterations, limits.nodes
        self._deadline = time.monotonic() + limits.seconds

    @property
    def seconds(self) -> float:
        """The time that is left."""
        return max(self._deadline - time.monotonic(), 0.0)

    def require(self, *, node: bool = False) -> None:
        """Raise LimitReached unless there is work left for one more run, and with `node` for one more node."""
        if self.iterations <= 0 or (node and self.nodes <= 0):
            raise LimitReached("limit")
        if not self.seconds:
            raise LimitReached("time_limit")
