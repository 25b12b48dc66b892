"""Synthesis, and its table of designs."""

import ctypes
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import numpy as np
from numpy.typing import NDArray

from ._calls import (
    Handle,
    InputError,
    Summary,
    call,
    choice,
    copy_of,
    decode,
    set_callback,
    summary_of,
    text_of,
    warn,
    whole,
)
from ._constraints import Region, constrain
from ._design import Design
from ._evidence import Evidence
from ._exports import Exporting, exporter_of
from ._library import c
from ._proofs import Certificates, Tally
from ._tasks import Tasks, read_tasks

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._solver import Solver


class Settings(TypedDict, total=False):
    """The keywords of `synth`. Each means what the command's option of that name does."""

    tasks: int
    given: Mapping[str, float]
    decimal: Literal["auto", "point", "comma"]
    list: Literal["best", "effective", "physical"]
    top: int
    rank: Literal["transmission", "error", "footprint", "link-ratio", "sensitivity", "clearance"]
    least: str
    most: str
    distinct: float
    refine: bool
    certify: bool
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
    outline: Region | Sequence[Region]
    link_width: float
    driver: str
    constraints: str | os.PathLike[str]


def _ranking(settings: Mapping[str, Any], columns: list[str]) -> int:
    keys = [key for key in ("rank", "least", "most") if key in settings]
    if len(keys) > 1:
        raise InputError("give only one of `rank`, `least` and `most`")
    if keys in ([], ["rank"]):
        return choice("rank", settings.get("rank", "transmission").replace("_", "-"), "RANK_")
    name = settings[keys[0]]
    if name not in columns[columns.index("clearance") + 1 :]:
        raise InputError(f"the linkage block has no measure {name!r}")
    return choice("rank", keys[0], "RANK_") + columns.index(name)


