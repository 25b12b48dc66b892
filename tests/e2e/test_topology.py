"""Equations that are derived from links and joints, against planted linkages and written ones."""

import re

import numpy as np
import pytest
import test_python
from conftest import ROOT
from known_linkages import PLANAR, known_task
from planted import Topology, dimensions_as_written, planted_task, task_table

ls = test_python.ls

FUNCTION, POSES, TIMED, PATH = ("input", "output"), ("angle", "x", "y"), ("input", "x", "y"), "xy"
FOURBAR = "OC OA AB CB"
WATT1, WATT2 = "OC OA CDF GDA FH GH", "OGC OA AU GUV VB CB"
STEPHENSON1 = "OC OAD CBE AB DF EF"
STEPHENSON2, STEPHENSON3 = "OC OAD AU DV BUV CB", "OGC OA AUV GU VB CB"


def places(joints):
    return [f"{joint}_{axis}" for joint in joints for axis in "xy"]


def assert_comes_back(lockstep, device, topology, columns, positions, given, seed=0):
    """The dimensions that the task leaves spare are given their planted values too."""
    lockstep.write("linkage.poly", topology.text(positions, columns, places(given)))
    derived = lockstep("check", "--equations", "linkage.poly").stdout
    dimensions, rows, unit = planted_task(topology, positions, seed)
    givens = {
        name: dimensions[name] for name in re.findall(r"^(?:given|spare) (\w+)", derived, re.M)
    }
    for slider in re.findall(r"^let (\w)_along", derived, re.M):
        givens[f"{slider}_direction"] = dimensions[f"{slider}_direction"]
    lockstep.write("task.csv", task_table(rows, columns, givens))
    command = ("synth", "linkage.poly", "task.csv", "--list", "physical", "--device", device)

    def matches(row, name):
        gap = float(row[name]) - dimensions[name]
        return abs((gap + 90) % 180 - 90) < 1e-4 if "direction" in name else abs(gap) < 1e-6 * unit

    found = lockstep(*command, "--strict", timeout=1800).rows

    def defects():
        return [row["defect"] for row in found if all(matches(row, n) for n in dimensions)]

    if not defects() and topology.links.isupper():
        dimensions = dimensions_as_written(topology, positions, seed, columns, givens)
    assert "none" in defects()


# The links, the driver, what the links carry, the columns, and the joints given for four positions.
SIX_BARS = {
    "watt1-binary": (WATT1, "O", {5: "task"}, POSES, "OCG"),
    "watt1-ternary": (WATT1, "C", {2: "input", 5: "task"}, TIMED, "OCG"),
    "watt2": (WATT2, "O", {1: "input", 5: "output"}, FUNCTION, "OCGU"),
    "stephenson1": (STEPHENSON1, "O", {1: "input", 5: "task"}, TIMED, "OCB"),
    "stephenson2-ternary": (STEPHENSON2, "O", {1: "input", 5: "output"}, FUNCTION, "OCBU"),
    "stephenson2-binary": (STEPHENSON2, "C", {5: "input", 1: "output"}, FUNCTION, "OCAD"),
    "stephenson3-crank": (STEPHENSON3, "O", {1: "input", 5: "output"}, FUNCTION, "OCGA"),
    "stephenson3-rocker": (STEPHENSON3, "G", {3: "input", 4: "task"}, TIMED, "OCG"),
    "stephenson3-dyad": (STEPHENSON3, "C", {5: "input", 1: "output"}, FUNCTION, "OCGB"),
}


@pytest.mark.parametrize("name", SIX_BARS)
def test_a_planted_six_bar_comes_back(lockstep, device, name):
    links, driver, carries, columns, given = SIX_BARS[name]
    assert_comes_back(lockstep, device, Topology(links, driver, carries), columns, 4, given)


@pytest.mark.slow
@pytest.mark.parametrize("name", SIX_BARS)
def test_more_planted_six_bars_come_back(lockstep, name):
    links, driver, carries, columns, given = SIX_BARS[name]
    for seed in range(1, 4):
        assert_comes_back(
            lockstep, "cpu", Topology(links, driver, carries), columns, 5, given[:-1], seed
        )


@pytest.mark.slow
@pytest.mark.parametrize("name", SIX_BARS)
def test_more_positions_on_two_ground_pivots_come_back(lockstep, name):
    """Six is the most that those pivots leave to a task with points."""
    links, driver, carries, columns, _ = SIX_BARS[name]
    positions = 7 if columns == FUNCTION else 6
    assert_comes_back(lockstep, "cpu", Topology(links, driver, carries), columns, positions, "OC")


