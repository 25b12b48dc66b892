"""Whole links against regions, whole turns and the user's own limits, against simulations here."""

import itertools
import re

import jobs
import numpy as np
import pytest
from regions import Union, box, circle, polygon, text
from test_designs import Fourbar, identity, linkages, synth  # noqa: F401
from test_linkages import SLIDER_CRANK, WATT, angle_at, joint, rows_with, table, turned, watt
from test_python import ls  # noqa: F401

# ruff: noqa: F811

HOOD = """angle (deg),x (mm),y (mm),angle_tol (deg),x_tol (mm),y_tol (mm)
0,0,0,0,0,0
12,12,25,3,8,8
35,40,62,4,12,12
60,70,85,1,15,15
"""
HOOD_LIMITS = """ground-in box -60,-180,360,-40
moving-in box -20,-110,380,-5
avoid circle 150,-45,15
min-transmission 20
min-link 30
max-link 350
"""

CYLINDER_TASK = "travel,output,output_tol\n0,0,0\n100,24,3\n200,47,3\n300,75,1\n"


def bodies_of(f, width=0, outline=(), poses=120):
    """The links of a four-bar over its stroke, and the outline that its coupler carries."""
    end = np.radians(float(f.row["stroke"]))
    o, a, b, c, point = f.places(end * (1 - np.cos(np.linspace(0, np.pi, poses))) / 2)
    turn = (b - a) / (b[0] - a[0])
    links = [(np.array(corners), width / 2) for corners in ([o, a], [c, b], [a, b, point])]
    return links + [(a + turn * (s.corners[:, None] - a[0]), s.radius) for s in outline]


# ---- Whole links ----

DOOR = [polygon(-325, 1511, -260, 1440, -200, 1500, -255, 1475), circle(-350, 1450, 12)]
ARCH = [box(-900, 1200, -620, 1900), box(-620, 1440, -560, 1900), box(-560, 1200, 0, 1900)]
# Each has its option, its regions, the links' width and the outline.
SCENES = {
    "a circle": ("--avoid", [circle(-560, 1700, 12)], 16, []),
    "a speck within a plate": ("--avoid", [box(-352, 1560, -350, 1562)], 0, []),
    "a thin wall": ("--avoid", [box(-640, 1720, -500, 1720.01), circle(-600, 1400, 9)], 6, []),
    "a hook": (
        "--avoid",
        [polygon(-560, 1330, -380, 1330, -380, 1400, -390, 1340, -550, 1340, -560, 1400)],
        10,
        [],
    ),
    "a notched envelope": (
        "--envelope",
        [polygon(-900, 1200, -610, 1200, -600, 1440, -590, 1200, 0, 1200, 0, 1900, -900, 1900)],
        8,
        [],
    ),
    "boxes that abut": ("--envelope", ARCH, 20, []),
    "circles round a hole": (
        "--envelope",
        [circle(-800, 1450, 215), circle(-300, 1450, 270), box(-900, 1425, 0, 1950)]
        + [circle(-560, 1170, 200)],
        4,
        [],
    ),
    "a door and a post": ("--avoid", [circle(-620, 1415, 5)], 0, DOOR),
    "a door in a box": ("--envelope", [box(-950, 1290, 0, 2000)], 12, DOOR),
}


@pytest.mark.parametrize(
    ("scene", "scale", "shift"),
    [(scene, 1, 0) for scene in SCENES]
    + [("boxes that abut", 1 / 25.4, 3e3 - 2e3j), ("a door and a post", 1e-3, 40j)],
)
def test_whole_links_keep_to_their_regions(synth, lockstep, device, scene, scale, shift):
    option, shapes, width, outline = SCENES[scene]
    shapes, outline = ([s.moved(scale, shift) for s in group] for group in (shapes, outline))
    task = np.loadtxt(lockstep.folder / "steering.csv", delimiter=",", skiprows=1)
    task = task * ([1, scale, scale] * 2) + [0, shift.real, shift.imag, 0, 0, 0]
    lockstep.write("moved.csv", table("angle x y angle_tol x_tol y_tol".split(), task.tolist()))
    common = ["--device", device, "--max-link", 900 * scale]
    found, _ = linkages(synth, lockstep, "moved", 100, *common)
    options = [*common, option, text(shapes), "--link-width", width * scale]
    options += ["--outline", text(outline)] if outline else []
    kept = {identity(f.row): f.row for f in linkages(synth, lockstep, "moved", 100, *options)[0]}
    # The simulation's points are so far apart, and can miss half of that.
    spacing = (16 if option == "--envelope" else 4) * scale
    union, verdicts = Union(shapes, spacing), []
    for f in found:
        room = union.clearance(bodies_of(f, width * scale, outline), option == "--envelope")
        row = kept.get(identity(f.row))
        if row:
            assert -0.05 * scale < room - float(row["clearance"]) < spacing / 2, f.row
            assert float(row["clearance"]) > 0
        else:
            assert room < spacing / 2, f.row
        verdicts.append(row is not None)
    assert 3 <= sum(verdicts) <= len(verdicts) - 3
    best = synth("moved", 100, *options, "--rank", "clearance", "--distinct", 0, "--top", 3)
    widest = sorted((float(row["clearance"]) for row in kept.values()), reverse=True)
    assert [float(row["clearance"]) for row in best.rows] == widest[:3]
    assert "warning" not in best.stderr


