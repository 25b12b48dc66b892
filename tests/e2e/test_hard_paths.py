"""What the device's rounds finish without the host, against roots known in closed form."""

from fractions import Fraction

import numpy as np
import pytest
from conftest import ROOT
from test_ahead import build, root_sets, run
from test_tracking import QUADRATIC, assert_same_roots, solve

LANES_ONLY = ("--rounds", 3)


def in_lanes(lockstep, device, system, parameters, *flags):
    return solve(lockstep, system, parameters, "--device", device, *LANES_ONLY, *flags)


def quadratic_roots(a, b, c):
    """From the decimals that the doubles stand for, by the formula that does not cancel."""
    a, b, c = (Fraction(repr(float(value))) for value in (a, b, c))
    larger = -(float(b) + np.copysign(1, float(b)) * np.sqrt(complex(b * b - 4 * a * c))) / 2
    return [[larger / float(a)], [float(c) / larger]]


@pytest.mark.quick
@pytest.mark.parametrize("vectors", ["plain", "avx2", "avx512", "none"])
def test_coefficients_over_forty_decades(lockstep, device, vectors):
    random = np.random.default_rng(1)
    rows = 10 ** random.uniform(-25, 15, (150, 3)) * random.choice([-1, 1], (150, 3))
    lockstep.environment["LOCKSTEP_VECTORS"] = vectors
    flags = ("--disable", "vectors") if vectors == "none" else ()
    roots, result = in_lanes(lockstep, device, QUADRATIC, rows, *flags)
    assert result.summary["complete_instances"] == len(rows)
    for found, row in zip(roots, rows):
        assert_same_roots(found, quadratic_roots(*row), 1e-8)
    real = [row["real"] == "1" for row in result.rows[::2]]
    assert real == [b * b > 4 * a * c for a, b, c in rows]


@pytest.mark.quick
@pytest.mark.parametrize("unit", [1e-15, 1e12])
def test_unknowns_in_different_units(lockstep, device, unit):
    system = "variables x, y; parameters r, k, u; equation x^2 + (y/u)^2 = r, x*y = k*u;"
    roots, result = in_lanes(lockstep, device, system, [[5, 2, unit], [0, 2, unit]])
    assert result.summary["complete_instances"] == 2
    assert_same_roots(roots[0], [(x, 2 / x * unit) for x in (1, -1, 2, -2)], 1e-8)
    assert_same_roots(roots[1], [(x, 2 / x * unit) for x in np.roots([1, 0, 0, 0, 4])], 1e-8)


@pytest.mark.quick
def test_a_close_pair_is_two_roots_and_a_double_root_is_none(lockstep, device):
    system = "variables x; parameters a, b, e; equation x^2 - a*x + b = e;"
    rows = [[0.2, 0.01, 1e-20], [0.2, 0.01, -1e-20], [0.2, 0.01, 0], [0, 0, 0], [2, 1, 0]]
    roots, result = in_lanes(lockstep, device, system, rows)
    assert_same_roots(np.array(roots[0]) - 0.1, [[1e-10], [-1e-10]], 1e-6)
    assert_same_roots(np.array(roots[1]) - 0.1, [[1e-10j], [-1e-10j]], 1e-6)
    assert [row["real"] for row in result.rows] == ["1", "1", "0", "0"]
    assert result.summary["failed"] == 6


@pytest.mark.quick
def test_exact_values_keep_their_low_words(lockstep, device):
    system = lockstep.write("s.poly", QUADRATIC)
    flags = ("--device", device, *LANES_ONLY)
    assert not lockstep("solve", system, "--set", "a=1, b=-2/3, c=1/9", *flags).rows
    pair = lockstep("solve", system, "--set", "a=1, b=-2/3, c=1/9 - 1e-20", *flags).rows
    assert_same_roots([[float(row["x_re"]) - 1 / 3] for row in pair], [[1e-10], [-1e-10]], 1e-5)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("lead", "values"), [("a + b - c", [0.1, 0.2, 0.3]), ("b*sin(pi*a) + c", [1, 1, 0])]
)
def test_a_coefficient_that_vanishes_gives_no_huge_root(lockstep, device, lead, values):
    system = f"variables x; parameters a, b, c; equation ({lead})*x^2 + x = 2;"
    roots, result = in_lanes(lockstep, device, system, [values])
    assert_same_roots(roots[0], [[2]])
    assert result.summary["complete_instances"] == 0


@pytest.mark.quick
def test_functions_of_parameters_have_all_their_digits(lockstep, device):
    system = """variables x; parameters t, e;
    equation x^2 - 2*cos(t)*x + 1 - sin(t)^2 + exp(t)*exp(-t) - 1 = e;"""
    roots, _ = in_lanes(lockstep, device, system, [[0.7, 1e-18]])
    assert_same_roots(np.array(roots[0]) - np.cos(0.7), [[1e-9], [-1e-9]], 1e-6)


