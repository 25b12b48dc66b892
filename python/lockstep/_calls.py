"""Calls into the library: failures as exceptions, notes as warnings, and Ctrl-C."""

import ctypes
import functools
import itertools
import logging
import os
import re
import sys
import threading
import warnings
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._evidence import Basis, Evidence
from ._library import c

Progress = Callable[[str, int, int], bool | None]


class Error(Exception):
    """A device, compiler or file let the run down. Also the base of the other errors."""


class InputError(Error, ValueError):
    """A system, value or option is wrong. The message says where."""


class Cancelled(Error):
    """The `progress` function returned False."""


class LockstepWarning(UserWarning):
    """Roots may be missing, or part of the input was passed over."""


@dataclass(frozen=True)
class Summary:
    """The counts and times of a call, as in the command's --summary."""

    device: str
    device_name: str
    interpreted: bool
    instances: int
    complete_instances: int
    paths: int
    retries: int
    diverged: int
    failed: int
    roots: int
    physical: int
    effective: int
    start_seconds: float
    compile_seconds: float
    solve_seconds: float
    certified: int = 0
    excluded: int = 0
    basis: Basis | None = None  #: None if there was no instance, or a root was followed
    missing_share: float = 0.0  #: of the start roots, as far as it is known or estimated


def summary_of(raw: Any, evidence: Evidence | None, certified: int = 0) -> Summary:
    names = Summary.__dataclass_fields__.keys() - {
        "certified",
        "excluded",
        "basis",
        "missing_share",
    }
    values = {
        name: getattr(raw.counts if hasattr(raw.counts, name) else raw, name) for name in names
    }
    values["device"] = "gpu" if raw.device == c.DEVICE_GPU else "cpu"
    values["device_name"] = decode(raw.device_name)
    if evidence is None:
        return Summary(**values)
    basis = evidence.basis if raw.counts.instances else None
    return Summary(
        **values,
        certified=certified,
        excluded=evidence.excluded,
        basis=basis,
        missing_share=evidence.missing_share,
    )


def decode(text: bytes) -> str:
    return text.decode(errors="replace")


def warn(message: str) -> None:
    """Warns at the first caller outside this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, LockstepWarning, stacklevel=level)


def call(function: Any, *arguments: Any) -> None:
    """Calls a function whose last argument is the error."""
    error = c.error()
    if function(*arguments, ctypes.byref(error)):
        raise _exception_of(error)


def _exception_of(error: Any) -> Exception:
    """The library's messages count instances as files do, and Python counts as arrays do."""
    message = decode(error.message)
    if found := re.fullmatch(
        r"(instance|row) (\d+)( of the path|) \(counting from 1\)(: .*)", message
    ):
        message = f"{found[1]} {int(found[2]) - 1}{found[3]} (counting from 0){found[4]}"
        if found[1] == "instance":
            message += "; skip_nonfinite=True solves the others"
    kinds = {c.BAD_INPUT: InputError, c.NO_MEMORY: MemoryError, c.CANCELLED: Cancelled}
    failure: Exception = kinds.get(error.status, Error)(message)
    return failure


def text_of(caller: Callable[..., None], function: Any, *arguments: Any) -> str:
    """The text that a function returns through its last argument before the error."""
    text = ctypes.c_char_p()
    caller(function, *arguments, ctypes.byref(text))
    try:
        return decode(text.value or b"")
    finally:
        c.free(text)


def on_collection(owner: object, release: Callable[..., None], *arguments: Any) -> None:
    """Not at exit too, when a daemon thread may still be using what would be released."""
    finalizer: Any = weakref.finalize(owner, release, *arguments)
    finalizer.atexit = False


class Handle:
    """An object of the library, which `release` frees. It keeps alive what it `needs`."""

    def __init__(self, release: Callable[..., None], *needs: Any) -> None:
        self._as_parameter_ = ctypes.c_void_p()
        self.place = ctypes.byref(self._as_parameter_)  # for the call that makes it
        self._needs = needs
        on_collection(self, release, self._as_parameter_)


def copy_of(address: int | None, dtype: DTypeLike, *shape: int) -> NDArray[Any]:
    array = np.zeros(shape, dtype)
    if address and array.size:
        ctypes.memmove(array.ctypes.data, address, array.nbytes)
    return array


