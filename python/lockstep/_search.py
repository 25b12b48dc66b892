"""From a task to the mechanisms, of any topology, that do it best."""

import ctypes
import json
import os
import threading
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np

from ._analysis import Analysis, Table
from ._calls import Handle, InputError, Line, call, choice, copy_of, decode, text_of
from ._constraints import Region, _values
from ._exports import Exporting
from ._library import c
from ._solver import Options, _options
from ._tasks import _column, input_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Limits(TypedDict, total=False):
    """The constraints that a search shares with `synth`."""

    ground_in: Region | Sequence[Region]
    ground_out: Region | Sequence[Region]
    moving_in: Region | Sequence[Region]
    moving_out: Region | Sequence[Region]
    joint_in: Mapping[str, Region | Sequence[Region]]
    joint_out: Mapping[str, Region | Sequence[Region]]
    envelope: Region | Sequence[Region]
    avoid: Region | Sequence[Region]
    outline: Region | Sequence[Region]
    link_width: float
    min_link: float
    max_link: float
    full_turn: bool
    driver: str


class Searching(Limits, Options, total=False):
    """The further keywords of `design`."""


def _set_text(handle: Handle, name: str, value: Any) -> None:
    call(c.search_set_text, handle, name.replace("_", "-").encode(), os.fsencode(str(value)))


class Mechanisms:
    """What `design` found, best first. Rows count from 0."""

    def __init__(self, handle: Handle, table: Any, options: Options, link_width: float) -> None:
        self._handle, self._options, self._lock = handle, options, threading.Lock()
        self._defaults: dict[str, Any] = dict.fromkeys(Exporting.__annotations__, "")
        self._defaults["link_width"] = link_width or ""
        values = copy_of(table.values, np.float64, table.rows, table.columns)
        names = ctypes.cast(table.names, ctypes.POINTER(ctypes.c_char_p))
        rows = [c.topology.from_address(c.search_topology(handle, i)) for i in range(table.rows)]
        self.topologies: list[str] = [decode(row.name) for row in rows]
        self.families: list[str] = [decode(row.family) for row in rows]
        #: The command's other columns, with NaN for a joint that a design lacks.
        self.columns: Table = {decode(names[i]): column for i, column in enumerate(values.T)}
        #: All that the command's --summary writes.
        self.summary: dict[str, Any] = json.loads(self._text(c.TEXT_SUMMARY))

    def __len__(self) -> int:
        return len(self.topologies)

    def _text(self, kind: int, row: int = 0) -> str:
        return text_of(Line(None), c.search_text, self._handle, kind, row)

    def _choose(self, settings: Mapping[str, Any]) -> None:
        """The library keeps its settings, so those of an earlier call are set back."""
        for name in settings.keys() - Exporting.__annotations__.keys():
            raise TypeError(f"the exports have no keyword {name!r}")
        for name, default in self._defaults.items():
            _set_text(self._handle, name, default if settings.get(name) is None else settings[name])

    def _export(self, kind: int, row: int, settings: Mapping[str, Any]) -> str:
        line, row = Line(None), range(len(self))[row]
        listener = line.listener()
        with self._lock:
            self._choose(settings)
            return text_of(line, c.search_export, self._handle, row, kind, ctypes.byref(listener))

    def json(self, row: int = 0, **settings: "Unpack[Exporting]") -> str:
        """All that it takes to rebuild a design, as the command's --json writes it."""
        return self._export(c.FORMAT_JSON, row, settings)

    def svg(self, row: int = 0, **settings: "Unpack[Exporting]") -> str:
        """A drawing of a design, with its path and its dimensions."""
        return self._export(c.FORMAT_SVG, row, settings)

    def dxf(self, row: int = 0, **settings: "Unpack[Exporting]") -> str:
        """Each link of a design with its holes, at true scale."""
        return self._export(c.FORMAT_DXF, row, settings)

    def stl(self, row: int = 0, **settings: "Unpack[Exporting]") -> str:
        """A design's parts as solids, assembled in their layers."""
        return self._export(c.FORMAT_STL, row, settings)

    def report(self, row: int = 0, **settings: "Unpack[Exporting]") -> str:
        """The page of all the designs, which opens at `row`; or else of the nearest miss."""
        with self._lock:
            self._choose(settings)
            return self._text(c.TEXT_REPORT, range(max(len(self), 1))[row])

    def linkage(self, row: int = 0) -> str:
        """A design as a .poly file whose joints are all placed."""
        return text_of(Line(None), c.search_linkage, self._handle, range(len(self))[row])

    def analyze(self, row: int = 0) -> Analysis:
        """A design's motion, assemblies and forces."""
        line = Line(self._options.get("progress"))
        listener, options = line.listener(), _options(self._options, line)
        made, row = Handle(c.analysis_free, listener), range(len(self))[row]
        hearing = ctypes.byref(listener)
        line(c.search_analyze, made.place, self._handle, row, hearing, ctypes.byref(options))
        return Analysis(made, line)

    def __str__(self) -> str:
        return self._text(c.TEXT_DESCRIPTION).rstrip("\n")

    def __repr__(self) -> str:
        return f"<Mechanisms: {len(self)} designs>"

    def _repr_svg_(self) -> str | None:
        return self.svg() if len(self) else None


