"""Solvers and their options."""

import ctypes
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from . import _following, _solving, _synth
from ._arrays import Host
from ._calls import (
    Handle,
    Line,
    Progress,
    call,
    choice,
    on_collection,
    set_callback,
    text_of,
    warn,
    whole,
)
from ._evidence import Estimate
from ._library import c, offer_nvrtc
from ._limits import Limits
from ._proofs import Certificates, Tally
from ._roots import Roots

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._system import Description

# A call with no more rows than this is brief, once one of its kind has compiled what it needs.
_BRIEF_ROWS = 1024


class Options(TypedDict, total=False):
    """The keywords of a solver. Each means what the command's option of that name does."""

    device: Literal["auto", "gpu", "cpu"]
    gpus: Sequence[int]
    threads: int
    seed: int
    steps: int
    corrections: int
    rounds: int
    chunk: int
    method: Literal["auto", "total-degree", "multihomogeneous", "monodromy", "polyhedral"]
    expect: int
    disable: Iterable[str]
    cache: str | os.PathLike[str]
    progress: Progress  #: called with (stage, done, total); returning False stops the call


def _options(given: Mapping[str, Any], line: Line) -> Any:
    for name in given.keys() - Options.__annotations__.keys():
        raise TypeError(f"there is no option {name!r}")
    gpus = [whole("gpus", number) for number in given.get("gpus", ())]
    disable = given.get("disable", ())
    names = set(disable.split(",") if isinstance(disable, str) else disable)
    o = c.options(
        device=choice("device", given.get("device", "gpu" if gpus else "auto"), "DEVICE_"),
        method=choice("method", given.get("method", "auto"), "METHOD_"),
        disabled=sum(choice("disable", name, "NO_") for name in names),
        expected=whole("expect", given.get("expect", 0)),
        gpu_count=len(gpus),
        **{key: whole(key, given.get(key, 0)) for key in ("threads", "steps", "rounds")},
        **{key: whole(key, given.get(key, 0), most=2**64 - 1) for key in ("seed", "chunk")},
    )
    if "corrections" in given:
        o.corrections = whole("corrections", given["corrections"]) or -1
    if "cache" in given:
        o.cache = os.fsencode(given["cache"])
    o.kept = (ctypes.c_int * len(gpus))(*gpus)
    o.gpus = ctypes.addressof(o.kept)
    set_callback(o, "note", line.note)
    line.set_progress(o)
    return o


def _free(handle: Any, _options: Any, _system: Any, owner: int) -> None:
    # A forked child has none of the solver's threads, and cannot use CUDA.
    if os.getpid() == owner:
        c.solver_free(handle)


def _restored(system: "Description", options: Any) -> "Solver":
    return Solver(system, **options)


