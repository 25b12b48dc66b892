"""Limits for measured data: what counts as real, which roots are wanted, and how much work."""

import ctypes
import functools
import math
import numbers
from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass
from typing import Any, TypedDict, cast

import numpy as np

from ._calls import InputError, whole
from ._library import c
from ._names import places_of


class Limits(TypedDict, total=False):
    """Keywords of `solve`. Each means what the command's option of that name does."""

    real_tolerance: float
    real_only: bool
    positive: bool | str | Iterable[str]  #: every unknown, or those named
    #: (least, most) by name, or for each unknown in order; None is no bound
    bounds: Mapping[str, tuple[Any, Any]] | Sequence[tuple[Any, Any]]
    largest: float | None
    budget: int | None
    skip_nonfinite: bool


@dataclass(frozen=True)
class LeftOut:
    """What the limits of a call left out."""

    not_real: int = 0  #: roots
    out_of_bounds: int = 0  #: roots
    skipped: int = 0  #: instances, which are incomplete
    over_budget: int = 0  #: likewise
    nearly_real: int = 0  #: roots that were kept, and are real only by the tolerance


def has_masked_cells(parameters: Any) -> bool:
    if isinstance(parameters, dict):
        return any(map(has_masked_cells, parameters.values()))
    return isinstance(parameters, np.ma.MaskedArray) and np.ma.is_masked(parameters)


def with_gaps(parameters: Any) -> Any:
    """The masked cells of an array, or of a dictionary's arrays, become NaN."""
    if isinstance(parameters, Mapping):
        return {name: with_gaps(column) for name, column in parameters.items()}
    masked = isinstance(parameters, np.ma.MaskedArray)
    return np.where(parameters.mask, np.nan, parameters.data) if masked else parameters


def _size(name: str, value: Any) -> float:
    if value is not None and not isinstance(value, numbers.Real):
        raise InputError(f"{name} must be a real number, not {value!r}")
    return float(value or 0)


def _named_bounds(bounds: Any, unknowns: Sequence[str]) -> Iterable[tuple[Any, Any]]:
    if bounds is None or hasattr(bounds, "keys"):
        return dict({} if bounds is None else bounds).items()
    if not isinstance(bounds, Sized) or len(bounds) != len(unknowns):
        raise InputError(
            f"bounds must be a dictionary by name, or {len(unknowns)} pairs (least, most), "
            f"not {bounds!r}"
        )
    return zip(unknowns, cast(Iterable[Any], bounds))


def _intervals(bounds: Any, positive: Any, unknowns: Sequence[str]) -> Any:
    intervals = np.tile([-math.inf, math.inf], (len(unknowns), 1))
    for name, ends in _named_bounds(bounds, unknowns):
        places = places_of(str(name), unknowns, "unknown")
        try:
            least, most = ends
            intervals[places, 0] = -math.inf if least is None else least
            intervals[places, 1] = math.inf if most is None else most
        except (TypeError, ValueError):
            raise InputError(f"the bounds of {name} must be (least, most), not {ends!r}") from None
    if not isinstance(positive, Iterable):
        positive = unknowns if positive else ()
    for name in [positive] if isinstance(positive, str) else positive:
        places = places_of(str(name), unknowns, "unknown")
        intervals[places, 0] = np.maximum(intervals[places, 0], np.finfo(float).tiny)
    return intervals


class _Items(tuple[Any, ...]):
    """Those of a dictionary, which can be hashed."""


def limits_of(given: Mapping[str, Any], unknowns: tuple[str, ...]) -> Any:
    """A reference to the library's structure, which keeps its bounds alive.

    A loop gives the same limits each time, so the structure is kept where they can be hashed.
    """
    items = [(k, _Items(v.items()) if type(v) is dict else v) for k, v in given.items()]
    try:
        return _kept_limits(tuple(items), unknowns)
    except TypeError:
        return _converted(given, unknowns)


@functools.lru_cache(16)
def _kept_limits(items: tuple[tuple[str, Any], ...], unknowns: tuple[str, ...]) -> Any:
    return _converted({k: dict(v) if type(v) is _Items else v for k, v in items}, unknowns)


def _converted(given: Mapping[str, Any], unknowns: Sequence[str]) -> Any:
    for name in given.keys() - Limits.__annotations__.keys():
        raise TypeError(f"there is no option {name!r}")
    for name in "largest", "budget":
        if isinstance(given.get(name), numbers.Real) and given[name] == 0:
            raise InputError(f"{name} must be positive, or None for no limit")
    limits = c.limits(
        real_tolerance=_size("real_tolerance", given.get("real_tolerance")),
        real_only=bool(given.get("real_only")),
        largest=_size("largest", given.get("largest")),
        budget=whole("budget", given.get("budget") or 0, most=2**63),
        skip_nonfinite=bool(given.get("skip_nonfinite")),
    )
    bounds, positive = given.get("bounds"), given.get("positive")
    intervals = _intervals(bounds, positive, unknowns)
    # Bounds that are given keep only the real roots, even if they are all open.
    if (bounds is not None and len(bounds)) or np.isfinite(intervals).any():
        limits.kept = intervals
        limits.bounds = limits.kept.ctypes.data
    return ctypes.byref(limits)
