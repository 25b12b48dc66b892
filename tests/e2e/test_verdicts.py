"""What the device says of a root is shown, or else left to the host: excluded, real and physical.

The same instances are solved alone, inside a large batch and in other units, and are compared with
exact arithmetic.
"""

import math
import random
import re
from collections import defaultdict
from fractions import Fraction

import mpmath
import pytest
import strokes
from test_synth import TEXTBOOK, task_list

PADDING = 12_000  # ordinary instances, which make a job large and lenient


def decades(draw, signed=True):
    sign = draw.choice([-1, 1]) if signed else 1
    return float(f"{sign * 10 ** draw.uniform(-15, 5):.5g}")


def quadratic(a, b, c):
    root = mpmath.sqrt(b * b - 4 * a * c)
    return [((-b + root) / (2 * a),), ((-b - root) / (2 * a),)]


# The system, its roots, and the power of the unit of x that each parameter has.
KINDS = {
    "pole": (
        "variables h; parameters K, C; equation h^2 / (C - h) = K;",
        lambda k, c: quadratic(1, k, -k * c),
        {"K": 1, "C": 1},
    ),
    "small-beside-pole": (
        "variables C; parameters C1, C2; equation 1/C = 1/C1 + 1/C2;",
        lambda p, q: [(p * q / (p + q),)],
        {"C1": 1, "C2": 1},
    ),
    "exclusion": (
        "variables x; parameters a, b; equation (x - a) * (x - b); exclude x = 0;",
        lambda a, b: [(a,), (b,)],
        {"a": 1, "b": 1},
    ),
    "reciprocal": (
        "variables x, y; parameters a, b; equation x = a; equation x*y = b;",
        lambda a, b: [(a, b / a)],
        {"a": 1, "b": 1},
    ),
    "quadratic": (
        "variables x; parameters a, b, c; equation a*x^2 + b*x + c;",
        quadratic,
        {"a": 0, "b": 1, "c": 2},
    ),
    "symmetry": (
        "variables x, y; parameters a, b; equation x^2 = a, y = b*x^2; symmetry x -> -x;",
        lambda a, b: [(mpmath.sqrt(a), a * b), (-mpmath.sqrt(a), a * b)],
        {"a": 2, "b": 0},
    ),
    "zero-unknown": (
        "variables x, y; parameters a, b; equation x * (y - a), x + y = b;",
        lambda a, b: [(0, b), (b - a, a)],
        {"a": 1, "b": 1},
    ),
    "not-real": (
        "variables z; parameters a, b; equation z = a + b*I;",
        lambda a, b: [(mpmath.mpc(a, b),)],
        {"a": 1, "b": 1},
    ),
}


def table(names, rows):
    return "\n".join([",".join(names), *(",".join(map(repr, row)) for row in rows), ""])


def roots_by_instance(result):
    found = defaultdict(list)
    for row in result.rows:
        names = [column[:-3] for column in row if column.endswith("_re")]
        point = [complex(float(row[f"{n}_re"]), float(row[f"{n}_im"])) for n in names]
        found[int(row["instance"])].append((row["real"] == "1", point))
    return found


@mpmath.workdps(120)
def exact_roots(solve, values):
    roots = solve(*(mpmath.mpf(repr(value)) for value in values))
    return [(all(mpmath.im(z) == 0 for z in root), [complex(z) for z in root]) for root in roots]


def matches(found, exact, tolerance):
    """The same label, and each unknown to within its own size."""
    (real, point), (is_real, root) = found, exact
    close = all(abs(p - q) <= tolerance * abs(q) for p, q in zip(point, root, strict=True))
    return close and real == is_real and not (real and any(p.imag for p in point))


def instances_of(kind, count):
    """Each instance twice, the second time with x in another unit."""
    draw, powers = random.Random(kind), KINDS[kind][2].values()
    rows = [[decades(draw) for _ in powers] for _ in range(count)]
    shifts = [draw.choice([-6, -3, 3, 6]) for _ in rows]
    return rows + [
        [
            float(Fraction(repr(v)) * Fraction(10) ** (s * p))
            for v, p in zip(row, powers, strict=True)
        ]
        for row, s in zip(rows, shifts, strict=True)
    ]


def ordinary(kind):
    draw = random.Random(1)
    return [[k + draw.uniform(1, 1.5) for k in range(len(KINDS[kind][2]))] for _ in range(PADDING)]