@pytest.mark.parametrize(
    ("links", "driver", "carries", "columns", "positions", "given"),
    [
        pytest.param(
            "Os OA AB Bs",
            "O",
            {2: "task"},
            POSES,
            4,
            "",
            id="slider-crank",
            marks=pytest.mark.quick,
        ),
        pytest.param(
            "Os OA AB Bs", "s", {3: "travel", 2: "task"}, ("travel", "x", "y"), 4, "", id="pushed"
        ),
        pytest.param(
            "OC Cs sA OA",
            "s",
            {2: "travel", 3: "output"},
            ("travel", "output"),
            4,
            "O",
            id="cylinder",
        ),
        pytest.param("OC OA As sC", "O", {2: "task"}, PATH, 4, "OC", id="moving-guide"),
        pytest.param("st sA AB Bt", "s", {2: "task"}, POSES, 3, "", id="trammel"),
        pytest.param(
            "Ot OA As st", "O", {1: "input", 3: "travel"}, ("input", "travel"), 3, "", id="yoke"
        ),
        pytest.param(
            "OGs OA AU GUV VB Bs",
            "O",
            {1: "input", 5: "travel"},
            ("input", "travel"),
            4,
            "OGU",
            id="press",
        ),
        pytest.param(
            "OGC OA AB GB BD CD",
            "O",
            {1: "input", 5: "output"},
            FUNCTION,
            3,
            "OGC",
            id="triple-joint",
        ),
        pytest.param(
            "OGC OA AUV GU VBE CBD DF EF",
            "O",
            {1: "input", 7: "task"},
            TIMED,
            3,
            "OGCA",
            id="eight-bar",
        ),
    ],
)
def test_other_topologies_come_back(lockstep, links, driver, carries, columns, positions, given):
    assert_comes_back(lockstep, "cpu", Topology(links, driver, carries), columns, positions, given)


def linkages_in(rows, joints):
    """Each row's verdict and its pins, with the driver's first if the cranks may be swapped."""
    listed = []
    for row in rows:
        order = "CBAO" if set(joints) == set("OABC") and row["driver"] == "C" else sorted(joints)
        order = "OABC" if order == sorted("OABC") else order
        listed.append((row["defect"], np.array([float(row[name]) for name in places(order)])))
    return listed


def written_problems():
    names = [n for n, p in PLANAR.items() if p.givens.isupper() or not p.givens]
    names = [n for n in names if not PLANAR[n].points and n != "fourbar25"]
    return [pytest.param(n, marks=[pytest.mark.slow] * (PLANAR[n].positions > 5)) for n in names]


@pytest.mark.parametrize("name", written_problems())
def test_a_shipped_problem_needs_no_equations(lockstep, name):
    text = (ROOT / "problems" / f"{name}.poly").read_text()
    head = re.findall(r"^(?:task|given) .*", text, re.M)
    block = [f"slider {joint};" for joint in re.findall(r"^  slider (\w+)", text, re.M)]
    if "travel" in head[0]:
        block = ["joints B = travel[1]; slider S = B along 1;"]
    elif "output" in head[0]:
        block = ["joints O = 0, C = 1;"]
    block += re.findall(r"^  (?:ground|link|drivers) .*", text, re.M)
    lockstep.write("bare.poly", "\n".join([*head, "linkage {", *block, "}"]))
    joints, task = known_task(PLANAR[name], 0)
    lockstep.write("task.csv", task)
    written, derived = (
        linkages_in(
            lockstep(
                "synth", system, "task.csv", "--list", "physical", "--strict", timeout=1800
            ).rows,
            joints,
        )
        for system in (name, "bare.poly")
    )
    assert len(derived) == len(written) > 0
    for defect, pins in written:
        assert defect in [
            d for d, others in derived if np.allclose(others, pins, rtol=1e-6, atol=1e-7)
        ]


# ---- Counting ----


@pytest.mark.parametrize(
    ("links", "output", "body", "most"),
    [
        (FOURBAR, 3, 2, [5, 5, 5, 9]),
        (WATT1, 2, 5, [5, 8, 8, 15]),
        (WATT2, 5, 4, [9, 5, 7, 9]),
        (STEPHENSON1, 2, 5, [5, 5, 8, 15]),
        (STEPHENSON3, 5, 4, [11, 5, 8, 15]),
    ],
)
def test_the_most_positions(lockstep, links, output, body, most):
    """The known counts for functions, poses, timed paths and paths."""
    roles = [
        {1: "input", output: "output"},
        {body: "task"},
        {1: "input", body: "task"},
        {body: "task"},
    ]
    for carries, columns, count in zip(roles, (FUNCTION, POSES, TIMED, PATH), most, strict=True):
        text = Topology(links, "O", carries).text(count + 1, columns)
        assert f"at most {count} positions" in lockstep("check", "-", input=text, status=2).stderr


