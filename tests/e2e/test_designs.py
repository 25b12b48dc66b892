"""Constraints, measures and the short list, against four-bars that are simulated here."""

import csv
import itertools
import re

import numpy as np
import pytest
from test_linkages import joint
from test_long_runs import EAGER, interrupt, mpirun, output


@pytest.fixture
def synth(lockstep):
    for name in "steering", "textbook":
        lockstep("example", f"{name}.csv", "-o", f"{name}.csv")

    def run(task, tasks, *options, **keywords):
        return lockstep("synth", "fourbar", f"{task}.csv", "--tasks", tasks, *options, **keywords)

    return run


def read_tasks(path):
    """Each task's number, and its positions as rows of angle, x and y."""
    lines = np.loadtxt(path, delimiter=",", skiprows=1)
    return {str(int(task[0, 0])): task[:, 1:] for task in lines.reshape(-1, 5, 4)}


def zones(lockstep, task):
    lines = np.loadtxt(lockstep.folder / f"{task}.csv", delimiter=",", skiprows=1)
    return lines[:, :3], lines[:, 3:]


def points_of(task):
    return task[:, 1] + 1j * task[:, 2]


class Fourbar:
    """A row's linkage, named so that OA is its driver."""

    def __init__(self, row, task):
        names = "OABC" if row["driver"] == "O" else "CBAO"
        self.o, self.a, self.b, self.c = (joint(row, name) for name in names)
        self.row, self.point = row, points_of(task)[0]
        tips = points_of(task) + np.exp(1j * np.radians(task[:, 0] - task[0, 0])) * (
            self.a - self.point
        )
        self.angles = np.angle((tips - self.o) / (self.a - self.o))
        corners = [self.o, self.a, self.b, self.c, self.o]
        self.lengths = np.abs(np.diff(corners))

    def turns_fully(self):
        a, h, b, g = self.lengths
        return abs(g - a) > abs(h - b) and g + a < h + b

    def places(self, angles, holes=(0,) * 8):
        """O, A, B, C and the task's point, with the two holes of each pin off by so much."""
        o, c = self.o + holes[0], self.c + holes[1]
        a = o + np.exp(1j * angles) * (self.a + holes[2] - self.o - holes[3])
        coupler = self.b + holes[4] - self.a - holes[5]
        follower, across = abs(self.b + holes[6] - self.c - holes[7]), c - a
        along = (abs(across) ** 2 + abs(coupler) ** 2 - follower**2) / (2 * abs(across))
        side = np.sign(((self.b - self.a) / (self.c - self.a)).imag)
        b = a + across / abs(across) * (along + 1j * side * np.sqrt(abs(coupler) ** 2 - along**2))
        point = a + (b - a) / coupler * (self.point - self.a - holes[5])
        return np.array([o + 0 * a, a, b, c + 0 * a, point])

    def sweep(self, whole=False):
        end = 2 * np.pi if whole else np.radians(float(self.row["stroke"]))
        return self.places(end * (1 - np.cos(np.linspace(0, np.pi, 3000))) / 2)

    def sensitivity(self, nudge):
        total = 0
        for hole in np.eye(8):
            x, y = (
                (self.places(self.angles, e * hole) - self.places(self.angles, -e * hole))[4]
                for e in (nudge, 1j * nudge)
            )
            maps = np.array([[x.real, y.real], [x.imag, y.imag]]).transpose(2, 0, 1) / (2 * nudge)
            total += np.linalg.norm(maps, 2, axis=(1, 2))
        return total.max()


def linkages(synth, lockstep, task, count, *options):
    """Every row without a defect."""
    rows = synth(task, count, "--list", "effective", "--save-tasks", "all.csv", *options).rows
    tasks = read_tasks(lockstep.folder / "all.csv")
    return [Fourbar(row, tasks[row["task"]]) for row in rows if row["defect"] == "none"], tasks


def area(places):
    return np.ptp(places.real) * np.ptp(places.imag)


def identity(row):
    return row["task"], joint(row, row["driver"]), frozenset(joint(row, name) for name in "OABC")


