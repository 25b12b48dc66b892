"""The shipped problems: root counts, known linkages, published results and example tasks."""

import csv
import re
from collections import Counter

import numpy as np
import pytest
from conftest import ROOT
from known_linkages import LARGE, PLANAR, known_task

PROBLEMS = ROOT / "problems"
PLACED = ["chebyshev-lambda", "jansen", "toggle-press"]  # which test_analyze.py tests
ROOTS = {
    "fourbar": 12,
    "fourbar25": 20,
    "fourbar-function": 3,
    "fourbar-timed-path": 12,
    "fourbar-pivots-path": 36,
    "fourbar-4poses-2points": 60,
    "fourbar-3poses-4points": 402,
    "ninepoint": 8652,
    "slider-crank-function": 3,
    "slider-crank-path": 558,
    "watt1-motion": 5754,
    "watt2-function5": 81,
    "watt2-function7": 2197,
    "stephenson2-function5": 92,
    "stephenson2-function7": 7209,
    "stephenson3-function5": 82,
    "stephenson3-function7": 1286,
    "spherical-dyad": 6,
    "ss-dyad": 20,
    "stewart": 40,
    "sixr": 16,
    "arm": 16,
    "p3p": 4,
    "five-point": 20,
}
SMALL = 100  # roots: such a problem is interpreted sooner than it is compiled


def each(names, slow_above=1000):
    return [
        pytest.param(name, marks=[pytest.mark.slow] if ROOTS[name] > slow_above else [])
        for name in names
    ]


def options(name, device):
    interpreted = device == "cpu" and ROOTS[name] <= SMALL
    return ["--device", device, *(["--disable", "compiler"] if interpreted else [])]


def joint(row, name):
    return complex(float(row[f"{name}_x"]), float(row[f"{name}_y"]))


def verdicts(rows, joints, driver, within):
    """Those of the rows that are this linkage with this driver, under either labelling."""
    namings = [dict(zip(joints, joints, strict=True))]
    if set(joints) == set("OABC"):
        namings.append(dict(zip("OABC", "CBAO", strict=True)))
    return [
        row["defect"]
        for row in rows
        for naming in namings
        if row["driver"] == naming[driver]
        and all(abs(joint(row, naming[name]) - z) < within for name, z in joints.items())
    ]


def test_every_problem_is_tested_and_in_the_catalogue(lockstep):
    assert {path.stem for path in PROBLEMS.glob("*.poly")} == {*ROOTS, *PLACED, *LARGE, "rrr"}
    page = (ROOT / "docs" / "problems.md").read_text()
    listing = lockstep("example").stdout
    for name, count in ROOTS.items():
        text = (PROBLEMS / f"{name}.poly").read_text()
        assert ("\nlinkage {" in text) == (name in PLANAR)
        assert re.findall(r"^expect (\d+)", text, re.M) in ([], [str(count)])
        assert re.search(rf"^\| `{name}` \| {count} \|", page, re.M)
        assert re.search(rf"\.csv +for .*(?<![\w-]){name}(,|$)", listing, re.M)


@pytest.mark.parametrize("name", each(ROOTS, slow_above=SMALL))
def test_root_count(lockstep, name):
    """The search is not told the count, so it can find too many as well as too few."""
    text = (PROBLEMS / f"{name}.poly").read_text()
    lockstep.write("blind.poly", re.sub(r"^expect .*|^start \{[^}]*\}", "", text, flags=re.M))
    # Ab initio, the host would take minutes over the 1,392 paths of `arm` that diverge.
    method = ["--method", "monodromy"] if name == "arm" else []
    block = lockstep("start", "blind.poly", *method, *options(name, "cpu"), timeout=1800).stdout
    assert len(re.findall(r"^ *root ", block, re.M)) == ROOTS[name]


def assert_comes_back(lockstep, device, name, seed):
    joints, task = known_task(PLANAR[name], seed)
    lockstep.write("task.csv", task)
    command = ["synth", name, "task.csv", "--list", "physical", *options(name, device)]
    rows = lockstep(*command, timeout=1800).rows
    assert verdicts(rows, joints, PLANAR[name].driver, 1e-6) == ["none"], f"seed {seed}"


