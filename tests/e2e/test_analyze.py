"""`lockstep analyze`: motion, forces and assemblies against closed forms and a simulation."""

import csv
import io
import json
import os

import numpy as np
import pytest
from conftest import ROOT
from simulation import CHAINS, Linkage

SEEDS = int(os.environ.get("LOCKSTEP_TEST_MULTIPLIER", 1))


def columns(text):
    rows = list(csv.DictReader(io.StringIO(text)))
    return {name: np.array([float(row[name] or "nan") for row in rows]) for name in rows[0]}


def vector(table, joint, prefix="", suffix=""):
    return table[f"{joint}_{prefix}x{suffix}"] + 1j * table[f"{joint}_{prefix}y{suffix}"]


def analyze(lockstep, source, *options):
    """The result, with its summary, and the motion."""
    name = lockstep.write("linkage.poly", source) if ";" in source else source
    result = lockstep("analyze", name, "--motion", "-", *options, summary=True)
    return result, columns(result.stdout)


def elbow(a, r, c, s, side=1):
    d = abs(c - a)
    along = (d * d + r * r - s * s) / (2 * d)
    return a + (c - a) / d * (along + 1j * side * np.sqrt(r * r - along * along))


def fourbar(ground, crank, coupler, follower, degrees):
    a = crank * np.exp(1j * np.radians(degrees))
    places = {"O": 0j, "A": a, "B": elbow(a, coupler, ground, follower), "C": ground + 0j}
    places["P"] = a + (places["B"] - a) * (0.5 + 0.6j)
    return Linkage(["OC", "OA", "ABP", "CB"], places, "O")


# ---- Random linkages ----


def assert_moves_as_simulated(linkage, table, speed, loads, torque):
    scale = 1 / linkage.size if linkage.driver in linkage.sliders else 1
    inputs, checked = linkage.natural(table["input"]), 0
    for sign in (1, -1):
        q, at = linkage.home, 0.0
        for row in sorted(np.flatnonzero(sign * inputs >= 0), key=lambda i: abs(inputs[i])):
            q, at = linkage.drive(inputs[row], q, at), inputs[row]
            rate = abs(linkage.settle(q, at + 1e-7) - q).max() / 1e-7
            h = 3e-4 / max(rate, 1) ** 2
            around = linkage.settle(np.tile(q, (5, 1)), at + h * np.arange(-2, 3), 6)
            first = np.array([1, -8, 0, 8, -1]) / (12 * h) * scale
            second = np.array([-1, 16, -30, 16, -1]) / (12 * h * h) * scale**2
            power = torque * first @ linkage.angle(around, 2)
            for j in linkage.places:
                z = linkage.size * linkage.point(around, linkage.holder(j), j)
                unit = linkage.size * scale * speed * max(rate, 1)
                assert abs(vector(table, j)[row] - linkage.place(q, j)) < 1e-9 * linkage.size * rate
                assert abs(vector(table, j, "v")[row] - speed * first @ z) < 1e-6 * unit
                error = abs(vector(table, j, "a")[row] - speed**2 * second @ z)
                assert error < 1e-5 * unit * scale * speed * max(rate, 1) ** 3
                power += (np.conj(loads.get(j, 0)) * (first @ z)).real
            assert abs(table["torque"][row] + power) < 1e-5 * linkage.size * scale * max(rate, 1)
            checked += 1
    assert checked >= len(inputs)