@pytest.mark.parametrize("large", [False, True], ids=["alone", "in-a-batch"])
@pytest.mark.parametrize("kind", KINDS)
def test_roots_and_labels_are_exact_over_20_decades(lockstep, device, kind, large):
    source, solve, names = KINDS[kind]
    rows = instances_of(kind, 20)
    lockstep.write("s.poly", source)
    lockstep.write("p.csv", table(names, rows + (ordinary(kind) if large else [])))
    result = lockstep("solve", "s.poly", "--params", "p.csv", "--device", device, "--strict")
    found = roots_by_instance(result)
    for k, values in enumerate(rows, 1):
        exact = exact_roots(solve, values)
        assert len(found[k]) == len(exact), values
        for root in exact:
            assert any(matches(own, root, 1e-4 if large else 1e-8) for own in found[k]), values


@pytest.mark.parametrize("kind", KINDS)
def test_without_the_host_an_undecided_root_is_a_failed_path(lockstep, device, kind):
    source, solve, names = KINDS[kind]
    rows = instances_of(kind, 100) + ordinary(kind)[:10]
    lockstep.write("s.poly", source)
    lockstep.write("p.csv", table(names, rows))
    command = ["solve", "s.poly", "--params", "p.csv", "--device", device, "--rounds", 3]
    result = lockstep(*command, summary=True)
    found, whole = roots_by_instance(result), []
    for k, values in enumerate(rows, 1):
        exact = exact_roots(solve, values)
        assert all(any(matches(own, root, 1e-4) for root in exact) for own in found[k]), values
        whole.append(len(found[k]) == len(exact))
    assert all(whole[-10:])
    assert result.summary["complete_instances"] == sum(whole)


def test_a_root_on_an_exclusion_is_left_out_by_the_host_or_by_its_start_root(lockstep, device):
    lockstep.write(
        "s.poly", "variables x; parameters a; equation x*(x - a)*(x - 2); exclude x = 0;"
    )
    lockstep.write("p.csv", "a\n1\n1e-14\n0\n")
    for options in ([], ["--as-written"]):
        command = ["solve", "s.poly", "--params", "p.csv", "--device", device, *options]
        found = roots_by_instance(lockstep(*command, "--strict"))
        values = {k: sorted(point[0].real for _, point in roots) for k, roots in found.items()}
        assert values == {1: pytest.approx([1, 2]), 2: pytest.approx([1e-14, 2], abs=0), 3: [2]}
        # As written, the path to the excluded root is tracked too, and 1e-14 is not told from it.
        in_lanes = lockstep(*command, "--rounds", 3, summary=True).summary
        assert in_lanes["complete_instances"] == (1 if options else 2)


@pytest.mark.parametrize("statement", ["x^2 = a; exclude x = 1", "(x^2 - a) / (x - 1)"])
def test_an_image_may_be_left_out_although_its_root_is_not(lockstep, device, statement):
    for sign, kept in (("1", -1), ("(-1)", 1)):
        equation = statement.replace("1", sign)
        lockstep.write(
            "s.poly", f"variables x; parameters a; equation {equation}; symmetry x -> -x;"
        )
        rows = lockstep("solve", "s.poly", "--set", "a=1", "--device", device, "--strict").rows
        assert [float(row["x_re"]) for row in rows] == [kept]


def test_a_small_part_is_kept_and_a_zero_part_is_zero(lockstep, device):
    lockstep.write("s.poly", "variables s; parameters d, k; equation s^2 + 2*d*s + k;")
    lockstep.write("p.csv", "d,k\n1e-18,2\n0,2\n")
    rows = lockstep("solve", "s.poly", "--params", "p.csv", "--device", device).rows
    assert [float(row["s_re"]) for row in rows] == pytest.approx([-1e-18, -1e-18, 0, 0], abs=0)


def test_a_missing_start_root_shows_by_a_missing_conjugate(lockstep, device):
    """Of the roots of x^3 = a, two are given. One of their ends lacks its conjugate,
    unless the one left out leads to the real root; the two choices cannot both do so."""
    warned = 0
    for second in ("2*I", "-sqrt(3) - I"):
        start = f"start {{ parameters a = -8*I; root x = sqrt(3) - I; root x = {second}; }}"
        lockstep.write("s.poly", f"variables x; parameters a; equation x^3 = a; {start}")
        options = ("--set", "a=5", "--device", device, "--disable", "exact-count")
        result = lockstep("solve", "s.poly", *options, summary=True)
        unpaired = sum(row["real"] == "0" for row in result.rows) == 1
        assert ("conjugate" in result.stderr) or not unpaired
        assert result.summary["complete_instances"] == 0 or not unpaired
        warned += result.summary["complete_instances"] == 0
    assert warned