@pytest.mark.parametrize("name", each(PLANAR))
def test_a_known_linkage_comes_back(lockstep, device, name):
    assert_comes_back(lockstep, device, name, 0)


@pytest.mark.slow
@pytest.mark.parametrize("name", PLANAR)
def test_more_known_linkages_come_back(lockstep, device, name):
    for seed in range(1, 21 if ROOTS[name] <= SMALL else 4):
        assert_comes_back(lockstep, device, name, seed)


@pytest.mark.parametrize("name", each(n for n in PLANAR if n not in ("fourbar", "fourbar25")))
def test_the_example_task_has_a_good_design(lockstep, device, name):
    task = PROBLEMS / f"{name}.csv"
    command = ["synth", name, task, "--tasks", 1, "--min-transmission", 30, *options(name, device)]
    assert {row["defect"] for row in lockstep(*command, timeout=1800).rows} == {"none"}


@pytest.mark.slow
def test_the_published_nine_points(lockstep, device):
    """Wampler, Morgan and Sommese's Problem 3: 64 curves, each of 3 four-bars with 2 drivers."""
    task = PROBLEMS / "ninepoint-wampler.csv"
    command = ["synth", "ninepoint", task, "--list", "physical", "--device", device]
    rows = lockstep(*command, timeout=1800).rows
    assert Counter(row["defect"] for row in rows) == {"circuit": 204, "branch": 178, "none": 2}
    for places in (
        (1.21670 + 0.88585j, 0.85017 + 0.39563j, 0.84379 - 0.44126j, 1.34113 + 0.08454j),
        (0.70446 + 0.41390j, 0.86298 - 0.10343j, 0.74734 + 0.52580j, 1.34113 + 0.08454j),
    ):
        assert verdicts(rows, dict(zip("OABC", places, strict=True)), "O", 1e-5) == ["none"]


def test_the_published_five_points(lockstep, device):
    """Morgan and Wampler's Problem 7, whose points are in a line."""
    name, first = "fourbar-pivots-path", 0.5 + 1.06j
    task = PROBLEMS / "fourbar-pivots-path-morgan.csv"
    rows = lockstep("synth", name, task, "--list", "physical", *options(name, device)).rows
    assert Counter(row["driver"] for row in rows) == {"O": 15, "C": 15}
    for a, b in (
        (-1.791787 + 1.046132j, -1.464863 + 1.216763j),
        (0.676179 - 0.613651j, 0.356056 + 0.310795j),
    ):
        assert len(verdicts(rows, {"O": 0, "A": first + a, "B": first + b, "C": 1}, "O", 1e-5)) == 1


def rotation(quaternion):
    """By Rodrigues' formula, from the axis and the angle."""
    length = np.linalg.norm(quaternion[1:])
    angle = 2 * np.arctan2(length, quaternion[0])
    skew = np.cross(np.eye(3), quaternion[1:] / (length or 1))
    return np.eye(3) + np.sin(angle) * skew + (1 - np.cos(angle)) * skew @ skew


@pytest.mark.parametrize(("name", "poses"), [("spherical-dyad", 5), ("ss-dyad", 7)])
def test_a_spatial_dyad_keeps_its_length(lockstep, name, poses):
    table = PROBLEMS / f"{name}.csv"
    (task,) = csv.DictReader(table.read_text().splitlines())
    rows = lockstep("solve", name, "--params", table, *options(name, "cpu")).rows
    assert [row["kind"] for row in rows] == ["regular"] * ROOTS[name]
    real = [row for row in rows if row["real"] == "1"]
    assert len(real) >= poses - 1
    for row in real:
        g, w = (np.array([float(row[f"{v}[{i}]_re"]) for i in (1, 2, 3)]) for v in "gw")
        lengths = []
        for j in range(1, poses + 1):
            turn = rotation(np.array([float(task[f"q[{j},{i}]"]) for i in range(4)]))
            shift = np.array([float(task.get(f"t[{j},{i}]", 0)) for i in (1, 2, 3)])
            lengths.append(np.linalg.norm(shift + turn @ w - g))
        assert lengths == pytest.approx([lengths[0]] * poses, rel=1e-9)