def slider_crank(lockstep):
    """A crank of 10 about (100, -5), from -40 to -140 degrees, and a rod of 30 to y = 0."""
    tips = [100 - 5j + 10 * turned(a) for a in (-40, -60, -85, -110, -140)]
    travels = [tip.real + np.sqrt(900 - tip.imag**2) for tip in tips]
    lockstep.write("slider.poly", SLIDER_CRANK)
    positions = zip((-40, -60, -85, -110, -140), travels, strict=True)
    lockstep.write("task.csv", table(["input", "travel"], positions))

    def rows(*options):
        found = lockstep("synth", "slider.poly", "task.csv", "--list", "effective", *options).rows
        return rows_with(found, O=100 - 5j, A=tips[0])

    return rows


@pytest.mark.quick
def test_nothing_slips_between_samples(lockstep, device):
    """A speck lies where no link is at any position, and the crank passes over it."""
    rows = slider_crank(lockstep)
    for degrees in -47.3, -121.9:
        z = 100 - 5j + 4 * turned(degrees)
        for speck in circle(0, 0, 1e-9), box(0, 0, 1e-9, 1e-9):
            assert not rows("--avoid", speck.moved(1, z), "--device", device)
    # The block ends its stroke at x = 135.4, and the ground's guide is no obstacle.
    end = 100 + 10 * np.cos(np.radians(40)) + np.sqrt(900 - (5 + 10 * np.sin(np.radians(40))) ** 2)
    found = rows("--avoid", "box 140,-1,150,1", "--link-width", 3, "--device", device)
    assert [float(row["clearance"]) for row in found] == pytest.approx([140 - end - 1.5] * 2)
    assert [row["driver"] for row in rows("--driver", "S")] == ["S"]
    assert [row["clearance"] for row in rows()] == ["inf"] * 2


def test_a_guide_is_as_long_as_its_travel(lockstep, device):
    """The cylinder's barrel is the guide. Here the piston S lies beyond the eye A, so the barrel
    reaches farther than any joint until the stroke ends."""
    poly = jobs.lever().replace("S = base along", "S = eye + (eye - base)/5 along")
    moved = "move S at j to base + rod[j] + rod[j]*span/(span + out[j])/5"
    lockstep.write("lever.poly", re.sub(r"move S at j to [^;]*", moved, poly))
    pivot, eye, turns = 500, 200 * turned(50), np.array([0, 20, 45, 70])
    lengths = abs(eye * np.exp(1j * np.radians(turns)) - pivot)
    lockstep.write("task.csv", table(["travel", "output"], zip(lengths, turns, strict=True)))

    def best(z):
        options = ["--avoid", circle(z.real, z.imag, 1), "--distinct", 0, "--device", device]
        result = lockstep("synth", "lever.poly", "task.csv", *options)
        assert "warning" not in result.stderr
        return rows_with(result.rows, A=eye, C=pivot)

    steepest = turned(180 - np.degrees(np.arcsin(200 / 500)))
    reach = lengths[-1] + lengths[0] / 5
    assert not best(pivot + (reach - 5) * steepest)
    (row,) = best(pivot + (reach + 5) * steepest)
    assert float(row["clearance"]) == pytest.approx(4, abs=0.01)


