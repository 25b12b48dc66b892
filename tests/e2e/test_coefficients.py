"""A system without parameters, solved in the family of its coefficients."""

import itertools
import subprocess

import numpy as np
import pytest
from test_start import assert_same, column

CIRCLE = "variables x, y; let r = 2.5; equation x^2 + y^2 = r, x*y = 0.75;"
MONODROMY = ["--method", "monodromy"]


def tritangents(more=""):
    """Planes that touch the curve of a quadric and a cubic three times: 120, in 6 orders each."""
    random = np.random.default_rng(1)
    powers = [p for p in itertools.product(range(4), repeat=3) if sum(p) <= 3]
    terms = dict(zip(powers, random.uniform(-1, 1, 20).round(4), strict=True))

    def cubic(by=None):
        parts = []
        for power, c in terms.items():
            rest = [k - (i == by) for i, k in enumerate(power)]
            factors = "*".join(f"x[k, {i}]^{k}" for i, k in enumerate(rest))
            parts += [f"({c})*{1 if by is None else power[by]}*{factors}"] * (min(rest) >= 0)
        return " + ".join(parts)

    return f"""variables h[0..2], x[1..3, 0..2]; {more}
    for k in 1..3 {{
      equation dot(h, x[k, 0..2]) = 1, x[k, 2] = x[k, 0]*x[k, 1], {cubic()};
      let normal = ({cubic(0)}, {cubic(1)}, {cubic(2)});
      equation dot(h, cross(normal, (x[k, 1], x[k, 0], -1)));
    }}"""


@pytest.mark.quick
def test_monodromy_may_be_asked_for(lockstep):
    options = [*MONODROMY, "--certify", "--digits", 30, "--strict"]
    result = lockstep("solve", "-", *options, input=CIRCLE, summary=True)
    assert_same(column(result, "x"), [1.5, 0.5, -0.5, -1.5], 1e-15)
    assert result.summary["certified"] == 4 and result.summary["basis"]["method"] == "monodromy"
    assert not result.summary["basis"]["ab_initio"] and "2 decimal coefficients" in result.stderr


def test_the_system_keeps_its_exact_numbers_and_may_be_special(lockstep):
    result = lockstep("solve", "-", *MONODROMY, input="variables x; equation x^2 - 0.2*x + 0.01;")
    assert [(row["multiplicity"], row["x_re"]) for row in result.rows] == [("2", "0.1")]
    source = (
        "variables x; equation x^3 - (0.5 + 0.25i)*x^2 - 0.5*x + (0.25 + 0.125i); expect 2 roots;"
    )
    result = lockstep("solve", "-", *MONODROMY, input=source)
    assert_same(column(result, "x"), [0.5 + 0.25j, 0.5**0.5, -(0.5**0.5)])


def test_a_number_stays_fixed_where_no_parameter_may_stand(lockstep):
    source = "variables x; let k = 2.25; equation x^(4*0.5) + k*x = sqrt(k) + abs(-0.75) + k^0.25;"
    result = lockstep("solve", "-", *MONODROMY, "--strict", input=source)
    assert_same(column(result, "x"), np.roots([1, 2.25, -2.25 - 1.5**0.5]))


def test_the_share_that_the_family_lacks_is_told(lockstep):
    source = "variables x, y; equation (x - 0.5)^2*(x - 1.5) = 0, y^2 = x + 0.25;"
    assert "lacks about 50% of its roots" in lockstep("solve", "-", *MONODROMY, input=source).stderr


def test_a_bertini_file_has_coefficients_too(lockstep):
    source = "INPUT variable_group x; function f; constant c; c = 6.25; f = x^2 - c; END;"
    assert_same(column(lockstep("solve", "-", *MONODROMY, input=source), "x"), [2.5, -2.5])


def test_whole_numbers_make_no_family(lockstep):
    result = lockstep("solve", "-", *MONODROMY, input="variables x; equation x^2 = 2;", status=2)
    assert "nor any decimal coefficient" in result.stderr


def test_a_small_system_is_still_solved_ab_initio(lockstep):
    assert lockstep("solve", "-", input=CIRCLE, summary=True).summary["basis"]["ab_initio"]


def test_a_sextic_has_120_tritangent_planes(lockstep):
    result = lockstep(
        "solve", "-", *MONODROMY, "--strict", "--certify", input=tritangents(), summary=True
    )
    assert result.summary["certified"] == 720
    assert len({round(h.real, 6) + 1j * round(h.imag, 6) for h in column(result, "h[0]")}) == 120
    assert result.summary["basis"]["start"] == "monodromy"
    assert "not proved to be all" in result.stderr


def test_a_family_that_no_count_confirms_is_only_suggested(lockstep):
    """The solve ab initio that follows takes minutes, so it is not waited for."""
    command = lockstep.command("solve", lockstep.write("s.poly", tritangents()), "--threads", 1)
    with subprocess.Popen(
        command, env=lockstep.environment, stderr=subprocess.PIPE, text=True
    ) as run:
        lines = (line for line in run.stderr if "paths" in line)
        suggestion, start = next(lines), next(lines)
        run.kill()
    assert "only --method monodromy" in suggestion and "multihomogeneous start" in start


def test_a_family_that_a_count_confirms_is_taken(lockstep):
    """With s the sum of the cubes, each unknown is linear in s, which leaves a cubic."""
    slopes, sides = 1.05 + np.arange(9) / 8, 0.5 + np.arange(9) / 64
    equations = "".join(f"equation s + {slopes[i]}*x[{i}] = {sides[i]};" for i in range(9))
    source = f"variables x[0..8]; let s = {' + '.join(f'x[{i}]^3' for i in range(9))}; {equations}"
    result = lockstep("solve", "-", "--strict", input=source, summary=True)
    s = np.polynomial.Polynomial([0, 1])
    sums = (sum(((b - s) / a) ** 3 for a, b in zip(slopes, sides, strict=True)) - s).roots()
    assert_same(column(result, "x[0]"), (sides[0] - sums) / slopes[0])
    assert not result.summary["basis"]["ab_initio"] and "exact count" in result.stderr


def test_a_family_with_as_many_roots_as_paths_is_not_taken(lockstep):
    equations = [
        f"equation x[{i}]^2 + 0.{i + 11}*x[{(i + 1) % 13}] + 0.{i + 31}*x[{(i + 3) % 13}] "
        f"= 1.{i + 11};"
        for i in range(13)
    ]
    source = "\n".join(["variables x[0..12];", *equations])
    result = lockstep("solve", "-", "--counts", input=source, summary=True)
    assert (result.summary["roots"], result.summary["basis"]["ab_initio"]) == (2**13, True)
    assert "monodromy" not in result.stderr