def assert_each_link_balances(linkage, table, loads, torque):
    forces = np.zeros((len(linkage.links), len(table["input"])), complex)
    moments = np.zeros(forces.shape)

    def apply(link, joint, force, moment=0):
        forces[link] += force
        moments[link] += (np.conj(vector(table, joint) - linkage.centre) * force).imag + moment

    for j, (first, *others) in linkage.holders.items():
        apply(linkage.loaded(j), j, loads.get(j, 0))
        for nth, other in enumerate(others, 2):
            force, moment = vector(table, j, "f", nth if nth > 2 else ""), 0
            if j in linkage.sliders:
                along, moment = (
                    np.exp(1j * np.radians(table[f"{j}_direction"])),
                    table[f"{j}_moment"],
                )
                assert np.all(abs((force / along).real) <= 1e-9 * abs(force))
                force = force + (j == linkage.driver) * table["torque"] * along
            elif j == linkage.driver:
                moment = table["torque"]
            apply(other, j, force, moment)
            apply(first, j, -force, -moment)
    moments[2] += torque
    most = 1 + max(table[name].max() for name in table if name.endswith("_force"))
    assert abs(forces[1:]).max() < 1e-9 * most
    assert abs(moments[1:]).max() < 1e-8 * most * linkage.size


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("sliders", [0, 1, 2])
@pytest.mark.parametrize("chain", CHAINS)
def test_random_linkages_agree_with_a_simulation(lockstep, chain, sliders, seed):
    rng = np.random.default_rng([seed, sliders, list(CHAINS).index(chain)])
    linkage = Linkage.random(chain, sliders, rng)
    loads = {j: complex(*rng.normal(size=2)) for j in "PA"}
    torque, speed = float(linkage.size * rng.normal()), rng.uniform(0.5, 20)
    options = [word for j, f in loads.items() for word in ("--load", f"{j}:{f.real},{f.imag}")]
    options += ["--torque", f"{'-'.join(linkage.links[2])}:{torque}", "--speed", speed]
    result, table = analyze(lockstep, linkage.poly(), "--samples", 8, *options)
    assert len(table["input"]) == 8
    assert_moves_as_simulated(linkage, table, speed, loads, torque)
    assert_each_link_balances(linkage, table, loads, torque)

    summary = result.summary
    listed = np.array([[vector(one, j) for j in linkage.places] for one in summary["assemblies"]])
    assert summary["complete"] and summary["mobility"] == 1
    found = linkage.assemblies(rng)
    assert len(found) and all(abs(listed - one).max(1).min() < 1e-6 * linkage.size for one in found)
    for link in linkage.links:
        pins = [i for i, j in enumerate(linkage.places) if j in link and j not in linkage.sliders]
        spans = abs(listed[:, pins, None] - listed[:, None, pins])
        assert abs(spans - spans[0]).max() < 1e-9 * abs(listed - linkage.centre).max()


@pytest.mark.parametrize("chain", CHAINS)
def test_lengths_and_rough_places_give_the_linkage_back(lockstep, chain):
    rng = np.random.default_rng(list(CHAINS).index(chain))
    linkage = Linkage.random(chain, 0, rng)
    linkage.driver, exact = "O", linkage.places
    rough = {
        j: z + (j not in linkage.links[0]) * 0.004 * linkage.size * complex(*rng.normal(size=2))
        for j, z in exact.items()
    }
    rough["A"] = exact["O"] + 1.01 * (exact["A"] - exact["O"])
    lengths = "".join(
        f"length {a}, {b} = {float(abs(exact[a] - exact[b]))!r};\n"
        for link in linkage.links[1:]
        for i, a in enumerate(link)
        for b in link[:i]
    )
    result, _ = analyze(lockstep, linkage.poly(rough, lengths))
    own = result.summary["assemblies"][0]
    assert max(abs(vector(own, j) - z) for j, z in exact.items()) < 1e-8 * linkage.size


# ---- Four-bars ----


@pytest.mark.parametrize(
    ("sides", "degrees", "kind", "circuits", "dead"),
    [
        ((4, 1, 3.5, 3), 40, "crank-rocker", 2, 0),
        ((1, 3, 3.5, 4), 40, "double-crank", 2, 0),
        ((4, 3, 3.5, 1), 60, "rocker-crank", 2, 2),
        ((4, 3, 1, 3.5), 60, "double-rocker", 2, 2),
        ((4, 3, 2, 2.5), 30, "triple-rocker", 1, 2),
    ],
)
def test_four_bars_against_the_cosine_rule(lockstep, sides, degrees, kind, circuits, dead):
    ground, crank, coupler, follower = sides
    result, table = analyze(lockstep, fourbar(*sides, degrees).poly())
    found = result.summary
    assert (found["grashof"], found["circuits"], len(found["assemblies"])) == (kind, circuits, 2)
    assert len(found["dead_points"]) == dead and found["turns_fully"] == (dead == 0)
    a = crank * np.exp(1j * np.radians(degrees + table["input"]))
    assert vector(table, "B") == pytest.approx(elbow(a, coupler, ground, follower), abs=1e-9)

    def transmission(diagonal):
        cosine = (coupler**2 + follower**2 - diagonal**2) / (2 * coupler * follower)
        return np.degrees(np.arccos(np.minimum(abs(cosine), 1)))

    assert table["transmission"] == pytest.approx(transmission(abs(a - ground)), abs=1e-7)
    worst = transmission(np.array([ground + crank, ground - crank])).min()
    assert found["transmission"]["worst"] == pytest.approx(worst, abs=1e-7)
    assert 0 in table["input"] and len(table["input"]) == 360
    if not dead:
        assert list(table["input"]) == list(range(360))
    for limit in found["range"] if dead else []:
        diagonal = abs(crank * np.exp(1j * np.radians(degrees + limit)) - ground)
        assert (
            min(abs(diagonal - coupler - follower), abs(diagonal - abs(coupler - follower))) < 1e-9
        )


