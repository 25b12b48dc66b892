"""Families whose generic members have singular or nonisolated roots, against closed forms."""

import numpy as np
import pytest
from test_python import ls  # noqa: F401
from test_specialise import roots_of, run_example, solve

DOUBLE = "variables x; parameters a, b, c; equation (x - a)^2 * (x^3 + b*x + c);"


def drawn(count, seed=1):
    return np.random.default_rng(seed).normal(size=(count, 3)).round(5)


def assert_roots(found, expected):
    """Each expected root is (multiplicity, values)."""
    assert len(found) == len(expected)
    for multiplicity, values in expected:
        x = np.atleast_1d(values).astype(complex)
        *label, y = min(found, key=lambda row: abs(row[3] - x).max())
        kind = "regular" if multiplicity == 1 else "singular"
        assert label == [kind, multiplicity, abs(x.imag).max() < 1e-9]
        assert y == pytest.approx(x, rel=1e-9, abs=1e-12)


@pytest.mark.quick
def test_a_double_root_moves_with_the_parameters_until_another_meets_it(lockstep, device):
    rows = drawn(1500)
    rows[700] = 1, 0, -1
    result = solve(lockstep, DOUBLE, "abc", rows, "--device", device)
    assert result.summary["paths"] == 4 * len(rows) and result.summary["retries"] < 100
    found = roots_of(result)
    assert_roots(found.pop(700), [(3, 1), *((1, z) for z in np.roots([1, 1, 1]))])
    for k, roots in found.items():
        a, b, c = rows[k]
        assert_roots(roots, [(2, a), *((1, z) for z in np.roots([1, 0, b, c]))])


def test_singular_roots_of_several_sorts_and_their_counts(lockstep):
    system = "variables x; parameters a, b, c; equation (x^2 - a)^3 * x^2 * (x - b*c);"
    rows = drawn(300)
    result = solve(lockstep, system, "abc", rows)
    assert result.summary["paths"] == 4 * len(rows)
    for (a, b, c), roots in zip(rows, roots_of(result).values(), strict=True):
        assert_roots(roots, [(3, (a + 0j) ** 0.5), (3, -((a + 0j) ** 0.5)), (2, 0), (1, b * c)])
    counts = solve(lockstep, system, "abc", rows, "--counts").rows
    assert [(row["roots"], row["real"]) for row in counts] == [
        ("4", "4" if a > 0 else "2") for a in rows[:, 0]
    ]


@pytest.mark.parametrize("power", [2, 3])
def test_a_point_between_two_close_singular_roots_is_not_taken_for_one(lockstep, power):
    """The mixture of a deflated family's equations has such a root, where they all nearly hold."""
    system = f"variables x; parameters a, b, c; equation (x^2 - 2*a*x + a^2 + b)^{power}*(x - c);"
    rows = drawn(40)
    rows[:, 1] = [float(f"{b:.2e}") for b in rows[:, 1] * np.logspace(-7, -13, len(rows))]
    for (a, b, c), roots in zip(
        rows, roots_of(solve(lockstep, system, "abc", rows)).values(), strict=True
    ):
        gap = (-b + 0j) ** 0.5
        assert_roots(roots, [(power, a + gap), (power, a - gap), (1, c)])
    counts = solve(lockstep, system, "abc", rows, "--counts").rows
    assert [row["real"] for row in counts] == ["3" if b < 0 else "1" for b in rows[:, 1]]


@pytest.mark.parametrize("q", ["(x - a)^2 + b", "x^2 - 2*a*x + a^2 + b"])
def test_a_point_that_nearly_solves_an_overdetermined_system_is_no_root(lockstep, q):
    """The last equation has further roots between the true ones, where the others are tiny."""
    system = (
        f"variables x; parameters a, b, c; let q = {q};"
        + """
    equation q^3, q^2*(x - a), c*q*(q + 4*(x - a)^2);
    start { parameters a = 1 + 2*I, b = 2*I, c = 3 + I; root x = 2 + I; root x = 3*I; }"""
    )
    rows = drawn(80)
    rows[:, 1] = [float(f"{b:.2e}") for b in rows[:, 1] * np.logspace(-4, -14, len(rows))]
    found = roots_of(solve(lockstep, system, "abc", rows))
    for (a, b, _), roots in zip(rows, found.values(), strict=True):
        assert_roots(roots, [(1, a + (-b + 0j) ** 0.5), (1, a - (-b + 0j) ** 0.5)])


def test_a_curve_that_appears_through_a_singular_root_is_noticed(lockstep):
    """Where a = 0 the origin's deflation is still regular, but the origin is on the line x = 0."""
    system = "variables x, y; parameters a, b, c; equation x^2, a*y^2 + b*c*x*y;"
    rows = drawn(50)
    rows[20, 0] = 0
    result = solve(lockstep, system, "abc", rows)
    assert result.summary["paths"] == 50
    found = roots_of(result)
    assert {kind for kind, *_ in found.pop(20)} == {"nonisolated"}
    for roots in found.values():
        assert_roots(roots, [(4, [0, 0])])


def test_a_curve_keeps_a_sample_beside_the_isolated_roots(lockstep, device):
    system = """variables x, y; parameters a, b, c; let circle = x^2 + y^2 - a;
    equation circle*(x^2 - b), circle*(x*y - c);"""
    rows = drawn(200)
    rows[9] = 2, 1, 1  # both isolated roots fall on the circle
    result = solve(lockstep, system, "abc", rows, "--device", device)
    assert result.summary["paths"] == 600 and result.summary["roots"] == 398
    for k, roots in roots_of(result).items():
        a, b, c = rows[k]
        x = (b + 0j) ** 0.5
        samples = [point for kind, *_, point in roots if kind == "nonisolated"]
        assert samples and all(point @ point == pytest.approx(a) for point in samples)
        isolated = [row for row in roots if row[0] != "nonisolated"]
        assert_roots(isolated, [] if k == 9 else [(1, [x, c / x]), (1, [-x, -c / x])])


def test_a_constant_column_may_make_a_root_singular(lockstep):
    system = "variables x, y; parameters a, b, c; equation x^2*(x - b) = c, y = a*x;"
    rows = drawn(400)
    rows[::2, 2] = 0
    result = solve(lockstep, system, "abc", rows, "--digits", 25, "--certify")
    assert result.summary["paths"] == 1000 and result.summary["certified"] == 800
    plain = solve(lockstep, system, "abc", rows)
    for (a, b, c), roots in zip(rows, roots_of(plain).values(), strict=True):
        xs = [(1, x) for x in np.roots([1, -b, 0, -c])] if c else [(2, 0), (1, b)]
        assert_roots(roots, [(multiplicity, [x, a * x]) for multiplicity, x in xs])


def test_arrays_hold_singular_roots(ls):  # noqa: F811
    rows = drawn(30)
    roots = ls.System(DOUBLE).solve(rows)
    assert roots.summary.paths == 120 and roots.values.shape == (30, 5, 1)
    assert roots.values[roots.multiplicity == 2][:, 0] == pytest.approx(rows[:, 0])


def test_a_generated_solver_has_the_regular_roots_and_says_what_it_lacks(lockstep):
    path = lockstep.write("twice.poly", DOUBLE)
    assert "only the 3 regular start roots" in lockstep("compile", path, "-o", "out").stderr
    result = run_example(lockstep, "twice", [[5, -7, 6]])
    assert "instance 1 is incomplete" in result.stderr
    assert_roots(roots_of(result)[0], [(1, 1), (1, 2), (1, -3)])