def test_check_names_the_spare_freedoms(lockstep):
    text = Topology(FOURBAR, "O", {2: "task"}).text(3, POSES, places("A"))
    report = lockstep("check", "-", input=text).stdout
    assert "can meet at most 5, or 3 with these joints given" in report
    assert "freedoms: 2 spare (C_x, C_y), 0 missing" in report


def test_the_printed_equations_are_the_same_problem(lockstep):
    lockstep.write("bare.poly", Topology(FOURBAR, "O", {2: "task"}).text(4, POSES))
    lockstep("check", "--equations", "bare.poly", "-o", "written.poly")
    lockstep.write("task.csv", "angle,x,y\n0,0,0\n10,1.5,0.8\n20,1.6,1.5\n60,2,3\n")
    bare, written = (
        lockstep("synth", f"{n}.poly", "task.csv", "--tasks", 200, "--list", "physical").rows
        for n in ("bare", "written")
    )
    assert bare == written and len(bare) > 5


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        ("ground O, C; link O, A; link A, B carries task; link B, D; link C, D;", "mobility 2"),
        ("ground O, C; link O, A; link A, B; link C, B;", "no link carries the column 'angle'"),
        ("ground O, C; link O, A carries task; link A, B; link C, B;", "at most 2 positions"),
        (
            "ground O, C; link O, A; link A, B carries task; link C, B; move A at 2 to 0;",
            "'move' goes",
        ),
        (
            "slider s; slider t; ground O, C; link s, t; link O, s carries task; link C, t;",
            "only a guide",
        ),
    ],
)
def test_a_faulty_topology_is_explained(lockstep, block, cause):
    text = f"task 5 positions (angle, x, y); linkage {{ {block} drivers O; }}"
    assert cause in lockstep("check", "-", input=text, status=2).stderr


@pytest.mark.parametrize(
    ("column", "block", "cause"),
    [
        ("travel", "slider S; link A, B; link B, S;", "link B, S carries travel;"),
        ("travel", "slider S; link A, B carries travel; link B, S;", "has no slider"),
        ("travel", "link A, B; link B, S carries travel;", "as in 'slider S;"),
        ("travel", "slider S carries travel; link A, B; link B, S;", "only a moving link"),
        ("travel", "link A, B; link B, S carries travel; slider S;", "before the links"),
        ("output", "slider S; link A, B; link B, S carries travel;", "columns (input, output)"),
    ],
)
def test_a_misplaced_travel_gets_a_hint(lockstep, column, block, cause):
    block = f"{block} ground O, S; link O, A carries input; drivers O;"
    text = f"task 4 positions (input, {column}); linkage {{ {block} }}"
    assert cause in lockstep("check", "-", input=text, status=2).stderr


def test_check_describes_a_placed_linkage(lockstep):
    assert "mobility 1" in lockstep("check", "jansen").stdout


def test_a_placed_joint_stands_for_its_place(lockstep):
    """A cylinder through both its pins folds its lever of 5 flat, at lengths 5 and 15."""
    joints = "joints O = 0, A = 3 + 4*I, C = 10; slider S = C along A - C;"
    links = "ground O, C; link O, A; link C, S; link S, A; drivers S;"
    report = lockstep("check", "-", input=f"linkage {{ {joints} {links} }}").stdout
    assert f"free from {5 - 65**0.5:.4f} (a dead point) to {15 - 65**0.5:.4f}" in report


def test_check_fails_where_it_reports_an_error(lockstep):
    text = lockstep("example", "fourbar.poly").stdout.replace("P[j] + T[j]*B;", "P[j] - T[j]*B;")
    result = lockstep("check", "-", input=text, status=2)
    assert "it does not match the equations" in result.stdout


# ---- Giving joints ----

HOOD = "angle,x,y\n0,0,0\n35,30,60\n60,70,80\n"
THREE_POSES = "angle,x,y\n0,0,0\n25,40,55\n70,45,130\n"


def centre_of(z, table):
    """Of the circle through a point's three places."""
    poses = np.loadtxt(table.splitlines(), delimiter=",", skiprows=1)
    a, b, c = poses[:, 1] + 1j * poses[:, 2] + z * np.exp(1j * np.radians(poses[:, 0]))
    w = (c - a) / (b - a)
    return a + (b - a) * (w - abs(w) ** 2) / (2j * w.imag)


