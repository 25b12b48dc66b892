"""`lockstep design`: known linkages are found again, and listed ones do what their rows say."""

import itertools
import json
import re

import curves
import numpy as np
import pytest
import six_bars
from simulation import Linkage
from test_long_runs import EAGER, interrupt, mpirun

FOUR = ["--links", 4, "--sliders", 0, "--effort", 0.3]


def foot(count):
    """A flat stance of 120 in half the turn, and then a lift of 35."""
    t = 2 * np.pi * np.arange(count) / count
    return np.where(t < np.pi, 60 - 120 * t / np.pi, 60 * np.cos(t) - 35j * np.sin(t))


def simulate(row, inputs):
    """The places of the joints at each input in degrees, by the tests' own simulation."""
    places = curves.joints_of(row)
    sliders = {
        j: np.exp(1j * np.radians(float(row[j + "_direction"]))) for j in places if j in "ST"
    }
    linkage = Linkage(row["topology"].split("-"), places, "O", sliders)
    q, at, poses = None, 0.0, []
    for value in np.radians(inputs):
        q, at = linkage.drive(value, q, at), value
        poses.append(q)
    return {j: linkage.place(np.array(poses), j) for j in places}


def assert_errors(row, errors, tolerance=1e-7):
    assert float(row["rms_error"]) == pytest.approx(np.sqrt(np.mean(errors**2)), rel=tolerance)
    assert float(row["max_error"]) == pytest.approx(errors.max(), rel=tolerance)


@pytest.mark.parametrize("seed", range(3))
def test_a_four_bar_is_found_from_its_path(lockstep, seed):
    joints, points = curves.random_four_bar(np.random.default_rng(seed))
    best = lockstep("design", "-", "--closed", *FOUR, input=curves.as_csv(points)).rows[0]
    size = curves.size_and_centre(points)[0]
    assert curves.distance_from_cognates(best, joints) < 1e-6 * size
    assert float(best["max_error"]) < 1e-8 * size


def test_a_slider_crank_is_found_from_part_of_its_path(lockstep):
    angles = np.linspace(0.3, 4, 14)
    a = 30 * np.exp(1j * angles)
    b = a.real + np.sqrt(90**2 - (a.imag + 10) ** 2) - 10j
    task = curves.as_csv(a + (b - a) * (0.4 + 0.3j), input=np.degrees(angles))
    best = lockstep("design", "-", "--links", 4, input=task).rows[0]
    assert best["topology"] == "OS-OA-BS-ABP"
    found = curves.joints_of(best)
    assert [found[j] for j in "OAB"] == pytest.approx([0, a[0], b[0]], abs=1e-5)


def test_a_classic_curve_gets_the_least_known_sum_of_squares(lockstep):
    """Kunjur and Krishnamurty's 18 points, for which plain multi-start reaches 0.009029."""
    x = np.array([50, 40, 30, 20, 10, 5, 2, 0, 0, 3, 10, 15, 20, 30, 40, 50, 60, 60])
    y = np.array([110, 110, 110, 100, 90, 75, 60, 50, 40, 30, 25, 20, 30, 40, 50, 70, 90, 100])
    points, inputs = (x + 1j * y) / 100, 20.0 * np.arange(18)
    task, lifted = curves.as_csv(points, input=inputs), ["--min-transmission", 0]
    best = lockstep("design", "-", "--closed", *FOUR, *lifted, input=task).rows[0]
    traced = curves.four_bar(curves.joints_of(best), np.radians(inputs))[0]["P"]
    assert sum(abs(traced - points) ** 2) <= 0.009029


def test_untimed_rows_keep_their_limits_and_state_their_errors(lockstep):
    points, limits = foot(18), "--min-transmission 40 --max-link-ratio 4 --within 2".split()
    rows = lockstep("design", "-", *FOUR, "--top", 4, *limits, input=curves.as_csv(points)).rows
    assert len(rows) == 4
    size, centre = curves.size_and_centre(points)
    for row in rows:
        j = curves.joints_of(row)
        places, angles = curves.four_bar(j, np.radians(np.linspace(0, float(row["stroke"]), 10**5)))
        lengths = [abs(j[a] - j[b]) for a, b in ("OA", "AB", "BC", "CO")]
        assert 40 <= angles.min() == pytest.approx(float(row["transmission"]))
        assert 4 >= max(lengths) / min(lengths) == pytest.approx(float(row["link_ratio"]))
        assert max(np.max(abs(z - centre)) for z in places.values()) <= 2 * size
        distances = abs(places["P"][:, None] - points)
        assert np.all(np.diff(distances.argmin(0)) > 0)
        assert_errors(row, distances.min(0), 1e-4)