# A plate with two slots, which slide over blocks that are pivoted at O and C. M and N mark it.
SLOTTED = """
task 2 positions (angle, x, y);
planar parameter P = x[2] - x[1] + I*(y[2] - y[1]);
rotation parameter R = exp(I*radians(angle[2] - angle[1]));
planar variables u, v;
equation R*(1 + u) = 1 - P, (1 + u')/R = 1 - P';
equation R*(4 + v) = 4 - P, (4 + v')/R = 4 - P';
linkage {
  frame x[1] + I*y[1], 1;
  joints O = 1, C = 4, M = 0, N = 2;
  slider S = 1 along u;
  slider T = 4 along v;
  ground O, C;
  link M, N, S, T carries task;
  link O, S;
  link C, T;
  drivers O;
  move S at 2 to 1;
  move T at 2 to 4;
  move M at 2 to P;
  move N at 2 to P + 2*R;
}
"""


def test_a_link_with_two_slots(lockstep, device):
    lockstep.write("slotted.poly", SLOTTED)
    lockstep.write("task.csv", "angle,x,y\n0,0,0\n20,0.3,-0.9\n")
    u, v = ((pivot - 0.3 + 0.9j) / turned(20) - pivot for pivot in (1, 4))
    # Seen from the plate, the pivots slide by s u and t v, and stay 3 apart.
    turns = np.exp(1j * np.radians(np.linspace(0, 20, 400)))
    gaps = 3 / turns - 3
    s, t = np.linalg.solve([[-u.real, v.real], [-u.imag, v.imag]], [gaps.real, gaps.imag])
    corners = [0, 2, 1 + s.min() * u, 1 + s.max() * u, 4 + t.min() * v, 4 + t.max() * v]
    placed = [1 + turns * (corner - 1 - s * u) for corner in corners]
    fans = [(np.array(three), 0.05) for three in itertools.combinations(placed, 3)]
    for post in circle(2.6, 1.5, 0.1), box(2.5, -1.3, 2.6, -1.2):
        options = ["--avoid", post, "--link-width", 0.1, "--device", device]
        (row,) = lockstep("synth", "slotted.poly", "task.csv", *options).rows
        room = Union([post], 0.01).clearance(fans, inside=False)
        assert float(row["clearance"]) == pytest.approx(room, abs=1e-3)


def sixbar(lockstep):
    first = watt(110)
    givens = {"G": first["G"], "a": first["A"], "b": first["B"] - 1}
    columns = ["input", "output", *(f"{name}_{c}" for name in givens for c in "xy")]
    values = [part for z in givens.values() for part in (z.real, z.imag)]
    rows = [(a, np.degrees(np.angle(watt(a)["B"] - 1)), *values) for a in (110, 160, 210, 260, 310)]
    lockstep.write("watt.poly", WATT)
    lockstep.write("task.csv", table(columns, rows))
    return lambda *more: rows_with(lockstep("synth", "watt.poly", "task.csv", *more).rows, **first)


def test_a_ternary_link_is_a_plate(lockstep):
    best = sixbar(lockstep)
    poses = [watt(a) for a in np.linspace(110, 310, 800)]
    links = [np.array([[p[n] for p in poses] for n in link]) for link in "OA AU GUV VB CB".split()]
    middle = links[2].mean()
    assert not best("--avoid", circle(middle.real, middle.imag, 1e-4))
    post = circle(0.5, -0.6, 0.05)
    room = Union([post], 1e-3).clearance([(link, 0.01) for link in links], inside=False)
    (row,) = best("--avoid", post, "--link-width", 0.02)
    assert float(row["clearance"]) == pytest.approx(room, abs=1e-4)


@pytest.mark.parametrize(
    ("option", "region", "sense"),
    [("--avoid", (-620, 1380, -380, 1640), 1), ("--envelope", (-760, 1400, -300, 1700), -1)],
)
def test_loosening_as_advised_lets_a_link_pass(synth, option, region, sense):
    def run(by):
        loosened = box(*(np.array(region) + sense * by * np.array([1, 1, -1, -1])))
        options = ["--ground-in", "-700,1200,0,1900", "--max-link", 700]
        return synth("steering", 300, *options, option, loosened, "--link-width", 10, summary=True)

    result = run(0)
    misses = result.summary["nearest_misses"]
    (miss,) = (m for m in misses if [b["constraint"].split()[0] for b in m["breaks"]] == [option])
    shortfall = miss["breaks"][0]["shortfall"]
    assert not result.rows and miss["design"]["clearance"] == -shortfall
    assert str(miss["task"]) in [row["task"] for row in run(shortfall * 1.001).rows]
    assert not run(shortfall * 0.7).rows


