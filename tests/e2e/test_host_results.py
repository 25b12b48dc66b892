"""Instances that the host finishes: solve and synth read the same result."""

import math
import random
from collections import Counter

import mpmath
import pytest
from strokes import coupler_poses
from test_synth import task_list


def short_stroke(draw, degrees):
    """Five poses of a random four-bar's coupler, while its crank turns so far."""
    points = [complex(draw.uniform(-99, 99), draw.uniform(-99, 99)) for _ in range(5)]
    poses = coupler_poses(points, (0, 0.23, 0.52, 0.78, 1), degrees)
    return [(angle, p.real, p.imag) for angle, p in poses] if poses else short_stroke(draw, degrees)


@mpmath.workdps(60)
def real_dyads(poses):
    """Burmester's equations are linear in the two pivots and in w = A conj(O). Eliminating the
    pivots leaves two conics in the parts of w, whose resultant is a quartic."""
    poses = [[mpmath.mpf(repr(value)) for value in pose] for pose in poses]
    pivots, rest = [], []
    for angle, x, y in poses[1:]:
        turn = mpmath.expjpi((angle - poses[0][0]) / 180)
        shift = mpmath.mpc(x - poses[0][1], y - poses[0][2])
        carried = shift.conjugate() * turn
        pivots.append([carried.real, -carried.imag, -shift.real, -shift.imag])
        rest.append([-(abs(shift) ** 2) / 2, turn.real - 1, -turn.imag])
    solved = mpmath.matrix(pivots) ** -1 * mpmath.matrix(rest)

    def miss(s, t):
        v = solved * mpmath.matrix([1, s, t])
        return mpmath.mpc(v[0], v[1]) * mpmath.mpc(v[2], -v[3]) - mpmath.mpc(s, t)

    def resultant(s):
        below, c, above = (miss(s, t) for t in (-1, 0, 1))
        a, b = (above + below) / 2 - c, (above - below) / 2
        ac, ab, bc = ((u.conjugate() * v).imag for u, v in ((a, c), (a, b), (b, c)))
        return ac**2 - ab * bc

    powers = mpmath.matrix([[s**k for k in range(4, -1, -1)] for s in range(5)])
    quartic = mpmath.lu_solve(powers, [resultant(s) for s in range(5)])
    roots = mpmath.polyroots(list(quartic), maxsteps=500, extraprec=400)
    return sum(abs(mpmath.im(root)) < 1e-30 * abs(root) for root in roots)


@pytest.mark.quick
@pytest.mark.parametrize("options", [[], ["--as-written"], ["--disable", "blocks"]])
def test_synthesis_lists_each_close_linkage_once(lockstep, device, options):
    draw = random.Random(11)
    tasks = [short_stroke(draw, 2) for _ in range(12)]
    lockstep.write("tasks.csv", task_list(tasks))
    command = ["synth", "fourbar", "tasks.csv", "--list", "physical", "--device", device]
    result = lockstep(*command, *options, "--strict", summary=True)
    rows = Counter(int(row["task"]) for row in result.rows)
    # Each pair of real dyads is a four-bar, with a row for either driver.
    expected = {k: math.perm(real_dyads(task), 2) for k, task in enumerate(tasks, 1)}
    assert dict(rows) == expected
    assert result.summary["roots"] == 12 * len(tasks)


@pytest.mark.quick
def test_a_path_that_seems_to_diverge_goes_to_the_host(lockstep, device):
    """The other instances of the chunk keep the device's roots."""
    lockstep.write("q.poly", "variables x; parameters a; equation a*x^2 - x + 2;")
    lockstep.write("a.csv", "a\n-1\n1e-40\n0\n-1\n")
    result = lockstep("solve", "q.poly", "--params", "a.csv", "--device", device, summary=True)
    found = sorted((int(row["instance"]), float(row["x_re"])) for row in result.rows)
    expected = [(1, -2), (1, 1), (2, 2), (2, 1e40), (3, 2), (4, -2), (4, 1)]
    assert found == [(k, pytest.approx(x, rel=1e-14)) for k, x in expected]
    assert (result.summary["diverged"], result.summary["failed"]) == (1, 0)
