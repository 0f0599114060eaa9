"""The program of a window over fragments, and the approximations that make it small: contraction and pruning."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..scores import Array, connect, group
from .objective import WORST_LINK, Objective
from .partition import Partition
from .problem import Problem

_NEGLIGIBLE = 0.005
_LIKELY_LINK, _LIKELY_PAIRS = 0.15, 1.0
_ROUND_SHARE = 4  # one in so many nodes of a large component is contracted before the gains are summed anew


class Reduced(NamedTuple):
    """A window's problem. Each node is a fragment, or an entity that is carried from earlier windows."""

    problem: Problem
    firsts: Array  # (k,) each node's first mention
    probability: Array  # (k, k) that a node's first mention picks its antecedent in an earlier node


def whole_problem(objective: Objective, partition: Partition) -> Problem:
    """The problem with a node for each mention, and nothing left out."""
    count = len(objective.scores)
    terms, mentions = objective.terms(0, count), range(count)
    pair, link = np.zeros((count, count)), np.full((count, count), WORST_LINK)
    pair[terms.antecedent, terms.anaphor], link[terms.antecedent, terms.anaphor] = terms.pair, terms.link
    pair[partition.conflicts(mentions)] = -np.inf
    blocks = partition.roots(mentions)
    return Problem(pair, objective.anaphoric, objective.types, link, blocks, attributes=objective.attributes)


