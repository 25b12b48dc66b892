"""One design, its motion and its drawing."""

import ctypes
import html
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._calls import call, copy_of, whole
from ._library import c

if TYPE_CHECKING:
    from ._system import Description

_SIDE, _MARGIN = 440, 24
_GROUND, _LINK, _CARRIER, _TASK = "#666", "#2563a8", "#c2571a", "#1b7f4b"


@dataclass(frozen=True)
class Motion:
    """A design once round its circuit, in the task's frame. Sample 0 is the first position."""

    places: NDArray[np.float64]  #: [samples, joints, (x, y)]
    directions: NDArray[np.float64]  #: [samples, joints]: a slider's, in degrees
    input: NDArray[np.float64]  #: [samples]: the driver's degrees or travel
    transmission: NDArray[np.float64]  #: [samples], in degrees
    pose: NDArray[np.float64] | None  #: [samples, (x, y, angle)] of the task's frame
    dead: NDArray[np.bool_]  #: [samples]: a dead point of the driver
    positions: NDArray[np.int32]  #: the sample nearest to each position of the task
    closed: bool


class Design(dict[str, Any]):
    """A row of `Designs`, by column name. In a notebook it shows as a drawing."""

    def __init__(
        self,
        cells: dict[str, Any],
        system: "Description",
        columns: Sequence[str],
        positions: int,
        task: NDArray[np.float64],
    ) -> None:
        super().__init__(cells)
        self._system, self._columns, self._task = system, columns, task
        #: The exact task that it solves: [positions, columns].
        self.task = task[: positions * len(system.task_columns)].reshape(positions, -1)
        self.givens = dict(zip(system.givens, task[self.task.size :].tolist()))

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def motion(self, samples: int = 180) -> Motion:
        system, address = self._system, ctypes.c_void_p()
        values = np.array([self[name] for name in self._columns], np.float64)
        call(
            c.design_motion,
            system._handle,
            len(self.task),
            self._task.ctypes.data,
            values.ctypes.data,
            system.drivers.index(self["driver"]),
            whole("samples", samples),
            ctypes.byref(address),
        )
        try:
            m, joints = c.motion.from_address(address.value), len(system.joints)
            return Motion(
                copy_of(m.places, np.float64, m.samples, joints, 2),
                copy_of(m.directions, np.float64, m.samples, joints),
                copy_of(m.input, np.float64, m.samples),
                copy_of(m.transmission, np.float64, m.samples),
                copy_of(m.pose, np.float64, m.samples, 3) if m.pose else None,
                copy_of(m.dead, np.bool_, m.samples),
                copy_of(m.positions, np.int32, len(self.task)),
                m.closed,
            )
        finally:
            c.free(address)

    def svg(self) -> str:
        """The linkage at its first position, faintly at the others, and the task's path."""
        return _Drawing(self._system, self.motion()).svg(self["driver"])

    def _repr_svg_(self) -> str:
        return self.svg()


class _Drawing:
    def __init__(self, system: "Description", motion: Motion) -> None:
        self.system, self.motion = system, motion
        shown = motion.places[motion.positions].reshape(-1, 2)
        if motion.pose is not None:
            shown = np.vstack([shown, motion.pose[motion.positions, :2]])
        low, high = shown.min(axis=0), shown.max(axis=0)
        self.corner = np.array([low[0], high[1]])
        self.scale = _SIDE / ((high - low).max() or 1)
        self.size = (high - low) * self.scale + 2 * _MARGIN

    def pixels(self, points: NDArray[np.float64]) -> Any:
        return ((points - self.corner) * (self.scale, -self.scale) + _MARGIN).round(1)

    def outline(self, tag: str, points: NDArray[np.float64], style: str) -> str:
        listed = " ".join(f"{x},{y}" for x, y in self.pixels(points))
        return f'<{tag} points="{listed}" {style}/>'

    def links(self, sample: int, opacity: float) -> Iterator[str]:
        link, index = c.link(), 1
        while c.system_link(self.system._handle, index, ctypes.byref(link)):
            corners = self.motion.places[sample, copy_of(link.joints, np.intc, link.joint_count)]
            if link.carries_task and self.motion.pose is not None:
                corners = np.vstack([corners, self.motion.pose[sample, :2]])
            colour = _CARRIER if link.carries_task else _LINK
            style = f'stroke="{colour}" fill="{colour}" fill-opacity=".15" opacity="{opacity}"'
            yield self.outline("polygon", corners, f'{style} stroke-width="3"')
            index += 1

    def task(self) -> Iterator[str]:
        pose = self.motion.pose
        if pose is None:
            return
        yield self.outline("polyline", pose[:, :2], f'fill="none" stroke="{_TASK}"')
        for number, (x, y) in enumerate(self.pixels(pose[self.motion.positions, :2]), 1):
            yield f'<circle cx="{x}" cy="{y}" r="3.5" fill="{_TASK}"/>'
            yield f'<text x="{x - 14:.1f}" y="{y - 5:.1f}" fill="{_TASK}">{number}</text>'

    def joints(self, driver: str) -> Iterator[str]:
        ground = c.link()
        c.system_link(self.system._handle, 0, ctypes.byref(ground))
        fixed = copy_of(ground.joints, np.intc, ground.joint_count)
        for joint, (x, y) in enumerate(self.pixels(self.motion.places[0])):
            name = self.system.joints[joint]
            style = f'stroke="#222" fill="{"#222" if name == driver else "white"}"'
            if c.system_slides(self.system._handle, joint):
                turn = f"translate({x} {y}) rotate({-self.motion.directions[0, joint]:.1f})"
                yield f'<path d="M-40 0h80M-9-5h18v10h-18z" transform="{turn}" {style}/>'
            else:
                if joint in fixed:
                    yield f'<path d="M{x} {y}l-8 14h16z" fill="{_GROUND}"/>'
                yield f'<circle cx="{x}" cy="{y}" r="4.5" {style}/>'
            yield f'<text x="{x + 8:.1f}" y="{y - 6:.1f}">{html.escape(name)}</text>'

    def svg(self, driver: str) -> str:
        width, height = self.size.round()
        parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
            'font-family="sans-serif" font-size="13" stroke-linejoin="round">',
            '<rect width="100%" height="100%" fill="white"/>',
            *(part for sample in self.motion.positions[1:] for part in self.links(sample, 0.2)),
            *self.links(0, 1),
            *self.task(),
            *self.joints(driver),
        ]
        return "\n".join([*parts, "</svg>"])
