"""Roots as columns, and as a table in a notebook."""

from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from ._arrays import home_of
from ._library import c

if TYPE_CHECKING:
    from ._roots import Roots

_SHOWN_ROWS, _SHOWN_UNKNOWNS = 24, 16
_KINDS = np.array([c.kind_name(kind).decode() for kind in range(c.NONISOLATED + 1)])


def columns(roots: "Roots", instances: int) -> dict[str, Any]:
    """Of the first so many instances. An unknown called `kind` has the column `kind_`."""

    def first(array: Any) -> Any:
        return home_of(array, anywhere=True).numpy(array[:instances])

    kind = first(roots.kind)
    found = kind != 0
    table = {"instance": np.nonzero(found)[0], "kind": _KINDS[kind[found]]}
    for name in "multiplicity", "real", "residual", "certified", "branch":
        if (array := getattr(roots, name)) is not None:
            table[name] = first(array)[found]
    for name, values in zip(roots.unknowns, first(roots.values)[found].T):
        while name in table:
            name += "_"
        table[name] = values
    return table


def _cell(value: Any, name: str) -> str:
    if isinstance(value, complex):
        return f"{value.real:.6g}" + (f"{value.imag:+.6g}i" if value.imag else "")
    return f"{value:.1e}" if name == "residual" else escape(str(value))


def _caption(roots: "Roots", shown: int, rows: int) -> str:
    summary, left = roots.summary, roots.left_out
    parts = [f"{summary.roots:,} roots in {len(roots):,} instances"]
    if short := summary.instances - summary.complete_instances:
        parts.append(f"<b>{short:,} incomplete</b>")
    if omitted := left.not_real + left.out_of_bounds:
        parts.append(f"{omitted:,} roots left out")
    if shown < rows:
        parts.append(f"the first {shown} rows")
    if len(roots.unknowns) > _SHOWN_UNKNOWNS:
        parts.append(f"the first {_SHOWN_UNKNOWNS} unknowns")
    return "; ".join(parts)


def html(roots: "Roots") -> str:
    ends = home_of(roots.kind, anywhere=True).numpy((roots.kind != 0).sum(1)).cumsum()
    table = columns(roots, int(np.searchsorted(ends, _SHOWN_ROWS)) + 1)
    names = [*table][: len(table) - max(0, len(roots.unknowns) - _SHOWN_UNKNOWNS)]
    rows = [*zip(*(table[name][:_SHOWN_ROWS].tolist() for name in names))]
    head = "".join(f"<th>{escape(name)}</th>" for name in names)
    body = "".join(
        "<tr>" + "".join(f"<td>{_cell(*cell)}</td>" for cell in zip(row, names)) + "</tr>"
        for row in rows
    )
    caption = _caption(roots, len(rows), int(ends[-1]) if len(ends) else 0)
    return (
        f"<table><caption>{caption}</caption><thead><tr>{head}</tr></thead>"
        f"<tbody>{body}</tbody></table>"
    )
