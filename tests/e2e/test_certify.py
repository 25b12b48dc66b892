"""--certify proves what is true, and refuses what is not."""

import io
import json
import os
import random
import subprocess
from fractions import Fraction

import numpy as np
import pytest
import test_long_runs as long_runs
import test_python

ls = test_python.ls
CIRCLE = test_python.CIRCLE
MULTIPLIER = int(os.environ.get("LOCKSTEP_TEST_MULTIPLIER", 1))


def solve(lockstep, system, *options):
    return lockstep("solve", "-", "--certify", *options, input=system, summary=True)


def column(result, name):
    return [int(row[name]) for row in result.rows]


def proofs(ls, system, points, parameters=None):
    found = ls.System(system).certify(points, parameters, threads=1)
    return [ls.Proof(proof).name for proof in found.proof]


# ---- Points from anywhere ----


@pytest.mark.parametrize("unit", [1e-20, 1, 1e20])
def test_a_point_near_a_root_is_refused(ls, unit):
    system = f"variables x, y; equation x^2 = 2*{unit}^2, y^2 = 3;"
    root = np.sqrt([2, 3]) * [unit, 1]
    assert proofs(ls, system, [root]) == ["CERTIFIED"]
    for off in [1 + 1e-3, 1], [1, 1 + 1e-3], [1 + 2e-8, 1], [1 + 2e-8j, 1]:
        assert proofs(ls, system, [root * off]) == ["INACCURATE"]
    assert proofs(ls, system, [root * [0, 1], [np.nan, 1], [np.inf, 1]]) == ["FAILED"] * 3


def test_a_small_coordinate_is_not_taken_for_zero(ls):
    system = "variables x, y; parameters a; equation x + y^2 = 2 + a, y^2 = 2;"
    assert proofs(ls, system, [[0, 2**0.5], [1e-17, -(2**0.5)]], "a=0") == ["CERTIFIED"] * 2
    assert proofs(ls, system, [[1e-3, 2**0.5]], "a=0") == ["INACCURATE"]
    found = proofs(ls, system, [[0, 2**0.5], [1e-40, 2**0.5]], "a=1e-40")
    assert found == ["INACCURATE", "CERTIFIED"]


def test_a_double_root_is_refused(ls):
    points = [[0.1], [0.1 + 1e-9], [0.1 + 1e-9j], [0.1001]]
    assert proofs(ls, "variables x; equation x^2 - 0.2*x + 0.01;", points) == ["FAILED"] * 4
    tangent = "variables x, y; equation x^2 + y^2 = 1, y = 1;"
    assert proofs(ls, tangent, [[0, 1], [1e-12, 1]]) == ["FAILED"] * 2
    # The doubles nearest to these parameters would give two regular roots.
    family = "variables x; parameters b, c; equation x^2 - b*x + c;"
    assert "CERTIFIED" not in proofs(ls, family, [[0.1 + 9.5e-10], [0.1 - 9.5e-10]], [0.2, 0.01])


def test_a_point_on_a_curve_is_refused(ls):
    assert proofs(ls, "variables x, y; equation (x-y)*x, (x-y)*(y-1);", [[2, 2]]) == ["FAILED"]


def test_a_root_given_twice_counts_once(ls):
    points = [[3, 4], [4, 3], [3, 4], [4 + 1e-12, 3], [-3, -4]]
    found = proofs(ls, CIRCLE, points, [5, 12])
    assert found == ["CERTIFIED", "CERTIFIED", "REPEATED", "REPEATED", "CERTIFIED"]


def test_repeats_are_found_among_many(ls):
    rng = np.random.default_rng(1)
    turns = rng.integers(0, 60, (5000, 2))
    points = np.exp(2j * np.pi * turns / 60) * [1, 1e9] * (1 + 1e-13 * rng.normal(size=(5000, 2)))
    found = ls.System("variables x, y; equation x^60 = 1, (y/1e9)^60 = 1;").certify(points)
    _, firsts = np.unique(turns, axis=0, return_index=True)
    assert sorted(firsts) == list(np.flatnonzero(found.certified))
    assert (found.real == found.certified & (turns % 30 == 0).all(axis=1)).all()
    assert (found.not_real == found.certified & ~found.real).all()


