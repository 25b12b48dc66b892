"""`lockstep design` keeps to regions, zones and exact positions, and says what to loosen."""

import json
import re

import curves
import numpy as np
import pytest
import regions
from test_design_search import FOUR, foot, simulate

HOOD = """angle,x,y,angle_tol,x_tol,y_tol
0,0,0,0,0,0
12,12,25,3,8,8
35,40,62,4,12,12
60,70,85,1,15,15
"""
POSES = np.array([0, 12 + 25j, 40 + 62j, 70 + 85j])
WING, SKIN = regions.box(-60, -180, 360, -40), regions.box(-20, -110, 380, -5)


def sweep(row, count=400):
    """A four-bar's joints through its stroke."""
    turns = np.radians(np.linspace(0, float(row["stroke"]), count))
    places = curves.four_bar(curves.joints_of(row), turns)[0]
    return {name: z + 0 * turns for name, z in places.items()}


def bodies(places, radius=0):
    return [(np.array([places[j] for j in link]), radius) for link in ("OA", "BC", "ABP")]


@pytest.mark.parametrize(
    "obstacle",
    [regions.circle(150, -45, 15), regions.polygon(100, -60, 190, -50, 130, -42)],
    ids=["circle", "triangle"],
)
def test_a_hinge_keeps_to_its_regions_and_its_zones(lockstep, obstacle, device):
    lines = f"ground-in {WING}\nmoving-in {SKIN}\nmin-transmission 20\nmin-link 30\nmax-link 350\n"
    options = [
        *FOUR,
        "--effort",
        1,
        "--top",
        2,
        "--device",
        device,
        "--constraints",
        lockstep.write("c", lines),
    ]
    rows = lockstep(
        "design", "-", *options, "--avoid", obstacle, "--link-width", 12, input=HOOD
    ).rows
    assert rows
    clearances = []
    for row in rows:
        j, places = curves.joints_of(row), sweep(row)
        assert min(WING.depth(np.array([j["O"], j["C"]]))) >= 0
        assert min(SKIN.depth(np.array([j["A"], j["B"]]))) >= 0
        assert all(30 <= abs(j[a] - j[b]) <= 350 for a, b in ("OA", "AB", "BC", "CO"))
        clearances.append(regions.Union([obstacle], 0.5).clearance(bodies(places, 6), False))
        assert abs(j["P"]) < 1e-4
        turns = np.angle((places["B"] - places["A"]) / (j["B"] - j["A"]), deg=True)
        for point, angle, half, turn in [(POSES[1], 12, 8, 3), (POSES[2], 35, 12, 4)]:
            off = places["P"] - point
            assert any(
                (np.maximum(abs(off.real), abs(off.imag)) < half) & (abs(turns - angle) < turn)
            )
    # It touches the obstacle, so it was fitted against it and not merely sieved.
    assert 0 <= min(clearances) < 0.5


def test_links_and_an_outline_keep_to_an_envelope(lockstep):
    room = regions.polygon(-45, -150, 200, -150, 200, 260, 20, 260, 20, 110, -45, 110)
    options = ["--envelope", room, "--outline", "box 0,0,120,8", "--link-width", 4, "--top", 2]
    rows = lockstep(
        "design", "-", *FOUR, *options, "--joint-in", "O:circle 90,-90,20", input=HOOD
    ).rows
    assert rows
    for row in rows:
        places = sweep(row, 100)
        turn = (places["B"] - places["A"]) / (places["B"] - places["A"])[0]
        lid = places["P"] + turn * np.array([0, 120, 120 + 8j, 8j])[:, None]
        assert regions.Union([room], 2).clearance([*bodies(places, 2), (lid, 0)], True) >= 0
        assert abs(places["O"][0] - (90 - 90j)) <= 20


@pytest.mark.parametrize(
    "option, joints", [("--ground-out", "OC"), ("--moving-out", "AB"), ("--joint-out", "B")]
)
def test_a_joint_is_fitted_to_the_edge_of_a_region_that_is_barred(lockstep, option, joints):
    task = curves.as_csv(foot(12), input=30.0 * np.arange(12))
    job = ["design", "-", "--closed", *FOUR, "--top", 3]
    free = curves.joints_of(lockstep(*job, input=task).rows[0])[joints[0]]
    barred = regions.circle(free.real, free.imag, 4)
    rows = lockstep(*job, option, f"B:{barred}" if joints == "B" else barred, input=task).rows
    depths = barred.depth(np.array([curves.joints_of(row)[j] for row in rows for j in joints]))
    assert -0.2 < depths.max() <= 0


def test_six_links_fit_a_cabinet_hinge_into_a_box_that_four_do_not(lockstep):
    points, angles = np.array([0, 6 + 1j, 15 + 4j, 21 + 9j, 23 + 15j]), [0, 20, 50, 80, 110]
    task, box = curves.as_csv(points, angle=angles), regions.box(18, -70, 50, -3)
    job = ["design", "-", "--ground-in", box, "--moving-in", box, "--top", 1, "--effort", 0.5]
    assert float(lockstep(*job, "--links", 4, input=task).rows[0]["max_error"]) > 1
    row = lockstep(*job, "--topology", "OF-OAB-CF-ACD-BE-DEP", input=task).rows[0]
    j = curves.joints_of(row)
    assert min(box.depth(np.array([j[name] for name in "OABCDEF"]))) >= 0
    places = simulate(row, np.linspace(0, float(row["stroke"]), 1500))
    turns = np.angle((places["E"] - places["D"]) / (j["E"] - j["D"]), deg=True)
    nearest = abs(places["P"][:, None] - points).argmin(0)
    assert places["P"][nearest] == pytest.approx(points, abs=0.05)
    assert turns[nearest] == pytest.approx(angles, abs=0.2)


