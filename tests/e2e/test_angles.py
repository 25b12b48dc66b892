"""Unknown angles, against closed forms: in the command, Python and generated solvers."""

import subprocess

import mpmath
import numpy as np
import pytest
from test_ahead import build, root_sets
from test_python import ls  # noqa: F401

LOOP = """# A four-bar's loop, with its angles in degrees.
angle variables t3, t4;
parameters t2;
equation 1.2*cos(radians(t2)) + 4.6*cos(radians(t3)) = 4 + 2.5*cos(radians(t4));
equation 1.2*sin(radians(t2)) + 4.6*sin(radians(t3)) = 2.5*sin(radians(t4));
"""

# An angle in radians and one in degrees, with a plain unknown between them.
MIXED = """angle variable a; variable r; angle variable b; parameters x, y;
equation r*cos(a) = x, r*sin(a) = y, sin(radians(b) - a) = 0;
"""


def loop_angles(t2):
    """Both assemblies, by the law of cosines, in order of t3."""
    gap = 4 - 1.2 * np.exp(1j * np.radians(t2))
    opening = np.arccos((4.6**2 + abs(gap) ** 2 - 2.5**2) / (2 * 4.6 * abs(gap)))
    t3 = np.angle(gap) + np.array([-opening, opening])
    return np.degrees(np.column_stack([t3, np.angle(4.6 * np.exp(1j * t3) - gap)]))


def mixed_roots(x, y):
    r, a = np.hypot(x, y), np.arctan2(y, x)
    both = [a, a - np.copysign(np.pi, a)]
    return np.array([[a, s * r, np.degrees(b)] for a, s in zip(both, (1, -1)) for b in both])


def values(result, *names):
    rows = [[complex(float(r[f"{n}_re"]), float(r[f"{n}_im"])) for n in names] for r in result.rows]
    return np.array(rows)


def assert_same_set(found, exact, within=1e-9):
    assert found.shape == np.shape(exact)
    assert abs(found[:, None] - exact).max(axis=2).min(axis=0).max() < within


def solve(lockstep, text, *options):
    return lockstep("solve", lockstep.write("system.poly", text), "--strict", *options)


def test_a_loop_over_a_whole_turn(lockstep, device):
    result = solve(lockstep, LOOP, "--grid", "t2=0:360:73", "--device", device)
    assert list(result.rows[0])[5:] == ["t3_re", "t3_im", "t4_re", "t4_im"]
    assert {(row["kind"], row["real"]) for row in result.rows} == {("regular", "1")}
    for found, t2 in zip(values(result, "t3", "t4").reshape(73, 2, 2), range(0, 361, 5)):
        assert_same_set(found, loop_angles(t2))


@pytest.mark.parametrize(
    ("equation", "exact"),
    [
        ("cos(radians(3*t)) = 1/2", [20, -20, 100, -100, 140, -140]),
        ("sin(radians(2*t - 30)) = 0", [15, 105, -75, -165]),
        ("sin(t*pi/180) = 0", [0, 180]),
        ("cos(radians(t)) = 0", [90, -90]),
        ("tan(radians(-t)) = 1", [-45, 135]),
        ("exp(2*I*t) = I", [np.pi / 4, -3 * np.pi / 4]),
        ("cos(t) = 2", [1j * np.arccosh(2), -1j * np.arccosh(2)]),
        ("cos(t) = 1e9", [1j * np.arccosh(1e9), -1j * np.arccosh(1e9)]),
        ("cos(radians(t)) = -1", [180]),
    ],
)
def test_one_angle(lockstep, equation, exact):
    result = solve(lockstep, f"angle variable t; equation {equation};")
    assert_same_set(values(result, "t"), np.array(exact)[:, None])
    assert [row["real"] for row in result.rows] == [str(int(np.isreal(t))) for t in exact]


def test_sums_of_angles(lockstep):
    """A planar arm of three links, whose hand has a given direction."""
    text = """angle variables q[1..3]; parameters x, y, phi;
    let total(k) = radians(sum(q[j] for j in 1..k));
    equation sum((4 - k)*cos(total(k)) for k in 1..3) = x;
    equation sum((4 - k)*sin(total(k)) for k in 1..3) = y;
    equation sin(total(3) - radians(phi)) = 0;
    exclude q[1] + q[2] + q[3] = phi + 180;"""
    hand = np.dot([3, 2, 1], np.exp(1j * np.radians(np.cumsum([25, 70, -40]))))
    found = values(
        solve(lockstep, text, "--set", f"x={hand.real:.13f},y={hand.imag:.13f},phi=55"),
        *(f"q[{j}]" for j in (1, 2, 3)),
    )
    assert sorted(found[:, 1].real) == pytest.approx([-70, 70])
    assert abs(found - [25, 70, -40]).max(axis=1).min() < 1e-9


def test_a_symmetry_of_angles_halves_the_paths(lockstep):
    text = MIXED + "symmetry b -> b + 180; symmetry (a, r) -> (a + pi, -r); group a, r;"
    lockstep.write("system.poly", text)
    result = lockstep("solve", "system.poly", "--set", "x=3,y=-4", summary=True)
    assert_same_set(values(result, "a", "r", "b"), mixed_roots(3, -4))
    assert result.summary["paths"] == 1


def test_digits_and_proofs(lockstep):
    text = "angle variable t; parameter k; equation sin(radians(t)) = k;"
    rows = solve(lockstep, text, "--set", "k=1/3", "--digits", 50, "--certify").rows
    assert [row["certified"] for row in rows] == ["1", "1"]
    with mpmath.workdps(60):
        exact = mpmath.degrees(mpmath.asin(mpmath.mpf(1) / 3))
        low, high = sorted(mpmath.mpf(row["t_re"]) for row in rows)
        assert abs(low - exact) < 1e-47 and abs(high - (180 - exact)) < 1e-46