def test_poles_and_excluded_roots_are_refused(ls):
    pole = "variables x; equation (x^2 - 2)*(x - 3)/(x^4 - 4) = 0;"
    assert proofs(ls, pole, [[2**0.5], [3]]) == ["EXCLUDED", "CERTIFIED"]
    beside = "variables x; equation (x^2 - 2)/(x^2 - 2 - 1e-50) = 0;"
    assert proofs(ls, beside, [[2**0.5]]) == ["CERTIFIED"]
    excluded = "variables x, y; equation x^2 = 2, y^2 = 2; exclude x = y and x^2 = 2;"
    root = 2**0.5
    assert proofs(ls, excluded, [[root, root], [root, -root]]) == ["EXCLUDED", "CERTIFIED"]
    divided = "variables x; parameters a; equation x = 1/(a - 0.1);"
    assert proofs(ls, divided, [[1e17]], [0.1]) == ["FAILED"]


@pytest.mark.parametrize(
    ("equation", "point", "real"),
    [
        ("x^2 = 2", 2**0.5 + 1e-12j, True),
        ("x = 5 + 1e-100*I", 5, False),
        ("(x - 1)^2 + 1e-40", 1 + 1e-20j, False),
        ("(x - I)*(x + I) = 3", 2**0.5, True),
        (
            "x = sqrt(2)*exp(1)*sin(pi/7) + log(3)*cos(1)",
            2**0.5 * np.e * np.sin(np.pi / 7) + np.log(3) * np.cos(1),
            True,
        ),
        ("x = 1 + 1e-30*sqrt(-2)", 1, False),
        ("x = 1 + 1e-400*sqrt(-2)", 1, False),
        ("x = 1 + 1e-400*sqrt(-2) + sqrt(-3) - sqrt(-12)/2", 1, None),
        ("(x - 0.1)*(x - I)", 0.1, None),
    ],
)
def test_reality_is_proved_or_left_open(ls, equation, point, real):
    found = ls.System(f"variables x; equation {equation};").certify([[point]])
    assert found.certified[0]
    assert (found.real[0], found.not_real[0]) == (real is True, real is False)


def test_a_complex_parameter_spoils_the_symmetry(ls):
    system = ls.System("variables x; parameters a; equation x^2 = a;")
    assert system.certify([[2**0.5]], [2]).real[0]
    assert system.certify([[2**0.5]], [2 + 1e-200j]).not_real[0]


def test_precision_rises_to_meet_cancellation(ls):
    coefficients = [1]
    for k in range(1, 61):
        coefficients = [a - k * b for a, b in zip([0, *coefficients], [*coefficients, 0])]
    terms = " + ".join(f"({c})*(3*x)^{k}" for k, c in enumerate(coefficients))
    found = ls.System(f"variables x; equation {terms};").certify(np.arange(1, 61)[:, None] / 3)
    assert found.real.all()


def test_planted_roots_against_exact_arithmetic(ls):
    """Clusters and scales of every width, mixed by a linear map. Exact fractions are the judge."""
    rng = random.Random(2)
    certified = 0
    for _ in range(60 * MULTIPLIER):
        centre = Fraction(rng.randint(1, 999), 7) * Fraction(10) ** rng.randint(-20, 20)
        gap = centre / 10 ** rng.choice([1, 4, 8, 12, 15, 17, 30]) * rng.choice([0, 1, 1, 1])
        sign, slope = rng.choice([1, -1]), Fraction(10) ** rng.randint(-20, 20) / 3
        first = f"x^2 - 2*({centre})*x + ({centre * centre - sign * gap * gap})"
        second = f"y - ({slope})*x"
        system = f"variables x, y; equation ({first}) + 3*({second}), ({first}) - 2*({second});"
        roots = [(centre + s * gap, 0) if sign > 0 else (centre, s * gap) for s in (1, -1)]
        points = [
            complex(*roots[k % 2]) * (1 + rng.choice([0, 0, 1e-15, 5e-9, 2e-8, 1e-3]))
            for k in range(6)
        ]
        found = ls.System(system).certify([[x, float(slope) * x] for x in points], threads=1)
        taken = [x for x, proved in zip(points, found.certified) if proved]
        assert len(taken) <= (2 if gap else 0), system
        for x in taken:
            assert min(abs(x - complex(*root)) for root in roots) <= 1e-8 * abs(x), system
        assert ((found.real if sign > 0 else found.not_real) == found.certified).all(), system
        if gap > centre / 10**13:
            exact = [[complex(*root), float(slope) * complex(*root)] for root in roots]
            assert proofs(ls, system, exact) == ["CERTIFIED"] * 2, system
        certified += len(taken)
    assert certified > 30


def test_bad_points_are_refused(ls):
    circle = ls.System(CIRCLE)
    for points, parameters, message in [
        ([3, 4], [5, 12], "shape"),
        ([["a", 4]], [5, 12], "not an array"),
        ([[3, 4]], None, "no values"),
        ([[3, 4]], [[5, 12], [5, 12]], "one instance"),
        ([[3, 4]], [5, np.nan], "k is not a finite"),
    ]:
        with pytest.raises(ls.InputError, match=message):
            circle.certify(points, parameters)
    assert not len(circle.certify(np.zeros((0, 2)), [5, 12]).proof)


