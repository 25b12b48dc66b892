"""Four-bar synthesis, against Burmester's closed form."""

import cmath
import csv
import math
import random
import re
from collections import defaultdict

import burmester
import pytest

TEXTBOOK = [(0, 0, 0), (10, 1.5, 0.8), (20, 1.6, 1.5), (60, 2, 3), (90, 2.3, 3.5)]
STEERING = [(43.9, -325, 1511), (20, -432, 1562), (0, -559, 1588), (-15.9, -689, 1542)]
STEERING.append((-29.1, -751, 1473))


def task_list(tasks):
    lines = [f"{k},{a!r},{x!r},{y!r}" for k, task in enumerate(tasks, 1) for a, x, y in task]
    return "\n".join(["task,angle,x,y", *lines, ""])


def zoned(poses, angle=0.5, length=10):
    lines = [f"{a},{x},{y},{angle},{length},{length}" for a, x, y in poses]
    return "\n".join(["angle,x,y,angle_tol,x_tol,y_tol", *lines, ""])


def read_tasks(path):
    tasks = defaultdict(list)
    with open(path) as file:
        for row in csv.DictReader(file):
            tasks[int(row["task"])].append(tuple(float(row[c]) for c in ("angle", "x", "y")))
    return tasks


def from_driver(row):
    """The joints with the driver's first, which does not depend on which crank is called OA."""
    joints = [complex(float(row[f"{j}_x"]), float(row[f"{j}_y"])) for j in "OABC"]
    return joints if row["driver"] == "O" else joints[::-1]


def by_task(rows):
    tasks = defaultdict(list)
    for row in rows:
        tasks[int(row["task"])].append((row["defect"], *from_driver(row)))
    return tasks


def assert_same_designs(found, expected, poses):
    """To 1e-8 of the task's size or a joint's distance from it, however far off the origin is."""
    assert len(found) == len(expected)
    origin = complex(*poses[0][1:])
    size = max(abs(complex(x, y) - origin) for _, x, y in poses)
    for defect, *joints in expected:
        twins = [
            other[0]
            for other in found
            if all(
                abs(p - q) <= 1e-8 * max(size, abs(p - origin)) + 1e-15 * abs(p)
                for p, q in zip(joints, other[1:], strict=True)
            )
        ]
        assert twins == [defect]


def random_tasks(seed, count):
    """Near the two examples and arbitrary, in units from 1e-6 to 1e6 and far from the origin."""
    r = random.Random(seed)
    tasks = []
    for k in range(count):
        base, reach = [(TEXTBOOK, 0.1), (STEERING, 10), ([(0, 0, 0)] * 5, 1)][k % 3]
        turn = 180 if k % 3 == 2 else 0.5
        unit = 10 ** r.uniform(-6, 6)
        origin = unit * reach * 10 ** r.uniform(0, 6) * cmath.exp(1j * r.uniform(0, math.tau))
        tasks.append(
            [
                (
                    angle + r.uniform(-turn, turn) + 360 * r.randint(-1, 1),
                    origin.real + unit * (x + r.uniform(-reach, reach)),
                    origin.imag + unit * (y + r.uniform(-reach, reach)),
                )
                for angle, x, y in base
            ]
        )
    return tasks


VARIANTS = [
    pytest.param(["fourbar"], marks=pytest.mark.quick, id="fourbar"),
    pytest.param(["fourbar25"], id="fourbar25"),
    pytest.param(["fourbar25", "--as-written"], id="as-written"),
    pytest.param(["fourbar", "--disable", "closed-form"], id="traced"),
    pytest.param(["fourbar", "--disable", "closed-form,interpreter"], id="traced-compiled"),
]


@pytest.mark.parametrize("variant", VARIANTS)
def test_fresh_tasks_match_the_closed_form(lockstep, device, variant):
    tasks = random_tasks(" ".join(variant), 150)
    lockstep.write("tasks.csv", task_list(tasks))
    arguments = [variant[0], "tasks.csv", *variant[1:], "--list", "physical", "--device", device]
    result = lockstep("synth", *arguments, summary=True)
    found, expected = by_task(result.rows), [burmester.designs(task) for task in tasks]
    for k, task in enumerate(tasks):
        assert_same_designs(found[k + 1], expected[k], task)
    usable = {
        (k, frozenset((row[1], row[4])))
        for k, rows in enumerate(expected)
        for row in rows
        if row[0] in ("none", "order")
    }
    assert result.summary["physical"] == sum(map(len, expected)) // 2 > 50
    assert result.summary["effective"] == len(usable) > 10
    assert result.summary["roots"] == 12 * len(tasks)
    assert result.summary["complete_instances"] == len(tasks)


