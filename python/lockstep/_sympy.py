"""SymPy expressions as .poly text."""

import re
from collections.abc import Iterable
from typing import Any

from ._calls import InputError

_FUNCTIONS = ("exp", "log", "sin", "cos", "tan")


def _names(symbols: list[Any]) -> dict[Any, str]:
    """A symbol keeps its name if .poly allows it, and otherwise gets one like it."""
    names: dict[Any, str] = {}
    taken = {"I", "pi", "π"}
    for symbol in symbols:
        if symbol in names or not getattr(symbol, "is_symbol", False):
            raise InputError(f"{symbol} is listed twice, or is not a symbol")
        name = re.sub(r"_*\W+", "_", str(symbol)).strip("_")
        name = name if name[:1].isalpha() else f"v{name}"
        while name in taken or name in _FUNCTIONS:
            name += "_"
        names[symbol] = name
        taken.add(name)
    return names


def _print(e: Any, names: dict[Any, str]) -> str:
    import sympy

    constants = {sympy.I: "I", sympy.pi: "pi", sympy.E: "exp(1)"}
    if e in names or e in constants:
        return names.get(e) or constants[e]
    if e.is_Rational or (e.is_Float and e.is_finite):
        # A double stands for its shortest decimal, so that 0.1 is a tenth, as it is in a file.
        return f"({float(e)!r})" if e.is_Float and e._prec <= 53 else f"({e})"
    if e.is_symbol:
        raise InputError(f"{e} is neither a variable nor a parameter")
    if not (e.is_Add or e.is_Mul or e.is_Pow or e.func.__name__ in _FUNCTIONS):
        raise InputError(f"Lockstep cannot read the expression {e}")
    parts = [_print(argument, names) for argument in e.args]
    if e.is_Pow and not e.exp.is_Integer and not e.free_symbols:
        return f"exp({parts[1]}*log({parts[0]}))"
    if e.is_Add or e.is_Mul or e.is_Pow:
        return "(" + (" + " if e.is_Add else "*" if e.is_Mul else "^").join(parts) + ")"
    return f"{e.func.__name__}({parts[0]})"


def _listed(items: Any) -> list[Any]:
    return list(items) if isinstance(items, Iterable) or hasattr(items, "flat") else [items]


def to_poly(equations: Any, variables: Any, parameters: Any) -> str:
    """Whichever list of symbols is None takes those that the other leaves, in order of name."""
    import sympy

    try:
        sides = [sympy.sympify(e, strict=True) for e in _listed(equations)]
    except sympy.SympifyError as failure:
        raise InputError(f"an equation is not a SymPy expression: {failure.expr!r}") from None
    sides = [
        e.lhs - e.rhs if isinstance(e, sympy.Eq) else e.as_expr() if e.is_Poly else e for e in sides
    ]
    lists = [[] if items is None else _listed(items) for items in (variables, parameters)]
    indexed = {atom for e in sides for atom in e.atoms(sympy.Indexed)}
    found = indexed.union(
        *(
            e.xreplace({i: sympy.Dummy() for i in indexed}).free_symbols & e.free_symbols
            for e in sides
        )
    )
    rest = sorted(
        found - {*lists[0], *lists[1]},
        key=lambda s: [int(p) if p.isdecimal() else p for p in re.split(r"(\d+)", str(s))],
    )
    if variables is None or parameters is None:
        lists[variables is not None] = rest
    names = _names(lists[0] + lists[1])
    lines = [
        f"{keyword} {', '.join(names[s] for s in symbols)};"
        for keyword, symbols in zip(("variables", "parameters"), lists)
        if symbols
    ]
    return "\n".join(lines + [f"equation {_print(e, names)};" for e in sides]) + "\n"
