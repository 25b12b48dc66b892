"""Regions, and the keywords of `synth` that become lockstep_constraints."""

import ctypes
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ._library import c


@dataclass(frozen=True)
class Region:
    """Part of the task's plane, made by `box`, `circle` or `polygon`."""

    shape: int
    numbers: tuple[float, ...]


def box(x0: float, y0: float, x1: float, y1: float) -> Region:
    return Region(c.BOX, (x0, y0, x1, y1))


def circle(x: float, y: float, radius: float) -> Region:
    return Region(c.CIRCLE, (x, y, radius))


def polygon(corners: Sequence[Sequence[float]]) -> Region:
    return Region(c.POLYGON, tuple(number for x, y in corners for number in (x, y)))


# For each keyword: its rule, its joints, and whether it holds all through the sweep.
_PLACES = {
    "ground_in": (c.INSIDE, b"ground", False),
    "ground_out": (c.OUTSIDE, b"ground", False),
    "moving_in": (c.INSIDE, b"moving", False),
    "moving_out": (c.OUTSIDE, b"moving", False),
    "envelope": (c.INSIDE, None, True),
    "avoid": (c.OUTSIDE, None, True),
}
_LIMITS = ("min_link", "max_link", "max_link_ratio", "min_transmission")


def constraints_of(settings: Mapping[str, Any], kept: list[Any]) -> Any:
    """An array of constraints. What they point to is added to `kept`."""

    def keep(kind: Any, items: Sequence[Any]) -> int:
        kept.append((kind * len(items))(*items))
        return ctypes.addressof(kept[-1])

    made = []
    for name, value in settings.items():
        label = name.encode()
        if name in _PLACES and value is not None:
            rule, joints, swept = _PLACES[name]
            regions = [
                c.region(r.shape, len(r.numbers), keep(ctypes.c_double, r.numbers))
                for r in ([value] if isinstance(value, Region) else value)
            ]
            place = keep(c.region, regions)
            made.append(c.constraint(rule, 0, joints, swept, len(regions), place, label))
        elif name in _LIMITS and value is not None:
            made.append(c.constraint(getattr(c, name.upper()), value, label=label))
        elif name == "full_turn" and value:
            made.append(c.constraint(c.FULL_TURN, label=label))
    return (c.constraint * len(made))(*made)
