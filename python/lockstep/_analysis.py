"""One linkage that is already known: its assemblies, motion, forces and errors."""

import ctypes
import json
import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._calls import Handle, InputError, Line, call, choice, copy_of, decode, text_of, whole
from ._design import Design
from ._exports import Exporting
from ._library import c
from ._solver import Options, _options
from ._system import Description
from ._tasks import _column, input_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

Table = dict[str, NDArray[np.float64]]


class Analysis:
    """What `analyze` found. Its tables are dictionaries of the command's columns."""

    def __init__(self, handle: Handle, line: Line) -> None:
        self._handle, self._line, self._lock = handle, line, threading.Lock()
        #: All that the command's --summary writes.
        self.summary: dict[str, Any] = json.loads(self._text(c.TEXT_SUMMARY))
        found = c.findings.from_address(c.analysis_findings(handle))
        self.mobility: int = found.mobility
        self.grashof: str | None = self.summary["grashof"]
        self.circuits: int = found.circuits
        self.complete: bool = found.complete  #: the solve for the assemblies was
        self.undecided: int = found.undecided  #: roots that rounding could make real or not
        self.turns_fully: bool = found.turns_fully
        self.range: tuple[float, float] = (found.least_input, found.most_input)
        self.transmission: float = found.transmission  #: the worst, in degrees
        self.rms_error: float = found.rms_error  #: NaN without a task
        self.max_error: float = found.max_error

    def _text(self, kind: int) -> str:
        return text_of(self._line, c.analysis_text, self._handle, kind)

    def _table(self, kind: int) -> Table:
        table = c.table()
        call(c.analysis_table, self._handle, kind, ctypes.byref(table))
        values = copy_of(table.values, np.float64, table.rows, table.columns)
        names = ctypes.cast(table.names, ctypes.POINTER(ctypes.c_char_p))
        return {decode(names[i]): column for i, column in enumerate(values.T)}

    @property
    def motion(self) -> Table:
        """Places, velocities, accelerations and forces, with a row for each sample."""
        return self._table(c.TABLE_MOTION)

    @property
    def assemblies(self) -> Table:
        """Every assembly at the first input. The linkage's own is the first."""
        return self._table(c.TABLE_ASSEMBLIES)

    @property
    def dead_points(self) -> Table:
        """The input and the places at each dead point of its circuit; empty if there is none."""
        return self._table(c.TABLE_DEAD_POINTS)

    @property
    def errors(self) -> Table:
        """A row for each position of the task."""
        return self._table(c.TABLE_ERRORS)

    def _export(self, function: Any, kind: int, settings: Mapping[str, Any]) -> str:
        for name in settings.keys() - Exporting.__annotations__.keys():
            raise TypeError(f"the exports have no keyword {name!r}")
        # The library keeps its settings, so those of an earlier call are set back first.
        defaults = dict.fromkeys(Exporting.__annotations__, 0) | {"unit": ""}
        with self._lock:
            for name, value in [*defaults.items(), *settings.items()]:
                if value is not None:
                    option = name.replace("_", "-").encode()
                    call(c.analysis_set, self._handle, option, os.fsencode(str(value)))
            return text_of(self._line, function, self._handle, kind)

    def json(self, **settings: "Unpack[Exporting]") -> str:
        """All that it takes to rebuild the linkage, as the command's --json writes it."""
        return self._export(c.analysis_export, c.FORMAT_JSON, settings)

    def svg(self, **settings: "Unpack[Exporting]") -> str:
        """A drawing of the linkage, with its path and its dimensions."""
        return self._export(c.analysis_export, c.FORMAT_SVG, settings)

    def dxf(self, **settings: "Unpack[Exporting]") -> str:
        """Each link with its holes, at true scale."""
        return self._export(c.analysis_export, c.FORMAT_DXF, settings)

    def stl(self, **settings: "Unpack[Exporting]") -> str:
        """The parts as solids, assembled in their layers."""
        return self._export(c.analysis_export, c.FORMAT_STL, settings)

    def report(self, **settings: "Unpack[Exporting]") -> str:
        """The page that the command's --report writes."""
        return self._export(c.analysis_text, c.TEXT_REPORT, settings)

    def __str__(self) -> str:
        return self._text(c.TEXT_DESCRIPTION).rstrip("\n")

    def __repr__(self) -> str:
        return f"<Analysis of {str(self).splitlines()[0]}>"

    def _repr_svg_(self) -> str | None:
        return None if self.summary["obstacle"] else self.svg()