@pytest.mark.parametrize("options, diverging", [([], 1), (["--as-written"], 9)])
def test_paths_that_diverge_for_every_task_hide_no_special_one(
    lockstep, device, options, diverging
):
    """The last two tasks have a dyad with a pivot at infinity, and one with a very far pivot."""
    slides = [(0, 0, 0), (10, 1, 0), (25, 2.5, 0), (60, 3, 0), (90, 4.5, 0)]
    tasks = [*random_tasks("diverging", 14), slides, [*slides[:4], (90, 4.5, 1e-11)]]

    def counts(some):
        lockstep.write("tasks.csv", task_list(some))
        command = ("synth", "fourbar25", "tasks.csv", *options, "--device", device, "--strict")
        summary = lockstep(*command, summary=True).summary
        assert summary["basis"]["bound"] == 0
        return summary["roots"], summary["diverged"]

    assert counts(tasks[:14]) == (14 * 12, 14 * diverging)
    special = counts([slides])
    assert special[0] == 6
    assert counts(tasks) == (15 * 12 + 6, 15 * diverging + special[1])


@pytest.mark.parametrize("problem", ["fourbar", "fourbar25"])
def test_the_reference_designs(lockstep, device, shared, problem):
    path = shared / "fourbar" / "tasks.csv"
    rows = lockstep("synth", problem, path, "--list", "physical", "--device", device).rows
    assert len(rows) == 1128
    with open(shared / "fourbar" / "designs.csv") as file:
        found, expected = by_task(rows), by_task(csv.DictReader(file))
    for k, poses in read_tasks(path).items():
        assert_same_designs(found[k], expected[k], poses)


def test_one_driver_under_a_symmetry_loses_no_design(lockstep):
    source = lockstep("example", "fourbar.poly").stdout
    assert "drivers O, C;" in source
    lockstep.write("one.poly", source.replace("drivers O, C;", "drivers O;"))
    tasks = random_tasks("one driver", 30)
    lockstep.write("tasks.csv", task_list(tasks))
    found = by_task(lockstep("synth", "one.poly", "tasks.csv", "--list", "physical").rows)
    assert len(found) > 5
    for k, task in enumerate(tasks):
        assert_same_designs(found[k + 1], burmester.designs(task), task)


def test_listings_are_parts_of_each_other(lockstep, device):
    lockstep.write("task.csv", zoned(STEERING))

    def listing(*arguments):
        return lockstep(
            "synth", "fourbar", "task.csv", "--tasks", 600, "--device", device, *arguments
        ).rows

    physical = listing("--list", "physical")
    assert [int(r["task"]) for r in physical] == sorted(int(r["task"]) for r in physical)
    effective = [r for r in physical if r["defect"] in ("none", "order")]
    assert listing("--list", "effective") == effective
    kept = [r for r in effective if float(r["transmission"]) >= 30]
    assert 0 < len(kept) < len(effective)
    assert listing("--list", "physical", "--min-transmission", 30) == kept
    best = listing("--top", 7)
    sound = [r for r in physical if r["defect"] == "none"]
    assert from_driver(best[0]) == from_driver(max(sound, key=lambda r: float(r["transmission"])))
    angles = [float(r["transmission"]) for r in best]
    assert 0 < len(best) <= 7 and angles == sorted(angles, reverse=True)


