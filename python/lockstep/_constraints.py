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

    def place(label: bytes, rule: int, joints: bytes | None, swept: bool, where: Any) -> Any:
        regions = [
            c.region(r.shape, len(r.numbers), keep(ctypes.c_double, r.numbers))
            for r in ([where] if isinstance(where, Region) else where)
        ]
        return c.constraint(rule, 0, joints, swept, len(regions), keep(c.region, regions), label)

    made = []
    for name, value in settings.items():
        label = name.encode()
        if value is None:
            continue
        if name in _PLACES:
            made.append(place(label, *_PLACES[name], value))
        elif name in ("joint_in", "joint_out"):
            rule = c.INSIDE if name == "joint_in" else c.OUTSIDE
            made += [place(label, rule, j.encode(), False, where) for j, where in value.items()]
        elif name in _LIMITS:
            made.append(c.constraint(getattr(c, name.upper()), value, label=label))
        elif name == "full_turn" and value:
            made.append(c.constraint(c.FULL_TURN, label=label))
    # A row is tested no further once it fails, so the cheapest tests go first.
    made.sort(key=lambda constraint: (constraint.swept, constraint.region_count > 0))
    kept += made
    return (c.constraint * len(made))(*made)
