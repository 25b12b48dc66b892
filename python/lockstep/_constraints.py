"""Regions, and the keywords of `synth` that become lockstep_constraints."""

import ctypes
import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_origin

from ._calls import Handle, Line, call
from ._library import c
from ._tasks import input_of


@dataclass(frozen=True)
class Region:
    """Part of the task's plane, made by `box`, `circle` or `polygon`."""

    shape: int
    numbers: tuple[float, ...]

    def __repr__(self) -> str:
        corners = list(zip(self.numbers[::2], self.numbers[1::2]))
        arguments = f"({corners})" if self.shape == c.POLYGON else self.numbers
        return f"lockstep.{_SHAPES[self.shape]}{arguments}"


def box(x0: float, y0: float, x1: float, y1: float) -> Region:
    return Region(c.BOX, (x0, y0, x1, y1))


def circle(x: float, y: float, radius: float) -> Region:
    return Region(c.CIRCLE, (x, y, radius))


def polygon(corners: Sequence[Sequence[float]]) -> Region:
    return Region(c.POLYGON, tuple(number for x, y in corners for number in (x, y)))


_SHAPES = {c.BOX: "box", c.CIRCLE: "circle", c.POLYGON: "polygon"}
# The library's name for each keyword.
_NAMES = {
    name.decode().replace("-", "_"): name
    for name in itertools.takewhile(bool, map(c.constraint_name, itertools.count()))
}


def _regions(where: Any) -> str:
    regions = list(where) if isinstance(where, Iterable) else [where]
    if not all(isinstance(region, Region) for region in regions):
        raise TypeError(f"a region is made by lockstep.box, circle or polygon, unlike {where!r}")
    return " or ".join(
        " ".join([_SHAPES[region.shape], *(repr(float(number)) for number in region.numbers)])
        for region in regions
    )


def _values(value: Any, annotation: Any) -> list[str]:
    """The text of each constraint that a keyword makes, as the command would take it."""
    if annotation is bool:
        return [""] if value else []
    if annotation is float:
        return [repr(float(value))]
    if annotation is str:
        return [str(value)]
    if get_origin(annotation) is Mapping:
        return [f"{joint}: {_regions(where)}" for joint, where in value.items()]
    return [_regions(value)]


def constrain(
    job: Any, settings: Mapping[str, Any], annotations: Mapping[str, Any], line: Line
) -> Handle:
    """Gives the job its constraints, which last as long as the result."""
    made = Handle(c.constraints_free)
    call(c.constraints_create, made.place)
    if settings.get("constraints") is not None:
        line(c.constraints_read, made, ctypes.byref(input_of(settings["constraints"], line)))
    for keyword, value in settings.items():
        if keyword in _NAMES and value is not None:
            for text in _values(value, annotations[keyword]):
                call(c.constraints_add, made, _NAMES[keyword], text.encode(), keyword.encode())
    c.constraints_attach(made, ctypes.byref(job))
    return made