def _source(linkage: Any, line: Line) -> Any:
    if isinstance(linkage, Design):
        linkage = linkage.json()
    elif isinstance(linkage, Description):
        linkage = linkage.to_poly()
    elif isinstance(linkage, Mapping):
        linkage = json.dumps(dict(linkage))
    if isinstance(linkage, str) and {";", "\n", "{"} & set(linkage) and not os.path.exists(linkage):
        linkage = linkage.encode()
    if not isinstance(linkage, bytes):
        return c.input(path=os.fsencode(linkage), listener=line.listener())
    made = c.input(path=b"<text>", length=len(linkage), listener=line.listener())
    made.kept = ctypes.create_string_buffer(linkage)
    made.bytes = ctypes.addressof(made.kept)
    return made


def _pairs(given: Any) -> Iterable[tuple[str, Any]]:
    return given.items() if isinstance(given, Mapping) else given or ()


def _reals(what: str, value: Any, count: int) -> list[float]:
    try:
        return [float(x) for x in np.asarray(value, np.float64).reshape(count)]
    except (TypeError, ValueError):
        wanted = "a real number" if count == 1 else f"{count} real numbers"
        raise InputError(f"{what} takes {wanted}, not {value!r}") from None


def analyze(
    linkage: Any,
    *,
    driver: str | None = None,
    point: str | None = None,
    round: float = 0,
    samples: int = 360,
    range: Sequence[float] | None = None,
    speed: float = 1,
    loads: Mapping[str, Sequence[float]] | Iterable[tuple[str, Sequence[float]]] | None = None,
    torques: Mapping[str, float] | Iterable[tuple[str, float]] | None = None,
    task: Any = None,
    decimal: str = "auto",
    **options: "Unpack[Options]",
) -> Analysis:
    """Analyses one linkage. The keywords mean what the command's options of those names do.

    `linkage` is a .poly file whose joints are all placed, an exported design, the name of a shipped
    linkage, the text of such a file, the dictionary of such a design, or a `Design`. `loads` are
    (fx, fy) by joint, and `torques` are by link, as in {"B-C": 5}. `task` is a file, or a
    dictionary or data frame of columns.
    """
    line = Line(options.get("progress"))
    source, solving = _source(linkage, line), _options(options, line)
    applied = [c.load(at.encode(), *_reals("a load", force, 2)) for at, force in _pairs(loads)]
    applied += [c.load(at.encode(), 0, 0, *_reals("a torque", t, 1)) for at, t in _pairs(torques)]
    array = (c.load * len(applied))(*applied)
    job = c.analysis_job(
        linkage=source,
        driver=driver and driver.encode(),
        point=point and point.encode(),
        rounding=_reals("round", round, 1)[0],
        samples=whole("samples", samples, least=1),
        speed=_reals("speed", speed, 1)[0],
        loads=ctypes.addressof(array),
        load_count=len(applied),
    )
    if range is not None:
        start, job.to = _reals("range", range, 2)
        setattr(job, "from", start)
    if job.speed == 0 or (range is not None and range[0] == range[1]):
        raise InputError("the speed cannot be 0, and a range needs two different inputs")
    if isinstance(task, str | os.PathLike):
        file = input_of(task, line)
        file.decimal = choice("decimal", decimal, "DECIMAL_")
        job.task = ctypes.addressof(file)
    elif task is not None:
        if not hasattr(task, "keys"):
            raise InputError("the task must name its columns, as a file or a dictionary does")
        columns = [_column(str(key), task[key]) for key in task.keys()]
        table = (c.column * len(columns))(*columns)
        job.task_columns, job.task_column_count = ctypes.addressof(table), len(columns)
    handle = Handle(c.analysis_free, source)
    line(c.analyze, handle.place, ctypes.byref(job), ctypes.byref(solving))
    return Analysis(handle, line)