def _open(task: Any, decimal: str, line: Line) -> Handle:
    handle = Handle(c.search_free)
    if task is None:
        line(c.search_create, handle.place, None, None, 0)
    elif isinstance(task, str | os.PathLike):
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
    task: Any = None,
    *,
    closed: bool = False,
    formula: str | None = None,
    range: tuple[float, float] | None = None,
    swings: tuple[float, float] | None = None,
    positions: int | None = None,
    links: int | None = None,
    sliders: int | None = None,
    topology: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] = (),
    min_transmission: float | None = None,
    max_link_ratio: float | None = None,
    within: float | None = None,
    max_detour: float | None = None,
    constraints: str | os.PathLike[str] | None = None,
    effort: float | None = None,
    seeding: Sequence[str] | None = None,
    top: int | None = None,
    decimal: str = "auto",
    **keywords: "Unpack[Searching]",
) -> Mechanisms:
    """Searches every topology for the mechanisms that do a task best.

    `task` is a file, or a dictionary or data frame of columns; or None with a `formula`. The
    keywords mean what the command's options of those names do, and have the same defaults.
    """
    options: Any = dict(keywords)
    limits = {name: options.pop(name, None) for name in Limits.__annotations__}
    line = Line(options.get("progress"))
    running, handle = _options(options, line), _open(task, decimal, line)
    if constraints is not None:
        line(c.search_read_constraints, handle, ctypes.byref(input_of(constraints, line)))
    for name, limit in limits.items():
        for text in [] if limit is None else _values(limit, Limits.__annotations__[name]):
            _set_text(handle, name, text)
    for one in [topology] if isinstance(topology, str | os.PathLike) else topology:
        _set_text(handle, "topology", os.fspath(one))
    for name, words in {
        "formula": formula,
        "range": range,
        "swings": swings,
        "seeding": seeding,
    }.items():
        if words is not None:
            _set_text(handle, name, words if isinstance(words, str) else ",".join(map(str, words)))
    numbers = {
        "closed": closed,
        "positions": positions,
        "links": links,
        "sliders": sliders,
        "min-transmission": min_transmission,
        "max-link-ratio": max_link_ratio,
        "within": within,
        "max-detour": max_detour,
        "effort": effort,
        "top": top,
    }
    for name, value in numbers.items():
        if value is not None:
            call(c.search_set, handle, name.encode(), float(value))
    table = c.table()
    line(c.search_run, handle, ctypes.byref(running), ctypes.byref(table))
    return Mechanisms(handle, table, options, limits["link_width"] or 0)