def test_python_certifies_as_it_solves(ls):
    roots = ls.System(CIRCLE).solve([[5, 12], [1, 3]], certify=True)
    assert roots.certified.all() and roots.summary.certified == 8
    assert roots.certificates.real.sum(axis=1).tolist() == [4, 0]
    with pytest.warns(ls.LockstepWarning, match="1 of 2 roots could not be certified"):
        roots = ls.System("variables x; equation (x - 1)^2*(x - 2);").solve(certify=True)
    assert roots.values[roots.certified].tolist() == [[2]]
    solver = ls.System(CIRCLE).solver()
    assert solver.start(certify=True) == solver.start()
    designs = ls.System("fourbar").synth("textbook.csv", tasks=200, top=3, certify=True)
    assert designs["certified"].tolist() == [True] * 3 and designs.summary.certified == 2400
    assert designs[0].motion() is not None


# ---- The command ----


@pytest.mark.quick
def test_solve_gains_a_column_and_changes_nothing_else(lockstep, device):
    options = ["--grid", "r=1:2:7,k=0.11:3:9", "--device", device]
    result = solve(lockstep, CIRCLE, *options)
    rows = result.rows
    assert [row.pop("certified") for row in rows] == ["1"] * 252
    assert rows == lockstep("solve", "-", *options, input=CIRCLE).rows
    real = sum(4 * (r * r > 2 * k) for r in np.linspace(1, 2, 7) for k in np.linspace(0.11, 3, 9))
    assert (result.summary["certified"], result.summary["certified_real"]) == (252, real)
    assert "warning" not in result.stderr


@pytest.mark.quick
def test_only_regular_roots_are_certified(lockstep):
    system = "variables x; equation (x - 1)^2 * (x - 2);"
    result = solve(lockstep, system)
    assert {row["kind"]: row["certified"] for row in result.rows} == {
        "singular": "0",
        "regular": "1",
    }
    assert "1 of 2 roots could not be certified" in result.stderr
    table = np.load(io.BytesIO(solve(lockstep, system, "--format", "npy").data))
    assert table[table["certified"]]["x"].tolist() == [2]
    assert column(solve(lockstep, system, "--counts"), "certified") == [1]
    counts = np.load(io.BytesIO(solve(lockstep, system, "--counts", "--format", "npy").data))
    assert (counts["roots"][0], counts["certified"][0]) == (2, 1)


def test_roots_over_forty_decades_and_a_tight_cluster(lockstep):
    factors = "*".join(f"(x - 1e{k})" for k in range(-20, 21, 10))
    assert column(solve(lockstep, f"variables x; equation {factors};"), "certified") == [1] * 5
    assert solve(lockstep, "variables x; equation (x - 1)^2 = 1e-24;").summary["certified"] == 2
    assert solve(lockstep, "variables x; equation (x - 1)^2 = 1e-60;").summary["certified"] < 2


def test_exact_assignments_stay_exact(lockstep):
    system = "variables x; parameters a; equation x = 3*a - 1 + 1e-30;"
    result = solve(lockstep, system, "--set", "a=1/3")
    assert column(result, "certified") == [abs(float(result.rows[0]["x_re"]) / 1e-30 - 1) < 9e-9]


def test_an_overdetermined_system_says_why_not(lockstep):
    result = solve(lockstep, "variables x, y; equation x = 1, y = 2, x + y = 3;")
    assert column(result, "certified") == [0] and result.summary["certified"] == 0
    assert "overdetermined" in result.stderr


def test_undecided_reality_is_warned_of(lockstep):
    result = solve(lockstep, "variables x; equation (x - 0.1)*(x - I);")
    assert (result.summary["certified"], result.summary["certified_undecided"]) == (2, 1)
    assert "neither being real nor its opposite" in result.stderr


def test_only_certifying_needs_arb(lockstep):
    env = {"LOCKSTEP_ARB": lockstep.folder / "absent.so"}
    system = "variables x; equation x^2 = 2;"
    assert len(lockstep("solve", "-", input=system, env=env).rows) == 2
    result = lockstep("solve", "-", "--certify", input=system, env=env, status=1)
    assert "needs Arb" in result.stderr and not result.data
    assert b"flint" not in subprocess.check_output(["readelf", "-d", lockstep.program])