def test_the_nearest_misses_do_not_depend_on_the_chunks(synth):
    options = [
        "--avoid",
        "-620,1380,-380,1640",
        "--envelope",
        "-900,1200,0,1900",
        "--max-link",
        500,
    ]
    first, second = (
        synth("steering", 1500, *options, *more, summary=True).summary
        for more in (["--threads", 1], ["--threads", 2, "--chunk", 23])
    )
    assert len(first["nearest_misses"]) > 1
    assert [first[key] == second[key] for key in ("nearest_misses", "losses")] == [True, True]


# ---- The bonnet hinge ----


def test_a_bonnet_hinge_misses_its_obstacle(lockstep, device):
    """Few tasks have a design, so it takes many to find one whatever the seed."""
    lockstep.write("hood.csv", HOOD)
    lockstep.write("hood.txt", HOOD_LIMITS)
    command = ["synth", "fourbar", "hood.csv", "--constraints", "hood.txt", "--link-width", 8]
    command += ["--refine", "--tasks", 1000000, "--device", device]
    result = lockstep(*command)
    assert result.rows and "warning" not in result.stderr
    spindle = Union([circle(150, -45, 15)], 0.25)
    for row in result.rows:
        f = Fourbar(row, np.zeros((1, 3)))
        room = spindle.clearance(bodies_of(f, 8, poses=500), inside=False)
        assert room > 0 and float(row["clearance"]) == pytest.approx(room, abs=0.03)


@pytest.mark.parametrize("options", [[], ["--rank", "footprint"], ["--distinct", 0]], ids=str)
def test_the_first_designs_do_not_depend_on_how_many_are_listed(lockstep, options):
    lockstep.write("hood.csv", HOOD)
    command = ["synth", "fourbar", "hood.csv", "--tasks", 3000, "--refine", "--min-link", 30]
    command += ["--avoid", "circle 150,-45,15", *options]
    lists = [lockstep(*command, "--top", top).rows for top in (1, 8, 50)]
    assert len(lists[1]) == 8
    assert lists[0] == lists[1][:1] and lists[1] == lists[2][:8]


# ---- A whole turn ----


def worst_transmission(f):
    _, a, b, c, _ = f.places(np.linspace(0, 2 * np.pi, 20000))
    return np.degrees(np.arcsin(abs(np.sin(np.angle((a - b) / (c - b)))).min()))


@pytest.mark.parametrize("way", [[], ["--disable", "closed-form"]], ids=str)
def test_a_whole_turn_has_its_worst_transmission_angle(synth, lockstep, device, way):
    options = ["--full-turn", "--device", device, *way]
    cranks, _ = linkages(synth, lockstep, "steering", 3000, *options)
    worst = {identity(f.row): worst_transmission(f) for f in cranks}
    assert len(cranks) > 10
    for f in cranks:
        assert float(f.row["transmission"]) == pytest.approx(worst[identity(f.row)], abs=2e-3)
    limit = np.mean(sorted(worst.values())[-4:-2])
    best = synth("steering", 3000, *options, "--min-transmission", limit, "--distinct", 0)
    assert [identity(row) for row in best.rows] == sorted(worst, key=worst.get)[::-1][:3]
    assert "warning" not in best.stderr


def test_a_crank_that_is_good_only_on_its_stroke_is_not_listed(synth):
    strokes = synth("steering", 100000, "--min-transmission", 40, "--list", "effective").rows
    assert any(row["dead_points"] == "0" and row["defect"] == "none" for row in strokes)
    result = synth("steering", 100000, "--min-transmission", 40, "--full-turn", summary=True)
    assert not result.rows
    (miss,) = (
        miss
        for miss in result.summary["nearest_misses"]
        if [b["constraint"] for b in miss["breaks"]] == ["--min-transmission 40"]
    )
    f = Fourbar({**miss["design"], "driver": miss["driver"]}, np.zeros((1, 3)))
    assert 40 - miss["breaks"][0]["shortfall"] == pytest.approx(worst_transmission(f), abs=2e-3)


