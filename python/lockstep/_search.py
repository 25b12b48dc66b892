"""From a task to the mechanisms, of any topology, that do it best."""

import ctypes
import os
from typing import TYPE_CHECKING, Any

import numpy as np

from ._analysis import Analysis, Table
from ._calls import Handle, InputError, Line, call, choice, copy_of, decode, text_of
from ._library import c
from ._solver import Options, _options
from ._tasks import _column, input_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Mechanisms:
    """What `design` found, best first. Rows count from 0."""

    def __init__(self, handle: Handle, table: Any, options: Options) -> None:
        self._handle, self._options = handle, options
        values = copy_of(table.values, np.float64, table.rows, table.columns)
        names = ctypes.cast(table.names, ctypes.POINTER(ctypes.c_char_p))
        rows = [c.topology.from_address(c.search_topology(handle, i)) for i in range(table.rows)]
        self.topologies: list[str] = [decode(row.name) for row in rows]
        self.families: list[str] = [decode(row.family) for row in rows]
        #: The command's other columns, with NaN for a joint that a design lacks.
        self.columns: Table = {decode(names[i]): column for i, column in enumerate(values.T)}

    def __len__(self) -> int:
        return len(self.topologies)

    def linkage(self, row: int = 0) -> str:
        """A design as a .poly file whose joints are all placed."""
        return text_of(Line(None), c.search_linkage, self._handle, range(len(self))[row])

    def analyze(self, row: int = 0) -> Analysis:
        """A design's motion and errors, which also give its report and its exports."""
        line = Line(self._options.get("progress"))
        listener, options = line.listener(), _options(self._options, line)
        made, row = Handle(c.analysis_free, listener), range(len(self))[row]
        hearing = ctypes.byref(listener)
        line(c.search_analyze, made.place, self._handle, row, hearing, ctypes.byref(options))
        return Analysis(made, line)

    def __repr__(self) -> str:
        return f"<Mechanisms: {len(self)} designs>"


def _open(task: Any, decimal: str, line: Line) -> Handle:
    handle = Handle(c.search_free)
    if isinstance(task, str | os.PathLike):
        file = input_of(task, line)
        file.decimal = choice("decimal", decimal, "DECIMAL_")
        line(c.search_create, handle.place, ctypes.byref(file), None, 0)
    elif hasattr(task, "keys"):
        columns = [_column(str(key), task[key]) for key in task.keys()]
        table = (c.column * len(columns))(*columns)
        line(c.search_create, handle.place, None, table, len(columns))
    else:
        raise InputError("the task must name its columns, as a file or a dictionary does")
    return handle


def design(
    task: Any,
    *,
    closed: bool = False,
    links: int | None = None,
    sliders: int | None = None,
    min_transmission: float | None = None,
    max_link_ratio: float | None = None,
    within: float | None = None,
    effort: int | None = None,
    top: int | None = None,
    decimal: str = "auto",
    **options: "Unpack[Options]",
) -> Mechanisms:
    """Searches every topology for the mechanisms that do a task best.

    `task` is a file, or a dictionary or data frame of columns. The keywords mean what the
    command's options of those names do, and have the same defaults.
    """
    line = Line(options.get("progress"))
    running, handle = _options(options, line), _open(task, decimal, line)
    settings = {
        "closed": closed,
        "links": links,
        "sliders": sliders,
        "min-transmission": min_transmission,
        "max-link-ratio": max_link_ratio,
        "within": within,
        "effort": effort,
        "top": top,
    }
    for name, value in settings.items():
        if value is not None:
            call(c.search_set, handle, name.encode(), float(value))
    table = c.table()
    line(c.search_run, handle, ctypes.byref(running), ctypes.byref(table))
    return Mechanisms(handle, table, options)