@pytest.mark.parametrize(("task", "count"), [("steering", 150), ("textbook", 1500)])
def test_measures_agree_with_a_simulation(synth, lockstep, device, task, count):
    options = ["--machining-tolerance", 0.05, "--device", device]
    found, tasks = linkages(synth, lockstep, task, count, *options)
    nominal, widths = zones(lockstep, task)
    assert len(found) > 50
    for f in found:
        offsets = (tasks[f.row["task"]] - nominal) / widths
        assert float(f.row["error"]) == pytest.approx(np.sqrt(np.mean(offsets**2)), abs=1e-12)
        assert float(f.row["link_ratio"]) == pytest.approx(f.lengths.max() / f.lengths.min())
        assert float(f.row["footprint"]) == pytest.approx(area(f.sweep()), rel=2e-4)
        if float(f.row["transmission"]) > 1:
            expected = 0.05 * f.sensitivity(1e-6 * f.lengths.min())
            assert float(f.row["sensitivity"]) == pytest.approx(expected, rel=1e-3)


def box(z, x0, y0, x1, y1):
    """How deep each point is inside; negative outside."""
    return np.min([z.real - x0, x1 - z.real, z.imag - y0, y1 - z.imag], axis=0)


def corner(z):
    """The same for an L: a box less its upper left part."""
    return np.minimum(box(z, -700, 1200, 0, 1900), -box(z, -2000, 1550, -300, 3000))


def ground(f):
    return np.array([f.o, f.c])


def moving(f):
    return np.array([f.a, f.b])


def either(z):
    return np.maximum(box(z, -600, 1300, -330, 1600), 100 - abs(z + 250 - 1800j))


# Each option's task, how far a linkage is from breaking it, and how near is too near to call.
CONSTRAINTS = {
    "--ground-in=box 0,1900,-500,1300": ("steering", lambda f: box(ground(f), -500, 1300, 0, 1900)),
    "--ground-in=-600,1300,-330,1600 or circle -250,1800,100": (
        "steering",
        lambda f: either(ground(f)),
    ),
    "--ground-in=polygon -700,1200 0,1200 0,1900 -300,1900 -300,1550 -700,1550": (
        "steering",
        lambda f: corner(ground(f)),
    ),
    "--ground-out=circle -450,1370,60": ("steering", lambda f: abs(ground(f) + 450 - 1370j) - 60),
    "--moving-in=circle -400,1700,170": ("steering", lambda f: 170 - abs(moving(f) + 400 - 1700j)),
    "--moving-out=-340,1500,0,1600": ("steering", lambda f: -box(moving(f), -340, 1500, 0, 1600)),
    "--min-link=120": ("steering", lambda f: f.lengths - 120),
    "--max-link=500": ("steering", lambda f: 500 - f.lengths),
    "--max-link-ratio=3": ("steering", lambda f: 3 * f.lengths.min() - f.lengths),
    "--full-turn": ("textbook", lambda f: np.array(f.turns_fully() - 0.5)),
    "--envelope=-900,1200,0,1900": ("steering", lambda f: box(f.sweep(), -900, 1200, 0, 1900)),
    "--envelope=circle 1,2,3": ("textbook", lambda f: 3 - abs(f.sweep() - 1 - 2j)),
}


@pytest.mark.parametrize("option", CONSTRAINTS)
def test_a_constraint_keeps_the_rows_that_meet_it(synth, lockstep, device, option):
    task, clearance = CONSTRAINTS[option]
    count = 150 if task == "steering" else 1500
    found, _ = linkages(synth, lockstep, task, count, "--device", device)
    result = synth(task, count, "--list", "effective", option, "--device", device, summary=True)
    kept = {identity(row) for row in result.rows}
    for f in found:
        room = clearance(f).min()
        swept = option.startswith("--envelope")
        if room < 0 or room > swept * 1e-3 * min(f.lengths.max(), np.ptp(f.sweep().real) * 2):
            assert (identity(f.row) in kept) == (room > 0), f.row
    assert 3 < sum(identity(f.row) in kept for f in found) < len(found) - 3
    losses = result.summary["losses"]
    assert losses["kept"] == len(result.rows)
    listed = losses["defects"]["none"] + losses["defects"]["order"]
    assert losses["constraints"][0]["rows"] == listed - len(result.rows)


def test_a_driver_that_turns_fully_sweeps_its_whole_turn(synth, lockstep):
    options = ["--full-turn", "--envelope", "circle 1,2,4"]
    cranks, _ = linkages(synth, lockstep, "textbook", 3000, options[0])
    kept = {identity(f.row) for f in linkages(synth, lockstep, "textbook", 3000, *options)[0]}
    assert 0 < len(kept) < len(cranks)
    for f in cranks:
        assert float(f.row["footprint"]) == pytest.approx(area(f.sweep(True)), rel=2e-4)
        reach = abs(f.sweep(True) - 1 - 2j).max()
        assert abs(reach - 4) < 0.004 or (identity(f.row) in kept) == (reach < 4)


