"""Following one root, and the branches of a sweep."""

import contextlib
import ctypes
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ._arrays import HOST, home_of
from ._calls import InputError, copy_of, summary_of, text_of, warn
from ._library import c
from ._limits import LeftOut, has_masked_cells, with_gaps
from ._names import places_of, rows_of

if TYPE_CHECKING:
    from ._roots import Roots
    from ._solver import Solver

_REAL = c.root.real.offset

Ending = Literal["fold", "escaped", "lost"]
_ENDINGS: dict[int, tuple[Ending, str]] = {
    c.ENDING_FOLD: ("fold", "meets another at a fold"),
    c.ENDING_ESCAPED: ("escaped", "grows without bound"),
    c.ENDING_LOST: ("lost", "cannot be followed further"),
}


@dataclass(frozen=True, eq=False)
class Stop:
    """Where a branch ends, between two rows of parameters."""

    ending: Ending
    row: int  #: the one before it
    share: float  #: of the way from there to the next
    parameters: Any  #: complex [parameters]
    values: Any  #: complex [unknowns]: the root there
    real: bool  #: the branch is real up to there


class Svg(str):
    """The text of a picture, which draws itself in a notebook."""

    def _repr_svg_(self) -> str:
        return str(self)


def _on_host(values: Any) -> Any:
    return home_of(values).numpy(values) if home_of(values) is not HOST else values


def follow(solver: "Solver", path: Any, root: Any) -> "Roots":
    system, address = solver.system, HOST.address
    path = with_gaps(path) if has_masked_cells(path) else path
    rows = rows_of(HOST, _on_host(path), system.parameters)
    start = rows_of(HOST, _on_host(root), system.unknowns, "unknown")
    if len(start) != 1 or not len(rows):
        raise InputError(
            f"following takes one root and some rows, not {len(start)} and {len(rows)}"
        )
    roots, stop, last = solver._new_roots(HOST, len(rows), 1), c.stop(), np.empty_like(start[0])
    job = c.following(
        1,
        len(rows),
        address(rows),
        address(start),
        address(roots._records),
        address(roots.values),
        ctypes.addressof(stop),
        address(last),
    )
    summary = c.summary()
    solver._call_often(c.follow, len(rows), ctypes.byref(job), ctypes.byref(summary))
    if stop.ending == c.ENDING_NO_ROOT:
        raise InputError(
            "the root to follow is not close to one regular root of the path's first row; "
            "solve that row, and take one with `nearest`"
        )
    roots._outcomes[:] = 1, 0, 0, 0
    roots._outcomes[:, 1] = roots._records[:, 0, _REAL]
    roots._origin = solver, rows.copy()
    roots._report = lambda: (summary_of(summary, None), LeftOut())
    if stop.ending != c.ENDING_ARRIVED:
        _stop_short(roots, rows, stop, last)
    return roots


def _stop_short(roots: "Roots", rows: Any, stop: Any, last: Any) -> None:
    row = stop.rows - 1
    ending, what = _ENDINGS[stop.ending]
    where = rows[row] + stop.share * (rows[row + 1] - rows[row])
    roots._outcomes[row + 1 :] = 0, 0, 0, 1
    roots.stop = Stop(ending, row, stop.share, where, last, not last.imag.any())
    roots.folds = [roots.stop] if ending == "fold" else []
    warn(
        f"the root {what} between rows {row} and {row + 1}, so the later rows have none; "
        "`stop` says where"
    )


@contextlib.contextmanager
def _branches(
    solver: "Solver", rows: Any, roots: "Roots", for_plot: bool
) -> Iterator[tuple[Any, Any]]:
    """The library's branches of a sweep whose arrays are on the host, and their numbers."""
    handle, numbers = ctypes.c_void_p(), np.zeros(roots.kind.shape, np.int32)
    sweep = c.roots(
        count=len(rows),
        slots=numbers.shape[1],
        roots=HOST.address(roots._records),
        values=HOST.address(roots.values),
    )
    solver._line(c.branches_create, ctypes.byref(handle), solver._handle, for_plot)
    try:
        solver._line(
            c.branches_add, handle, HOST.address(rows), ctypes.byref(sweep), HOST.address(numbers)
        )
        yield handle, numbers
    finally:
        solver._line(lambda _: c.branches_free(handle))


def number(solver: "Solver", rows: Any, roots: "Roots") -> None:
    """Gives the roots of a sweep their branches and folds."""
    home = home_of(rows)
    rows = home.numpy(rows).copy()
    with _branches(solver, rows, roots.on_host(), False) as (handle, numbers):
        count, lost = ctypes.c_size_t(), ctypes.c_uint64()
        first = c.branches_folds(handle, ctypes.byref(count), ctypes.byref(lost))
        roots.folds = [
            Stop(
                "fold",
                fold.instance,
                fold.share,
                copy_of(fold.parameters, np.complex128, rows.shape[1]),
                copy_of(fold.values, np.complex128, len(roots.unknowns)),
                fold.real,
            )
            for fold in (c.fold * count.value).from_address(first or 0)
        ]
    roots.branch, roots._origin = home.adopt(numbers), (solver, rows)
    if lost.value:
        warn(f"{lost.value} roots could not be followed, so their branches go on under new numbers")


def plot(
    solver: "Solver", rows: Any, roots: "Roots", against: str | None, unknowns: str | Sequence[str]
) -> Svg:
    across = -1 if against is None else places_of(against, solver.system.parameters, "parameter")
    if np.ndim(across):
        raise InputError(f"{against} has several entries; name the one to plot against")
    places = [
        int(place)
        for name in ([unknowns] if isinstance(unknowns, str) else unknowns)
        for place in np.ravel(places_of(name, roots.unknowns, "unknown"))
    ]
    listed = (ctypes.c_int * len(places))(*places)
    with _branches(solver, rows, roots, True) as (handle, _):
        return Svg(text_of(solver._line, c.branches_plot, handle, across, listed, len(places)))
