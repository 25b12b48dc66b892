"""The roots of a batch, and the ways to read them."""

import ctypes
import enum
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _following, _table
from ._arrays import HOST, Host, home_of
from ._calls import InputError, Summary
from ._library import c
from ._limits import LeftOut
from ._names import places_of, rows_of
from ._proofs import Certificates

if TYPE_CHECKING:
    from ._solver import Solver

_RECORD_BYTES = ctypes.sizeof(c.root)


class Kind(enum.IntEnum):
    """What a slot of `Roots` holds."""

    NONE = c.NO_ROOT
    REGULAR = c.REGULAR
    SINGULAR = c.SINGULAR
    NONISOLATED = c.NONISOLATED


class Roots:
    """The roots of a batch, in arrays of the same library and device as its parameters.

    Every instance has the same number of slots, and some may be empty. `roots[i]` is the array of
    instance i's roots alone, one a row, and `roots.real_roots(i)` that of its real ones.
    `roots["x"]` is the unknown x in every slot.
    """

    values: Any  #: complex128 [instances, slots, unknowns]
    digits: Any = None  #: text [instances, slots, unknowns, (re, im)], if digits were asked for
    certified: Any = None  #: [instances, slots], if certifying was asked for
    certificates: Certificates | None = None  #: likewise, and says more
    jacobian: Any = None  #: [instances, slots, unknowns, parameters], if it was asked for
    branch: Any = None  #: [instances, slots], from 1, if branches were asked for; 0 for no branch
    folds: Sequence[_following.Stop] = ()  #: those of the branches, or that of a followed root
    stop: _following.Stop | None = None  #: where a followed root stopped short

    _turns: Sequence[float] = ()  # a whole turn for each unknown that is an angle, and 0 for others
    _origin: tuple["Solver", Any] | None = None  # with the parameters, for a plot
    _report: Callable[[], tuple[Summary, LeftOut]]

    # A small call would spend most of its time on views and summaries that nobody reads, so each is
    # made on first use.
    def __init__(self, home: Host, unknowns: Sequence[str], instances: int, slots: int) -> None:
        self.unknowns = tuple(unknowns)
        self.values = home.empty((instances, slots, len(unknowns)), "complex128")
        self._records = home.empty((instances, slots, _RECORD_BYTES), "uint8")
        self._outcomes = home.empty((instances, 4), "int32")

    def _clear(self) -> None:
        """Forgets all but the arrays, which are to be filled again."""
        for name in "digits certified certificates jacobian branch folds stop _origin".split():
            self.__dict__.pop(name, None)
        for name in "summary", "left_out", "skipped", "left_out_count":
            self.__dict__.pop(name, None)

    def _field(self, field: Any, dtype: str) -> Any:
        home = home_of(self._records, anywhere=True)
        return home.view(self._records, dtype)[..., field.offset // field.size]

    @cached_property
    def kind(self) -> Any:
        """[instances, slots], each a `Kind`; 0 in an empty slot."""
        return self._records[..., c.root.kind.offset]

    @cached_property
    def real(self) -> Any:
        """A mask [instances, slots]: the imaginary parts are within the root's error."""
        return self._field(c.root.real, "bool")

    @cached_property
    def multiplicity(self) -> Any:
        """[instances, slots]"""
        return self._field(c.root.multiplicity, "int32")

    @cached_property
    def residual(self) -> Any:
        """[instances, slots]"""
        return self._field(c.root.residual, "float64")

    @cached_property
    def count(self) -> Any:
        """[instances]: distinct isolated roots."""
        return self._outcomes[:, 0]

    @cached_property
    def real_count(self) -> Any:
        """[instances]"""
        return self._outcomes[:, 1]

    @cached_property
    def diverged(self) -> Any:
        """[instances]: paths that went to infinity."""
        return self._outcomes[:, 2]

    @cached_property
    def failed(self) -> Any:
        """[instances]: paths unaccounted for. The instance is complete if this is 0."""
        return self._outcomes[:, 3]

    @cached_property
    def left_out_count(self) -> Any:
        """[instances]: roots that the limits left out."""
        why = self._records[..., c.root.reserved.offset]
        return ((why == c.OMITTED_NOT_REAL) | (why == c.OMITTED_OUT_OF_BOUNDS)).sum(1)

    @cached_property
    def skipped(self) -> Any:
        """[instances]: whether `skip_nonfinite` left it unsolved."""
        return (self._records[..., c.root.reserved.offset] == c.OMITTED_INSTANCE).any(1)

    @cached_property
    def summary(self) -> Summary:
        """The device, counts and times of the call."""
        return self._report()[0]

    @cached_property
    def left_out(self) -> LeftOut:
        """What the limits of the call left out, in all."""
        return self._report()[1]

    def __getstate__(self) -> dict[str, Any]:
        views = "kind real multiplicity residual count real_count diverged failed".split()
        state = {**vars(self), "summary": self.summary, "left_out": self.left_out}
        return {name: value for name, value in state.items() if name not in (*views, "_report")}

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, key: Any) -> Any:
        """An instance's roots, an unknown in every slot, or with `[i, "x"]` both."""
        if isinstance(key, tuple) and len(key) == 2 and not hasattr(key[1], "__index__"):
            return self._named(self[operator.index(key[0])], key[1])
        if isinstance(key, str) or getattr(key, "is_Symbol", False):
            return self._named(self.values, key)
        instance = operator.index(key)
        return self.values[instance][self.kind[instance] != 0]

    def _named(self, values: Any, name: Any) -> Any:
        return values[..., places_of(str(name), self.unknowns, "unknown")]

    def __iter__(self) -> Iterator[Any]:
        return (self[instance] for instance in range(len(self)))

    def real_roots(self, instance: int | None = None) -> Any:
        """The real roots of an instance as floats, one a row. A batch of one needs no number."""
        if instance is None and len(self) != 1:
            raise InputError(f"there are {len(self)} instances, so say which, as in real_roots(0)")
        instance = operator.index(instance or 0)
        return self.values[instance][self.real[instance]].real

    def nearest(self, point: Any, instance: int | None = None, *, real: bool | None = None) -> Any:
        """Each instance's root that is nearest to a point, as [instances, unknowns].

        `point` is a row, a row for each instance, or a dictionary by name. A real point gets the
        nearest real root, as floats, unless `real` is False. An instance with no such root gets
        NaN. An angle is given in the turn that is nearest. With `instance`, there is only that row.
        """
        home, source = home_of(self.values, anywhere=True), home_of(point)
        rows = rows_of(source, point, self.unknowns, "unknown")
        real = not rows.imag.any() if real is None else real
        if len(rows) not in (1, len(self)):
            raise InputError(f"there are {len(rows)} points for {len(self)} instances")
        chosen = slice(None) if instance is None else [operator.index(instance)]
        values, rows = self.values[chosen], rows if len(rows) == 1 else rows[chosen]
        wanted = self.real[chosen] if real else self.kind[chosen] != 0
        if not wanted.shape[1]:
            values, wanted = np.zeros((len(values), 1, rows.shape[1]), complex), np.zeros(1, bool)
        rows, where = home.adopt(rows)[:, None], home.module.where
        if any(self._turns):
            turns = home.adopt(np.array(self._turns))
            values = values - turns * ((values - rows).real / where(turns > 0, turns, 1)).round()
        gaps = (values.real if real else values) - rows
        distances = where(wanted, (gaps.real**2 + gaps.imag**2).sum(-1), math.inf)
        each = home.adopt(np.arange(len(values))), distances.argmin(1)
        found = (distances[each] < math.inf)[:, None]
        nearest = where(found, (values.real if real else values)[each], math.nan)
        return nearest if instance is None else nearest[0]

    def table(self) -> dict[str, Any]:
        """NumPy columns with a row for each root, as `pandas.DataFrame` takes them."""
        return _table.columns(self, len(self))

    def plot(
        self, against: str | None = None, unknowns: str | Sequence[str] = ()
    ) -> _following.Svg:
        """The real branches as SVG, after `follow` or `solve(..., branches=True)`.

        The default is each unknown against the first parameter that varies.
        """
        if not self._origin:
            raise InputError("a plot needs the roots of `follow`, or of solve(..., branches=True)")
        return _following.plot(*self._origin, self.on_host(), against, unknowns)

    def on_host(self) -> "Roots":
        """The same roots with NumPy's arrays."""
        home = home_of(self.values, anywhere=True)
        if home is HOST:
            return self
        copy = Roots.__new__(Roots)
        for name, value in self.__getstate__().items():
            setattr(copy, name, home.numpy(value) if isinstance(value, home.arrays) else value)
        return copy

    def __repr__(self) -> str:
        return f"<Roots: {self.summary.roots} in {len(self)} instances>"

    def _repr_html_(self) -> str:
        return _table.html(self)