def test_a_hairpin_just_past_the_first_position_is_followed(lockstep):
    """A long step from there falls back behind the start, as if the circuit had closed."""
    lockstep.write(
        "task.csv",
        """angle,x,y
        -0.28385159042762587,-0.006073981434693754,-0.017658316632502082
        9.524278398970957,1.4407636859951085,0.8501592322698672
        19.69441734860404,1.6551083895071608,1.585340913469258
        60.25834615830483,2.0822181936877766,2.9389608696810265
        90.43614658105821,2.2470177938495364,3.5692302743603377""",
    )
    (row,) = lockstep(
        "synth", "fourbar", "task.csv", "--full-turn", "--disable", "closed-form"
    ).rows
    assert float(row["footprint"]) == pytest.approx(14.52965, rel=2e-4)


def test_a_row_out_of_order_sweeps_the_range_of_its_positions(synth, lockstep):
    rows = synth("textbook", 4000, "--list", "effective", "--save-tasks", "all.csv").rows
    tasks = read_tasks(lockstep.folder / "all.csv")
    disordered = [Fourbar(row, tasks[row["task"]]) for row in rows if row["defect"] == "order"]
    assert len(disordered) > 10
    for f in disordered:
        turns = np.linspace(0, np.radians(float(f.row["stroke"])), 20000)
        with np.errstate(invalid="ignore"):
            areas = [area(f.places(start + turns)) for start in f.angles]
        assert any(float(f.row["footprint"]) == pytest.approx(a, rel=1e-3) for a in areas)


def test_a_named_joint_may_be_either_crank_s(synth, lockstep):
    found, _ = linkages(synth, lockstep, "steering", 150)
    options = ["--joint-in", "O:-600,1300,-400,1550", "--joint-out", "B:-480,1700,0,1900"]
    named, _ = linkages(synth, lockstep, "steering", 150, *options)

    def meets(pivot, other_tip):
        return box(pivot, -600, 1300, -400, 1550) > 0 > box(other_tip, -480, 1700, 0, 1900)

    expected = {identity(f.row) for f in found if meets(f.o, f.b) or meets(f.c, f.a)}
    assert {identity(f.row) for f in named} == expected and len(expected) > 10
    assert all(meets(joint(f.row, "O"), joint(f.row, "B")) for f in named)
    swapped = ["--joint-in", "C:-600,1300,-400,1550", "--joint-out", "A:-480,1700,0,1900"]
    assert {identity(f.row) for f in linkages(synth, lockstep, "steering", 150, *swapped)[0]} == (
        expected
    )


def test_losses_account_for_every_root_and_row(synth):
    options = ["--min-transmission", 10, "--max-link", 9, "--list", "physical"]
    summary = synth("textbook", 500, *options, summary=True).summary
    losses, rows = summary["losses"], synth("textbook", 500, "--list", "physical").rows
    assert losses["not_physical"] + 2 * summary["physical"] == summary["roots"] == 6000
    for defect, count in losses["defects"].items():
        assert count == sum(row["defect"] == defect for row in rows)
    blunt = sum(float(row["transmission"]) < 10 for row in rows)
    assert losses["constraints"][0] == {"constraint": "--min-transmission 10", "rows": blunt}
    assert blunt + losses["constraints"][1]["rows"] + losses["kept"] == len(rows)


def apart(first, second, tasks):
    """The distance between two designs, as the manual defines it."""

    def marks(row, names):
        points = points_of(tasks[row["task"]])
        middle = complex(*((part.max() + part.min()) / 2 for part in (points.real, points.imag)))
        size = max(np.ptp(points.real), np.ptp(points.imag))
        w = (np.array([joint(row, name) for name in names]) - middle) / size
        return w / (1 + abs(w))

    gaps = [abs(marks(first, names)[:, None] - marks(second, names)) for names in ("OC", "AB")]
    return max(gap.min(axis).max() for gap in gaps for axis in (0, 1))