def set_callback(structure: Any, field: str, function: Callable[..., Any]) -> None:
    setattr(structure, field, dict(structure._fields_)[field](function))


def choice(name: str, value: str, prefix: str) -> int:
    """The constant that a word such as "total-degree" stands for."""
    known = {
        key[len(prefix) :].lower().replace("_", "-"): number
        for key, number in vars(c).items()
        if key.startswith(prefix) and key not in ("NO_MEMORY", "NO_ROOT")
    }
    if value not in known:
        raise InputError(f"{name} takes {', '.join(map(repr, known))}; not {value!r}")
    return int(known[value])


def whole(name: str, value: Any, least: int = 0, most: int = 2**31 - 1) -> int:
    """Checks an integer, which ctypes would wrap round in silence."""
    if not isinstance(value, int | float | np.integer) or not least <= value <= most or value % 1:
        raise InputError(f"{name} must be a whole number from {least} to {most}, not {value!r}")
    return int(value)


class Line:
    """One solver's calls, one at a time, and what the library says during them.

    Python handles signals on the main thread alone, and cannot raise through C. So a call from
    that thread runs on another, while the main one waits and can be interrupted. Handing it over
    takes far longer than solving a small instance, so a `brief` call stays on its own thread.
    """

    def __init__(self, progress: Progress | None) -> None:
        self._progress = progress
        self._lock = threading.Lock()
        self._helpers: dict[int, ThreadPoolExecutor] = {}  # by process: threads do not fork
        self._warnings: list[str] = []
        self._failure: BaseException | None = None

    def note(self, _context: Any, is_warning: bool, text: bytes) -> None:
        if is_warning:
            self._warnings.append(decode(text))
        else:
            logging.getLogger("lockstep").info("%s", decode(text))

    def listener(self) -> Any:
        listener = c.listener()
        set_callback(listener, "note", self.note)
        return listener

    def progress(self, _context: Any, stage: bytes, done: int, total: int) -> bool:
        return self.guard(self._progress or (lambda *_: True), decode(stage), done, total)

    def _watch(self) -> Iterator[bool]:
        """Says whether to go on. Ctrl-C is raised as Python is next entered, which in a function is
        before any `try`. A generator resumes inside its own."""
        try:
            while True:
                yield self._failure is None
        except GeneratorExit:
            raise
        except BaseException as interruption:
            self._failure = interruption

    def set_progress(self, options: Any) -> None:
        if self._progress:
            set_callback(options, "progress", self.progress)
            return
        answers = itertools.chain.from_iterable(iter(self._watch, None))
        next(answers)
        options.watch = ctypes.CFUNCTYPE(ctypes.c_bool)(functools.partial(next, answers))
        options.progress = ctypes.cast(options.watch, dict(options._fields_)["progress"])

    def guard(self, function: Callable[..., Any], *arguments: Any) -> bool:
        """Runs a callback, keeps what it raises for the caller, and says whether to go on."""
        try:
            return self._failure is None and function(*arguments) not in (False,)
        except BaseException as failure:
            self._failure = failure
            return False

    def _call_aside(self, function: Any, *arguments: Any) -> None:
        if os.getpid() not in self._helpers:
            self._helpers = {os.getpid(): ThreadPoolExecutor(1, "lockstep")}
        future = self._helpers[os.getpid()].submit(call, function, *arguments)
        # The library is writing to the caller's arrays, so this must outwait it.
        while not future.done():
            try:
                wait([future], timeout=0.1)
            except BaseException as interruption:
                self._failure = interruption
        future.result()

    def __call__(self, function: Any, *arguments: Any, brief: bool = False) -> None:
        with self._lock:
            stays = brief and not self._progress
            try:
                if stays or threading.current_thread() is not threading.main_thread():
                    call(function, *arguments)
                else:
                    self._call_aside(function, *arguments)
            except Error:
                if self._failure is None:
                    raise
            finally:
                failure, self._failure = self._failure, None
                said, self._warnings = self._warnings, []
        if failure is not None:
            raise failure
        for message in said:
            warn(message)