def test_stroke_and_transmission_match_a_sweep(lockstep, tmp_path):
    tasks = random_tasks("measures", 240)
    lockstep.write("tasks.csv", task_list(tasks))
    rows = lockstep("synth", "fourbar", "tasks.csv", "--list", "effective").rows
    rows = [row for row in rows if row["defect"] == "none"]
    assert len(rows) > 30
    for row in rows:
        (o, a, b, c), stroke = from_driver(row), float(row["stroke"])
        first, *_, last = tasks[int(row["task"]) - 1]
        turn = cmath.exp(1j * math.radians(last[0] - first[0]))
        tip = complex(*last[1:]) + turn * (a - complex(*first[1:]))
        assert (tip - o) / (a - o) == pytest.approx(cmath.exp(1j * math.radians(stroke)), abs=1e-6)
        worst = burmester.worst_transmission(o, a, b, c, stroke)
        assert float(row["transmission"]) == pytest.approx(worst, abs=1e-3)
        crank, coupler, follower, ground = abs(a - o), abs(b - a), abs(c - b), abs(c - o)
        turns = abs(coupler - follower) < abs(ground - crank) < ground + crank < coupler + follower
        assert float(row["dead_points"]) == (0 if turns else 2)


@pytest.mark.parametrize("listing", ["physical", "best"])
def test_output_is_the_same_however_the_work_is_cut(lockstep, device, listing):
    lockstep.write("task.csv", zoned(STEERING))
    command = ["synth", "fourbar", "task.csv", "--tasks", 3000, "--list", listing]
    cuts = [["--threads", 1], ["--threads", 3, "--chunk", 37], ["--threads", 2, "--chunk", 3000]]
    outputs = {lockstep(*command, "--device", device, *cut).data for cut in cuts}
    assert len(outputs) == 1 and outputs.pop().count(b"\n") > 5


def test_drawn_tasks_fill_their_zones_and_are_the_ones_solved(lockstep, device, tmp_path):
    lockstep.write("task.csv", zoned(STEERING))
    command = ["synth", "fourbar", "task.csv", "--list", "physical", "--device", device]
    found = by_task(lockstep(*command, "--tasks", 200, "--save-tasks", "saved.csv").rows)
    tasks = read_tasks(tmp_path / "saved.csv")
    assert len(tasks) == 200 and tasks[1] == STEERING
    for j, pose in enumerate(STEERING):
        for c, half_width in enumerate((0.5, 10, 10)):
            offsets = [(task[j][c] - pose[c]) / half_width for task in tasks.values()]
            assert -1 <= min(offsets) < -0.9 and 0.9 < max(offsets) <= 1
            assert abs(sum(offsets) / len(offsets)) < 0.17
    for k, poses in tasks.items():
        assert_same_designs(found[k], burmester.designs(poses), poses)

    lockstep(*command, "--tasks", 20, "--save-tasks", "fewer.csv")
    lockstep(*command, "--tasks", 20, "--save-tasks", "other.csv", "--seed", 5)
    assert read_tasks(tmp_path / "fewer.csv") == {k: tasks[k] for k in range(1, 21)}
    assert read_tasks(tmp_path / "other.csv")[2] != tasks[2]


def test_the_default_number_of_tasks(lockstep):
    lockstep.write("exact.csv", zoned(TEXTBOOK, 0, 0))
    result = lockstep("synth", "fourbar", "exact.csv", "--list", "physical", summary=True)
    assert result.summary["instances"] == 1
    assert [row["defect"] for row in result.rows] == ["circuit", "circuit"]
    lockstep.write("task.csv", zoned(STEERING))
    assert lockstep("synth", "fourbar", "task.csv", summary=True).summary["paths"] == 400000


@pytest.mark.parametrize("count", [2, 3, 4])
def test_fewer_poses_give_good_designs_that_meet_them(lockstep, device, count):
    poses = [TEXTBOOK[j] for j in {2: (0, 4), 3: (0, 2, 4), 4: (0, 2, 3, 4)}[count]]
    lockstep.write("task.csv", zoned(poses, 0, 0))
    command = ["synth", "fourbar", "task.csv", "--tasks", 3000, "--top", 5, "--device", device]
    rows = lockstep(*command).rows
    assert rows and float(rows[0]["transmission"]) > {2: 60, 3: 45, 4: 20}[count]
    for row in rows:
        o, a, b, c = from_driver(row)
        tips, others = (
            [complex(x, y) + cmath.exp(1j * math.radians(angle)) * z for angle, x, y in poses]
            for z in (a, b)
        )
        assert [abs(z - o) for z in tips] == pytest.approx([abs(a - o)] * count, rel=1e-9)
        assert [abs(z - c) for z in others] == pytest.approx([abs(b - c)] * count, rel=1e-9)
        assert burmester.verdict(o, tips, c, others) == "none"


