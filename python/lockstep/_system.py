"""Systems, and the files that ship with the library."""

import cmath
import itertools
import numbers
import os
import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _sympy
from ._arrays import home_of
from ._calls import Handle, InputError, call, decode, text_of, warn
from ._library import c, offer_nvrtc
from ._limits import Limits
from ._names import vectors_of
from ._proofs import Certificates
from ._roots import Roots
from ._solver import Options, Solver
from ._synth import Designs

if TYPE_CHECKING:
    from typing_extensions import Unpack

_KEPT_SOLVERS = 4


class _Keywords(Options, Limits):
    """Those of `System.solve`."""


class _Handle(Handle):
    """A lockstep_system. Its solvers hold it too, so that it is freed after them."""

    def __init__(self) -> None:
        super().__init__(c.system_free)
        self.name = "<text>"  # what exports call it
        self.has_start_file = False


def _exact_text(name: str, value: Any) -> str:
    """A float stands for its shortest decimal, as it does in a batch."""
    if isinstance(value, numbers.Rational) or not isinstance(value, numbers.Complex):
        return f"({value})"
    z = complex(value)
    if not cmath.isfinite(z):
        raise InputError(f"{name} is not a finite number")
    return f"{z.real!r} + ({z.imag!r})*I" if z.imag else repr(z.real)


class Description:
    """What a system is, without the solvers that it keeps."""

    def __init__(self, handle: _Handle) -> None:
        self._handle = handle
        self.unknowns = self._names(c.UNKNOWNS)
        self._turns = tuple(c.system_turn(handle, k) for k in range(len(self.unknowns)))
        self.parameters = self._names(c.PARAMETERS)
        self.task_columns = self._names(c.TASK_COLUMNS)
        self.givens = self._names(c.GIVENS)
        self._givable = self._names(c.GIVABLE)
        self.joints = self._names(c.JOINTS)
        self.drivers = self._names(c.DRIVERS)
        self.positions: int = c.system_positions(handle)

    def _names(self, which: int) -> tuple[str, ...]:
        count = c.system_count(self._handle, which)
        return tuple(decode(c.system_name(self._handle, which, i)) for i in range(count))

    def __reduce__(self) -> tuple[Any, ...]:
        return System, (self.to_poly().encode(),)

    def _posed_for(self, tasks: Handle, job: Any) -> "Description | None":
        """The system with the equations that these tasks need, if they are not its own."""
        handle = _Handle()
        handle.name = self._handle.name
        constraints = None if self._handle.has_start_file else job.constraints
        call(c.tasks_pose, tasks, self._handle, constraints, job.constraint_count, handle.place)
        return Description(handle) if handle._as_parameter_ else None

    def to_poly(self) -> str:
        """The system as a .poly file that stands alone."""
        return text_of(call, c.system_to_poly, self._handle)


