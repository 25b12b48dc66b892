"""Numbers that functions give: exact zeros such as sin(pi), and finely tuned ones such as 10^40.1.

Each system holds one number t, which is given in every way that there is. The roots are compared
with closed forms.
"""

import random

import mpmath
import pytest
from mpmath import mpf, sqrt

WAYS = ["constant", "set", "table", "batch", "uncounted"]
PADDING = 4000  # ordinary instances, which make a job large and lenient
CURVE = "curve"


def solve(lockstep, unknowns, statements, t, way, status=0, seed=0):
    """The rows of the instance. A table can give only a decimal, so otherwise `--set` does."""
    declaration = f"let t = {t};" if way == "constant" else "parameters t;"
    lockstep.write("s.poly", f"variables {unknowns}; {declaration} equation {statements};")
    options = ["--disable", "exact-count"] if way == "uncounted" else []
    if way in ("table", "batch") and not isinstance(t, str):
        draw = random.Random(1)
        others = [f"{draw.uniform(1.1, 1.4):.4f}" for _ in range(PADDING if way == "batch" else 0)]
        options += ["--params", lockstep.write("t.csv", "\n".join(["t", str(t), *others, ""]))]
    elif way != "constant":
        options += ["--set", f"t={t}"]
    rows = lockstep("solve", "s.poly", "--strict", "--seed", seed, *options, status=status).rows
    return [row for row in rows if row["instance"] == "1"]


def assert_roots(rows, unknowns, expected):
    """`expected` lists each isolated root as often as its multiplicity, and CURVE for a curve."""
    assert any(row["kind"] == "nonisolated" for row in rows) == (CURVE in expected)
    left = [root for root in expected if root != CURVE]
    for row in rows:
        if row["kind"] == "nonisolated":
            continue
        point = [complex(float(row[f"{x}_re"]), float(row[f"{x}_im"])) for x in unknowns.split(",")]
        near = [r for r in left if all(abs(p - q) <= 1e-9 * abs(q) for p, q in zip(point, r))]
        near = [r for r in near if all(mpmath.im(z) == 0 for z in r) == (row["real"] == "1")]
        assert near, row
        assert int(row["multiplicity"]) == left.count(near[0]), row
        assert (row["kind"] == "regular") == (left.count(near[0]) == 1), row
        left = [root for root in left if root != near[0]]
    assert not left


COS, SIN = "cos(radians(t))", "sin(radians(t))"
ZEROS = {
    "pole": ("x", "(x^2 - x - sin(t))/x", "pi", [(1,)]),
    "pole-in-degrees": ("x", f"(x^2 - x - {COS})/x", 90, [(1,)]),
    "exclusion": ("x", f"x*(x - 1); exclude x = {SIN}", 180, [(1,)]),
    "line-and-circle": (
        "x,y",
        f"x*{COS} + y*{SIN} = 1, x^2 + y^2 = 4",
        90,
        [(sqrt(3), 1), (-sqrt(3), 1)],
    ),
    "tangent": ("x,y", f"x*{COS} + y*{SIN} = 2, x^2 + (y - 1)^2 = 1", 90, [(0, 2), (0, 2)]),
    "parallel": ("x,y", f"x*{COS} + y*{SIN} = 1, x + y = 2", 45, []),
    "leading": ("x", f"{COS}*x^2 + x = 3", 270, [(3,)]),
    "zero-root": ("x", "x = sin(pi*t)", 7, [(0,)]),
    "double-root": ("x", f"x^2 = {COS}", 90, [(0,), (0,)]),
    "half": ("x", f"x^2 - 2*x + 2*{COS}", 60, [(1,), (1,)]),
    "curve": ("x,y", f"(x - y)*(x - 1) = {SIN}, (x - y)*(y - 2)", 180, [(1, 2), CURVE]),
    "real": ("x", f"x = 1 + I*{SIN}", 180, [(1,)]),
    "half-turn": ("x", "x^2 = -4*exp(I*pi*t)", 1, [(2,), (-2,)]),
    "square-root": ("x", "(x^2 - x - t^2 + 2)/x", "sqrt(2)", [(1,)]),
    "logarithm": ("x", "t*x^2 + x = 3", "log(sqrt(2)^2 - 1)", [(3,)]),
    "logarithms": ("x", "x^2 = t", "log(6) - log(2) - log(3)", [(0,), (0,)]),
    "identity": ("x", "(sin(t)^2 + cos(t)^2 - 1)*x^2 + x*t = 3", 2, [(1.5,)]),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", ZEROS)
def test_an_exact_zero_is_zero_however_it_is_given(lockstep, name, way):
    unknowns, statements, t, expected = ZEROS[name]
    assert_roots(solve(lockstep, unknowns, statements, t, way), unknowns, expected)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("equation", "t"),
    [
        (f"x = 1/{COS}", 90),
        ("x*tan(radians(t)) = 1", 90),
        (f"(x - 1)/{SIN}", 180),
        (f"1/(x*{SIN}) = 1", 180),
        ("x = 1/(t^2 - 2)", "sqrt(2)"),
        ("x = 1/(3*t - 0.3)", 0.1),
    ],
)
def test_a_division_by_such_a_zero_has_no_roots(lockstep, equation, t, way):
    assert not solve(lockstep, "x", equation, t, way, status=2 if way == "constant" else 3)


def test_an_exclusion_that_divides_by_zero_leaves_nothing_out(lockstep):
    rows = solve(lockstep, "x", f"x^2 = t + 10; exclude x = 1/{COS}", 90, "set")
    assert_roots(rows, "x", [(10,), (-10,)])