@pytest.mark.parametrize("degrees", [90, 33.3])
def test_a_parallelogram_goes_straight_through_its_change_points(lockstep, degrees):
    result, table = analyze(lockstep, fourbar(5, 2, 5, 2, degrees).poly(), "--load", "P:0,-1")
    assert result.summary["grashof"] == "parallelogram" and "2 change points" in result.stderr
    assert result.summary["change_points"] == pytest.approx(
        [180 - degrees, 360 - degrees], abs=1e-3
    )
    a = 2 * np.exp(1j * np.radians(degrees + table["input"]))
    for prefix, expected in ("", a + 5), ("v", 1j * a), ("a", -a):
        assert vector(table, "B", prefix) == pytest.approx(expected, abs=1e-6)
    assert table["torque"] == pytest.approx(a.real, abs=1e-6)


def parallelogram(crank, ground, origin=0, error=0):
    places = origin, origin + crank, origin + crank + ground * (1 + error), origin + ground
    joints = (f"{j} = {z.real!r} + ({z.imag!r})*I" for j, z in zip("OABC", map(complex, places)))
    links = "ground O, C; link O, A; link A, B; link C, B; drivers O;"
    return f"linkage {{ joints {', '.join(joints)}; {links} }}"


@pytest.mark.parametrize(
    ("radians", "origin"), [(1, 1e5), (2, 1e6), (1, 1e7), (5e-4, 0), (-3e-5, 0), (np.pi - 1e-5, 0)]
)
def test_a_parallelogram_stays_one_far_out_and_nearly_flat(lockstep, radians, origin):
    for x, y in np.random.default_rng(0).uniform(30, 90, (4, 2)):
        ground = complex(x, y)
        crank = 0.4 * ground * np.exp(1j * radians)
        result, table = analyze(lockstep, parallelogram(crank, ground, origin * (1.1 + 0.7j)))
        found = result.summary
        assert (found["grashof"], found["circuits"]) == ("parallelogram", 2)
        assert found["turns_fully"] and found["range"] == [0, 360]
        flat = sorted(np.degrees([-radians, np.pi - radians]) % 360)
        assert found["change_points"] == pytest.approx(flat, abs=0.01)
        assert vector(table, "B") - vector(table, "A") == pytest.approx(ground, abs=1e-4)


@pytest.mark.parametrize("error", [1e-8, 1e-9, 1e-10, 1e-11, 1e-12, -1e-9, -1e-11])
def test_a_motion_that_leaves_a_near_parallelogram_has_a_warning(lockstep, error):
    result, table = analyze(lockstep, parallelogram(20 + 30j, 100, error=error))
    stays = result.summary["turns_fully"] and np.ptp(table["A-B_turn"]) < 0.1
    assert stays or "the lengths are within" in result.stderr
    assert stays or result.summary["grashof"] != "parallelogram"


@pytest.mark.parametrize("radians", [5e-7, 1e-7, 1e-8])
def test_a_position_too_near_a_change_point_is_not_called_locked(lockstep, radians):
    said = lockstep("analyze", "-", input=parallelogram(np.exp(1j * radians), 3)).stdout
    assert "no motion could be traced" in said and "change point" in said


def test_a_range_a_speed_and_another_driver(lockstep):
    source = fourbar(4, 1, 3.5, 3, 40).poly()
    _, table = analyze(lockstep, source, "--range", "30,-400", "--samples", 44, "--rpm", 60)
    assert table["input"] == pytest.approx(np.linspace(30, -400, 44))
    a = np.exp(1j * np.radians(40 + table["input"]))
    assert vector(table, "A", "v") == pytest.approx(2j * np.pi * a)
    assert table["O-A_turn"] == pytest.approx(table["input"])
    assert analyze(lockstep, source, "--driver", "C")[0].summary["grashof"] == "rocker-crank"
    refused = lockstep("analyze", "linkage.poly", "--driver", "C", "--range", "0,90", status=2)
    assert "free only from" in refused.stderr


