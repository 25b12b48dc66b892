"""Tasks, from tables and arrays to the values of a lockstep_synthesis."""

import csv
import io
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._calls import InputError, decode
from ._library import c

if TYPE_CHECKING:
    from ._system import Description


@dataclass
class Tasks:
    positions: int
    values: NDArray[np.float64]  # [tasks, values]
    tolerances: NDArray[np.float64] | None  # None for a list of exact tasks
    numbers: NDArray[np.int64] | None = None  # what a list calls its tasks


def _read_file(path: Any) -> dict[str, list[str]]:
    text = None if os.path.exists(path) else c.shipped_text(os.fsencode(path), None)
    text = decode(text) if text else Path(path).read_text(encoding="utf-8-sig")
    rows = [row for row in csv.reader(io.StringIO(text)) if row and not row[0].startswith("#")]
    if len(rows) < 2 or any(len(row) != len(rows[0]) for row in rows):
        raise InputError(f"{path} must have a header, then rows with a cell for each column")
    return {name.strip(): [cell.strip() or "nan" for cell in cells] for name, *cells in zip(*rows)}


def _numbers(what: str, cells: Any) -> NDArray[np.float64]:
    try:
        return np.asarray(cells, np.float64)
    except (TypeError, ValueError) as failure:
        raise InputError(f"{what} must hold real numbers: {failure}") from None


def _as_table(system: "Description", task: Any) -> dict[str, Any]:
    if isinstance(task, str | os.PathLike):
        return _read_file(task)
    if hasattr(task, "keys"):
        return {str(key): task[key] for key in task.keys()}
    array, names = _numbers("the task", task), system.task_columns
    if array.ndim not in (2, 3) or array.shape[-1] != len(names):
        raise InputError(f"the task has the shape {array.shape}, and its columns must be {names}")
    table: dict[str, Any] = dict(zip(names, array.reshape(-1, len(names)).T))
    if array.ndim == 3:
        table["task"] = np.arange(1, len(array) + 1).repeat(array.shape[1])
    return table


def _column(table: dict[str, Any], name: str) -> NDArray[np.float64] | None:
    found = [name] if name in table else [key for key in table if key.lower() == name.lower()]
    return _numbers(f"the column {name}", table[found[0]]) if len(found) == 1 else None


def read_tasks(system: "Description", task: Any, given: Mapping[str, float]) -> Tasks:
    if not system.positions:
        raise InputError("the system has no task statement, so it is not a synthesis problem")
    for name in given.keys() - set(system.givens):
        raise InputError(f"the problem has no given {name!r}; it has {system.givens}")
    table = {**_as_table(system, task), **given}
    names, width = system.task_columns + system.givens, len(system.task_columns)
    columns: list[Any] = [_column(table, name) for name in names]
    for index, name in enumerate(names):
        default = c.system_default(system._handle, index - width)
        if columns[index] is None and not np.isnan(default):
            columns[index] = default
        if columns[index] is None:
            raise InputError(f"the task has no {name}; this problem takes {', '.join(names)}")
    zones = [_column(table, f"{name}_tol") for name in names]
    columns += [0.0 if zone is None else np.where(np.isnan(zone), 0, zone) for zone in zones]
    labels = _column(table, "task")
    try:
        cells = np.stack(np.broadcast_arrays(*columns, 0 if labels is None else labels), axis=-1)
    except ValueError:
        raise InputError("the task's columns differ in length") from None
    if cells.ndim != 2 or not len(cells):
        raise InputError("each column of the task must have one value for each position")
    starts = np.flatnonzero(np.diff(cells[:, -1], prepend=np.nan) != 0)
    positions = len(cells) // len(starts)
    if np.any(np.diff(starts, append=len(cells)) != positions):
        raise InputError("the tasks of a list must have the same number of positions")

    def flatten(block: NDArray[np.float64]) -> NDArray[np.float64]:
        block = block.reshape(len(starts), positions, len(names))
        return np.hstack([block[..., :width].reshape(len(starts), -1), block[:, 0, width:]])

    values = np.ascontiguousarray(flatten(cells[:, : len(names)]))
    if labels is None:
        return Tasks(positions, values, flatten(cells[:, len(names) : -1]))
    return Tasks(positions, values, None, cells[starts, -1].astype(np.int64))
