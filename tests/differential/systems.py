"""A family of systems, and its instances as .poly text."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Context, Decimal

NAME = re.compile(r"\b[A-Za-z]\w*")
# A number of 15 digits is taken to have been rounded, and the oracle takes every number exactly.
MOST_DIGITS = 14


@dataclass
class Family:
    """Equations are polynomials with integer literals, or lists of (numerator, denominator) to add.

    `draw(r, hard)` gives the parameters by name. Hard instances are checked; the others are of
    moderate size and far from any degeneracy, and fill up a batch.
    """

    unknowns: list
    equations: list
    draw: Callable
    exclusions: list = field(default_factory=list)  # each a list of terms that vanish together

    def instance(self, r, hard=True):
        """Decimal values that mean the same as constants, in --set and in a table."""
        fit = Context(prec=MOST_DIGITS)
        return {name: fit.normalize(Decimal(v)) for name, v in self.draw(r, hard).items()}

    def as_family(self, values):
        return self.text(f"parameters {', '.join(values)};")

    def as_constants(self, values):
        return self.text(" ".join(f"let {name} = {v};" for name, v in values.items()))

    def in_other_units(self, values, r):
        """The same system, with each unknown and each equation scaled by a power of ten."""
        units = {x: f"(10^({r.randint(-6, 6)})*{x})" for x in self.unknowns}

        def rescale(expression):
            inner = NAME.sub(lambda name: units.get(name[0], name[0]), expression)
            return f"10^({r.randint(-8, 8)})*({inner})"

        return self.text(" ".join(f"let {name} = {v};" for name, v in values.items()), rescale)

    def text(self, declarations, rewrite=str):
        lines = [f"variables {', '.join(self.unknowns)};", declarations]
        for e in self.equations:
            written = e if isinstance(e, str) else " + ".join(f"({n})/({d})" for n, d in e)
            lines.append(f"equation {rewrite(written)};")
        for terms in self.exclusions:
            lines.append(f"exclude {' and '.join(f'{rewrite(t)} = 0' for t in terms)};")
        return "\n".join(lines) + "\n"
