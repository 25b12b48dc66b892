"""One design, its motion and its exports."""

import ctypes
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._calls import Line, call, choice, copy_of, text_of, whole
from ._exports import Exporting, exporter_of
from ._library import c
from ._tasks import Tasks

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._system import Description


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
        source: Tasks | None = None,
        row: int = 0,
        task_number: int = 1,
        run: Any = None,
    ) -> None:
        super().__init__(cells)
        self._system, self._columns, self._task = system, columns, task
        self._source, self._row = source, row
        self._run = run  # its `job` points to the constraints, which it keeps alive
        # The caller may relabel or delete these cells.
        self._task_number, self._defect = task_number, cells.get("defect", "none")
        #: The exact task that it solves: [positions, columns].
        self.task = task[: positions * len(system.task_columns)].reshape(positions, -1)
        self.givens = dict(zip(system.givens, task[self.task.size :].tolist()))

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def _values(self) -> NDArray[np.float64]:
        return np.array([self[name] for name in self._columns], np.float64)

    def motion(self, samples: int = 180) -> Motion:
        system, address = self._system, ctypes.c_void_p()
        values = self._values()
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

    def _export(self, form: int, settings: Exporting, quiet: bool = False) -> str:
        line, values = Line(None), self._values()
        design = c.design(
            positions=len(self.task),
            task=self._task.ctypes.data,
            values=values.ctypes.data,
            driver=self._system.drivers.index(self["driver"]),
            defect=choice("defect", self._defect, "DEFECT_"),
            number=self._row + 1,
            task_number=self._task_number,
        )
        job = self._run.job if self._run else None
        exporter = exporter_of(self._system, self._source, settings, line, job=job)
        return text_of(call if quiet else line, c.export, exporter, ctypes.byref(design), form)

    def json(self, **settings: "Unpack[Exporting]") -> str:
        """All that it takes to rebuild the design, as the command's --json writes it."""
        return self._export(c.FORMAT_JSON, settings)

    def svg(self, **settings: "Unpack[Exporting]") -> str:
        """The linkage at its first position, faintly at the others, its path and its dimensions."""
        return self._export(c.FORMAT_SVG, settings)

    def dxf(self, **settings: "Unpack[Exporting]") -> str:
        """Each link with its holes, at true scale."""
        return self._export(c.FORMAT_DXF, settings)

    def stl(self, **settings: "Unpack[Exporting]") -> str:
        """The same parts as solids, assembled in their layers."""
        return self._export(c.FORMAT_STL, settings)

    def _repr_svg_(self) -> str:
        return self._export(c.FORMAT_SVG, {}, quiet=True)
