"""What the completeness of a call's instances rests on."""

import ctypes
from dataclasses import dataclass
from typing import Any

from ._library import c

_METHODS = {
    c.METHOD_AUTO: "start block",
    c.METHOD_TOTAL_DEGREE: "total-degree",
    c.METHOD_MULTIHOMOGENEOUS: "multihomogeneous",
    c.METHOD_MONODROMY: "monodromy",
    c.METHOD_POLYHEDRAL: "polyhedral",
}
_STARTS = {
    c.BASIS_NONE: "incomplete",
    c.BASIS_BOUND: "bound",
    c.BASIS_EXACT_COUNT: "exact_count",
    c.BASIS_PATHS: "paths",
    c.BASIS_MONODROMY: "monodromy",
    c.BASIS_START_BLOCK: "start_block",
}


@dataclass(frozen=True)
class Basis:
    """Why instances are complete, as in the command's --summary. Each counts under one reason."""

    bound: int  #: instances with a regular root at the end of every path
    exact_count: int  #: those whose roots agree with a count by algebra
    paths: int  #: those in which each path has a verdict of its own
    ab_initio: bool  #: each instance was solved from its equations alone
    method: str  #: of that, or of the start roots: an option's value, or "start block"
    start_roots: int  #: of the start system, or of the family
    start: str  #: why those are all: a reason above, "monodromy", "start_block" or "incomplete"


@dataclass(frozen=True)
class Estimate:
    """How many start roots a family has. It is evidence, and no proof."""

    roots: float
    least: float
    most: float  #: with `least`, a 95% interval; infinite where only a lower bound is known
    sampled: bool  #: False if the roots were so few that they were simply found
    seconds: float  #: that finding them should take on this device


class Evidence:
    """One call's share of a solver's evidence, which the library sums over all its calls."""

    def __init__(self, function: Any) -> None:
        self._function = function
        self._before, self._now, self._total = c.evidence(), c.evidence(), c.estimate()

    def __call__(self, solver: Any, *arguments: Any) -> int:
        """Stands in for the function, so that no other thread's call comes between the readings."""
        c.solver_evidence(solver, ctypes.byref(self._before))
        status: int = self._function(solver, *arguments)
        c.solver_evidence(solver, ctypes.byref(self._now))
        c.solver_estimate(solver, ctypes.byref(self._total))
        return status

    @property
    def excluded(self) -> int:
        return int(self._now.excluded - self._before.excluded)

    @property
    def missing_share(self) -> float:
        known = self._total.roots and not self._now.ab_initio
        return float(1 - self._total.found / self._total.roots) if known else 0.0

    @property
    def basis(self) -> Basis:
        before, now = self._before, self._now
        return Basis(
            bound=now.at_bound - before.at_bound,
            exact_count=now.counted - before.counted,
            paths=now.by_paths - before.by_paths,
            ab_initio=now.ab_initio,
            method=_METHODS[now.method],
            start_roots=now.bound,
            start=_STARTS[now.start],
        )