def test_a_block_that_lacks_a_conjugate_leaves_every_instance_incomplete(lockstep, device):
    """The roots of x^2 = -a^2 are I a and -I a, and no loop of a leads from one to the other."""
    start = "start { parameters a = 1 + 2*I; root x = I - 2; }"
    lockstep.write("s.poly", f"variables x; parameters a; equation x^2 = -a^2; {start}")
    lockstep.write("p.csv", "a\n" + "".join(f"{k}\n" for k in range(1, 41)))
    options = ("--params", "p.csv", "--disable", "exact-count", "--device", device)
    result = lockstep("solve", "s.poly", *options, summary=True)
    assert "lacks at least 1 root" in result.stderr
    assert (result.summary["roots"], result.summary["complete_instances"]) == (40, 0)


UNCOUNTED_MONODROMY = ["--method", "monodromy", "--disable", "exact-count", "--strict"]


@pytest.mark.parametrize("simple", ["(x - b)", "(x - b)*(x - 2*b)", "(x - b)*(x - 1)"])
def test_a_missing_start_root_shows_by_a_multiple_root_with_too_few_paths(lockstep, simple):
    """Monodromy cannot find the double root a. Only where it meets another root does that show."""
    lockstep.write("s.poly", f"variables x; parameters a, b; equation (x - a)^2*{simple};")
    apart = lockstep("solve", "s.poly", "--set", "a=5,b=2", *UNCOUNTED_MONODROMY)
    assert "came from monodromy, and are not proved to be all" in apart.stderr
    met = lockstep("solve", "s.poly", "--set", "a=0,b=0", *UNCOUNTED_MONODROMY, status=3)
    (origin,) = (row for row in met.rows if float(row["x_re"]) == 0)
    assert int(origin["multiplicity"]) == 2 + simple.count("b")


def test_a_declared_count_that_is_too_low_vouches_for_nothing(lockstep):
    """Each root is a component of its own, so loops join none of them."""
    lockstep.write(
        "s.poly", "variables x; parameters a; equation product(x - a - k for k in 1..30);"
    )
    command = ["solve", "s.poly", "--set", "a=1", "--expect", 1, *UNCOUNTED_MONODROMY]
    result = lockstep(*command, status=3)
    assert 1 < len(result.rows) < 30 and "loops did not join" in result.stderr


# ---- Synthesis ----

STRAIGHT = [(0, 0.1, 0.3), (11, 0.4, 0.9), (27, 0.9, 1.9), (34, 1.2, 2.5), (58, 1.9, 3.9)]


def synthesise(lockstep, device, tasks, *options, problem="fourbar"):
    lockstep.write("tasks.csv", task_list(tasks))
    command = ["synth", problem, "tasks.csv", "--list", "physical", "--device", device]
    return lockstep(*command, *options, summary=True)


def test_a_missing_dyad_shows_by_a_missing_mirror_image(lockstep, device):
    source = lockstep("example", "fourbar.poly").stdout
    lost = "-0.11223791503722935"
    lockstep.write("short.poly", re.sub(f"  root .*{lost}.*\n", "", source))
    draw = random.Random(5)
    tasks = [
        [(draw.uniform(0, 90), draw.random(), draw.random()) for _ in range(5)] for _ in range(16)
    ]
    result = synthesise(lockstep, device, tasks, problem="short.poly")
    assert "6 of a generic instance's 12 roots" in result.stderr
    assert result.summary["complete_instances"] == 0
    lockstep.write("short.poly", re.sub(f"  root .*{lost}.*\n|expect .*\n", "", source))
    options = ("--disable", "exact-count")
    result = synthesise(lockstep, device, tasks, *options, problem="short.poly")
    assert "conjugate" in result.stderr
    assert result.summary["complete_instances"] < len(tasks)