class Solver:
    """A system compiled for one set of options. Threads that share a solver take turns."""

    def __init__(self, system: "Description", **options: "Unpack[Options]") -> None:
        self.system, self._options = system, options
        self._line = Line(options.get("progress"))
        self._handle = ctypes.c_void_p()
        o = _options(options, self._line)
        self._first_gpu = None if o.device == c.DEVICE_CPU else [*o.kept, 0][0]
        self._slots: int | None = None
        self._limited: list[Any] = [None]  # the limits that the library was last given
        self._warm: set[int] = set()  # the kinds of call that it has made
        self._posed: Solver | None = None  # for the last task that needed other equations
        if o.device != c.DEVICE_CPU:
            offer_nvrtc()
        call(c.solver_create, ctypes.byref(self._handle), system._handle, ctypes.byref(o))
        on_collection(self, _free, self._handle, o, system._handle, os.getpid())

    def _call(self, function: Any, *arguments: Any) -> None:
        self._line(function, self._handle, *arguments)

    def _call_often(self, function: Any, rows: int, *arguments: Any, kind: Any = None) -> None:
        key = id(kind or function)
        brief = rows <= _BRIEF_ROWS and key in self._warm
        self._line(function, self._handle, *arguments, brief=brief)
        self._warm.add(key)

    def _new_roots(self, home: Host, instances: int, slots: int) -> Roots:
        roots = Roots(home, self.system.unknowns, instances, slots)
        roots._turns = self.system._turns
        return roots

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy finds start roots and kernels in the cache. `progress` stays in this process."""
        options = {name: value for name, value in self._options.items() if name != "progress"}
        return _restored, (self.system, options)

    def _for_tasks(self, tasks: Handle, job: Any) -> "Solver":
        system, kept = self.system._posed_for(tasks, job), self._posed
        if not system:
            return self
        if not kept or kept.system.to_poly() != system.to_poly():
            kept = self._posed = Solver(system, **self._options)
        return kept

    @property
    def slots(self) -> int:
        """The places for roots that each instance has. Start roots are found if need be."""
        if self._slots is None:
            slots = ctypes.c_size_t()
            self._call(c.solver_slots, ctypes.byref(slots))
            self._slots = slots.value
        return self._slots

    def check(self, arch: str | None = None) -> str:
        """What `lockstep check` prints."""
        if arch:
            offer_nvrtc()
        return text_of(self._call, c.check, arch.encode() if arch else None)

    def start(self, *, certify: bool = False) -> str:
        """Generic start parameters and their roots, as a `start` block.

        With `certify`, it warns unless every root is proved.
        """
        if not certify:
            return text_of(self._call, c.start)
        roots, tally = ctypes.c_uint64(), Tally()
        counts = ctypes.byref(roots), ctypes.byref(tally.proofs)
        block = text_of(
            lambda function, text: self._call(function, text, *counts), c.start_certified
        )
        tally.take(0)
        tally.warn(roots.value)
        return block

    def save_start(self, path: str | os.PathLike[str]) -> None:
        """Writes the start roots in the binary form, which `System(..., start=path)` loads."""
        self._call(c.start_find, None, None)
        with open(path, "wb") as file:

            def write(address: int, length: int) -> None:
                file.write((ctypes.c_char * length).from_address(address))

            output = c.start_output(binary=True)
            set_callback(output, "write", lambda _, *piece: self._line.guard(write, *piece))
            self._call(c.start_write, ctypes.byref(output))

    def estimate(self) -> Estimate:
        """How many start roots there are, without finding them all."""
        raw = c.estimate()
        self._call(c.start_estimate, ctypes.byref(raw))
        return Estimate(raw.roots, raw.least, raw.most, raw.sampled, raw.seconds)

    def certify(self, points: Any, parameters: Any = None) -> Certificates:
        """Proves which rows of `points` are distinct regular roots of one instance.

        `parameters` is as for `solve`. Nothing is solved, so the points may come from anywhere.
        """
        return _solving.certify(self, points, parameters)

    def compile(
        self, name: str | None = None, *, bundle: bool = False, arch: Sequence[str] = ()
    ) -> dict[str, bytes]:
        """The files that `lockstep compile` writes, by name."""
        files: dict[str, bytes] = {}
        names = [text.encode() for text in (arch.split(",") if isinstance(arch, str) else arch)]
        listed = (ctypes.c_char_p * len(names))(*names)
        job = c.compilation(
            name=None if name is None else name.encode(),
            bundle=bundle,
            architectures=ctypes.addressof(listed),
            architecture_count=len(names),
        )

        def keep(file: bytes, address: int, length: int) -> None:
            files[file.decode()] = ctypes.string_at(address, length)

        if names:
            offer_nvrtc()
        set_callback(job, "deliver", lambda _, *file: self._line.guard(keep, *file))
        self._call(c.compile, ctypes.byref(job))
        return files

    def solve(
        self,
        parameters: Any = None,
        *,
        digits: int = 0,
        out: Roots | None = None,
        certify: bool = False,
        jacobian: bool = False,
        branches: bool = False,
        **limits: "Unpack[Limits]",
    ) -> Roots:
        """The roots of a batch of instances.

        `parameters` is an array [instances, parameters] or one row of it, a dictionary or data
        frame with a column for each parameter, or exact values such as "a=1/3, b=2+I". A CuPy or
        PyTorch array on a GPU is read where it lies, and its roots stay there. `out` is an earlier
        result whose arrays are to be filled again. `certify` proves each regular root, `jacobian`
        gives its derivatives by the parameters, and `branches` numbers it by following each
        instance's roots to the next.
        """
        return _solving.solve(self, parameters, digits, out, certify, jacobian, branches, limits)

    def follow(self, path: Any, root: Any) -> Roots:
        """One root along rows of parameters, with an instance for each row and one slot.

        `path` is as the parameters of `solve`, and `root` is at or near a root of its first row.
        The root never changes branch. If it stops short, as at a fold, there is a warning, `stop`
        says where, and the later rows hold NaN.
        """
        return _following.follow(self, path, root)

    def synth(self, task: Any, **settings: "Unpack[_synth.Settings]") -> _synth.Designs:
        """Linkages for a task.

        `task` is a CSV file, a shipped task's name, a dictionary or data frame with the columns of
        a task file, or an array [positions, columns] or [tasks, positions, columns].
        """
        designs = _synth.synth(self, task, settings)
        if short := len(designs.incomplete):
            total = designs.summary.instances
            warn(f"{short} of {total} tasks may be missing a design; `incomplete` lists them")
        return designs