@pytest.mark.parametrize("way", ["set", "batch"])
def test_a_root_that_only_such_an_instance_has_is_not_lost_silently(lockstep, way):
    rows = solve(lockstep, "x", "(x - 3)*(x - 2); exclude (x - 3)/(t - 1) = 0", 1, way, status=3)
    assert_roots(rows, "x", [(2,)])


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    "term", ["t/(x - 1)", "1/(x - 1)*t", "((1 + t)/(x - 1) - 1/(x - 1))", "sin(t*pi)/(x^2 - 1)"]
)
def test_a_term_that_vanishes_keeps_its_pole(lockstep, term, way):
    assert_roots(solve(lockstep, "x", f"(x - 1)*(x - 2) + {term}", 0, way), "x", [(2,)])


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("term", ["(x^2 - t^2)/(x - t)", "(x + 5)/(x - t)", "1/(x - t) + 1"])
def test_an_exclusion_does_not_hold_at_its_own_pole(lockstep, term, way):
    rows = solve(lockstep, "x", f"(x - t)*(x - 7); exclude {term} = 0", 3, way)
    assert_roots(rows, "x", [(3,), (7,)])


@pytest.mark.parametrize("way", ["set", "table"])
@pytest.mark.parametrize(
    ("rate", "t"),
    [
        ("exp(log(10)*(10 - 4000/t))", 400),
        ("exp(log(2)*(t/0.0002 - 3))", 0.0006),
        ("exp(log(2)*(-5000 - t))", -5000),
    ],
)
def test_a_steep_exponential_of_a_parameter_loses_no_start_root(lockstep, rate, t, way):
    """Each rate is 1. At parameters of modulus 1 it may be beyond the range of doubles."""
    for seed in range(3):
        rows = solve(lockstep, "x", f"{rate}*x^2 = 1 + x", t, way, seed=seed)
        assert_roots(rows, "x", [((1 + sqrt(5)) / 2,), ((1 - sqrt(5)) / 2,)])


def test_a_curve_that_rounding_breaks_up_has_no_regular_root(lockstep):
    """Whether the device meets the root that rounding makes depends on the paths."""
    unknowns, statements, t, expected = ZEROS["curve"]
    for seed in range(1, 8):
        assert_roots(
            solve(lockstep, unknowns, statements, t, "batch", seed=seed), unknowns, expected
        )


def near_one(small):
    """The roots of (1 - x)^2 = small x."""
    return [(1 + small / 2 + sign * sqrt(small + small**2 / 4),) for sign in (1, -1)]


def lines(gap):
    """Where x + y = 1 meets x + (1 + gap) y = 2."""
    return [(1 - 1 / gap, 1 / gap)]


LINES = "x + y = 1, x + ({})*y = 2"
TUNED = {
    "beside-a-pole": ("x", "x/(1 - x)^2 = 10^t", 40.1, lambda t: near_one(10**-t)),
    "pair": ("x", "(1 - x)^2 = 10^(-t)*x", 83.1, lambda t: near_one(10**-t)),
    "complex-pair": ("x", "(1 - x)^2 = -exp(-t)*x", 200, lambda t: near_one(-mpmath.exp(-t))),
    "power": ("x", "x/(1 - x)^2 = t^45", 10, lambda t: near_one(t**-45)),
    "far": ("x,y", LINES.format("1 + 10^(-t)"), 40.1, lambda t: lines(10**-t)),
    "cosine": ("x,y", LINES.format("cos(t)"), 1e-25, lambda t: lines(mpmath.cos(t) - 1)),
    "given-small": ("x,y", LINES.format("1 + t"), "exp(-100)", lambda _: lines(mpmath.exp(-100))),
    "given-cancelling": (
        "x",
        "t*x = 1",
        "exp(1e-100) - 1",
        lambda _: [(1 / mpmath.expm1(mpf("1e-100")),)],
    ),
    "nearly-pi": (
        "x",
        "(x^2 - x - sin(t))/x",
        3.141592653589793,
        lambda t: [((1 + sign * sqrt(1 + 4 * mpmath.sin(t))) / 2,) for sign in (1, -1)],
    ),
    "nearly-a-right-angle": (
        "x",
        f"x*{COS} = 1",
        "90 - 1e-60",
        lambda _: [(1 / mpmath.sin(mpmath.radians(mpf("1e-60"))),)],
    ),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", TUNED)
@mpmath.workdps(300)
def test_a_finely_tuned_number_keeps_its_roots(lockstep, name, way):
    unknowns, statements, t, roots = TUNED[name]
    expected = roots(None if isinstance(t, str) else mpf(repr(t)))
    assert_roots(solve(lockstep, unknowns, statements, t, way), unknowns, expected)


@pytest.mark.parametrize("unwanted", ["* d; exclude d = 0", "* d / d"])
def test_a_jump_to_an_unwanted_root_is_noticed(lockstep, unwanted):
    """A parabola meets a conic four times. log(2) leaves no exact count to tell of a loss."""
    lockstep.write(
        "s.poly",
        "variables x, y; parameters a, b; let d = y - b*x - log(2);"
        f"equation x^2 + a*x*y + y^2 = b; equation (x^2 - y + a) {unwanted};",
    )
    grid = "a=-5.11:5.9:150,b=-5.13:5.1:150"
    rows = lockstep("solve", "s.poly", "--grid", grid, "--counts", "--strict").rows
    assert len(rows) == 22500 and {row["roots"] for row in rows} == {"4"}
