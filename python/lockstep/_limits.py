"""Limits for measured data: what counts as real, which roots are wanted, and how much work."""

import ctypes
import functools
import math
import numbers
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np

from ._calls import InputError, whole
from ._library import c
from ._names import places_of


class Limits(TypedDict, total=False):
    """Keywords of `solve`. Each means what the command's option of that name does."""

    real_tolerance: float
    real_only: bool
    positive: bool | str | Iterable[str]  #: every unknown, or those named
    bounds: Mapping[str, tuple[Any, Any]]  #: (least, most) by name; None is no bound
    largest: float
    budget: int
    skip_nonfinite: bool


@dataclass(frozen=True)
class LeftOut:
    """What the limits of a call left out."""

    not_real: int = 0  #: roots
    out_of_bounds: int = 0  #: roots
    skipped: int = 0  #: instances, which are incomplete
    over_budget: int = 0  #: likewise
    nearly_real: int = 0  #: roots that were kept, and are real only by the tolerance


def _size(name: str, value: Any) -> float:
    if value is not None and not isinstance(value, numbers.Real):
        raise InputError(f"{name} must be a real number, not {value!r}")
    return float(value or 0)


def _intervals(given: Mapping[str, Any], unknowns: Sequence[str]) -> Any:
    intervals = np.tile([-math.inf, math.inf], (len(unknowns), 1))
    for name, ends in dict(given.get("bounds") or {}).items():
        places = places_of(str(name), unknowns, "unknown")
        try:
            least, most = ends
            intervals[places, 0] = -math.inf if least is None else least
            intervals[places, 1] = math.inf if most is None else most
        except (TypeError, ValueError):
            raise InputError(f"the bounds of {name} must be (least, most), not {ends!r}") from None
    positive = given.get("positive") or ()
    names = [positive] if isinstance(positive, str) else positive
    for name in names if isinstance(names, Iterable) else unknowns:
        places = places_of(str(name), unknowns, "unknown")
        intervals[places, 0] = np.maximum(intervals[places, 0], np.finfo(float).tiny)
    return intervals


def limits_of(given: Mapping[str, Any], unknowns: tuple[str, ...]) -> Any:
    """A reference to the library's structure, which keeps its bounds alive.

    A loop gives the same limits each time, so the structure is kept where they can be hashed.
    """
    items = [(k, tuple(v.items()) if type(v) is dict else v) for k, v in given.items()]
    try:
        return _kept_limits(tuple(items), unknowns)
    except TypeError:
        return _converted(given, unknowns)


@functools.lru_cache(16)
def _kept_limits(items: tuple[tuple[str, Any], ...], unknowns: tuple[str, ...]) -> Any:
    return _converted(dict(items), unknowns)


def _converted(given: Mapping[str, Any], unknowns: Sequence[str]) -> Any:
    for name in given.keys() - Limits.__annotations__.keys():
        raise TypeError(f"there is no option {name!r}")
    limits = c.limits(
        real_tolerance=_size("real_tolerance", given.get("real_tolerance")),
        real_only=bool(given.get("real_only")),
        largest=_size("largest", given.get("largest")),
        budget=whole("budget", given.get("budget") or 0, most=2**63),
        skip_nonfinite=bool(given.get("skip_nonfinite")),
    )
    if given.get("bounds") or given.get("positive"):
        limits.kept = _intervals(given, unknowns)
        limits.bounds = limits.kept.ctypes.data
    return ctypes.byref(limits)