def test_six_links_trace_a_timed_foot_better_than_four(lockstep):
    points, inputs = foot(12), 30.0 * np.arange(12)
    task = curves.as_csv(points, input=inputs)
    files = "--json leg.json --linkage leg.poly --report leg.html".split()
    lockstep.write("t.csv", task)
    rows = lockstep("design", "t.csv", "--closed", "--effort", 0.1, *files).rows
    errors = [float(row["rms_error"]) for row in rows]
    assert errors == pytest.approx(sorted(errors), rel=1e-12)
    fours = lockstep("design", "-", "--closed", "--links", 4, input=task).rows
    assert errors[0] < 0.5 * float(fours[0]["rms_error"])
    kinds = {(row["family"], row["sliders"]): row for row in reversed(rows + fours)}
    assert {("four-bar", "0"), ("four-bar", "1")} < kinds.keys()
    for row in kinds.values():
        places = simulate(row, [*inputs, 360])
        assert_errors(row, abs(places["P"][:-1] - points))
        assert all(abs(z[-1] - z[0]) < 1e-6 for z in places.values())
    saved = json.loads((lockstep.folder / "leg.json").read_text())
    assert saved["task"]["file"] == "t.csv"
    assert saved["format"] == "lockstep-design" and "P" in [j["name"] for j in saved["joints"]]
    analysed = lockstep("analyze", "leg.poly", "--task", "t.csv", summary=True)
    assert analysed.summary["task"]["rms_error"] == pytest.approx(errors[0])
    assert analysed.summary["transmission"]["worst"] == pytest.approx(
        float(rows[0]["transmission"])
    )


def test_a_four_bar_is_found_from_poses_and_points(lockstep):
    joints = curves.random_four_bar(np.random.default_rng(7))[0]
    places = curves.four_bar(joints, np.linspace(0, 1, 16) ** 1.5 * 6)[0]
    angles = np.angle((places["B"] - places["A"]) * np.exp(2j), deg=True)
    angles[3::4] = np.nan
    task = curves.as_csv(places["P"], angle=angles).replace("nan", "")
    best = lockstep("design", "-", *FOUR, "--json", "hinge.json", input=task).rows[0]
    size = curves.size_and_centre(places["P"])[0]
    assert curves.joints_of(best) == pytest.approx(joints, abs=1e-6 * size)
    assert float(best["max_angle_error"]) < 1e-6


def test_a_function_s_errors_are_those_of_its_linkages(lockstep):
    inputs = np.linspace(0, 90, 13)
    outputs = 90 * np.log10(1 + inputs / 10)
    task = "input,output\n" + "".join(f"{i},{o}\n" for i, o in zip(inputs, outputs, strict=True))
    options = "--sliders 0 --effort 0.1 --linkage log.poly --dxf log.dxf --ground-length 80".split()
    rows = lockstep("design", lockstep.write("log.csv", task), *options).rows
    fours = lockstep("design", "log.csv", *FOUR).rows
    kinds = {row["family"]: row for row in reversed(rows + fours)}
    assert float(rows[0]["rms_error"]) < 0.2 * float(kinds["four-bar"]["rms_error"])
    for row in kinds.values():
        ground, *links = row["topology"].split("-")
        link = next(link for link in links if "P" in link)
        pivot = next(j for j in link if j in ground)
        places = simulate(row, inputs)
        assert (places["O"][0], places[pivot][0]) == pytest.approx((0, 1))
        arm = places[link[0]] - places[pivot]
        assert_errors(row, abs(np.angle(arm / arm[0], deg=True) - outputs), 1e-5)
    analysed = lockstep("analyze", "log.poly", "--task", "log.csv", summary=True).summary
    assert analysed["task"]["rms_error"] == pytest.approx(float(rows[0]["rms_error"]), rel=1e-5)


def test_a_weight_draws_the_curve_to_its_point(lockstep):
    points, inputs, misses = foot(12), 30.0 * np.arange(12), []
    for weight in 1, 1e4:
        task = curves.as_csv(points, input=inputs, weight=np.where(inputs == 180, weight, 1))
        best = lockstep("design", "-", "--closed", *FOUR, input=task).rows[0]
        misses.append(abs(curves.four_bar(curves.joints_of(best), np.pi)[0]["P"] - points[6]))
    assert misses[1] < misses[0] / 100


def test_a_linkage_is_listed_under_one_labelling(lockstep):
    """The crank's two links of this Stephenson II can swap their names."""
    options = ["--closed", "--topology", "OF-OAB-CF-AD-BE-CDEP", "--effort", 0.2, "--top", 8]
    rows = lockstep("design", "-", *options, input=curves.as_csv(foot(18))).rows
    joints = [curves.joints_of(row) for row in rows]
    assert len(rows) == 8
    for one, other in itertools.combinations(joints, 2):
        assert max(abs(one[a] - other[b]) for a, b in zip("OABCDEF", "OBACEDF", strict=True)) > 10


def test_the_threads_change_nothing(lockstep):
    task = curves.as_csv(foot(8))
    one, three = (lockstep("design", "-", "--links", 4, "--threads", n, input=task) for n in (1, 3))
    assert one.rows and one.data == three.data


