"""Parameters in, and roots out."""

import ctypes
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _following
from ._arrays import HOST, Host, home_of
from ._calls import InputError, Summary, copy_of, decode, set_callback, summary_of, warn, whole
from ._evidence import Evidence
from ._library import c
from ._limits import LeftOut, has_masked_cells, limits_of, with_gaps
from ._names import rows_of
from ._proofs import Certificates, Tally
from ._roots import Roots

if TYPE_CHECKING:
    from ._solver import Solver


class _Solve:
    """One call of the library within its limits, and what that says of it."""

    certified = 0

    def __init__(self, solver: "Solver", function: Any, limits: Mapping[str, Any]) -> None:
        self._limited, self._evidence = solver._limited, Evidence(function)
        self._limits = limits_of(limits, solver.system.unknowns) if limits else None
        self._left_out = c.left_out() if limits else None
        self.raw = c.summary()

    def __call__(self, handle: Any, *arguments: Any) -> int:
        """Stands in for the function, so that no other thread's limits come between."""
        if self._limits is not self._limited[0]:
            if status := c.solver_limit(handle, self._limits, arguments[-1]):
                return int(status)
            self._limited[0] = self._limits
        status = self._evidence(handle, *arguments)
        if self._left_out:
            c.solver_left_out(handle, ctypes.byref(self._left_out))
        return status

    def report(self) -> tuple[Summary, LeftOut]:
        names = LeftOut.__dataclass_fields__ if self._left_out else ()
        left_out = LeftOut(**{name: getattr(self._left_out, name) for name in names})
        return summary_of(self.raw, self._evidence, self.certified), left_out

    def warn(self) -> None:
        """The caller who set a budget, or asked to skip rows, expects what follows from that."""
        counts, left = self.raw.counts, self._left_out
        short = counts.instances - counts.complete_instances
        if short and (short := short - (left.skipped if left else 0)):
            cause = " within the budget" if left and left.over_budget else ""
            warn(
                f"{short} of {counts.instances} instances may be missing a root{cause}; "
                "`failed` says which"
            )


def _arrays_of(home: Host, rows: Any, roots: Roots) -> Any:
    address = home.address
    return ctypes.byref(
        c.arrays(
            len(rows),
            home.gpu is not None,
            address(rows),
            address(roots._outcomes),
            address(roots._records),
            address(roots.values),
        )
    )


def _solve_into(solver: "Solver", home: Host, rows: Any, out: Roots | None, call: _Solve) -> Roots:
    if out is None:
        out = solver._new_roots(home, len(rows), solver.slots)
    elif (tuple(out.values.shape), type(out.values), home_of(out.values).gpu) != (
        (len(rows), solver.slots, len(solver.system.unknowns)),
        type(rows),
        home.gpu,
    ):
        raise InputError("`out` must come from a batch of the same system, size and device")
    else:
        out._clear()
    home.synchronise()
    solver._call_often(
        call, len(rows), _arrays_of(home, rows, out), ctypes.byref(call.raw), kind=c.solve_arrays
    )
    return out


def _solve_delivered(solver: "Solver", batch: Any, certify: bool, call: _Solve) -> Roots:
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
    proofs = ctypes.byref(tally.proofs) if certify else None
    solver._call(call, ctypes.byref(batch), proofs, ctypes.byref(call.raw))
    slots = max((part[2].shape[1] for part in parts), default=0)
    out = solver._new_roots(HOST, batch.count, slots)
    out._records[...], out.values[...] = 0, 0
    digits = np.full((*out.values.shape, 2), "", object)
    certificates = np.zeros((batch.count, slots, 2), np.uint8)
    for first, outcomes, records, values, texts, proved in parts:
        place = np.s_[first : first + len(records), : records.shape[1]]
        out._outcomes[place[0]], out._records[place] = outcomes, records
        out.values[place], digits[place], certificates[place] = values, texts, proved
    call.certified = tally.certified
    out.digits = digits if batch.digits else None
    if certify:
        out.certificates = Certificates(certificates)
        out.certified = out.certificates.certified
        tally.warn(call.raw.counts.roots)
    return out


def _differentiate(solver: "Solver", home: Host, rows: Any, roots: Roots) -> Any:
    jacobian = home.empty((*roots.values.shape, rows.shape[1]), "complex128")
    home.synchronise()
    arrays, slots = _arrays_of(home, rows, roots), roots.values.shape[1]
    solver._call_often(c.differentiate, len(rows), arrays, slots, home.address(jacobian))
    return jacobian


def _check_request(parameters: Any, home: Host, out: Any, digits: int, certify: bool) -> None:
    if (digits or isinstance(parameters, str)) and (out is not None or home.gpu is not None):
        raise InputError("digits and exact values go with neither `out` nor arrays on a GPU")
    if certify and (out is not None or home.gpu is not None):
        raise InputError("certifying goes with neither `out` nor arrays on a GPU")


def solve(
    solver: "Solver",
    parameters: Any,
    digits: int,
    out: Roots | None,
    certify: bool,
    jacobian: bool,
    branches: bool,
    limits: Mapping[str, Any],
) -> Roots:
    digits, home = digits if digits == 0 else whole("digits", digits), home_of(parameters)
    names, exact = solver.system.parameters, isinstance(parameters, str)
    # Without parameters, the slots needed are known only after solving.
    delivered = digits or certify or exact or not (names or out is not None)
    call = _Solve(solver, c.solve_certified if delivered else c.solve_arrays, limits)
    if delivered:
        _check_request(parameters, home, out, digits, certify)
    if home.gpu is not None and home.gpu != solver._first_gpu:
        raise InputError(f"the parameters lie on GPU {home.gpu}, where this solver does not work")
    if exact and (jacobian or branches):
        raise InputError(
            "`jacobian` and `branches` need the parameters as numbers, and not as text"
        )
    if parameters is None and (own := c.system_instance(solver.system._handle)):
        parameters = copy_of(own, np.complex128, 1, len(names))
    if limits.get("skip_nonfinite"):
        parameters = with_gaps(parameters)
    elif has_masked_cells(parameters):
        warn(
            "masked cells are solved with the numbers under them; `skip_nonfinite` skips their rows"
        )
    with home.current():
        rows: Any = None if exact else rows_of(home, parameters, names)
        if exact:
            batch = c.batch(count=1, assignments=parameters.encode(), digits=digits)
            roots = _solve_delivered(solver, batch, certify, call)
        elif delivered:
            batch = c.batch(count=len(rows), parameters=home.address(rows), digits=digits)
            roots = _solve_delivered(solver, batch, certify, call)
        else:
            roots = _solve_into(solver, home, rows, out, call)
        roots._report = call.report
        if jacobian:
            roots.jacobian = _differentiate(solver, home, rows, roots)
        if branches:
            _following.number(solver, rows, roots)
    call.warn()
    return roots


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
        rows = rows_of(HOST, parameters, names)
        if len(rows) != 1:
            raise InputError(f"the points belong to one instance, and there are {len(rows)}")
        given.parameters = rows.ctypes.data
    records = np.zeros((len(values), 2), np.uint8)
    solver._call(c.certify, ctypes.byref(given), records.ctypes.data, None)
    return Certificates(records)