def turning_about(pole):
    places = [(a, pole - pole * cmath.exp(1j * math.radians(a))) for a in (0, 20, 45, 70, 100)]
    return [(angle, z.real, z.imag) for angle, z in places]


@pytest.mark.quick
def test_degenerate_tasks_are_explained_and_spoil_no_others(lockstep, device):
    tasks = random_tasks("degenerate", 12)
    tasks[1] = [*TEXTBOOK[:3], (370, 1.5, 0.8), TEXTBOOK[4]]
    tasks[4] = [(15, x, y) for _, x, y in TEXTBOOK]
    tasks[6] = [(angle, 2, 3) for angle, _, _ in TEXTBOOK]
    tasks[9] = turning_about(1 + 2j)
    lockstep.write("tasks.csv", task_list(tasks))
    command = ["synth", "fourbar", "tasks.csv", "--list", "physical", "--device", device]
    result = lockstep(*command, summary=True)
    assert [result.stderr.count(f"task {k} is degenerate") for k in (2, 5, 7, 10)] == [1] * 4
    assert "task 10 is degenerate: all its poses turn about one point" in result.stderr
    assert result.summary["complete_instances"] == 8
    found = by_task(result.rows)
    for k, task in enumerate(tasks):
        assert_same_designs(
            found[k + 1], [] if k in (1, 4, 6, 9) else burmester.designs(task), task
        )
    lockstep(*command, "--strict", status=3)


def slider_crank_poses(r, inverted):
    """The poses of a slider-crank's rod, or of its ground as the rod sees it; and its joints."""
    pivot, crank, rod = complex(r.uniform(-50, 50), r.uniform(-50, 50)), 30, r.uniform(60, 120)
    direction, offset = cmath.exp(1j * r.uniform(0, math.tau)), r.uniform(-15, 15)
    frames = []
    for angle in (0.3, 1.1, 2.3, 3.2, 4.4):
        tip = cmath.rect(crank, angle)
        pin = complex(tip.real + math.sqrt(rod**2 - (offset - tip.imag) ** 2), offset)
        frames.append((pivot + direction * tip, pivot + direction * pin))
    (tip, pin), point = frames[0], complex(r.uniform(-50, 50), r.uniform(-50, 50))
    poses = []
    for a, b in frames:
        turn = (b - a) / (pin - tip)
        z = tip + (point - a) / turn if inverted else a + turn * (point - tip)
        poses.append((math.degrees(cmath.phase(turn)) * (-1 if inverted else 1), z.real, z.imag))
    return poses, pin, direction, (tip, pivot) if inverted else (pivot, tip)


@pytest.mark.parametrize("inverted", [False, True])
def test_a_dyad_at_infinity_is_reported_as_a_slider(lockstep, inverted):
    r = random.Random(inverted)
    for _ in range(4):
        poses, pin, direction, crank = slider_crank_poses(r, inverted)
        lockstep.write("tasks.csv", task_list([TEXTBOOK, poses]))
        result = lockstep("synth", "fourbar", "tasks.csv", "--quiet", summary=True)
        told, (dyad,) = result.stderr, result.summary["sliders"]
        assert (dyad["task"], dyad["inverted"], dyad["miss"]) == (2, inverted, 0)
        assert complex(*dyad["point"]) == pytest.approx(pin, abs=1e-6)
        assert pytest.approx(crank, abs=1e-6) in [
            (complex(*one["pivot"]), complex(*one["pin"])) for one in dyad["cranks"]
        ]
        assert told.count("which is a slider") == 1 and "task 2 has a dyad at infinity" in told
        assert ("inverted" in told) == inverted
        first, *ends = (complex(*map(float, z)) for z in re.findall(r"\((\S+), (\S+)\)", told))
        degrees = float(re.search(r"(\S+) degrees", told)[1])
        assert first == pytest.approx(pin, abs=1e-4)
        assert (direction / cmath.rect(1, math.radians(degrees))).imag == pytest.approx(0, abs=1e-6)
        assert pytest.approx(crank, abs=1e-4) in list(zip(ends[::2], ends[1::2], strict=True))