def joint(row, name):
    return complex(float(row[f"{name}_x"]), float(row[f"{name}_y"]))


@pytest.mark.parametrize(
    ("table", "given"),
    [
        (HOOD, {"O": 300 - 90j, "C": 200 - 170j}),
        (THREE_POSES, {"A": -30, "B": 30}),
        (THREE_POSES, {"A": -30, "C": -65 + 96j}),
    ],
)
def test_three_poses_with_two_pivots_are_solved_exactly(lockstep, ls, device, table, given):
    values = {f"{n}_x": complex(z).real for n, z in given.items()}
    values |= {f"{n}_y": complex(z).imag for n, z in given.items()}
    path = lockstep.write("task.csv", table)
    listed = ",".join(f"{name}={value}" for name, value in values.items())
    result = lockstep("synth", "fourbar", path, "--given", listed, "--device", device, summary=True)
    assert (result.summary["instances"], result.summary["physical"]) == (1, 1)
    designs = ls.System("fourbar").synth(path, given=values, device=device)
    for row in result.rows[0], {name: column[0] for name, column in designs.items()}:
        assert [joint(row, name) for name in given] == pytest.approx(list(given.values()))
        for pivot, pin in "OA", "CB":
            assert joint(row, pivot) == pytest.approx(centre_of(joint(row, pin), table), rel=1e-10)


def test_spare_freedoms_are_drawn_from_the_regions(lockstep, device):
    lockstep.write("task.csv", THREE_POSES)
    regions = ("--joint-in", "A:circle -30,0,0.01", "--joint-in", "C:box -66,95,-65,97")
    options = ("--tasks", 200, "--list", "physical", "--device", device)
    result = lockstep(
        "synth", "fourbar", "task.csv", *regions, *options, "--save-tasks", "saved.csv"
    )
    assert len({row["task"] for row in result.rows}) > 130  # a circle fills 79% of its box
    assert {row["error"] for row in result.rows} == {"0"}
    again = lockstep("synth", "fourbar", "saved.csv", *regions, *options[2:])
    assert again.rows == result.rows


def test_given_joints_take_the_place_of_a_problems_own(lockstep):
    joints, task = known_task(PLANAR["watt2-function5"], 1)
    rows = [
        dict(zip(FUNCTION, map(float, line.split(",")), strict=False)) for line in task.split()[1:]
    ]
    given = {
        f"{n}_{a}": getattr(joints[n], part)
        for n in "GAV"
        for a, part in (("x", "real"), ("y", "imag"))
    }
    lockstep.write("task.csv", task_table(rows, FUNCTION, given))
    found = lockstep("synth", "watt2-function5", "task.csv", "--list", "physical").rows
    assert any(all(abs(joint(row, n) - z) < 1e-7 for n, z in joints.items()) for row in found)


def test_too_many_given_joints_are_refused(lockstep):
    lockstep("example", "textbook.csv", "-o", "task.csv")
    result = lockstep("synth", "fourbar", "task.csv", "--given", "O_x=0,O_y=0", status=2)
    assert "at most 3 positions exactly; for 5, 2 freedoms are missing" in result.stderr


def test_three_poses_at_one_angle_have_a_parallelogram(lockstep):
    table = "angle,x,y\n0,0,0\n0,30,35\n0,48,110\n"
    lockstep.write("task.csv", table)
    given = ("--given", "O_x=-100,O_y=120,C_x=0,C_y=120", "--list", "physical", "--strict")
    row = lockstep("synth", "fourbar", "task.csv", *given).rows[0]
    assert joint(row, "O") == pytest.approx(centre_of(joint(row, "A"), table))
    assert joint(row, "B") - joint(row, "A") == pytest.approx(100)


def test_pivots_at_one_point_make_no_linkage(lockstep):
    task = ROOT / "problems" / "fourbar-function.csv"
    options = ("--given", "C_x=0,C_y=0", "--tasks", 1, "--list", "physical")
    assert not lockstep("synth", "fourbar-function", task, *options).rows


def test_a_joint_may_have_the_name_of_a_column(lockstep):
    text = Topology(FOURBAR, "O", {2: "task"}).text(5, POSES).replace("A", "x").replace("B", "j")
    assert "it matches the equations" in lockstep("check", "-", input=text).stdout