def test_a_linkage_placed_at_a_dead_point_takes_one_branch(lockstep):
    source = """linkage { joints O = 0, A = 1, B = 4; slider S = B along 1; ground O, S;
                link O, A; link A, B; link B, S; drivers S; }"""
    result, table = analyze(lockstep, source)
    assert "first position is a dead point" in result.stderr
    assert result.summary["range"] == pytest.approx([-2, 0], abs=1e-9)
    assert len(set(np.sign(table["A_y"]))) == 1
    assert [one["singular"] for one in result.summary["assemblies"]] == [1]


def near_toggle(excess, origin=0):
    """Links of 2 and 3 + `excess` between two points 5 apart, in a slanted frame."""
    o, a, b, c = (f"{origin} + {z}*exp(I)" for z in ("(1 + I)", "0", "(2 + I/1000)", "5"))
    return f"""linkage {{ joints O = {o}, A = {a}, B = {b}, C = {c}; ground O, C; link O, A;
        link A, B; length A, B = 2; link C, B; length C, B = 3 + {excess}; drivers O; }}"""


@pytest.mark.parametrize(
    ("excess", "origin", "singular", "undecided"),
    [(1e-12, 0, [0, 0], 0), (0, 0, [1], 2), (0, 1e6, [1], 2), (1e-12, 1e6, [1], 2)],
)
def test_assemblies_are_told_apart_as_far_as_rounding_allows(
    lockstep, excess, origin, singular, undecided
):
    result = lockstep("analyze", "-", input=near_toggle(excess, origin), summary=True)
    assert [one["singular"] for one in result.summary["assemblies"]] == singular
    assert result.summary["undecided"] == undecided and result.summary["complete"]
    assert ("undecided whether 2 of the roots" in result.stderr) == bool(undecided)


def test_links_that_just_fall_short_are_not_assembled(lockstep):
    refused = lockstep("analyze", "-", input=near_toggle(-1e-12), status=2)
    assert "cannot be assembled" in refused.stderr


def test_a_scotch_yoke_is_harmonic(lockstep):
    source = """linkage { joints O = 0, A = 3 + 4*I; slider T = A along I; slider S = 10 along 1;
                ground O, S; link O, A; link S, T; link A, T; drivers O; }"""
    _, table = analyze(lockstep, source, "--load", "S:2,0")
    a = (3 + 4j) * np.exp(1j * np.radians(table["input"]))
    assert table["S_travel"] == pytest.approx(a.real - 3, abs=1e-12)
    assert table["S_ax"] == pytest.approx(-a.real, abs=1e-12)
    assert table["torque"] == pytest.approx(2 * a.imag, abs=1e-12)


def test_peaucelliers_cell_draws_a_line_and_has_loose_assemblies(lockstep):
    links = "".join(f"link {a}, {b}; length {a}, {b} = 3;" for a in "AP" for b in "BD")
    source = f"""linkage {{
        joints O = 0, C = 2, A = 2 + 2*exp(I/2), B = 5 + 3*I, D = 6 - I, P = 7 + 2*I; ground O, C;
        link C, A; {links} link O, B; length O, B = 6; link O, D; length O, D = 6; drivers C; }}"""
    result, table = analyze(lockstep, source)
    assert table["P_x"] == pytest.approx(np.full(360, 27 / 4), abs=1e-9)
    assert sum(not one["singular"] for one in result.summary["assemblies"]) == 4
    assert "continuum" in result.stderr or not result.summary["complete"]


# ---- The shipped linkages ----


@pytest.mark.quick
def test_jansens_leg_by_ruler_and_compass(lockstep):
    result, table = analyze(lockstep, "jansen")
    a = 38 + 7.8j + 15 * np.exp(1j * np.radians(table["input"]))
    b, c = elbow(0, 41.5, a, 50), elbow(0, 39.3, a, 61.9, -1)
    e = elbow(elbow(0, 40.1, b, 55.8), 39.4, c, 36.7, -1)
    assert vector(table, "F") == pytest.approx(elbow(e, 65.7, c, 49, -1), abs=1e-9)
    assert len(result.summary["assemblies"]) == 8 and result.summary["turns_fully"]