def test_start_counts_and_certifies(lockstep):
    plain = lockstep("start", "fourbar", summary=True)
    assert plain.summary["roots"] == 12 and "certified" not in plain.summary
    result = lockstep("start", "fourbar", "--certify", summary=True)
    assert result.data == plain.data and result.summary["certified"] == 12
    written = lockstep("start", "fourbar", "--certify", "--as-written", summary=True)
    assert written.stdout.count("root ") == 16
    assert written.summary["roots"] == written.summary["certified"] == 12


@pytest.mark.parametrize(
    ("problem", "task"),
    [
        ("fourbar", "textbook"),
        ("fourbar25", "steering"),
        ("fourbar-function", "fourbar-function"),
        ("slider-crank-function", "slider-crank-function"),
        ("fourbar-timed-path", "fourbar-timed-path"),
    ],
)
def test_synth_proves_its_designs_physical(lockstep, device, problem, task):
    lockstep("example", f"{task}.csv", "-o", "task.csv")
    job = ["synth", problem, "task.csv", "--tasks", 1, "--list", "physical", "--device", device]
    result = lockstep(*job, "--certify", summary=True)
    rows, summary = result.rows, result.summary
    assert {row.pop("certified") for row in rows} == {"1"} and rows == lockstep(*job).rows
    assert summary["certified"] == summary["roots"] and summary["certified_undecided"] == 0
    assert summary["certified_physical"] >= summary["physical"] > 0
    assert "warning" not in result.stderr
    table = np.load(io.BytesIO(lockstep(*job, "--certify", "--format", "npy").data))
    assert table["certified"].tolist() == [True] * len(rows)


def test_a_design_that_doubles_cannot_place_is_refused(lockstep):
    """So far from the origin, the printed joints keep only four digits of the linkage."""
    poses = [(0, 0, 0), (20, 1, 0.25), (45, 1.5, 1), (60, 1.25, 2), (100, 0.5, 2.5)]
    for offset, expected in (0, 1), (1e12, 0):
        rows = "".join(f"{angle},{x + offset!r},{y}\n" for angle, x, y in poses)
        lockstep.write("task.csv", "angle,x,y\n" + rows)
        job = ["synth", "fourbar", "task.csv", "--list", "physical", "--certify"]
        result = lockstep(*job)
        assert set(column(result, "certified")) == {expected}
        assert ("listed designs could not be certified" in result.stderr) == (not expected)


@pytest.mark.slow
def test_nine_points_have_384_physical_roots_in_8652(lockstep):
    """Hauenstein and Sottile certified the same count for this task."""
    assert lockstep("start", "ninepoint", "--certify", summary=True).summary["certified"] == 8652
    lockstep("example", "ninepoint-wampler.csv", "-o", "task.csv")
    job = ["synth", "ninepoint", "task.csv", "--list", "physical", "--certify"]
    result = lockstep(*job, summary=True)
    assert (result.summary["certified"], result.summary["certified_physical"]) == (8652, 384)
    assert column(result, "certified") == [1] * 384


# ---- Long runs ----

SYNTH = ["synth", "fourbar", "task.csv", "--tasks", 300, "--chunk", 32]
JOBS = {
    "solve": ["solve", "circle.poly", "--grid", "r=1:2:11,k=0.5:2:16", "--chunk", 16],
    "best": [*SYNTH, "--refine"],
    "physical": [*SYNTH, "--list", "physical"],
}


@pytest.mark.parametrize("way", ["threads", "resumed", "ranks"])
@pytest.mark.parametrize("name", JOBS)
def test_dividing_the_work_changes_nothing(lockstep, inject, name, way):
    lockstep.write("circle.poly", CIRCLE)
    lockstep("example", "textbook.csv", "-o", "task.csv")
    job = [*JOBS[name], "--certify"]
    plain = lockstep(*job, "--threads", 1, summary=True)
    assert 1 in column(plain, "certified")
    divided = [*job, *long_runs.EAGER, "--summary", "summary.json"]
    if way == "threads":
        lockstep(*divided, "--threads", 3, "--chunk", 7)
    elif way == "ranks":
        done = long_runs.mpirun(lockstep, 2, *divided)
        assert done.returncode == 0, done.stderr
    else:
        long_runs.interrupt(lockstep, inject, [*divided, "--threads", 1])
        refusal = lockstep(*JOBS[name], "-o", "out", "--resume", status=2)
        assert "another job" in refusal.stderr
        assert "Resuming with" in lockstep(*divided, "--resume").stderr
    assert long_runs.output(lockstep) == plain.data
    summary = json.loads((lockstep.folder / "summary.json").read_text())
    for key in (key for key in plain.summary if key.startswith("certified")):
        assert summary[key] == plain.summary[key]