def test_a_rail_on_the_ground_keeps_to_the_ground_s_region(lockstep):
    options = ["--topology", "SC-AS-BC-ABP", "--effort", 0.3, "--ground-in", "box -200,-200,360,20"]
    row = lockstep("design", "-", *options, "--top", 1, input=HOOD).rows[0]
    along = np.exp(1j * np.radians(float(row["S_direction"])))
    ends = curves.joints_of(row)["S"] + np.array([0, float(row["stroke"])]) * along
    assert min(regions.box(-200, -200, 360, 20).depth(ends)) >= 0


def test_exact_positions_are_met_and_zones_bound_the_errors(lockstep):
    points, inputs = foot(12), 30.0 * np.arange(12)

    def misses(**columns):
        task = curves.as_csv(points, input=inputs, **columns).replace("nan", "")
        best = lockstep("design", "-", "--closed", *FOUR, "--top", 1, input=task).rows[0]
        return simulate(best, inputs)["P"] - points

    free = misses()
    assert min(abs(free[[0, 6]])) > 0.5
    assert max(abs(misses(exact=inputs % 180 == 0)[[0, 6]])) < 120 * 1.5e-6
    bound = 0.4 * max(abs(free.imag[:7]))
    held = misses(y_tol=np.where(inputs <= 180, bound, np.nan))
    assert max(abs(held.imag[:7])) == pytest.approx(bound, rel=1e-2)
    assert max(abs(held.imag[:7])) <= bound


def test_a_full_turn_keeps_its_transmission_angle_beyond_the_stroke(lockstep):
    options = [*FOUR, "--full-turn", "--min-transmission", 40, "--top", 2]
    rows = lockstep("design", "-", *options, input=curves.as_csv(foot(12)[:9])).rows
    for row in rows:
        angles = curves.four_bar(curves.joints_of(row), np.linspace(0, 2 * np.pi, 10**4))[1]
        assert 40 <= angles.min() == pytest.approx(float(row["transmission"]), rel=1e-5)
    assert len(rows) == 2


def distance_from_outline(row, points):
    """The farthest that the traced point goes from the closed polygon of the points."""
    z = simulate(row, np.linspace(0, float(row["stroke"]), 360))["P"][:, None] - points
    chords = np.roll(points, -1) - points
    return abs(z - chords * np.clip((z / chords).real, 0, 1)).min(1).max()


def assert_no_detour_unless_allowed(lockstep, points, task, *options):
    job = ["design", "-", "--closed", "--top", 2, *options]
    free = lockstep(*job, "--max-detour", "inf", input=task).rows[0]
    assert distance_from_outline(free, points) > 20
    rows = lockstep(*job, input=task).rows
    step = max(*abs(np.roll(points, -1) - points), 0.02 * curves.size_and_centre(points)[0])
    for row in rows:
        assert distance_from_outline(row, points) <= max(step / 2, 2 * float(row["max_error"]))
    assert len(rows) == 2 and float(rows[0]["rms_error"]) > float(free["rms_error"])


@pytest.mark.parametrize("count", [20, 200])
def test_one_lobe_of_a_figure_of_eight_is_not_traced_by_the_whole(lockstep, count):
    eight = {"O": 0, "A": -13 + 38j, "B": -88 + 35j, "C": -34 + 108j, "P": -81 + 104j}
    inputs = np.linspace(82, 294, count, endpoint=False)
    points = curves.four_bar(eight, np.radians(inputs))[0]["P"]
    assert_no_detour_unless_allowed(lockstep, points, curves.as_csv(points, input=inputs), *FOUR)


def test_a_foot_does_not_round_its_corners_by_wide_loops(lockstep):
    options = ["--topology", "OE-OAB-SCE-AS-BD-CDP", "--effort", 0.3]
    assert_no_detour_unless_allowed(lockstep, foot(24), curves.as_csv(foot(24)), *options)


def test_the_nearest_miss_says_what_to_loosen(lockstep):
    options = [*FOUR, "--ground-in", "box 0,-10,10,0", "--min-link", 30, "--report", "miss.html"]
    result = lockstep("design", "-", *options, input=HOOD, summary=True)
    advice = result.summary["nearest_miss"]
    assert not result.rows and advice.strip() in result.stderr
    found = re.findall(r"(\w) \((\S+), (\S+)\)", advice)
    j = {name: complex(float(x), float(y)) for name, x, y in found}
    shortest = min(abs(j[a] - j[b]) for a, b in ("OA", "AB", "BC", "CO"))
    outside = -min(regions.box(0, -10, 10, 0).depth(np.array([j["O"], j["C"]])))
    assert float(re.search(r"lower it to (\S+)", advice[advice.index("min-link 30") :])[1]) == (
        pytest.approx(shortest, rel=2e-3)
    )
    assert outside / 1.42 <= float(re.search(r"widen it by (\S+)", advice)[1]) <= 1.01 * outside
    assert "min-link 30" in (lockstep.folder / "miss.html").read_text()


@pytest.mark.parametrize("option", ["--closed", "--full-turn"])
def test_an_export_covers_the_whole_turn(lockstep, option):
    # The inputs leave out most of the turn.
    task = curves.as_csv(foot(24)[:4], input=15.0 * np.arange(4))
    options = ["--links", 4, "--sliders", 0, "--effort", 0.05, "--max-detour", "inf", "--top", 1]
    best = lockstep("design", "-", option, *options, "--json", "d.json", input=task).rows[0]
    exported = json.loads((lockstep.folder / "d.json").read_text())
    worst = curves.four_bar(curves.joints_of(best), np.linspace(0, 2 * np.pi, 4000))[1].min()
    assert exported["measures"]["transmission"] == pytest.approx(worst, abs=1e-3)
    assert exported["layers"]["sweep"] == "turn"