def test_chebyshevs_lambda_draws_a_line(lockstep):
    _, table = analyze(lockstep, "chebyshev-lambda", "--range", "0,180")
    assert np.ptp(table["P_x"]) == pytest.approx(40) and 0.09 < np.ptp(table["P_y"]) < 0.1


def test_the_toggle_press_multiplies_its_torque(lockstep):
    _, table = analyze(lockstep, "toggle-press", "--load", "D:0,5000")
    assert table["torque"] == pytest.approx(-5000 * table["D_vy"], abs=1e-6)
    assert table["D_force"].min() >= 5000
    assert table["advantage"] == pytest.approx(5000 / abs(table["torque"]))
    assert table["advantage"][table["D_y"] < table["D_y"].min() + 0.1].min() > 1


def test_the_shipped_linkages_are_listed_apart(lockstep):
    listed = lockstep("example").stdout.split("\n\n")[1].splitlines()[1:]
    assert [line.split()[0] for line in listed] == ["chebyshev-lambda", "jansen", "toggle-press"]
    assert lockstep("analyze", "-", input=lockstep("example", "jansen").data).stdout.count("\n") > 8


# ---- What cannot be analysed ----

BAR = """linkage {{ joints O = 0, C = 4, A = I, B = 3 + 3*I, P = 1 + 3*I; ground O, C;
  link O, A; link A, B, P; {}; drivers O; }}"""


@pytest.mark.parametrize(
    ("rest", "mobility", "freedom"),
    [
        ("joints D = 5 + I; link C, D; link D, B", 2, 2),
        ("link C, B; joints G = -2; ground G; link G, P", 0, 0),
        ("joints D = 3 + 2*I, G = 1 + 2*I; ground D, G; link D, B; link G, P", 0, 1),
    ],
)
def test_another_mobility_is_said_and_has_no_motion(lockstep, rest, mobility, freedom):
    lockstep.write("bar.poly", BAR.format(rest))
    result = lockstep("analyze", "bar.poly", summary=True)
    assert (result.summary["mobility"], result.summary["freedom"]) == (mobility, freedom)
    assert ("special geometry" in result.stdout) == (freedom > mobility)
    assert f"mobility {mobility}" in lockstep("analyze", "bar.poly", "--svg", "a", status=2).stderr


@pytest.mark.parametrize(
    ("rest", "options", "message"),
    [
        ("length C, B = 30", "", "cannot be assembled with the driver 'O' as it is placed, nor at"),
        ("length C, B = 0.2", "", "they can once it is moved by"),
        ("length A, B = 9", "", "bar.poly:2:39: error: the link A-B-P cannot have these lengths"),
        ("length A, B = 3.5; length B, A = 3.6", "", "A is 3.5 and not 3.6"),
        ("length O, B = 4", "", "'O' and 'B' are not fixed in one link"),
        ("", "--load Q:1,2", "has no joint 'Q'. Its joints are O, C, A"),
        ("", "--load B:1", "--load takes JOINT:FX,FY"),
        ("", "--load B", "--load takes JOINT:FX,FY"),
        ("", "--torque B:1", "more than one moving link"),
        ("", "--torque O-B:1", "no moving link has the joints 'O-B'"),
        ("", "--driver P", "is on one link only"),
        ("", "--point C", "is on the ground"),
        ("", "--round 50", "leaves nothing"),
        ("", "--errors e.csv", "there is no task"),
        ("", "--scale 2 --svg a.svg", "cannot be scaled"),
    ],
)
def test_bad_input_is_explained(lockstep, rest, options, message):
    lockstep.write("bar.poly", BAR.format("link C, B" + "; " * bool(rest) + rest))
    assert message in lockstep("analyze", "bar.poly", *options.split(), status=2).stderr


def test_what_is_no_placed_linkage_is_refused(lockstep):
    assert "synth --json" in lockstep("analyze", "fourbar", status=2).stderr
    assert "no linkage block" in lockstep("analyze", "stewart", status=2).stderr
    assert "did you mean 'jansen'" in lockstep("analyze", "janson", status=2).stderr
    flat = BAR.format("link C, B").replace("A = I, B = 3 + 3*I", "A = 1, B = 5")
    assert "is a change point" in lockstep("analyze", "-", input=flat).stdout


