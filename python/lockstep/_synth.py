"""Synthesis, and its table of designs."""

import ctypes
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import numpy as np
from numpy.typing import NDArray

from ._calls import (
    InputError,
    Summary,
    call,
    choice,
    copy_of,
    decode,
    set_callback,
    summary_of,
    text_of,
    whole,
)
from ._constraints import Region, constraints_of
from ._design import Design
from ._library import c
from ._tasks import Tasks, read_tasks

if TYPE_CHECKING:
    from ._solver import Solver


class Settings(TypedDict, total=False):
    """The keywords of `synth`. Each means what the command's option of that name does."""

    tasks: int
    given: Mapping[str, float]
    list: Literal["best", "effective", "physical"]
    top: int
    rank: Literal["transmission", "error", "footprint", "link-ratio", "sensitivity"]
    distinct: float
    refine: bool
    machining_tolerance: float
    min_transmission: float
    min_link: float
    max_link: float
    max_link_ratio: float
    full_turn: bool
    ground_in: Region | Sequence[Region]
    ground_out: Region | Sequence[Region]
    moving_in: Region | Sequence[Region]
    moving_out: Region | Sequence[Region]
    joint_in: Mapping[str, Region | Sequence[Region]]
    joint_out: Mapping[str, Region | Sequence[Region]]
    envelope: Region | Sequence[Region]
    avoid: Region | Sequence[Region]


class _Run:
    """A job, all that it points to, and what it has delivered."""

    def __init__(self, solver: "Solver", tasks: Tasks, settings: Mapping[str, Any]) -> None:
        self.solver, self.tasks = solver, tasks
        handle = solver.system._handle
        count = c.design_columns(handle)
        self.columns = [decode(c.design_column(handle, k)) for k in range(count)]
        self.kept: list[Any] = []
        self.constraints = constraints_of(settings, self.kept)
        self.job = c.synthesis(
            positions=tasks.positions,
            tasks=whole("tasks", settings.get("tasks", 0), most=2**53),
            listing=choice("list", settings.get("list", "best"), "LIST_"),
            top=whole("top", settings.get("top", 20), least=1),
            ranking=choice("rank", settings.get("rank", "transmission").replace("_", "-"), "RANK_"),
            distinct=(settings["distinct"] or -1) if "distinct" in settings else 0,
            refine=settings.get("refine", False),
            machining_tolerance=settings.get("machining_tolerance", 0),
            constraints=ctypes.addressof(self.constraints),
            constraint_count=len(self.constraints),
        )
        if tasks.tolerances is not None:
            self.job.nominal = tasks.values.ctypes.data
            self.job.tolerances = tasks.tolerances.ctypes.data
        elif self.job.tasks not in (0, len(tasks.values)):
            raise InputError("this is a list of exact tasks, so `tasks` cannot draw from it")
        else:
            self.job.list, self.job.tasks = tasks.values.ctypes.data, len(tasks.values)
        self.parts: list[tuple[NDArray[Any], ...]] = []
        self.best_tasks: NDArray[np.float64] | None = None
        self.misses = np.zeros((0, 0), np.uint8)

    def keep(self, delivery: Any) -> None:
        d = delivery
        self.parts.append(
            (
                copy_of(d.task, np.int64, d.rows),
                copy_of(d.driver, np.uint8, d.rows),
                copy_of(d.defect, np.uint8, d.rows),
                copy_of(d.values, np.float64, d.rows, len(self.columns)),
                copy_of(d.incomplete, np.int64, d.incomplete_count),
            )
        )
        if d.tasks and d.rows:
            self.best_tasks = copy_of(d.tasks, np.float64, d.rows, self.tasks.values.shape[1])
        if d.miss_count:
            self.misses = copy_of(d.misses, np.uint8, d.miss_count, ctypes.sizeof(c.miss))

    def numbers(self, indices: NDArray[np.int64]) -> NDArray[np.int64]:
        return indices + 1 if self.tasks.numbers is None else self.tasks.numbers[indices]

    def task_values(self, row: int, index: int) -> NDArray[np.float64]:
        values = np.zeros(self.tasks.values.shape[1])
        if self.best_tasks is not None:
            values[:] = self.best_tasks[row]
        else:
            self.solver._call(c.draw_tasks, ctypes.byref(self.job), index, 1, values.ctypes.data)
        return values


class Designs(dict[str, NDArray[Any]]):
    """The columns that `lockstep synth` prints, by name: `pandas.DataFrame(designs)` takes them.

    `designs[i]` is row i as a `Design`, and `rows` is their number.
    """

    rows: int
    summary: Summary
    incomplete: NDArray[np.int64]  #: the tasks that may be missing a design

    def __init__(self, run: _Run, summary: Any) -> None:
        system = run.solver.system
        self._run = run
        self._tasks, driver, defect, values, incomplete = map(np.concatenate, zip(*run.parts))
        defects = np.array([decode(c.defect_name(k)) for k in range(c.DEFECT_MARGINAL + 1)])
        super().__init__(
            task=run.numbers(self._tasks),
            driver=np.array(system.drivers)[driver],
            defect=defects[defect],
            **dict(zip(run.columns, values.T)),
        )
        run.parts = []
        self.rows, self.summary = len(values), summary_of(summary)
        self.incomplete = run.numbers(incomplete)
        self._counts = summary.counts

    def explain(self) -> str:
        """Where candidates were lost, and what to loosen if none is left."""
        run = self._run
        job, counts = ctypes.byref(run.job), ctypes.byref(self._counts)
        misses = run.misses.ctypes.data, len(run.misses)
        return text_of(call, c.synth_explain, run.solver.system._handle, job, counts, *misses)

    def __missing__(self, key: object) -> Design:
        if not isinstance(key, int | np.integer):
            raise KeyError(key)
        return self.design(int(key))

    def design(self, row: int) -> Design:
        run = self._run
        task = run.task_values(row, int(self._tasks[row]))
        cells = {name: column[row].item() for name, column in self.items()}
        return Design(cells, run.solver.system, run.columns, run.tasks.positions, task)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def __repr__(self) -> str:
        return f"<Designs: {self.rows} rows of {', '.join(self)}>"


def synth(solver: "Solver", task: Any, settings: Mapping[str, Any]) -> Designs:
    for name in settings.keys() - Settings.__annotations__.keys():
        raise TypeError(f"synth has no keyword {name!r}")
    run = _Run(solver, read_tasks(solver.system, task, settings.get("given", {})), settings)
    run.keep(c.designs())
    job, summary = c.synthesis.from_buffer_copy(run.job), c.summary()
    set_callback(
        job,
        "deliver",
        lambda _, address: solver._line.guard(run.keep, c.designs.from_address(address)),
    )
    solver._call(c.synth, ctypes.byref(job), ctypes.byref(summary))
    return Designs(run, summary)