@pytest.mark.parametrize(
    ("count", "padding", "options"),
    [(300, 0, []), (100, 3000, []), (60, 0, ["--as-written"])],
    ids=["alone", "in-a-batch", "as-written"],
)
def test_every_stroke_has_exactly_its_real_four_bars(lockstep, device, count, padding, options):
    tasks = [strokes.draw_task(0, k) for k in range(count)]
    result = synthesise(lockstep, device, tasks + [TEXTBOOK] * padding, "--strict", *options)
    found = strokes.linkages_by_task(result.rows)
    for k, task in enumerate(tasks, 1):
        assert strokes.distance_from_closed_form(task, found[k]) < (1e-4 if padding else 1e-7), task
    assert result.summary["roots"] == 12 * (count + padding)


def test_without_the_host_a_task_that_lacks_a_four_bar_is_incomplete(lockstep, device):
    tasks = [strokes.draw_task(1, k) for k in range(300)] + [STRAIGHT]
    result = synthesise(lockstep, device, tasks, "--rounds", 2, "--incomplete", "open.csv")
    incomplete = {int(line) for line in (lockstep.folder / "open.csv").read_text().split()[1:]}
    found = strokes.linkages_by_task(result.rows)
    assert len(tasks) in incomplete and len(incomplete) < len(tasks) / 2
    for k, task in enumerate(tasks, 1):
        assert k in incomplete or strokes.distance_from_closed_form(task, found[k]) < math.inf, task


def test_a_task_that_divides_by_an_exact_zero_is_incomplete(lockstep):
    """In doubles, 0.1 + 0.2 - 0.3 is not zero."""
    source = lockstep("example", "fourbar.poly").stdout
    source, count = re.subn(r"let size = .*;", "let size = x[2] + x[3] - x[4];", source)
    assert count == 1
    lockstep.write("sized.poly", source)
    task = [(0, 0, 0), (10, 0.1, 0.8), (20, 0.2, 1.5), (60, 0.3, 3), (90, 2.3, 3.5)]
    result = synthesise(lockstep, "cpu", [task, TEXTBOOK], problem="sized.poly")
    assert result.summary["complete_instances"] == 1
    assert {row["task"] for row in result.rows} == {"2"}


def test_a_dyad_at_infinity_diverges_and_a_large_one_is_listed(lockstep, device):
    """The task's point moves along a straight line, which is a circle about a pivot at infinity."""
    result = synthesise(lockstep, device, [STRAIGHT], "--strict")
    assert (result.summary["diverged"], result.summary["roots"]) == (1, 6)
    for offset in (1e-6, 1e-10, 1e-14):
        bent = [*STRAIGHT[:4], (58, 1.9, round(3.9 + offset, 14))]
        result = synthesise(lockstep, device, [bent], "--strict")
        assert (
            strokes.distance_from_closed_form(bent, strokes.linkages_by_task(result.rows)[1]) < 1e-7
        )
        assert (
            max(abs(float(row["O_x"])) + abs(float(row["C_x"])) for row in result.rows)
            > 0.01 / offset
        )


@pytest.mark.parametrize("size", [1e-3, 1e-7, 1e-11, 1e-20])
@pytest.mark.parametrize(
    "text",
    [
        "variables x, y; equation x + y = a, x*y = b; symmetry (x) <-> (y);",
        "variables x, y; equation x - y = a, x*y = -b; symmetry (x, y) -> (-y, -x);",
        "variables x, y; equation x = y - 1, (y - 1)*(a + 1 - y) = b;"
        "symmetry (x, y) -> (a + 1 - y, a + 2 - y);",
    ],
)
def test_an_image_has_its_own_digits(lockstep, device, text, size):
    """The first two symmetries keep the tracked root's digits. The last cancels them,
    which its residuals do not show."""
    draw = random.Random(1)
    rows = [(round(draw.uniform(-3, 3), 3), draw.choice([-size, size])) for _ in range(40)]
    lockstep.write("s.poly", f"parameters a, b; {text}")
    lockstep.write("p.csv", "a,b\n" + "".join(f"{a},{b}\n" for a, b in rows))
    result = lockstep("solve", "s.poly", "--params", "p.csv", "--device", device, "--strict")
    found = roots_by_instance(result)
    for k, (a, b) in enumerate(rows, 1):
        with mpmath.workdps(60):
            exact = [complex(x) for (x,) in quadratic(1, -mpmath.mpf(str(a)), mpmath.mpf(str(b)))]
        by_place = {"key": lambda z: (round(z.imag, 6), z.real)}
        values = sorted((point[0] for _, point in found[k]), **by_place)
        assert values == pytest.approx(sorted(exact, **by_place), rel=1e-8, abs=0)
