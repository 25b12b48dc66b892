"""Handing files, tables and arrays to the library's reader of tasks."""

import ctypes
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._calls import Handle, InputError, Line, call, choice, copy_of, decode
from ._library import c
from ._limits import with_gaps

if TYPE_CHECKING:
    from ._system import Description


class Tasks(Handle):
    """A lockstep_tasks."""

    def __init__(self, name: str) -> None:
        super().__init__(c.tasks_free)
        self.name = name  # what exports call it

    @property
    def unit(self) -> str | None:
        unit = c.tasks_unit(self)
        return decode(unit) if unit else None


def input_of(path: Any, line: Line) -> Any:
    """A lockstep_input for a file, or else for the shipped file of that name."""
    name = os.fsencode(path)
    made = c.input(path=name, listener=line.listener())
    if not os.path.exists(path) and (shipped := c.shipped_text(name, None)):
        made.kept = ctypes.create_string_buffer(shipped)
        made.bytes, made.length = ctypes.addressof(made.kept), len(shipped)
    else:
        os.stat(path)  # a missing file is a FileNotFoundError
    return made


def _numbers(what: str, cells: Any) -> NDArray[np.float64]:
    try:
        return np.asarray(with_gaps(cells), np.float64)
    except (TypeError, ValueError) as failure:
        raise InputError(f"{what} must hold real numbers: {failure}") from None


def _as_table(system: "Description", task: Any) -> dict[str, Any]:
    if hasattr(task, "keys"):
        return {str(key): task[key] for key in task.keys()}
    array, names = _numbers("the task", task), system.task_columns
    if array.ndim not in (2, 3) or array.shape[-1] != len(names):
        raise InputError(f"the task has the shape {array.shape}, and its columns must be {names}")
    table: dict[str, Any] = dict(zip(names, array.reshape(-1, len(names)).T))
    if array.ndim == 3:
        table["task"] = np.arange(1, len(array) + 1).repeat(array.shape[1])
    return table


def _column(heading: str, cells: Any) -> Any:
    """One that is not numbers gets no values, which is an error only if the problem needs it."""
    column = c.column(heading.encode(errors="replace"))
    try:
        cells = with_gaps(cells)
        if np.iscomplexobj(cells) and not np.any(np.imag(cells)):
            cells = np.real(cells)
        if not np.iscomplexobj(cells) and np.ndim(cells) <= 1:
            column.kept = np.ascontiguousarray(cells, np.float64)
            column.values, column.count = column.kept.ctypes.data, column.kept.size
    except (TypeError, ValueError, OverflowError):
        pass
    return column


def _as_columns(system: "Description", tasks: Tasks) -> dict[str, Any]:
    """The table that the tasks were read from, in plain headings."""
    job, names, width = c.synthesis(), system.task_columns, len(system.task_columns)
    call(c.tasks_attach, tasks, ctypes.byref(job))
    count, split = 1 if job.nominal else job.tasks, job.positions * width
    table: dict[str, Any] = {}
    for suffix, address in ("", job.nominal or job.list), ("_tol", job.tolerances):
        if address:
            values = copy_of(address, np.float64, count, split + len(system.givens))
            columns = [*values[:, :split].reshape(-1, width).T]
            columns += [*values[:, split:].repeat(job.positions, axis=0).T]
            table |= {name + suffix: cells for name, cells in zip(names + system.givens, columns)}
    if not job.nominal:
        address = c.tasks_numbers(tasks)
        numbers = copy_of(address, np.int64, count) if address else np.arange(1, count + 1)
        table["task"] = numbers.repeat(job.positions)
    return table


def read_tasks(system: "Description", task: Any, settings: Mapping[str, Any], line: Line) -> Tasks:
    """They have yet to be posed."""
    if not system.positions:
        raise InputError("the system has no task statement, so it is not a synthesis problem")
    given = settings.get("given", {})
    for name in given.keys() - set(system._givable):
        raise InputError(f"the problem has no given {name!r}; it has {system._givable}")
    flags = c.TASKS_LENIENT | c.TASKS_ANY_JOINT
    if isinstance(task, str | os.PathLike):
        tasks, file = Tasks(os.fsdecode(task)), input_of(task, line)
        file.decimal = choice("decimal", settings.get("decimal", "auto"), "DECIMAL_")
        # The reader takes one number for each given. Anything else becomes a column afterwards.
        plain = all(np.ndim(v) == 0 and np.isfinite(_numbers("given", v)) for v in given.values())
        known = given if plain else dict.fromkeys(given, 0)
        givens = _numbers("given", [known.get(name, np.nan) for name in system._givable])
        arguments = [ctypes.byref(file), givens.ctypes.data, flags if plain else c.TASKS_LENIENT]
        line(c.tasks_read, tasks.place, system._handle, *arguments)
        if plain:
            return tasks
        task = _as_columns(system, tasks)
    columns = [_column(*item) for item in {**_as_table(system, task), **given}.items()]
    tasks, listener = Tasks("<columns>"), line.listener()
    arguments = [(c.column * len(columns))(*columns), len(columns), None, flags]
    line(c.tasks_from_columns, tasks.place, system._handle, *arguments, ctypes.byref(listener))
    return tasks
