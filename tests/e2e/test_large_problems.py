"""The shipped problems whose start roots take long to find, tested from planted roots instead.

A start block with one root of a simulated linkage puts the equations, the cognate maps and the
linkage block to work. Only the tests that are marked slow search.
"""

import csv
import re

import numpy as np
import pytest
from conftest import ROOT
from known_linkages import LARGE, known_positions, known_task, task_text
from test_problems import joint, rotation, verdicts

PROBLEMS = ROOT / "problems"
COGNATES = dict(zip(LARGE, [1, 3, 2, 2], strict=True))
# The linkage that each example task was rounded from, as known_positions takes it.
STEPHENSON2 = dict(A=-0.75 - 0.24j, D=1.54 + 0.32j, U=-0.62 + 0.91j, V=1.87 - 0.59j, B=0.31 + 0.4j)
EXAMPLES = {
    "watt2-function9": [6],
    "stephenson2-function11": [0, STEPHENSON2, 3.5],
    "stephenson3-function11": [317],
    "watt1-motion8": [79],
}
INTERPRETED = ["--device", "cpu", "--disable", "compiler,factoring,scheduling"]


def turns(arm):
    return arm / arm[0]


def planted_root(name, z, cells):
    """The parameters and the unknowns, from each joint's places. Those of a position are arrays."""
    if name == "watt1-motion8":
        points = np.array(cells["x"]) + 1j * np.array(cells["y"])
        size = np.sqrt(np.mean(np.abs(points[1:] - points[0]) ** 2))
        z = {joint: (place - points[0]) / size for joint, place in z.items()}
        first = {joint: place[0] for joint, place in z.items()}
        shape = {"d": first["D"] - first["B"], "f": first["F"] - first["B"]}
        shape["k"] = (first["K"] - first["G"]) / (first["D"] - first["G"])
        shape |= {joint: first[joint] for joint in "ABGH"}
        given = {"T": turns(z["H"] - z["G"]), "P": (points - points[0]) / size}
        return given, shape | {"S": turns(z["D"] - z["B"])}
    given = {"Q": turns(z["A"]), "S": turns(z["B"] - 1)}
    a, b, u, v = (z[joint][0] for joint in "ABUV")
    if name == "stephenson2-function11":
        shape = {"a": a, "d": z["D"][0], "b": b - 1, "u": u - b, "v": v - b}
        return given, shape | {"T": turns(z["U"] - z["B"])}
    g = z["G"][0]
    if name == "stephenson3-function11":
        shape = {"a": a, "b": b - 1, "u": u - a, "v": v - a, "G": g}
        return given, shape | {"T": turns(z["U"] - z["A"])}
    shape = {"a": a / g, "u": u / g - 1, "b": (b - 1) / (g - 1), "v": (v - g) / (g - 1)}
    return given, shape | {"T": turns(z["U"] - g)}


def assignments(values, single=""):
    """With each one's conjugate, unless it is among the `single`."""
    pairs = []
    for name, value in values.items():
        named = {name: value} if np.isscalar(value) else dict(enumerate(value[1:], 2))
        for key, z in named.items():
            label = name if key == name else f"{name}[{key}]"
            pairs += [(label, z), *([] if name in single else [(f"{label}'", z.conjugate())])]
    return ", ".join(f"{label} = {z.real:.17g} {z.imag:+.17g}*I" for label, z in pairs)


def plant(lockstep, name, *linkage):
    """Writes planted.start. Returns the linkage's first joints, and its task's columns."""
    places, cells = known_positions(LARGE[name], *linkage)
    given, root = planted_root(name, places, cells)
    block = f"start {{ parameters {assignments(given, 'QST')}; root {assignments(root)}; }}"
    lockstep.write("planted.start", block)
    return {joint: z[0] for joint, z in places.items()}, cells


def elbows(first, name, p, q, at):
    """The two places of a joint that keeps its distances from p and q."""
    r, s, span = abs(first[name] - first[p]), abs(first[name] - first[q]), at[q] - at[p]
    along = (abs(span) ** 2 + r * r - s * s) / (2 * abs(span))
    return [
        at[p] + span / abs(span) * (along + k * np.sqrt(along**2 - r * r + 0j)) for k in (1, -1)
    ]


# From the joints that a position fixes: an elbow and its two ends, then each joint that is carried
# by two others, and the links that must then have their lengths.
CLOSURES = {
    "watt2-function9": ("UAG", ["VGU"], ["VB"]),
    "stephenson2-function11": ("UAB", ["DOA", "VBU"], ["DV"]),
    "stephenson3-function11": ("UAG", ["VAU"], ["VB"]),
    "watt1-motion8": ("FBH", ["DBF", "KGD"], ["DG", "KA"]),
}