class _Run:
    """A job, all that it points to, and what it has delivered."""

    def __init__(self, solver: "Solver", tasks: Tasks, settings: Mapping[str, Any]) -> None:
        self.tasks, self.settings = tasks, settings
        handle = solver.system._handle
        count = c.design_columns(handle)
        self.columns = [decode(c.design_column(handle, k)) for k in range(count)]
        asked = whole("tasks", settings.get("tasks", 0), most=2**53)
        self.job = c.synthesis(
            tasks=asked,
            listing=choice("list", settings.get("list", "best"), "LIST_"),
            top=whole("top", settings.get("top", 20), least=1),
            ranking=_ranking(settings, self.columns),
            distinct=(settings["distinct"] or -1) if "distinct" in settings else 0,
            refine=settings.get("refine", False),
            machining_tolerance=settings.get("machining_tolerance", 0),
        )
        self.constraints = constrain(self.job, settings, Settings.__annotations__, solver._line)
        self.solver = solver._for_tasks(tasks, self.job)
        call(c.tasks_attach, tasks, ctypes.byref(self.job))
        if asked not in (0, self.job.tasks):
            raise InputError("this is a list of exact tasks, so `tasks` cannot draw from it")
        system = self.solver.system
        self.width = self.job.positions * len(system.task_columns) + len(system.givens)
        self.parts: list[tuple[NDArray[Any], ...]] = []
        self.tally, self.evidence = Tally(), Evidence(c.synth_certified)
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
                self.tally.take(d.rows),
            )
        )
        if d.tasks and d.rows:
            self.best_tasks = copy_of(d.tasks, np.float64, d.rows, self.width)
        if d.miss_count:
            self.misses = copy_of(d.misses, np.uint8, d.miss_count, ctypes.sizeof(c.miss))

    def numbers(self, indices: NDArray[np.int64]) -> NDArray[np.int64]:
        address = c.tasks_numbers(self.tasks)
        if not address:
            return indices + 1
        listed = (ctypes.c_int64 * self.job.tasks).from_address(address)
        return np.frombuffer(listed, np.int64)[indices]

    def sliders(self) -> list[dict[str, Any]]:
        count = ctypes.c_size_t()
        address = c.tasks_sliders(self.tasks, ctypes.byref(count))
        return [
            {
                "task": int(self.numbers(np.array([dyad.task]))[0]),
                "inverted": dyad.inverted,
                "point": [dyad.point.re, dyad.point.im],
                "direction": dyad.direction,
                "miss": dyad.miss,
                "cranks": [
                    {"pivot": [pivot.re, pivot.im], "pin": [pin.re, pin.im]}
                    for pivot, pin in zip(dyad.pivots[: dyad.crank_count], dyad.pins)
                ],
            }
            for dyad in (c.slider_dyad * count.value).from_address(address or 0)
        ]

    def as_code(self) -> str:
        """The call that makes these designs again."""
        keywords = {**self.settings, **self.solver._options}
        listed = "".join(
            f", {key}={value!r}" for key, value in keywords.items() if key != "progress"
        )
        system = self.solver.system._handle.name
        return f"lockstep.System({system!r}).synth({self.tasks.name!r}{listed})"

    def task_values(self, row: int, index: int) -> NDArray[np.float64]:
        values = np.zeros(self.width)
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
    sliders: list[dict[str, Any]]  #: dyads at infinity, as in the command's summary

    def __init__(self, run: _Run, summary: Any) -> None:
        system = run.solver.system
        self._run = run
        self._tasks, driver, defect, values, incomplete, proved = map(
            np.concatenate, zip(*run.parts)
        )
        defects = np.array([decode(c.defect_name(k)) for k in range(c.DEFECT_MARGINAL + 1)])
        super().__init__(
            task=run.numbers(self._tasks),
            driver=np.array(system.drivers)[driver],
            defect=defects[defect],
            **dict(zip(run.columns, values.T)),
        )
        if run.settings.get("certify"):
            self["certified"] = Certificates(proved).certified
        run.parts = []
        self._driver, self._defect, self._values = driver, defect, values
        self.rows, self.summary = (
            len(values),
            summary_of(summary, run.evidence, run.tally.certified),
        )
        self.incomplete = run.numbers(incomplete)
        self.sliders = run.sliders()
        self._counts = summary.counts

    def explain(self) -> str:
        """Where candidates were lost, and what to loosen if none is left."""
        run = self._run
        job, counts = ctypes.byref(run.job), ctypes.byref(self._counts)
        misses = run.misses.ctypes.data, len(run.misses)
        return text_of(call, c.synth_explain, run.solver.system._handle, job, counts, *misses)

    def _deliver_to(self, report: Handle) -> None:
        """Gives the rows as the job did: in task order, and the best and the misses at the end."""
        run = self._run
        rows = {
            "rows": self.rows,
            "task": self._tasks.ctypes.data,
            "driver": self._driver.ctypes.data,
            "defect": self._defect.ctypes.data,
            "values": self._values.ctypes.data,
        }
        if run.best_tasks is None:
            last, ordered = c.designs(), c.designs(count=self.summary.instances, **rows)
            call(c.report_add, report, ctypes.byref(ordered))
        else:
            last = c.designs(tasks=run.best_tasks.ctypes.data, **rows)
        last.misses, last.miss_count = run.misses.ctypes.data, len(run.misses)
        call(c.report_add, report, ctypes.byref(last))

    def report(self, design: int = 0, **settings: "Unpack[Exporting]") -> str:
        """A page of HTML that animates the designs and works offline. It opens at row `design`."""
        run, solver = self._run, self._run.solver
        chosen = range(max(self.rows, 1))[design]
        exporter = exporter_of(
            solver.system, run.tasks, settings, solver._line, run.as_code(), run.job
        )
        report = Handle(c.report_free, run)
        job, counts = ctypes.byref(run.job), ctypes.byref(self._counts)
        call(c.report_create, report.place, solver._handle, job, run.tasks, chosen)
        self._deliver_to(report)
        return text_of(solver._line, c.report_html, report, exporter, counts)

    def __missing__(self, key: object) -> Design:
        if not isinstance(key, int | np.integer):
            raise KeyError(key)
        return self.design(int(key))

    def design(self, row: int) -> Design:
        run, row = self._run, range(self.rows)[row]
        task = run.task_values(row, int(self._tasks[row]))
        cells = {name: column[row].item() for name, column in self.items()}
        number = int(run.numbers(self._tasks[row : row + 1].astype(np.int64))[0])
        return Design(
            cells,
            run.solver.system,
            run.columns,
            run.job.positions,
            task,
            run.tasks,
            row,
            number,
            run,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def __repr__(self) -> str:
        return f"<Designs: {self.rows} rows of {', '.join(self)}>"


def synth(solver: "Solver", task: Any, settings: Mapping[str, Any]) -> Designs:
    for name in settings.keys() - Settings.__annotations__.keys():
        raise TypeError(f"synth has no keyword {name!r}")
    run = _Run(solver, read_tasks(solver.system, task, settings, solver._line), settings)
    solver = run.solver
    run.keep(c.designs())
    job, summary = c.synthesis.from_buffer_copy(run.job), c.summary()
    set_callback(
        job,
        "deliver",
        lambda _, address: solver._line.guard(run.keep, c.designs.from_address(address)),
    )
    proofs = ctypes.byref(run.tally.proofs) if settings.get("certify") else None
    solver._call(run.evidence, ctypes.byref(job), proofs, ctypes.byref(summary))
    if proofs is not None:
        run.tally.warn_of_synthesis(summary.counts)
    designs = Designs(run, summary)
    if proofs is not None and (unproved := int((~designs["certified"]).sum())):
        warn(f"{unproved} of the listed designs could not be certified")
    return designs