@pytest.mark.parametrize("save", [4, 12], ids=["among four-bars", "among six-bars"])
def test_ranks_and_resuming_change_nothing(lockstep, inject, save):
    job = ["design", lockstep.write("t.csv", curves.as_csv(foot(12))), "--effort", 0.1, "--top", 2]
    job += ["--topology", "OC-OA-BC-ABP", "--topology", "OEF-OA-BE-CF-ABD-CDP"]
    plain = lockstep(*job).data
    interrupt(lockstep, inject, [*job, *EAGER], save=save)
    assert "another job" in lockstep(*job, *EAGER, "--resume", "--effort", 2, status=2).stderr
    resumed = lockstep(*job, *EAGER, "--resume")
    assert "Resuming" in resumed.stderr and "begins again" not in resumed.stderr
    assert (lockstep.folder / "out").read_bytes() == plain
    assert mpirun(lockstep, 2, *job).stdout == plain.decode()


def test_exact_roots_and_cognates_are_seeds(lockstep):
    joints = curves.random_four_bar(np.random.default_rng(11))[0]
    inputs = 30.0 * np.arange(12)
    points = curves.four_bar(joints, np.radians(inputs))[0]["P"]
    task, size = curves.as_csv(points, input=inputs), curves.size_and_centre(points)[0]
    options = ["--closed", "--links", 4, "--effort", 0.13, "--within", "inf", "--top", 2]
    rows = lockstep("design", "-", *options, "--seeding", "roots,cognates", input=task).rows
    assert [curves.distance_from_cognates(row, joints) < 1e-6 * size for row in rows] == [True] * 2


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_six_bar_s_path_is_matched(lockstep, seed):
    points = six_bars.random_six_bar(np.random.default_rng(seed))[1]
    best = lockstep("design", "-", "--closed", "--top", 1, input=curves.as_csv(points)).rows[0]
    traced = simulate(best, np.linspace(0, float(best["stroke"]), 2000))["P"]
    assert abs(traced[:, None] - points).min(0).max() < 0.005 * curves.size_and_centre(points)[0]


def test_eight_links_on_a_gpu(lockstep, has_gpu):
    if not has_gpu:
        pytest.skip("no GPU")
    points, inputs = foot(24), 15.0 * np.arange(24)
    job = ["design", "-", "--closed", "--links", 8, "--sliders", 0, "--device", "gpu"]
    task = curves.as_csv(points, input=inputs)
    rows = lockstep(*job, input=task).rows
    best = {row["links"]: row for row in reversed(rows)}
    assert (
        float(best["8"]["rms_error"])
        < float(best["6"]["rms_error"])
        < float(best["4"]["rms_error"])
    )
    for row in best.values():
        assert_errors(row, abs(simulate(row, inputs)["P"] - points))
    assert lockstep(*job, "--threads", 3, input=task).rows == rows


def test_a_terminal_is_shown_the_progress(lockstep):
    task = lockstep.write("t.csv", curves.as_csv(foot(36)))
    shown = lockstep.on_terminal(
        "design", task, "--links", 4, "--threads", 1, until=b" designs in "
    )
    assert re.search(rb"fitting four-bars \[[#.]+\]", shown)


def test_finding_nothing_is_an_answer(lockstep):
    options, task = [*FOUR, "--closed", "--min-transmission", 90], curves.as_csv(foot(8))
    result = lockstep("design", "-", *options, input=task)
    assert not result.rows and "no mechanism was found within the limits" in result.stderr
    result = lockstep("design", "-", *options, "--json", "none.json", input=task, status=1)
    assert "none.json is not written" in result.stderr


PATH = "x,y 0,0 1,0 1,1"


@pytest.mark.parametrize(
    "task, options, message",
    [
        ("input,angle,x,y 0,0,0,0 5,9,1,0 9,20,1,1", "", "design takes the columns x,y or"),
        ("angle,x,y ,0,0 9,1,0 20,1,1", "", "the first position needs its 'angle'"),
        ("x,y 0,0 1,0", "", "at least 3 positions"),
        ("x,y 1,1 1,1 1,1", "", "the points are all the same"),
        ("x,y,weight 0,0,1 1,0,0 1,1,1", "", "the weight of position 2 is 0"),
        ("input,x,y 0,0,0 20,1,0 10,1,1", "", "unlike that of position 3"),
        ("input,x,y 0,0,0 20,1,0 400,1,1", "", "more than a whole turn"),
        (PATH, "--links 5", "links must be 4, 6 or 8"),
        (PATH, "--sliders 1.5", "sliders must be a whole number"),
        (PATH, "--min-transmission 91", "min-transmission must be from 0 to 90"),
        (PATH, "--within far", "--within takes a number"),
    ],
)
def test_refusals(lockstep, task, options, message):
    result = lockstep("design", "-", *options.split(), input=task.replace(" ", "\n"), status=2)
    assert message in result.stderr