@pytest.mark.quick
def test_zero_unknowns_beside_tiny_ones(lockstep, device):
    system = "variables x, y; parameters a, b, c; equation x*(x - a) = c, y^2 = b;"
    roots, result = in_lanes(lockstep, device, system, [[3, 4e-40, 0]], "--disable", "blocks")
    assert result.summary["complete_instances"] == 1
    assert_same_roots(roots[0], [(x, y) for x in (0, 3) for y in (2e-20, -2e-20)])


def test_four_bar_tasks_with_short_strokes(lockstep, device):
    """Each task is five poses of one four-bar, over one degree of its crank."""
    random, lines = np.random.default_rng(3), ["task,angle,x,y"]
    for task in range(1, 51):
        crank, coupler, rocker = random.uniform([0.3, 1, 1], [0.5, 1.4, 1.4])
        a = crank * np.exp(1j * (random.uniform(0, 6) + np.radians(np.sort(random.random(5)))))
        gap = abs(1 - a)
        bend = np.arccos((gap**2 + coupler**2 - rocker**2) / (2 * gap * coupler))
        angles = np.angle(1 - a) + bend
        points = a + (0.5 + 0.4j) * np.exp(1j * angles)
        lines += [f"{task},{np.degrees(t)},{p.real},{p.imag}" for t, p in zip(angles, points)]
    tasks = lockstep.write("tasks.csv", "\n".join(lines))
    summary = lockstep("synth", "fourbar", tasks, "--device", device, *LANES_ONLY, summary=True)
    assert summary.summary["complete_instances"] == 50
    assert summary.summary["physical"] >= 50


def test_a_generated_solver_has_the_same_lanes(lockstep, device):
    folder = lockstep.folder
    lockstep("compile", lockstep.write("quadratic.poly", QUADRATIC), "-o", ".")
    fusing = ("-O2", "-march=native", "-ffp-contract=fast")
    program = build(folder, "quadratic", folder / "a", device, *fusing)
    rows = [(1, 5e-15, 1.7e-30), (1e-20, 3, 2), (1, -0.2, 0.009999999999999)]
    done = run(program, input="".join(f"{a} 0 {b} 0 {c} 0\n" for a, b, c in rows))
    for found, row in zip(root_sets(done.stdout)[1].values(), rows, strict=True):
        assert_same_roots(found, quadratic_roots(*row), 1e-12)


def test_hard_paths_end_alike_on_a_gpu_and_on_its_host(lockstep, device):
    """With one thread, a GPU keeps these paths. With many, it hands them to the CPU."""
    random = np.random.default_rng(4)
    rows = 10 ** random.uniform(-25, 15, (600, 3)) * random.choice([-1, 1], (600, 3))
    few, many = (in_lanes(lockstep, device, QUADRATIC, rows, "--threads", t)[1] for t in (1, 32))
    assert few.summary["complete_instances"] == len(rows)
    assert (few.stdout, few.summary["retries"]) == (many.stdout, many.summary["retries"])


@pytest.mark.quick
def test_roots_next_to_infinity(lockstep, device):
    """Two nearly parallel planes meet in a line at x = 1/e, which a sphere then cuts."""
    system = """variables x, y, z; parameters e, a, r;
    equation x + a*y = 1, (1 + e)*x + a*y = 2, x^2 + y^2 + z^2 = r;"""
    rows = [[10.0**-k, 2, 3] for k in range(6, 21, 2)]
    roots, result = in_lanes(lockstep, device, system, rows)
    assert result.summary["complete_instances"] == len(rows)
    for found, (e, a, r) in zip(roots, rows, strict=True):
        x, y = 1 / e, (1 - 1 / e) / a
        z = np.sqrt(complex(r - x * x - y * y))
        assert_same_roots(found, [(x, y, z), (x, y, -z)], 1e-8)


# Beside each of 3 four-bars, w has 4 simple values and a double one, and y has 2 for each w.
SENSITIVE_ORBITS = """
given K = 1e8, H = 2, G = 0, P = 0.700000000001, R = 0.7;
variables w, y;
parameter k = K; parameter h = H; parameter g = G; parameter p = P/3; parameter r = R/3;
equation w^6 - h*w^2 + g*(w + a) = 0, y*(k - y) = k*(1 + k*10000*(p - r)*w);
symmetry y -> k - y;
"""


def test_the_alternate_start_brings_no_second_copy_of_a_sensitive_orbit(lockstep, device):
    """Rounding p and r moves the small y far. Copies must not stand in for the double roots."""
    text = (ROOT / "problems" / "fourbar-function.poly").read_text()
    problem = lockstep.write("a.poly", text.replace("expect 3 roots;", SENSITIVE_ORBITS))
    command = ["synth", problem, ROOT / "problems" / "fourbar-function.csv", "--tasks", 3]
    for seed in (4, 10):
        counts = lockstep(*command, "--seed", seed, "--device", device, summary=True).summary
        assert (counts["complete_instances"], counts["roots"]) == (3, 3 * 3 * 5 * 2)