def test_refining_finds_a_crank_that_is_good_all_round(synth):
    result = synth("steering", 5000, "--min-transmission", 40, "--full-turn", "--refine")
    assert result.rows and "warning" not in result.stderr
    for row in result.rows:
        worst = worst_transmission(Fourbar(row, np.zeros((1, 3))))
        assert worst > 39.999 and float(row["transmission"]) == pytest.approx(worst, abs=2e-3)


def test_a_sixbar_s_whole_turn(lockstep):
    best = sixbar(lockstep)
    poses = [watt(a) for a in np.linspace(0, 360, 7201)]
    worst = min(
        min(angle_at(p["U"], p["A"], p["G"]), angle_at(p["B"], p["V"], p["C"])) for p in poses
    )
    (stroke,), (turn,) = best(), best("--full-turn")
    assert float(turn["transmission"]) == pytest.approx(worst, abs=1e-3)
    assert float(stroke["transmission"]) > worst + 1


# ---- Limits of the user's own ----


@pytest.fixture
def cylinder(lockstep):
    lockstep.write("task.csv", CYLINDER_TASK)

    def run(limits, *options, **keywords):
        lockstep.write("lever.poly", jobs.lever(limits))
        return lockstep("synth", "lever.poly", "task.csv", "--tasks", 300, *options, **keywords)

    return run


def closed_length(row):
    return abs(joint(row, "A") - joint(row, "C"))


def test_a_lever_is_not_listed_again_turned_half_round(cylinder):
    def eyes(*options):
        return np.array([joint(row, "A") for row in cylinder("", *options).rows])

    listed, every = eyes(), eyes("--distinct", 0)
    assert len(listed) > 5 and abs(listed[:, None] + listed).min() > 1
    assert every[1] == pytest.approx(-every[0])
    for side in (1, -1):
        best = eyes("--joint-in", f"C:box 0,-1,{side * 1e4},1")[0]
        assert best == pytest.approx(side * listed[0] * np.sign(listed[0].real))


def test_a_cylinder_is_longer_than_its_stroke(cylinder, device):
    limits = "measure closed = abs(A - C), tilt = S_direction; require closed >= 1.3*size;"
    options = ["--list", "effective", "--device", device]
    every, result = cylinder("", *options).rows, cylinder(limits, *options, summary=True)
    expected = [row for row in every if closed_length(row) >= 390]
    assert 10 < len(expected) < len(every) - 10
    assert [joint(row, "A") for row in result.rows] == [joint(row, "A") for row in expected]
    assert list(result.rows[0])[-3:] == ["clearance", "closed", "tilt"]
    for row in result.rows:
        assert float(row["closed"]) == pytest.approx(closed_length(row))
        assert row["tilt"] == row["S_direction"]
    lost = {"constraint": "require closed >= 1.3*size", "rows": len(every) - len(expected)}
    assert result.summary["losses"]["constraints"] == [lost]
    assert f"{lost['rows']} rows against {lost['constraint']}" in result.stderr

    best = cylinder(limits, "--top", 3, "--device", device).rows
    assert len(best) == 3
    for row in best:
        pivot, eye = joint(row, "C"), joint(row, "A")
        strokes = abs(eye * np.exp(1j * np.radians([74, 76])) - pivot) - closed_length(row)
        assert closed_length(row) >= 390 and strokes.min() <= 300 <= strokes.max()


@pytest.mark.filterwarnings("ignore:.*left out")  # the equations let the length be negative
@pytest.mark.parametrize(("option", "best"), [("least", min), ("most", max)])
def test_a_measure_ranks(cylinder, lockstep, ls, option, best):
    limits = "measure closed = abs(A - C); require closed <= 5000;"
    every = [row for row in cylinder(limits, "--list", "effective").rows if row["defect"] == "none"]
    ranked = cylinder(limits, f"--{option}", "closed", "--report", "report.html").rows
    assert closed_length(ranked[0]) == best(map(closed_length, every))
    assert "require closed" in (lockstep.folder / "report.html").read_text()
    system, task = ls.System(lockstep.folder / "lever.poly"), lockstep.folder / "task.csv"
    assert system.synth(task, tasks=300, **{option: "closed"})["closed"][0] == float(
        ranked[0]["closed"]
    )
    assert "no 'measure tilt'" in cylinder(limits, f"--{option}", "tilt", status=2).stderr