def test_an_incomplete_solve_is_said(lockstep):
    """With the crank's tip on the follower's pivot, a kite has a whole circle of assemblies."""
    kite = BAR.format("link C, B").replace("A = I", "A = 4")
    result = lockstep("analyze", "-", "--strict", input=kite, status=3, summary=True)
    assert "incomplete" in result.stderr and not result.summary["complete"]


# ---- Tasks and exported designs ----

SIDES, FIRST = (40, 12, 35, 30), 25


def task_of(names, inputs, sides=SIDES):
    lines = [names]
    for value in inputs:
        at = fourbar(*sides, FIRST + value).places
        cells = {"input": 70 + value, "x": at["P"].real, "y": at["P"].imag}
        cells["angle"] = 10 + np.angle(at["B"] - at["A"], deg=True)
        cells["output"] = np.angle(at["B"] - at["C"], deg=True) - 200
        lines.append(",".join(repr(float(cells[name])) for name in names.split(",")))
    return "\n".join(lines) + "\n"


def check(lockstep, task, source=None, *options):
    lockstep.write("linkage.poly", source or fourbar(*SIDES, FIRST).poly())
    job = ["linkage.poly", "--task", lockstep.write("task.csv", task), "--errors", "-", *options]
    result = lockstep("analyze", *job, summary=True)
    return result.summary["task"], columns(result.stdout)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("names", ["angle,x,y", "x,y", "input,x,y", "input,output"])
def test_a_linkage_does_its_own_task(lockstep, names, sign):
    inputs = sign * np.linspace(0, 330, 40)
    found, errors = check(lockstep, task_of(names, inputs), None, "--json", "design.json")
    assert found["in_order"] and found["max_error"] < 1e-9
    assert errors["input"] == pytest.approx(inputs, abs=1e-7)
    design = json.loads((lockstep.folder / "design.json").read_text())
    assert design["defect"] == "none" and len(design["positions"]) == 32
    assert design["positions"][-1]["input"] == pytest.approx(inputs[-1])


def test_the_errors_of_other_lengths(lockstep):
    inputs, other = [0, 50, 120, 200, 300], (40, 12, 35.5, 29.5)
    _, timed = check(lockstep, task_of("input,x,y", inputs, other))
    asked = np.array([fourbar(*other, FIRST + value).places["P"] for value in inputs])
    given = np.array([fourbar(*SIDES, FIRST + value).places["P"] for value in inputs])
    assert timed["x_error"] + 1j * timed["y_error"] == pytest.approx(given - asked)
    found, untimed = check(lockstep, task_of("x,y", inputs, other))
    curve = fourbar_curve(np.linspace(0, 360, 200000))
    distances = abs(curve - asked[:, None]).min(1)
    assert untimed["error"] == pytest.approx(distances, abs=1e-5)
    assert found["rms_error"] == pytest.approx(np.sqrt(np.mean(distances**2)), abs=1e-5)


def fourbar_curve(degrees):
    a = SIDES[1] * np.exp(1j * np.radians(degrees))
    return a + (elbow(a, SIDES[2], SIDES[0], SIDES[3]) - a) * (0.5 + 0.6j)


def test_positions_out_of_order_and_out_of_reach(lockstep):
    found, _ = check(lockstep, task_of("x,y", [0, 200, 100, 300]))
    assert not found["in_order"] and found["max_error"] < 1e-9
    rocker = fourbar(4, 3, 2, 2.5, 30).poly()
    found, errors = check(lockstep, "input,output\n0,0\n10,5\n170,9\n", rocker, "--json", "d.json")
    assert found["unreached"] == 1 and list(np.isnan(errors["error"])) == [False, False, True]
    assert json.loads((lockstep.folder / "d.json").read_text())["positions"][2] is None


@pytest.mark.parametrize(
    ("problem", "task"),
    [
        ("fourbar", "steering"),
        ("fourbar-timed-path", "fourbar-timed-path"),
        ("slider-crank-function", "slider-crank-function"),
        ("stephenson2-function5", "stephenson2-function5"),
    ],
)
def test_a_synthesised_design_is_checked_again(lockstep, problem, task):
    job = ["synth", problem, ROOT / "problems" / f"{task}.csv", "--tasks", 100, "--top", 1]
    lockstep(*job, "--json", "design.json")
    found = lockstep("analyze", "design.json", "--json", "again.json", summary=True).summary["task"]
    assert found["in_order"] and found["max_error"] < 1e-7
    design, again = (
        json.loads((lockstep.folder / name).read_text()) for name in ("design.json", "again.json")
    )
    for name in "transmission", "stroke", "dead_points":
        assert again["measures"][name] == pytest.approx(design["measures"][name], abs=1e-4)
    for one, other in zip(design["positions"], again["positions"], strict=True):
        for name, place in one["joints"].items():
            assert other["joints"][name] == pytest.approx(place, abs=1e-6)