def test_python_lists_the_slider_of_a_slider_cranks_poses(ls):
    """A crank of 30 at the origin, a rod of 90, and a slider on y = -10."""
    pins = 30 * np.exp(1j * np.radians([20, 55, 95, 140, 190]))
    sliders = pins.real + np.sqrt(90**2 - (pins.imag + 10) ** 2) - 10j
    points = pins + (sliders - pins) * (0.5 + 0.3j)
    task = {"angle": np.degrees(np.angle(sliders - pins)), "x": points.real, "y": points.imag}
    with pytest.warns(Warning, match="which is a slider"):
        (dyad,) = ls.System("fourbar").synth(task).sliders
    assert (dyad["task"], dyad["inverted"], dyad["miss"]) == (1, False, 0)
    assert (complex(*dyad["point"]), dyad["direction"]) == pytest.approx((sliders[0], 0), abs=1e-8)
    ends = [(complex(*one["pivot"]), complex(*one["pin"])) for one in dyad["cranks"]]
    assert pytest.approx((0, pins[0]), abs=1e-7) in ends


# ---- A lever and a cylinder ----

LIFT = "travel,output\n0,0\n100,24\n200,47\n300,75\n"
CYLINDERS = [("Cs sA", 2), ("Cs sA", 1), ("sA Cs", 1), ("sA Cs", 2)]


@pytest.mark.parametrize(("links", "carrier"), CYLINDERS)
def test_a_cylinder_is_the_same_however_it_is_written(lockstep, links, carrier):
    """No path of it diverges, and its analysis finds the task met."""
    topology = Topology(f"OC {links} OA", "s", {carrier: "travel", 3: "output"})
    lockstep.write("lift.poly", topology.text(4, ("travel", "output")))
    lockstep.write("lift.csv", LIFT)
    command = ("synth", "lift.poly", "lift.csv", "--tasks", 100, "--json", "lift.json")
    summary = lockstep(*command, summary=True).summary
    assert (summary["complete_instances"], summary["diverged"]) == (100, 0)
    lockstep("analyze", "lift.json", "--errors", "errors.csv")
    errors = np.genfromtxt(lockstep.folder / "errors.csv", delimiter=",", names=True)
    assert np.abs(errors["error"]).max() < 1e-6


@pytest.mark.parametrize(
    "options",
    [
        ("--given", "O_x=1000,O_y=1000,C_x=1100,C_y=600"),
        ("--joint-in", "O:circle 1000,1000,5", "--joint-in", "C:circle 1100,600,5"),
    ],
)
def test_the_default_frame_gives_way(lockstep, options):
    topology = Topology("OC Cs sA OA", "s", {2: "travel", 3: "output"})
    lockstep.write("lift.poly", topology.text(3, ("travel", "output")))
    lockstep.write("lift.csv", LIFT.removesuffix("300,75\n"))
    rows = lockstep(
        "synth", "lift.poly", "lift.csv", *options, "--tasks", 500, "--distinct", 0
    ).rows
    assert abs(joint(rows[0], "O") - (1000 + 1000j)) <= 5
    assert len({row["s_direction"] for row in rows}) > 10


# ---- Cognates ----


@pytest.mark.parametrize(
    ("links", "positions", "given"),
    [(FOURBAR, 7, "O"), (FOURBAR, 7, "C"), ("Os OA AB Bs", 6, "O")],
)
def test_a_path_with_one_given_pivot_has_its_cognate(lockstep, links, positions, given):
    """Half the paths then find the planted linkage, and the one whose crank is parallel to its
    coupler's arm."""
    topology = Topology(links, "O", {2: "task"})
    assert_comes_back(lockstep, "cpu", topology, PATH, positions, given)
    result = lockstep("synth", "linkage.poly", "task.csv", "--list", "physical", summary=True)
    assert result.summary["roots"] == 2 * result.summary["paths"]
    dimensions, rows, unit = planted_task(topology, positions, 0)
    pin = {"O": "A", "C": "B"}[given]
    other = joint(dimensions, given) - joint(dimensions, pin) + complex(rows[0]["x"], rows[0]["y"])
    assert any(abs(joint(row, pin) - other) < 1e-5 * unit for row in result.rows)


@pytest.mark.parametrize(
    ("carries", "columns", "positions", "given", "count"),
    [
        ({2: "task"}, PATH, 9, "", 1),
        ({2: "task"}, PATH, 5, "OC", 0),
        ({2: "task"}, PATH, 7, "A", 0),
        ({2: "task"}, POSES, 5, "", 0),
        ({1: "input", 2: "task"}, TIMED, 5, "", 0),
    ],
)
def test_a_cognate_needs_a_path_and_free_joints(
    lockstep, carries, columns, positions, given, count
):
    text = Topology(FOURBAR, "O", carries).text(positions, columns, places(given))
    assert lockstep("check", "--equations", "-", input=text).stdout.count("cognate") == count