def test_start_roots_read_back_and_may_be_angles(lockstep):
    lockstep.write("loop.poly", LOOP)
    assert "angles in degrees: t3, t4" in lockstep("check", "loop.poly").stdout
    printed = lockstep("start", "loop.poly").stdout
    roots = "".join(f"root t3 = {t3:.17g}, t4 = {t4:.17g};" for t3, t4 in loop_angles(30))
    for block in (printed, f"start {{ parameters t2 = 30; {roots} }}"):
        found = values(solve(lockstep, LOOP + block, "--set", "t2=40"), "t3", "t4")
        assert_same_set(found, loop_angles(40))


def test_a_batch_in_a_smaller_family(lockstep, device):
    """With k = 0 the equation has half its roots."""
    text = "angle variable t; parameters k, c; equation k*cos(radians(2*t)) + cos(radians(t)) = c;"
    result = solve(lockstep, text, "--set", "k=0", "--grid", "c=0.1:0.9:9", "--device", device)
    assert "specialised" in result.stderr
    for found, c in zip(values(result, "t").reshape(9, 2, 1), np.linspace(0.1, 0.9, 9)):
        assert_same_set(found, np.degrees(np.arccos(c)) * np.array([[1], [-1]]))


@pytest.mark.parametrize("constant", [False, True])
def test_python_has_angles(ls, device, constant):  # noqa: F811
    system = ls.System(MIXED)
    assert list(system.unknowns) == ["a", "r", "b"]
    rows = np.random.default_rng(1).normal(size=(40, 2))
    if constant:
        rows[:, 0] = 0
    roots = system.solve(rows, device=device)
    for found, row in zip(roots, rows, strict=True):
        assert_same_set(np.asarray(found), mixed_roots(*row))
    fixed = system.fix(x=3).solve([4], device=device)
    assert_same_set(np.asarray(fixed[0]), mixed_roots(3, 4))


def test_python_without_parameters(ls):  # noqa: F811
    roots = ls.System("angle variable t; equation 2*sin(radians(t)) = 1;").solve()
    assert_same_set(np.asarray(roots[0]), [[30], [150]])


def test_a_generated_solver_has_angles(lockstep, device):
    lockstep("compile", lockstep.write("mixed.poly", MIXED), "-o", "out")
    program = build(lockstep.folder / "out", "mixed", lockstep.folder / "example", device)
    done = subprocess.run(program, input="3 0 -4 0\n", capture_output=True, text=True, check=True)
    header, sets = root_sets(done.stdout)
    assert header[5:] == [f"{name}_{part}" for name in "arb" for part in ("re", "im")]
    assert_same_set(sets["1", "regular", "1", "1"], mixed_roots(3, -4))


@pytest.mark.slow
def test_the_kernels_compile_for_a_gpu(lockstep, nvrtc):
    result = lockstep("check", lockstep.write("mixed.poly", MIXED), "--arch", "sm_90")
    assert "registers" in result.stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("variable t; equation cos(t) = 0.3;", "declare it with 'angle variables'"),
        ("angle variable t; equation t + cos(t);", "'t' is outside sin, cos and tan"),
        ("angle variable t; equation cos(t/2);", "'t' needs a whole factor"),
        ("angle variable t; parameter k; equation cos(k*t);", "'t' needs a whole factor"),
        ("angle variables s, t; equation cos(s*t), sin(s);", "not linear in the angle"),
        ("angle variable t; equation cos(t) = sin(radians(t));", "in degrees here, but in radians"),
        ("angle variable t; equation exp(t) = 2;", "needs the factor I"),
        ("angle variable t; variable x; equation cos(t + x), x;", "'x' is inside"),
        ("angle parameter t; variable x; equation x = cos(t);", "'variables'"),
    ],
)
def test_mistakes_are_named(lockstep, text, message):
    assert message in lockstep("check", lockstep.write("bad.poly", text), status=2).stderr


def test_angle_is_still_a_name(lockstep):
    result = solve(lockstep, "angle variable angle; equation cos(radians(angle)) = 1/2;")
    assert_same_set(values(result, "angle"), [[60], [-60]])


def test_an_implied_circle_is_checked(lockstep):
    text = """angle variables a, b; parameter k;
    equation cosd(a) = k, cosd(b) = {}*sind(a), sind(b) = cosd(a); implied b;"""
    result = solve(lockstep, text.format(1), "--set", "k=1/2", "--certify")
    assert_same_set(values(result, "a", "b"), [[60, 30], [-60, 150]])
    lockstep.write("wrong.poly", text.format(2))
    wrong = lockstep("solve", "wrong.poly", "--set", "k=1/2", "--strict", status=None)
    assert wrong.status and not wrong.rows


def test_following_and_derivatives_are_in_degrees(ls):  # noqa: F811
    solver, path = ls.System(LOOP).solver(), np.arange(30.0, 390, 5)
    followed = solver.follow(path[:, None], loop_angles(30)[1])
    assert abs(followed.values[:, 0] - [loop_angles(t2)[1] for t2 in path]).max() < 1e-9
    roots = solver.solve([30], jacobian=True)
    slopes = (loop_angles(30.001) - loop_angles(29.999)) / 0.002
    assert_same_set(
        np.hstack([roots.values[0], roots.jacobian[0, ..., 0]]),
        np.hstack([loop_angles(30), slopes]),
        1e-7,
    )
