"""Several lanes on one path, against one lane. On the CPU the members of a team are threads."""

import re

import numpy as np
import pytest
from test_ahead import STRICT, assert_same_roots, build, needs_nvcc, run
from test_tracking import assert_same_roots as assert_same_set
from test_tracking import solve

# Three blocks of two unknowns, which share t and w.
BORDERED = """
variables x1, y1, x2, y2, x3, y3, t, w;
parameters a1, a2, a3, b1, b2, b3, c, d;
equation y1 = a1*t + x1, x1*y1 = b1 + w;
equation y2 = a2*t + x2, x2*y2 = b2 + 2*w;
equation y3 = a3*t + x3, x3*y3 = b3 - w;
equation x1 + x2 + x3 = c, y1 + 2*y2 + 3*y3 = d;
"""


def bordered_values(z, p):
    x, y, t, w = z[0:6:2], z[1:6:2], z[6], z[7]
    blocks = [y - p[:3] * t - x, x * y - p[3:6] - np.array([1, 2, -1]) * w]
    return np.concatenate([*blocks, [x.sum() - p[6], y @ [1, 2, 3] - p[7]]])


# Three like blocks, written in different ways and with their names in no order, and one other.
ALIKE = """
variables y2, t, x1, x3, u, y1, w, x2, v, y3;
parameters b3, a1, c, b2, a3, b1, a2, d;
equation x1*y1 = b1 + w, y1 = a1*t + x1, x1 + c*u = a1*v + 1/b1;
equation y3 - x3 = t*a3, c*u + x3 = 1/b3 + v*a3, x3*y3 - b3 = w;
equation u + v + w*d = t;
equation x2 + c*u - a2*v = 1/b2, y2*x2 - w = b2, y2 = x2 + a2*t;
"""


def alike_values(z, p):
    x, y, (t, u, w, v) = z[[2, 7, 3]], z[[5, 0, 9]], z[[1, 4, 6, 8]]
    a, b, c, d = p[[1, 6, 4]], p[[5, 3, 0]], p[2], p[7]
    blocks = [x * y - b - w, y - a * t - x, x + c * u - a * v - 1 / b]
    return np.concatenate([*blocks, [u + v + w * d - t]])


# No blocks, a symmetry, a parameter that is no polynomial, and an unknown that is always zero.
DENSE = """
variables x, y, z, v, o;
parameters a, b, c;
equation x^2 + y^2 + z*v = exp(a), x*y + z^2 = b, z + v*x*y = 1/c, v + z + x*y = 3 + o;
equation o*(1 + a) = 0;
symmetry (x) <-> (y);
"""


def dense_values(r, p):
    (x, y, z, v, o), (a, b, c) = r, p
    sides = [x * x + y * y + z * v, x * y + z * z, z + v * x * y, v + z + x * y - o, o]
    return np.array(sides) - [np.exp(a), b, 1 / c, 3, 0]


def compiled(device):
    return "--device", device, "--threads", 1, "--disable", "interpreter,blocks"


def with_team(lockstep, members):
    lockstep.environment["LOCKSTEP_TEAM"] = str(members)


@pytest.mark.parametrize(
    ("system", "values", "width", "members"),
    [
        (BORDERED, bordered_values, 8, 3),
        (ALIKE, alike_values, 8, 3),
        (ALIKE, alike_values, 8, 2),
        (DENSE, dense_values, 3, 2),
        (DENSE, dense_values, 3, 7),
    ],
    ids=["bordered", "like blocks", "blocks left over", "dense", "more members than unknowns"],
)
def test_a_team_finds_the_roots_of_one_lane(lockstep, device, system, values, width, members):
    """The first round alone finds them, so no later one can hide a fault."""
    targets = np.random.default_rng(3).normal(size=(900, width, 2)).view(complex)[..., 0]
    with_team(lockstep, 1)
    expected, alone = solve(lockstep, system, targets, *compiled(device))
    assert alone.summary["complete_instances"] == len(targets)
    with_team(lockstep, members)
    found, team = solve(lockstep, system, targets, *compiled(device), "--rounds", 1)
    assert team.summary["single_operations"] > 0
    assert team.summary["operations"] == pytest.approx(alone.summary["operations"], rel=0.05)
    whole = [k for k in range(len(targets)) if len(found[k]) == len(expected[k])]
    assert len(whole) == team.summary["complete_instances"] >= 0.99 * len(targets)
    for k in whole:
        assert_same_set(np.array(found[k]) + 100j, np.array(expected[k]) + 100j)
        for root in found[k]:
            assert abs(values(root, targets[k])).max() < 1e-10 * (1 + abs(root).max()) ** 3


def test_a_team_polishes_without_help(lockstep, device):
    """The search for start roots has no double-double arithmetic to mend an end with."""
    path = lockstep.write("s.poly", BORDERED)
    counts = []
    for members in (1, 3):
        with_team(lockstep, members)
        own = {"LOCKSTEP_CACHE": lockstep.folder / f"cache{members}"}
        block = lockstep("start", path, "--method", "monodromy", *compiled(device), env=own).stdout
        counts.append(len(re.findall(r"^\s*root ", block, re.MULTILINE)))
    assert counts[0] == counts[1] > 1


def lanes_in(text):
    return [int(n) for n in re.findall(r"^    .*: (\d+) lanes?", text, re.MULTILINE)]


def positions(count):
    """Each position has two unknowns of its own and three equations, and all share `count` more."""
    shared = [f"d{j}" for j in range(count)]
    names = shared + [f"{v}{k}" for k in range(count) for v in "uv"]
    rows = [
        f"u{k} + (p{k} + {i})^{i}*v{k} + "
        + " + ".join(f"(p{k} + {(7 * k + i) ** (j + 1) % 23})*{d}" for j, d in enumerate(shared))
        + f" = {k + i * i}"
        for k in range(count)
        for i in (1, 2, 3)
    ]
    parameters = ", ".join(f"p{k}" for k in range(count))
    return f"variables {', '.join(names)}; parameters {parameters}; equation {', '.join(rows)};"


def test_check_shows_the_choice_and_the_structure(lockstep):
    assert lanes_in(lockstep("check", "fourbar").stdout) == [1, 1, 1]
    path = lockstep.write("s.poly", positions(8))
    assert min(lanes_in(lockstep("check", path).stdout)[:2]) > 1
    asked = lockstep("check", path, env={"LOCKSTEP_TEAM": 4}).stdout
    assert "4 lanes with a program each, on 8 blocks and a border of 8 unknowns" in asked
    alike = lockstep("check", lockstep.write("a.poly", ALIKE), env={"LOCKSTEP_TEAM": 3}).stdout
    assert "3 lanes with one program, on 4 blocks and a border of 4 unknowns" in alike
    assert lanes_in(lockstep("check", path, "--disable", "teams").stdout) == [1, 1, 1]


@needs_nvcc
def test_a_generated_solver_has_teams_for_a_gpu_only(lockstep, device):
    path = lockstep.write("teams.poly", ALIKE)
    lockstep("compile", path, "-o", ".", env={"LOCKSTEP_TEAM": 3})
    folder = lockstep.folder
    assert "#define MEMBERS 3" in (folder / "teams.cu").read_text()
    assert "#define MEMBERS" not in (folder / "teams.c").read_text()
    if device == "gpu":
        assert_same_roots(lockstep, path, build(folder, "teams", folder / "example", device), 8)
    else:
        flags = ["-arch=sm_90", "-Werror", "all-warnings", "-Xcompiler", ",".join(STRICT)]
        run("nvcc", *flags, "-c", folder / "teams.cu", "-o", folder / "teams.o")