class Window:
    """The mentions from `start` to `end`, with all before them settled.

    `fragments` names each mention's fragment by its first mention. Contraction changes it and `partition` in place.
    """

    def __init__(self, objective: Objective, partition: Partition, fragments: Array, *, start: int, end: int) -> None:
        self.objective, self.partition, self.fragments = objective, partition, fragments
        self.start, self.end, self.terms = start, end, objective.terms(start, end)

    def contract(self, threshold: float) -> None:
        """From left to right, a mention joins the fragment that holds most of its antecedent probability.

        That share must be above the threshold, also after the cost of disagreeing attributes. Its pairs with the
        fragment must not sum below 0, and no fact may object. A mention that a fact ties to another entity is left to
        the program, since joining would fuse the two unweighed.
        """
        terms, fragments, partition, start = self.terms, self.fragments, self.partition, self.start
        likely = np.flatnonzero(terms.probability > _NEGLIGIBLE)
        anaphors = terms.anaphor[likely] - start
        likely = likely[np.bincount(anaphors, terms.probability[likely])[anaphors] > threshold]
        options: dict[int, list[tuple[int, float]]] = {}
        for i, j, probability in zip(
            *(part[likely].tolist() for part in (terms.antecedent, terms.anaphor, terms.probability))
        ):
            options.setdefault(j, []).append((i, probability))
        bounds = (self.objective.first_pairs[start : self.end + 1] - self.objective.first_pairs[start]).tolist()
        agreement = _Agreement(self.objective, start=start, end=self.end)
        for j, candidates in options.items():
            shares: dict[int, float] = {}
            for i, probability in candidates:
                fragment = fragments.item(i)
                shares[fragment] = shares.get(fragment, 0.0) + probability
            best = max(shares, key=shares.__getitem__)
            if shares[best] > threshold and partition.find(j) in (j, partition.find(best)) and self._may_join(best, j):
                pairs = slice(bounds[j - start], bounds[j - start + 1])
                affinity = terms.affinity[pairs] @ (fragments.take(terms.antecedent[pairs]) == best)
                if affinity >= 0 and agreement.admit(best, j, share=shares[best], threshold=threshold):
                    fragments[j] = best
                    partition.join(best, j)

    def components(self, largest: int) -> tuple[Reduced, list[list[int]]]:
        """Prune, and give the groups of two or more nodes that are solved alone.

        The solver's time grows steeply with a component's size. In one of over `largest` nodes, the pairs that gain
        most are contracted, a few at a time, until it is small enough or falls apart.
        """
        own = self.fragments[self.start : self.end]
        while True:
            reduced = self._reduce()
            first, second = _kept_pairs(reduced, self.objective.weights.pair)
            component = connect(len(reduced.firsts), first.tolist(), second.tolist())
            sizes = np.bincount(component, minlength=len(component))
            quotas = np.minimum(sizes - largest, sizes // _ROUND_SHARE + 1)
            crowded = quotas[component[first]] > 0
            sides = (component[first], reduced.firsts[first], reduced.firsts[second])
            merges = self._merge_round(zip(*(side[crowded].tolist() for side in sides)), quotas.tolist())
            if not merges:
                return reduced, [nodes for nodes in group(component) if len(nodes) > 1]
            for one, other in sorted(merges, reverse=True):
                own[own == other] = one

    def _merge_round(self, pairs: Iterator[tuple[int, int, int]], quotas: list[int]) -> list[tuple[int, int]]:
        """Join some of the pairs (component, fragment, later fragment), which come best first.

        The best pair that may join always does, so that each round gets ahead. After it, each component looks at its
        quota of pairs, and passes over those whose gain an earlier merge of this round has made stale.
        """
        best = next(((one, other) for _, one, other in pairs if self._may_join(one, other)), None)
        if best is None:
            return []
        self.partition.join(*best)
        merges, touched, find = [best], set(best), self.partition.find
        for part, one, other in pairs:
            quotas[part] -= 1
            stale = other in touched or (one in touched and find(one) != find(other))
            if quotas[part] >= 0 and not stale and self._may_join(one, other):
                self.partition.join(one, other)
                merges.append((one, other))
                touched.update((one, other))
        return merges

    def _may_join(self, one: int, other: int) -> bool:
        """Entities of earlier windows are settled, so what a hint ties to one of them may join no other."""
        one, other = self.partition.find(one), self.partition.find(other)
        return one == other or (max(one, other) >= self.start and not self.partition.conflict(one, other))

    def _reduce(self) -> Reduced:
        """The program over the fragments has the same form as that over the mentions."""
        terms, fragments, partition, start, end = self.terms, self.fragments, self.partition, self.start, self.end
        earlier, later = fragments.take(terms.antecedent), fragments.take(terms.anaphor)
        firsts = np.unique(fragments[start:end])
        if start:  # carry the entities that could gain a mention, and those that a hint ties to one
            tempting = (terms.probability > _NEGLIGIBLE) | (terms.affinity > 0)
            tied = partition.roots(firsts.tolist())
            firsts = np.unique(np.concatenate([firsts, earlier[tempting], tied[tied < start]]))
        size = len(firsts)
        node = np.full(end, size, dtype=np.int32)  # other entities share one more node, which is cut off below
        node[firsts] = np.arange(size)
        cell = node.take(earlier) * (size + 1) + node.take(later)

        def square(flat: Array) -> Array:
            return flat.reshape(size + 1, size + 1)[:size, :size].astype(float, copy=False)

        pair = square(np.bincount(cell, terms.pair, (size + 1) ** 2))
        pair = pair + pair.T
        picks = np.flatnonzero(later == terms.anaphor)  # only a fragment's first mention still picks an antecedent
        link = np.full((size + 1) ** 2, WORST_LINK)
        np.maximum.at(link, cell[picks], terms.link[picks].astype(float))
        probability = square(np.bincount(cell[picks], terms.probability[picks], (size + 1) ** 2))
        types, attributes = self.objective.summed_labelings(firsts, node[fragments[start:end]], start)
        carried = np.flatnonzero(firsts < start)
        pair[partition.conflicts(firsts.tolist())] = -np.inf
        pair[carried[:, None], carried] = -np.inf
        blocks = partition.roots(firsts.tolist())
        problem = Problem(pair, self.objective.anaphoric[firsts], types, square(link), blocks, attributes=attributes)
        return Reduced(problem, firsts, probability)


class _Agreement:
    """The attributes of the fragments while they are contracted."""

    def __init__(self, objective: Objective, *, start: int, end: int) -> None:
        self._objective, self._start = objective, start
        gains = objective.attributes
        self._likeliest = [] if gains is None else gains[start:end].argmax(axis=2).tolist()
        self._values: dict[int, list[int]] = {}  # the best value of each attribute for a fragment
        self._added: dict[int, list[int]] = {}

    def admit(self, fragment: int, mention: int, *, share: float, threshold: float) -> bool:
        """Add the mention, if its share stays above the threshold once the cost is taken off its log-odds."""
        if (gains := self._objective.attributes) is None:
            return True
        added = self._added.setdefault(fragment, [])
        own = self._likeliest[fragment - self._start] if fragment >= self._start else None
        if self._values.get(fragment, own) != self._likeliest[mention - self._start]:  # or else it costs nothing
            before = self._objective.settled_attributes(fragment) + gains[added].sum(axis=0)
            after = before + gains[mention]
            share_left = share * np.exp((after.max(axis=1) - before.max(axis=1)).sum())
            if share_left <= threshold * (share_left + 1 - share):
                return False
            self._values[fragment] = after.argmax(axis=1).tolist()
        added.append(mention)
        return True


def _kept_pairs(reduced: Reduced, pair_weight: float) -> tuple[Array, Array]:
    """The pairs of nodes that pruning keeps: those that must merge, then the others by falling gain."""
    problem = reduced.problem
    assert problem.blocks is not None
    forced, gains = problem.blocks[:, None] == problem.blocks, problem.merge_gains()
    likely = (reduced.probability > _LIKELY_LINK) | (problem.pair > _LIKELY_PAIRS * pair_weight)
    first, second = np.nonzero((likely & (gains > 0)) | forced)
    first, second = first[first < second], second[first < second]
    gains = np.where(forced[first, second], np.inf, gains[first, second] - problem.relabeling_costs(first, second))
    order = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > 0)]
    return first[order], second[order]