def worst_gap(name, first, cells):
    """How far the linkage is from closing at the task's positions, by ruler and compass."""
    elbow, carried, links = CLOSURES[name]

    def turn(column, j):
        return np.exp(1j * np.radians(cells[column][j] - cells[column][0]))

    def gap(at):
        for new, p, q in carried:
            at[new] = at[p] + (at[q] - at[p]) * (first[new] - first[p]) / (first[q] - first[p])
        return max(abs(abs(at[p] - at[q]) / abs(first[p] - first[q]) - 1) for p, q in links)

    gaps = []
    for j in range(LARGE[name].positions):
        if "angle" in cells:
            origin, point = (complex(cells["x"][k], cells["y"][k]) for k in (0, j))
            at = first | {k: point + turn("angle", j) * (first[k] - origin) for k in "GH"}
        else:
            at = first | {"A": first["A"] * turn("input", j)}
            at["B"] = 1 + (first["B"] - 1) * turn("output", j)
        gaps.append(min(gap(at | {elbow[0]: z}) for z in elbows(first, *elbow, at)))
    return max(gaps)


def synthesise(lockstep, name, task, *options):
    command = ["synth", name, task, "--start", "planted.start", "--rounds", 3, *INTERPRETED]
    return lockstep(*command, *options).rows


def test_each_is_in_the_catalogue(lockstep):
    page, listing = (ROOT / "docs" / "problems.md").read_text(), lockstep("example").stdout
    for name in (*LARGE, "rrr"):
        assert re.search(rf"^\| `{name}` \|", page, re.M)
        assert re.search(rf"{name}\.csv +for {name}$", listing, re.M)


@pytest.mark.parametrize("example", [False, True])
@pytest.mark.parametrize("name", LARGE)
def test_a_planted_linkage_and_its_cognates_do_its_task(lockstep, name, example):
    """Not every seed will do: some linkages are too ill-conditioned to serve as start roots."""
    joints, cells = plant(lockstep, name, *(EXAMPLES[name] if example else [1]))
    rows = synthesise(
        lockstep, name, lockstep.write("t.csv", task_text(cells)), "--list", "physical"
    )
    rows = [row for row in rows if row["driver"] == LARGE[name].driver]
    assert len(rows) == COGNATES[name]
    relabelled = dict(zip("ODAVUBC", joints.values(), strict=True))
    found = verdicts(rows, joints, LARGE[name].driver, 1e-6)
    assert (found or verdicts(rows, relabelled, "O", 1e-6)) == ["none"]
    linkages = [{k: joint(row, k) for k in joints} for row in rows]
    assert len({round(sum(map(abs, linkage.values())), 4) for linkage in linkages}) == len(rows)
    for linkage in linkages:
        assert worst_gap(name, linkage, cells) < 1e-8


@pytest.mark.parametrize("name", LARGE)
def test_the_example_task_has_a_good_design(lockstep, name):
    plant(lockstep, name, *EXAMPLES[name])
    task = PROBLEMS / f"{name}.csv"
    rows = synthesise(lockstep, name, task, "--min-transmission", 30)
    assert {row["defect"] for row in rows} == {"none"}
    table = list(csv.DictReader(task.read_text().splitlines()))
    cells = {key: [float(row[key]) for row in table] for key in LARGE[name].columns.split()}
    assert worst_gap(name, {k: joint(rows[0], k) for k in LARGE[name].joints}, cells) < 1e-8


@pytest.mark.slow
@pytest.mark.parametrize("name", LARGE)
def test_all_kernels_compile(lockstep, nvrtc, name):
    plant(lockstep, name, 1)
    report = lockstep("check", name, "--start", "planted.start", "--arch", "sm_90", timeout=1800)
    kernels = re.findall(r"^  (.*): [1-9]\d* registers", report.stdout, re.M)
    assert {"track", "polish", "defect_analysis"} <= set(kernels)


@pytest.mark.slow
def test_watt2_has_its_count_without_being_told(lockstep, device):
    text = re.sub(r"\nexpect .*", "", (PROBLEMS / "watt2-function9.poly").read_text())
    options = ["--certify", "--seed", 1, "--device", device, "--binary", "-o", "found"]
    result = lockstep("start", lockstep.write("blind.poly", text), *options, summary=True)
    assert result.summary["roots"] == result.summary["certified"] == 26370
    assert "warning" not in result.stderr


@pytest.mark.slow
def test_degenerate_roots_do_not_keep_a_search_alive(lockstep, device):
    """Without this exclusion, paths go on jumping to folded linkages, three on each component."""
    text = (PROBLEMS / "watt2-function9.poly").read_text()
    lockstep.write("folded.poly", re.sub(r"\nexpect .*|exclude T.*", "", text))
    result = lockstep("start", "folded.poly", "--device", device, "-o", "found", summary=True)
    strays = result.summary["monodromy"]["strays"]
    assert 0 < strays <= result.summary["roots"] - 26370 < 200
    assert f"{strays} of the start roots lie on other components" in result.stderr


@pytest.mark.slow
def test_a_known_watt2_comes_back(lockstep, device):
    name = "watt2-function9"
    joints, task = known_task(LARGE[name], 1)
    command = ["synth", name, lockstep.write("t.csv", task), "--list", "physical"]
    rows = lockstep(*command, "--device", device, timeout=1800).rows
    assert verdicts(rows, joints, "O", 1e-6) == ["none"]