class System(Description):
    """A family of polynomial systems.

    `source` is a file (.poly, Bertini, PHCpack or a bundle), the name of a shipped problem, the
    text of such a file, or SymPy expressions with their `variables` and `parameters`. `start` is
    a file of start roots.
    """

    def __init__(
        self,
        source: Any,
        variables: Any = None,
        parameters: Any = None,
        *,
        start: str | os.PathLike[str] | None = None,
    ) -> None:
        if not isinstance(source, str | bytes | os.PathLike):
            source = _sympy.to_poly(source, variables, parameters)
        elif variables is not None or parameters is not None:
            raise InputError("`variables` and `parameters` go with SymPy expressions, not text")
        handle = _Handle()
        if isinstance(source, str) and {";", "\n"} & set(source) and not os.path.exists(source):
            source = source.encode()
        if isinstance(source, bytes):
            call(c.system_parse, handle.place, source, len(source), handle.name.encode())
        else:
            handle.name = os.fsdecode(source)
            call(c.system_load, handle.place, os.fsencode(source))
        if start is not None:
            call(c.system_load_start, handle, os.fsencode(start))
            handle.has_start_file = True
        self._adopt(handle)
        for message in self._names(c.WARNINGS):
            warn(message)

    def _adopt(self, handle: _Handle) -> None:
        super().__init__(handle)
        self._solvers: dict[str, Solver] = {}
        self._lock = threading.Lock()

    def __repr__(self) -> str:
        return f"<System: {len(self.unknowns)} unknowns, {len(self.parameters)} parameters>"

    def fix(self, values: Mapping[str, Any] | None = None, /, **named: Any) -> "System":
        """The system with those parameters made constants.

        A value is a number, or text such as "1/3" or "cos(pi/5)", and is held exactly. An array
        gives values to all the parameters of an indexed name, and a dictionary takes names such as
        "a[1]". The new system's solvers track only the roots that the smaller family has.
        """
        given = [*({} if values is None else values).items(), *named.items()]
        items = [item for name, value in given for item in self._assignments(str(name), value)]
        handle = _Handle()
        handle.name = self._handle.name
        call(c.system_fix, handle.place, self._handle, ", ".join(items).encode())
        fixed = System.__new__(System)
        fixed._adopt(handle)
        return fixed

    def _assignments(self, name: str, value: Any) -> list[str]:
        array = np.asarray(value, object)
        places = vectors_of(self.parameters).get(name) if array.ndim else None
        names = [name] if places is None else [self.parameters[k] for k in places.flat]
        if array.size != len(names):
            raise InputError(f"{name} takes {len(names)} values, and is given {array.size}")
        if (
            places is not None
            and places.ndim > 1
            and array.ndim > 1
            and array.shape != places.shape
        ):
            raise InputError(f"{name} has the shape {array.shape}, and takes {places.shape}")
        return [f"{own} = {_exact_text(own, x)}" for own, x in zip(names, array.flat, strict=True)]

    def solver(self, **options: "Unpack[Options]") -> Solver:
        """A new solver, which compiles once and can then take any number of batches."""
        return Solver(Description(self._handle), **options)

    def _kept_solver(self, options: dict[str, Any]) -> Solver:
        key = repr(sorted(options.items())) if options else ""
        with self._lock:
            solver = self._solvers.pop(key) if key in self._solvers else self.solver(**options)
            self._solvers[key] = solver
            if len(self._solvers) > _KEPT_SOLVERS:
                del self._solvers[next(iter(self._solvers))]
        return solver

    def solve(
        self,
        parameters: Any = None,
        *,
        digits: int = 0,
        out: Roots | None = None,
        certify: bool = False,
        jacobian: bool = False,
        branches: bool = False,
        **keywords: "Unpack[_Keywords]",
    ) -> Roots:
        """`Solver.solve`, by a solver that is kept for later calls with the same options."""
        options: dict[str, Any] = {**keywords}
        limits = {key: options.pop(key) for key in keywords if key in Limits.__annotations__}
        gpu = home_of(parameters).gpu
        if gpu is not None:
            options.setdefault("gpus", [gpu])
        return self._kept_solver(options).solve(
            parameters,
            digits=digits,
            out=out,
            certify=certify,
            jacobian=jacobian,
            branches=branches,
            **limits,
        )

    def follow(self, path: Any, root: Any, **options: "Unpack[Options]") -> Roots:
        """`Solver.follow`, likewise."""
        return self._kept_solver(dict(options)).follow(path, root)

    def certify(
        self, points: Any, parameters: Any = None, **options: "Unpack[Options]"
    ) -> Certificates:
        """`Solver.certify`, likewise."""
        return self._kept_solver(dict(options)).certify(points, parameters)

    def synth(self, task: Any, **settings: Any) -> Designs:
        """`Solver.synth`, likewise. It takes that method's keywords and a solver's options."""
        options = {key: settings.pop(key) for key in Options.__annotations__ if key in settings}
        return self._kept_solver(options).synth(task, **settings)


class _Shipped(dict[str, str]):
    """Its keys are file names, and a problem is also found by its own name."""

    def _file(self, name: Any) -> Any:
        return f"{name}.poly" if super().__contains__(f"{name}.poly") else name

    def __getitem__(self, name: str) -> str:
        return super().__getitem__(self._file(name))

    def __contains__(self, name: object) -> bool:
        return super().__contains__(self._file(name))

    def get(self, name: str, default: Any = None, /) -> Any:
        return super().get(self._file(name), default)


def shipped() -> dict[str, str]:
    """The text of each shipped problem and example task, by its name or its file's."""
    files = _Shipped()
    for name in itertools.takewhile(bool, map(c.shipped_name, itertools.count())):
        files[decode(name)] = decode(c.shipped_text(name, None))
    return files


def devices() -> str:
    """The devices and compilers found, or why there are none, as lines for people."""
    offer_nvrtc()
    return text_of(call, c.describe_devices)