@pytest.mark.parametrize(
    "ranking", ["transmission", "error", "footprint", "link-ratio", "sensitivity"]
)
def test_the_best_are_the_best_of_their_kind(synth, lockstep, device, ranking):
    found, tasks = linkages(synth, lockstep, "steering", 400, "--device", device)
    column, sign = ranking.replace("-", "_"), -1 if ranking == "transmission" else 1
    ranked = sorted((f.row for f in found), key=lambda row: sign * float(row[column]))
    options = ["--rank", ranking, "--top", 8, "--chunk", 50, "--device", device]
    copies = synth("steering", 400, *options, "--distinct", 0).rows
    assert [row[column] for row in copies] == [row[column] for row in ranked[:8]]

    best = synth("steering", 400, *options).rows
    assert len(best) == 8 and best[0] == copies[0]
    assert [row[column] for row in best] == [row[column] for row in ranked if row in best]
    assert all(apart(a, b, tasks) >= 0.1 for a, b in itertools.combinations(best, 2))
    # A row is passed over only for a better one in its cell, or near the best of its cell.
    for row in ranked[: ranked.index(best[-1])]:
        assert min(apart(row, listed, tasks) for listed in best) < 0.1 * (1 + np.sqrt(2))


JOBS = {
    "ranked": ["--rank", "footprint", "--envelope", "-900,1200,0,1900", "--distinct", 0.002],
    "refined": ["--refine", "--ground-in", "-500,1300,0,1900", "--rank", "sensitivity"],
    "missed": ["--list", "effective", "--min-transmission", 80, "--envelope", "circle 0,0,1700"],
}


def outcome(summary):
    return [summary[key] for key in ("instances", "physical", "losses", "nearest_misses")]


@pytest.mark.parametrize(
    "job", ["ranked", "missed", pytest.param("refined", marks=pytest.mark.quick)]
)
def test_dividing_a_job_changes_nothing(synth, lockstep, inject, job):
    plain = synth("steering", 1200, *JOBS[job], "--threads", 1, summary=True)
    assert len(plain.summary["nearest_misses"] if job == "missed" else plain.rows) > 1
    other = synth("steering", 1200, *JOBS[job], "--threads", 3, "--chunk", 37, summary=True)
    assert (other.data, outcome(other.summary)) == (plain.data, outcome(plain.summary))

    command = ["synth", "fourbar", "steering.csv", "--tasks", 1200, *JOBS[job], *EAGER]
    interrupt(lockstep, inject, [*command, "--chunk", 50], save=3)
    resumed = lockstep(*command, "--resume", summary=True)
    assert resumed.summary["resumed_instances"] > 0
    assert (output(lockstep), outcome(resumed.summary)) == (plain.data, outcome(plain.summary))


def test_ranks_share_a_refined_job(synth, lockstep):
    plain = synth("steering", 1200, *JOBS["refined"])
    command = ["synth", "fourbar", "steering.csv", "--tasks", 1200, *JOBS["refined"], "-o", "out"]
    done = mpirun(lockstep, 3, *command)
    assert done.returncode == 0, done.stderr
    assert output(lockstep) == plain.data


def test_the_device_sends_every_row_that_matters(synth, lockstep, device):
    """With more cells than are kept, and chunks enough for the device to hear of them."""
    options = ["--distinct", 0.004, "--device", device, "--threads", 1]
    whole = synth("steering", 16000, *options, "--chunk", 16000)
    assert len(whole.rows) == 20
    assert synth("steering", 16000, *options, "--chunk", 500).data == whole.data


@pytest.mark.parametrize("task", ["steering", "textbook"])
def test_refining_beats_sampling_and_stays_in_the_zones(synth, lockstep, device, task):
    plain = synth(task, 4000, "--device", device).rows
    options = ["--refine", "--save-tasks", "all.csv", "--device", device]
    result = synth(task, 4000, *options, summary=True)
    assert result.summary["instances"] == 4000 and "warning" not in result.stderr
    for better, worse in zip(result.rows[:10], plain[:10], strict=True):
        assert float(better["transmission"]) > float(worse["transmission"])
    tasks, (nominal, widths) = read_tasks(lockstep.folder / "all.csv"), zones(lockstep, task)
    assert len(tasks) == 4000
    assert all((abs(drawn - nominal) <= widths).all() for drawn in tasks.values())
    for row in result.rows:
        f = Fourbar(row, tasks[row["task"]])
        reached = f.places(f.angles)[4]
        assert abs(reached - points_of(tasks[row["task"]])).max() < 1e-6 * f.lengths.max()


def test_refining_climbs_from_misses_to_designs(synth):
    options = ["--min-transmission", 25, "--max-link-ratio", 4]
    assert not synth("textbook", 4000, *options).rows
    assert synth("textbook", 4000, *options, "--refine").rows


def test_two_positions_pass_their_simulation_either_way_round(lockstep):
    lockstep.write("two.csv", "angle,x,y\n0,0,0\n90,2.3,3.5\n")
    options = ["--tasks", 500, "--top", 60, "--envelope", "-5,-5,8,8"]
    for more in [], ["--full-turn"]:
        result = lockstep("synth", "fourbar", "two.csv", *options, *more)
        assert len(result.rows) > 10 and "warning" not in result.stderr