@pytest.mark.slow
def test_paths_that_jump_to_excluded_roots_are_mended_on_the_device(lockstep, device):
    """In the first round of these tasks, some end at linkages that fold."""
    name = "watt2-function9"
    for seed in (0, 2, 3):
        task = lockstep.write("t.csv", known_task(LARGE[name], seed)[1])
        result = lockstep("synth", name, task, "--rounds", 3, "--device", device, summary=True)
        assert (result.summary["roots"], result.summary["failed"]) == (26370, 0)


@pytest.mark.slow
def test_stephenson2_tasks_with_roots_near_infinity_are_complete(lockstep, device):
    """Each has roots that double precision cannot judge. In the second task they come from the
    alternate start. In the third, an orbit whose cognates have no digits is its own mirror image.
    """
    if device == "cpu":
        pytest.skip("the search takes a quarter of an hour")
    name = "stephenson2-function11"
    for seed in (5, 4, 17):
        joints, task = known_task(LARGE[name], seed)
        command = ["synth", name, lockstep.write("t.csv", task), "--list", "effective"]
        result = lockstep(*command, "--device", device, summary=True, timeout=1800)
        assert (result.summary["roots"], result.summary["failed"]) == (1522476, 0)
        assert min(abs(joint(row, "B") - joints["B"]) for row in result.rows) < 1e-6


# ---- The spatial chain ----

PLANE = np.array([0.61, -0.37, 0.83])
CHAIN_SEED = 5  # of the chain that rrr.csv was rounded from


def random_chain(seed):
    """Each axis's direction and a point of it, and each joint's angle at the four later poses."""
    random = np.random.default_rng(seed)
    directions = random.normal(size=(3, 3))
    angles = random.uniform(0.4, 2, (3, 4)) * random.choice([-1, 1], (3, 4))
    return directions / (directions @ PLANE)[:, None], random.uniform(-1, 1, (3, 3)), angles


def chain_poses(directions, points, angles):
    """The parameters, by products of matrices."""
    poses = {}
    for j, own in enumerate(angles.T, 2):
        turn, shift = np.eye(3), np.zeros(3)
        for s, point, angle in zip(directions, points, own, strict=True):
            step = rotation(np.r_[np.cos(angle / 2), np.sin(angle / 2) * s / np.linalg.norm(s)])
            turn, shift = turn @ step, shift + turn @ (point - step @ point)
        gibbs = (turn - turn.T)[[2, 0, 1], [1, 2, 0]] / (1 + np.trace(turn))
        for i in range(3):
            poses |= {f"g[{j},{i + 1}]": gibbs[i], f"t[{j},{i + 1}]": shift[i]}
    return poses


def test_the_example_poses_have_a_real_chain(lockstep):
    directions, points, angles = random_chain(CHAIN_SEED)
    cotangents = np.linalg.norm(directions, axis=1)[:, None] / np.tan(angles / 2)
    arrays = {"s": (directions, 1), "m": (np.cross(points, directions), 1), "c": (cotangents, 2)}
    root = {
        f"{name}[{i + 1},{k + first}]": value
        for name, (array, first) in arrays.items()
        for (i, k), value in np.ndenumerate(array)
    }
    lists = [
        ", ".join(f"{name} = {value:.17g}" for name, value in values.items())
        for values in (chain_poses(directions, points, angles), root)
    ]
    lockstep.write("planted.start", "start {{ parameters {}; root {}; }}".format(*lists))
    table = PROBLEMS / "rrr.csv"
    options = ["--start", "planted.start", "--rounds", 3, *INTERPRETED]
    (row,) = lockstep("solve", "rrr", "--params", table, *options).rows
    assert row["real"] == "1"
    s, m, c = (
        np.array([float(row[f"{key}_re"]) for key in root if key[0] == name]).reshape(3, -1)
        for name in "smc"
    )
    lengths = np.linalg.norm(s, axis=1)[:, None]
    reached = chain_poses(s, np.cross(s, m) / lengths**2, 2 * np.arctan2(lengths, c))
    (asked,) = csv.DictReader(table.read_text().splitlines())
    assert reached == pytest.approx({name: float(cell) for name, cell in asked.items()}, abs=1e-9)


@pytest.mark.slow
def test_the_chain_has_its_count_without_being_told(lockstep, device):
    text = re.sub(r"\nexpect .*", "", (PROBLEMS / "rrr.poly").read_text())
    command = ["solve", lockstep.write("blind.poly", text), "--params", PROBLEMS / "rrr.csv"]
    result = lockstep(*command, "--certify", "--strict", "--device", device, summary=True)
    assert result.summary["roots"] == result.summary["certified"] == 456
    directions = random_chain(CHAIN_SEED)[0]
    found = [[float(row[f"s[1,{i}]_re"]) for i in (1, 2, 3)] for row in result.rows]
    assert np.abs(found - directions[0]).max(axis=1).min() < 1e-2
