"""The names of unknowns or parameters, among which `a` stands for all of a[1], a[2] and so on."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._calls import InputError

_INDEXED = re.compile(r"(.+)\[([-\d, ]+)\]('?)")


def vectors_of(names: Sequence[str]) -> dict[str, Any]:
    """For each indexed name, its entries' places: a matrix if they fill one, or else a vector."""
    entries: dict[str, list[tuple[tuple[int, ...], int]]] = {}
    for place, name in enumerate(names):
        if found := _INDEXED.fullmatch(name):
            index = tuple(map(int, found[2].split(",")))
            entries.setdefault(found[1] + found[3], []).append((index, place))
    vectors = {}
    for stem, items in entries.items():
        indices, places = zip(*sorted(items))
        shape = [len(set(axis)) for axis in zip(*indices)]
        vectors[stem] = np.reshape(places, shape if math.prod(shape) == len(places) else -1)
    return vectors


def places_of(name: str, names: Sequence[str], what: str) -> Any:
    """The place of a name, or the array of its entries' places."""
    if name in names:
        return names.index(name)
    if name not in (vectors := vectors_of(names)):
        raise InputError(f"there is no {what} {name!r}; there are {', '.join(names)}")
    return vectors[name]


def _split_vectors(given: dict[str, Any], names: Sequence[str]) -> None:
    """Gives each entry of a vector or matrix a column of its own."""
    for stem, places in vectors_of(names).items():
        if stem not in given or stem in names:
            continue
        try:
            array = np.asarray(given[stem])
            array = np.array(array.tolist()) if array.dtype == object else array
        except ValueError:
            raise InputError(f"the values of {stem} differ in length") from None
        if array.ndim and array.shape[-places.ndim :] != places.shape:
            raise InputError(
                f"{stem} has the shape {array.shape}, and takes {places.shape} for each instance"
            )
        for index in np.ndindex(places.shape):
            given.setdefault(names[places[index]], array[(..., *index)] if array.ndim else array)


def from_columns(columns: Any, names: Sequence[str], what: str) -> Any:
    """Takes a dictionary or a data frame. A missing z' is the conjugate of z."""
    given = {str(key): columns[key] for key in columns.keys()}
    if not given.keys() >= set(names):
        _split_vectors(given, names)

    def column(name: str) -> Any:
        if name in given:
            return np.asarray(given[name])
        if f"{name}_re" in given and f"{name}_im" in given:
            return column(f"{name}_re") + 1j * column(f"{name}_im")
        if name.endswith("'"):
            return column(name[:-1]).conj()
        raise InputError(f"there is no value for the {what} {name}")

    if names and all(type(given.get(name)) in (int, float, complex) for name in names):
        return [given[name] for name in names]
    found = [*map(column, names)]
    try:
        return np.stack(np.broadcast_arrays(*found), axis=-1) if names else None
    except ValueError:
        shapes = ", ".join(f"{name} {one.shape}" for name, one in zip(names, found) if one.ndim)
        raise InputError(f"the {what}s differ in length: {shapes}") from None


def _is_column(values: Any) -> bool:
    return getattr(values, "ndim", 0) == 1 and not any(isinstance(k, str) for k in values.keys())


def rows_of(home: Any, values: Any, names: Sequence[str], what: str = "parameter") -> Any:
    """Any form of values as a complex array [instances, names] of `home`."""
    # A pandas Series is one row by name, or else the column of a single name.
    if hasattr(values, "keys") and not (len(names) == 1 and _is_column(values)):
        values = from_columns(values, names, what)
    if values is None and names:
        raise InputError(f"the system has {what}s, such as {names[0]}, but no values")
    try:
        rows = home.complex([] if values is None else values)
    except (TypeError, ValueError) as failure:
        raise InputError(f"the {what}s are not an array of numbers: {failure}") from None
    if rows.ndim == 1 and (len(rows) == len(names) or len(names) == 1):
        rows = rows[:, None] if len(names) == 1 else rows[None]
    if rows.ndim != 2 or rows.shape[1] != len(names):
        raise InputError(
            f"the {what}s have the shape {tuple(rows.shape)}, and the system takes "
            f"(instances, {len(names)})"
        )
    return rows
