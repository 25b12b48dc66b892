"""Exact counts of a system's isolated roots, from Singular and Sturm's theorem."""

import hashlib
import math
import subprocess
import sys
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from systems import NAME

PROCEDURES = Path(__file__).with_name("oracle.sing")
if hasattr(sys, "set_int_max_str_digits"):
    sys.set_int_max_str_digits(0)


class Counts(NamedTuple):
    """Distinct isolated roots. `weight` adds up their multiplicities."""

    regular: int
    regular_real: int
    singular: int
    singular_real: int
    weight: int


def real_roots(coefficients):
    """How many distinct real roots a polynomial has. Its integers come highest power first."""
    degree = len(coefficients) - 1
    chain = [coefficients, [c * (degree - k) for k, c in enumerate(coefficients[:-1])]]
    while chain[-1]:
        rest, divisor = chain[-2:]
        # Only positive factors are brought in or taken out, so the remainder keeps its sign.
        divisor = divisor if divisor[0] > 0 else [-c for c in divisor]
        while len(rest) >= len(divisor) or (rest and rest[0] == 0):
            if rest[0]:
                padded = divisor + [0] * (len(rest) - len(divisor))
                rest = [divisor[0] * a - rest[0] * b for a, b in zip(rest, padded)]
            rest = rest[1:]
        content = math.gcd(*rest)
        chain.append([-c // content for c in rest])

    def sign_changes(side):
        signs = [(p[0] > 0) == (side ** (len(p) - 1) > 0) for p in chain[:-1]]
        return sum(a != b for a, b in pairwise(signs))

    return sign_changes(-1) - sign_changes(1)


def question(family, values):
    """The instance as Singular's commands. The last variable, t, is the procedures' own."""
    words = {x: f"x({k + 1})" for k, x in enumerate(family.unknowns)}
    for name, value in values.items():
        words[name] = "(number({})/number({}))".format(*Fraction(value).as_integer_ratio())

    def ideal(polynomials):
        return f"ideal({NAME.sub(lambda name: words[name[0]], ', '.join(polynomials))})"

    equations, left_out = [], list(family.exclusions)
    for e in family.equations:
        terms = [(e, "1")] if isinstance(e, str) else e
        left_out += [[d] for _, d in terms if d != "1"]
        cleared = [
            "*".join(f"({n if j == k else d})" for j, (n, d) in enumerate(terms))
            for k in range(len(terms))
        ]
        equations.append(" + ".join(cleared))
    return (
        f"ring R = 0, (x(1..{len(family.unknowns)}), t), dp;\n"
        f"answer({ideal(equations)}, list({', '.join(map(ideal, left_out))}));\nkill R;\n"
    )


def key(text):
    """Names a question in a file of answers."""
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def ask(questions):
    """The counts for each question, from one run of Singular."""
    script = PROCEDURES.read_text() + "".join(questions) + "quit;\n"
    command = ["Singular", "--quiet", "--no-tty", "--no-rc", "--no-warn"]
    lines = subprocess.run(
        command, input=script, capture_output=True, text=True, check=True
    ).stdout.splitlines()
    if len(lines) != len(questions) or not all(line.startswith("answer ") for line in lines):
        raise RuntimeError("Singular said:\n" + "\n".join(line[:200] for line in lines[:20]))
    answers = []
    for line in lines:
        _, weight, *eliminants = line.split()
        every, singular = ([int(c) for c in e.split(",")] for e in eliminants)
        count, real = len(singular) - 1, real_roots(singular)
        answers.append(
            Counts(len(every) - 1 - count, real_roots(every) - real, count, real, int(weight))
        )
    return answers