def test_a_requirement_has_its_nearest_miss(cylinder):
    shortest = min(map(closed_length, cylinder("", "--list", "effective").rows))
    limits = "require O_x <= 1; require abs(A - C) <= -5;"
    result = cylinder(limits, "--list", "effective", "--min-link", 1e-6, summary=True)
    (miss,) = result.summary["nearest_misses"]
    broken = {"constraint": "require abs(A - C) <= -5", "shortfall": pytest.approx(shortest + 5)}
    assert not result.rows and miss["breaks"] == [broken]
    assert miss["design"]["clearance"] is None and "<= -5: ease it by" in result.stderr


def test_a_requirement_without_a_value_is_broken(cylinder):
    result = cylinder("require O_x / O_y >= 0;")
    assert not result.rows and "it has no value here" in result.stderr


@pytest.mark.quick
@pytest.mark.parametrize("name", ["stroke", "clearance", "defect"])
def test_a_measure_cannot_hide_a_column(cylinder, name):
    said = cylinder(f"measure {name} = abs(A);", status=2).stderr
    assert re.search(rf"lever.poly:\d+:\d+: error: the designs have a column '{name}'", said)


def test_requirements_and_the_driver_are_tried_under_each_naming(synth, lockstep):
    found, _ = linkages(synth, lockstep, "steering", 100)
    poly = lockstep("convert", "fourbar").stdout
    limits = "drivers O, C; measure crank = abs(A - O); require crank <= abs(B - C) / 2;"
    lockstep.write("short.poly", poly.replace("drivers O, C;", limits))
    options = ["--tasks", 100, "--list", "effective", "--driver", "O"]
    rows = lockstep("synth", "short.poly", "steering.csv", *options).rows
    rows = [row for row in rows if row["defect"] == "none"]
    expected = sorted(f.lengths[0] for f in found if f.lengths[0] <= f.lengths[2] / 2)
    assert 3 < len(expected) < len(found) - 3
    assert sorted(float(row["crank"]) for row in rows) == pytest.approx(expected)
    assert {row["driver"] for row in rows} == {"O"}


# ---- The command, files and Python ----


def test_options_files_and_python_agree(synth, lockstep, ls):
    door, post = "polygon -325,1511,-260,1440,-200,1500", "circle -620,1415,5"
    options = ["--avoid", post, "--outline", door, "--link-width", 14, "--driver", "C"]
    result = synth("steering", 200, *options, "--rank", "clearance", summary=True)
    lost = [entry["constraint"] for entry in result.summary["losses"]["constraints"]]
    assert result.rows and lost == ["--driver C", f"--avoid {post}"]
    lockstep.write("limits.txt", f"avoid {post}\noutline {door}\nlink-width 14\ndriver C\n")
    assert synth("steering", 200, "--constraints", "limits.txt", "--rank", "clearance").data == (
        result.data
    )
    designs = ls.System("fourbar").synth(
        lockstep.folder / "steering.csv",
        tasks=200,
        avoid=ls.circle(-620, 1415, 5),
        outline=ls.polygon([(-325, 1511), (-260, 1440), (-200, 1500)]),
        link_width=14,
        driver="C",
        rank="clearance",
    )
    assert list(designs["clearance"]) == pytest.approx([float(r["clearance"]) for r in result.rows])


@pytest.mark.parametrize(
    ("problem", "line", "message"),
    [
        ("fourbar", "driver A", "there is no driver 'A'; the linkage's 'drivers' are O, C"),
        ("fourbar", "driver", "there is no driver ''"),
        ("fourbar", "link-width -1", "a link's width is a number from 0"),
        ("fourbar", "outline circle 0,0", "a circle takes 3 numbers"),
        ("fourbar", "rules 0.1.0", "there is no constraint 'rules'"),
        ("fourbar", "min-link 1", "ranking by clearance needs a region"),
        ("fourbar-function", "outline 0,0,1,1", "the link that carries the task, and none does"),
    ],
)
def test_bad_limits_are_refused(lockstep, problem, line, message):
    lockstep.write("limits.txt", line)
    poses = "angle,x,y\n0,0,0\n20,1,2\n"
    lockstep.write("task.csv", poses if problem == "fourbar" else "input,output\n0,0\n20,9\n")
    options = ["--constraints", "limits.txt", "--rank", "clearance"]
    assert message in lockstep("synth", problem, "task.csv", *options, status=2).stderr