def test_refining_moves_the_spare_positions(lockstep):
    lockstep.write("three.csv", "angle,x,y\n0,0,0\n20,1.6,1.5\n90,2.3,3.5\n")
    command = ["synth", "fourbar", "three.csv", "--tasks", 2000, "--max-link-ratio", 5]
    plain, refined = (lockstep(*command, *more).rows[0] for more in ([], ["--refine"]))
    assert float(refined["transmission"]) > float(plain["transmission"])


@pytest.mark.parametrize(
    ("option", "value"),
    [("--min-transmission", 80), ("--max-link", 50), ("--min-link", 5e3), ("--envelope", 200)],
)
def test_loosening_as_advised_lets_the_nearest_miss_in(synth, option, value):
    def run(limit):
        text = f"circle -500,1550,{limit}" if option == "--envelope" else limit
        return synth("steering", 300, option, text, "--max-link-ratio", 6, summary=True)

    result = run(value)
    assert not result.rows and "No design is left" in result.stderr
    misses = result.summary["nearest_misses"]
    (miss,) = (miss for miss in misses if len(miss["breaks"]) == 1)
    advice = re.search(rf"task {miss['task']},.*\n +{option}.* (?:to|by) (\S+)", result.stderr)
    limit = float(advice[1]) + (value if option == "--envelope" else 0)
    assert str(miss["task"]) in [row["task"] for row in run(limit).rows]
    assert not run(limit * (1.01 if "min" in option else 0.99)).rows


def test_no_linkage_at_all_is_explained(lockstep):
    with open(lockstep.folder / "task.csv", "w") as file:
        rows = [(0, 0, 0), (10, 1.5, 0.8), (20, 1.6, 1.5), (60, 2, 3), (90, 2.3, 3.5)]
        csv.writer(file).writerows([("angle", "x", "y"), *rows])
    result = lockstep("synth", "fourbar", "task.csv")
    assert not result.rows and "Draw tasks from zones" in result.stderr


def test_a_file_holds_the_same_constraints_as_options(synth, lockstep):
    lockstep.write(
        "limits.txt",
        "\ufeff# The chassis\r\nground-in box (\u2212500, 1300), (0, 1900)  # mm\r\n\r\n"
        "--min-transmission = 80\r\nmax-link 600\r\n",
    )
    options = ["--ground-in", "-500,1300,0,1900", "--max-link", 600, "--min-transmission", 20]
    result = synth("steering", 300, "--constraints", "limits.txt", "--min-transmission", 20)
    assert result.rows and result.data == synth("steering", 300, *options).data
    assert "max-link 600 (limits.txt:5)" in result.stderr


@pytest.mark.quick
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ground-inn 0,0,1,1", "limits.txt:1: there is no constraint 'ground-inn'. Did you mean"),
        ("ground-in 0,0,1", "a box takes 4 numbers"),
        ("ground-in 0,0,0,1", "has no area"),
        ("ground-in 0,0,1,1 or", "a box takes 4 numbers"),
        ("envelope circle 0,0,-1", "has no area"),
        ("envelope disc 0,0,1", "'disc' is not a number. A region is"),
        ("avoid polygon 0,0,1,1", "3 to 1024 corners"),
        pytest.param("avoid polygon " + "0.5,1.5," * 1025, "3 to 1024 corners", id="long"),
        ("avoid 0,0,1e200,1", "finite"),
        ("joint-in Q 0,0,1,1", "there is no joint 'Q'; the linkage has O, A, B, C"),
        ("joint-in", "a box takes 4 numbers"),
        ("min-link", "min-link (limits.txt:1)"),
        ("max-link 0", "above 0"),
        ("max-link-ratio 0.5", "at least 1"),
        ("min-transmission 91", "between 0 and 90"),
        ("full-turn yes", "takes no value"),
        ("avoid 0,0,1,1\n" * 33, "at most 32 constraints"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_constraint_is_refused_by_line(synth, lockstep, line, message):
    lockstep.write("limits.txt", line)
    result = synth("steering", 10, "--constraints", "limits.txt", status=2)
    assert message in result.stderr and not result.data


def test_refining_needs_zones_and_the_best_list(synth, lockstep):
    assert "no other" in synth("steering", 9, "--refine", "--list", "physical", status=2).stderr
    synth("steering", 2, "--save-tasks", "list.csv")
    assert "exact tasks" in synth("list", 2, "--refine", status=2).stderr