@pytest.mark.quick
def test_a_design_of_the_first_release_can_be_edited_and_rounded(lockstep):
    design = json.loads((ROOT / "tests/releases/0.1.0/design.json").read_text())

    def edited(*options):
        result = lockstep("analyze", "-", *options, input=json.dumps(design), summary=True)
        own = result.summary["assemblies"][0]
        at = {j: vector(own, j) for j in "OABC"}
        return at, [abs(at[a] - at[b]) for a, b in ("OC", "OA", "AB", "CB")], result.summary["task"]

    _, lengths, task = edited()
    assert lengths == pytest.approx([4, 1, 3.5, 3]) and task["max_error"] < 1e-12
    _, lengths, task = edited("--round", 0.3)
    assert lengths == pytest.approx([3.9, 0.9, 3.6, 3]) and 0.01 < task["max_error"] < 0.3
    (crank,) = (link for link in design["links"] if link["name"] == "O-A")
    crank["lengths"][0]["length"] = 1.25
    assert edited()[1] == pytest.approx([4, 1.25, 3.5, 3])
    crank["lengths"][0]["length"] = 1
    design["joints"][2] |= {"x": 3.25, "y": 3}
    assert edited()[0]["B"] == 3.25 + 3j


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "of version 2"),
        ('"lockstep-design"', '"other"', "not an exported design"),
        ('"x":', '"u":', "the joint 'O' needs 'x'"),
        ('"name": "A"', '"name": "O"', "two joints are called 'O'"),
        ('"name": "A"', '"name": "Z"', "there is no joint 'A'"),
        ('"links":', '"links"', "this is not JSON"),
    ],
)
def test_a_damaged_design_is_explained(lockstep, old, new, message):
    text = (ROOT / "tests/releases/0.1.0/design.json").read_text()
    assert message in lockstep("analyze", "-", input=text.replace(old, new), status=2).stderr


def test_every_output_is_the_same_whatever_the_threads(lockstep):
    names = "motion assemblies summary report json svg dxf stl".split()
    outputs = []
    for threads in 1, 3:
        options = [word for name in names for word in (f"--{name}", f"{name}{threads}")]
        lockstep("analyze", "toggle-press", "--load", "D:0,1", "--threads", threads, *options)
        outputs.append([(lockstep.folder / f"{name}{threads}").read_bytes() for name in names])
    assert outputs[0] == outputs[1] and all(outputs[0])
    again = analyze(lockstep, "json1")[1]
    assert again["D_y"] == pytest.approx(columns(outputs[0][0].decode())["D_y"])


def test_allocations_fail_in_turn(lockstep, inject):
    job = ["analyze", ROOT / "tests/releases/0.1.0/design.json", "--load", "B:1,2", "--threads", 1]

    def run(**faults):
        cache = lockstep.folder / f"cache{faults.get('FAIL_ALLOCATION')}"
        environment = inject(LOCKSTEP_CACHE=cache, **faults)
        return lockstep(*job, "--samples", 5, "--summary", "-", env=environment, status=None)

    plain = run(COUNT_ALLOCATIONS="count").data
    count = int((lockstep.folder / "count").read_text())
    results = [run(FAIL_ALLOCATION=k) for k in range(1, count, count // (60 * SEEDS) + 1)]
    assert sum(result.status == 1 for result in results) > len(results) / 2
    for result in results:
        assert (result.status, result.data) in [(0, plain), (1, b"")], result.stderr
        assert result.status == 0 or "memory" in result.stderr.lower()


def test_only_the_exports_need_geos(lockstep):
    missing = {"LOCKSTEP_GEOS": lockstep.folder / "absent.so"}
    assert "mobility 1" in lockstep("analyze", "jansen", env=missing).stdout
    assert "need GEOS" in lockstep("analyze", "jansen", "--svg", "a", env=missing, status=1).stderr
