"""Parameters in, and roots out."""

import ctypes
import enum
import operator
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ._arrays import Host, home_of
from ._calls import InputError, Summary, copy_of, decode, set_callback, summary_of, whole
from ._evidence import Evidence
from ._library import c
from ._proofs import Certificates, Tally

if TYPE_CHECKING:
    from ._solver import Solver


class Kind(enum.IntEnum):
    """What a slot of `Roots` holds."""

    NONE = c.NO_ROOT
    REGULAR = c.REGULAR
    SINGULAR = c.SINGULAR
    NONISOLATED = c.NONISOLATED


class Roots:
    """The roots of a batch, in arrays of the same library and device as its parameters.

    Every instance has the same number of slots, and some may be empty. `roots[i]` is the array of
    instance i's roots alone, one a row.
    """

    values: Any  #: complex128 [instances, slots, unknowns]
    kind: Any  #: [instances, slots], each a `Kind`; 0 in an empty slot
    real: Any  #: [instances, slots]: the imaginary parts are within the root's error
    multiplicity: Any  #: [instances, slots]
    residual: Any  #: [instances, slots]
    count: Any  #: [instances]: distinct isolated roots
    real_count: Any  #: [instances]
    diverged: Any  #: [instances]: paths that went to infinity
    failed: Any  #: [instances]: paths unaccounted for; the instance is complete if this is 0
    digits: Any = None  #: text [instances, slots, unknowns, (re, im)], if digits were asked for
    certified: Any = None  #: [instances, slots], if certifying was asked for
    certificates: Certificates | None = None  #: likewise, and says more
    summary: Summary

    def __init__(self, home: Host, unknowns: Sequence[str], instances: int, slots: int) -> None:
        self.unknowns = tuple(unknowns)
        self.values = home.empty((instances, slots, len(unknowns)), "complex128")
        self._records = home.empty((instances, slots, ctypes.sizeof(c.root)), "uint8")
        self._outcomes = home.empty((instances, 4), "int32")
        self.count, self.real_count, self.diverged, self.failed = (
            self._outcomes[:, k] for k in range(4)
        )
        self.residual = home.view(self._records, "float64")[..., c.root.residual.offset // 8]
        self.multiplicity = home.view(self._records, "int32")[..., c.root.multiplicity.offset // 4]
        self.kind = self._records[..., c.root.kind.offset]
        flag = "bool" if hasattr(self._records, "is_cuda") else "bool_"
        self.real = home.view(self._records, flag)[..., c.root.real.offset]

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, instance: int) -> Any:
        instance = operator.index(instance)
        return self.values[instance][self.kind[instance] != 0]

    def __iter__(self) -> Iterator[Any]:
        return (self[instance] for instance in range(len(self)))

    def __repr__(self) -> str:
        return f"<Roots: {self.summary.roots} in {len(self)} instances>"


def _from_columns(columns: Any, names: Sequence[str]) -> Any:
    """Takes a dictionary or a data frame. A missing z' is the conjugate of z."""
    given = {str(key): columns[key] for key in columns.keys()}

    def column(name: str) -> Any:
        if name in given:
            return np.asarray(given[name])
        if f"{name}_re" in given and f"{name}_im" in given:
            return column(f"{name}_re") + 1j * column(f"{name}_im")
        if name.endswith("'"):
            return column(name[:-1]).conj()
        raise InputError(f"there is no value for the parameter {name}")

    return np.stack(np.broadcast_arrays(*map(column, names)), axis=-1) if names else None


def _parameter_rows(home: Host, values: Any, names: Sequence[str]) -> Any:
    if hasattr(values, "keys"):
        values = _from_columns(values, names)
    if values is None and names:
        raise InputError(f"the system has parameters, such as {names[0]}, but no values")
    try:
        rows = home.complex([] if values is None else values)
    except (TypeError, ValueError) as failure:
        raise InputError(f"the parameters are not an array of numbers: {failure}") from None
    if rows.ndim == 1 and (len(rows) == len(names) or len(names) == 1):
        rows = rows[:, None] if len(names) == 1 else rows[None]
    if rows.ndim != 2 or rows.shape[1] != len(names):
        raise InputError(
            f"the parameters have the shape {tuple(rows.shape)}, and the system takes "
            f"(instances, {len(names)})"
        )
    return rows


def _solve_into(solver: "Solver", home: Host, rows: Any, out: Roots | None) -> Roots:
    shape = (len(rows), solver.slots, len(solver.system.unknowns))
    if out is None:
        out = Roots(home, solver.system.unknowns, *shape[:2])
    elif (tuple(out.values.shape), type(out.values), home_of(out.values).gpu) != (
        (shape, type(rows), home.gpu)
    ):
        raise InputError("`out` must come from a batch of the same system, size and device")
    arrays = c.arrays(
        count=len(rows),
        on_gpu=home.gpu is not None,
        parameters=home.address(rows),
        outcomes=home.address(out._outcomes),
        roots=home.address(out._records),
        values=home.address(out.values),
    )
    summary, evidence = c.summary(), Evidence(c.solve_arrays)
    home.synchronise()
    solver._call(evidence, ctypes.byref(arrays), ctypes.byref(summary))
    out.summary, out.digits = summary_of(summary, evidence), None
    out.certified = out.certificates = None
    return out


def _solve_delivered(solver: "Solver", batch: Any, certify: bool) -> Roots:
    """For exact values, digits and proofs, which arrays do not take."""
    unknowns = solver.system.unknowns
    parts: list[tuple[int, Any, Any, Any, Any, Any]] = []
    tally = Tally()

    def keep(address: int) -> None:
        r = c.roots.from_address(address)
        shape = (r.count, r.slots, len(unknowns))
        texts = copy_of(r.digits, np.uintp, *shape, 2)
        parts.append(
            (
                r.first,
                copy_of(r.outcomes, np.int32, r.count, 4),
                copy_of(r.roots, np.uint8, r.count, r.slots, ctypes.sizeof(c.root)),
                copy_of(r.values, np.complex128, *shape),
                np.reshape(
                    [decode(ctypes.string_at(int(t))) if t else "" for t in texts.flat], texts.shape
                ),
                tally.take(r.count, r.slots),
            )
        )

    set_callback(batch, "deliver", lambda _, address: solver._line.guard(keep, address))
    summary, evidence = c.summary(), Evidence(c.solve_certified)
    proofs = ctypes.byref(tally.proofs) if certify else None
    solver._call(evidence, ctypes.byref(batch), proofs, ctypes.byref(summary))
    slots = max((part[2].shape[1] for part in parts), default=0)
    out = Roots(Host(), unknowns, batch.count, slots)
    out._records[...], out.values[...] = 0, 0
    digits = np.full((*out.values.shape, 2), "", object)
    certificates = np.zeros((batch.count, slots, 2), np.uint8)
    for first, outcomes, records, values, texts, proved in parts:
        place = np.s_[first : first + len(records), : records.shape[1]]
        out._outcomes[place[0]], out._records[place] = outcomes, records
        out.values[place], digits[place], certificates[place] = values, texts, proved
    out.summary = summary_of(summary, evidence, tally.certified)
    out.digits = digits if batch.digits else None
    if certify:
        out.certificates = Certificates(certificates)
        out.certified = out.certificates.certified
        tally.warn(out.summary.roots)
    return out


def solve(
    solver: "Solver", parameters: Any, digits: int, out: Roots | None, certify: bool
) -> Roots:
    digits, home = whole("digits", digits), home_of(parameters)
    if (digits or isinstance(parameters, str)) and (out is not None or home.gpu is not None):
        raise InputError("digits and exact values go with neither `out` nor arrays on a GPU")
    if certify and (out is not None or home.gpu is not None):
        raise InputError("certifying goes with neither `out` nor arrays on a GPU")
    if isinstance(parameters, str):
        batch = c.batch(count=1, assignments=parameters.encode(), digits=digits)
        return _solve_delivered(solver, batch, certify)
    if home.gpu not in (None, solver._first_gpu):
        raise InputError(f"the parameters lie on GPU {home.gpu}, where this solver does not work")
    names = solver.system.parameters
    own = c.system_instance(solver.system._handle)
    if parameters is None and own:
        parameters = copy_of(own, np.complex128, 1, len(names))
    with home.current():
        rows = _parameter_rows(home, parameters, names)
        # Without parameters, the slots needed are known only after solving.
        if digits or certify or not (names or out is not None):
            batch = c.batch(count=len(rows), parameters=home.address(rows), digits=digits)
            return _solve_delivered(solver, batch, certify)
        return _solve_into(solver, home, rows, out)


def certify(solver: "Solver", points: Any, parameters: Any) -> Certificates:
    unknowns, names = solver.system.unknowns, solver.system.parameters
    try:
        values = np.ascontiguousarray(points, np.complex128)
    except (TypeError, ValueError) as failure:
        raise InputError(f"the points are not an array of numbers: {failure}") from None
    if values.ndim != 2 or values.shape[1] != len(unknowns):
        raise InputError(
            f"the points have the shape {values.shape}, and the system takes "
            f"(points, {len(unknowns)})"
        )
    given = c.points(count=len(values), values=values.ctypes.data)
    if isinstance(parameters, str):
        given.assignments = parameters.encode()
    elif parameters is None:
        given.parameters = c.system_instance(solver.system._handle)
    else:
        rows = _parameter_rows(Host(), parameters, names)
        if len(rows) != 1:
            raise InputError(f"the points belong to one instance, and there are {len(rows)}")
        given.parameters = rows.ctypes.data
    records = np.zeros((len(values), 2), np.uint8)
    solver._call(c.certify, ctypes.byref(given), records.ctypes.data, None)
    return Certificates(records)
