"""Start roots: the methods, start blocks, the cache, and the published examples."""

import cmath
import itertools
import math
import random
import re
from pathlib import Path

import pytest

PROBLEMS = Path(__file__).resolve().parents[2] / "problems"
METHODS = ["total-degree", "multihomogeneous", "monodromy"]
CUBIC = "variables x; parameters k; equation x^3 = k*x;"

# Manseur and Doty (1989), in degrees. Each row stands for two solutions: see `flipped`.
MANSEUR_DOTY = [
    (0, 107.458, 112.460, -7.662, 0, 0),
    (88.670, -176.682, -178.394, -63.284, 157.829, 139.944),
    (113.841, 4.741, -179.093, -55.954, -63.659, -42.463),
    (168.703, -104.205, 146.556, -16.393, -170.903, 98.216),
    (180, 107.458, -147.375, -7.662, -164.675, 180),
    (-120.748, 173.066, -178.472, 31.328, -146.087, 142.605),
    (-96.292, -5.766, -179.142, 38.477, 51.922, -39.631),
    (-11.768, -105.495, -114.490, 1.243, 6.408, -79.398),
]


def flipped(a):
    return (a[0], a[1], a[2] + 180, 180 - a[3], 180 - a[4], a[5] + 180)


def values(line):
    pairs = re.findall(r"(\w+(?:\[[^]]*\])?'?) = ([^,;]+)", line)
    return {name: complex(text.replace(" ", "").replace("*I", "j")) for name, text in pairs}


def block(result):
    """The parameters and the roots of a printed start block."""
    lines = [line.strip() for line in result.stdout.splitlines()]
    (parameters,) = [values(line) for line in lines if line.startswith("parameters")]
    return parameters, [values(line) for line in lines if line.startswith("root")]


def column(result, name):
    return [complex(float(row[f"{name}_re"]), float(row[f"{name}_im"])) for row in result.rows]


def assert_same(found, expected, tolerance=1e-10):
    assert len(found) == len(expected)
    for z in expected:
        assert min(abs(z - w) for w in found) <= tolerance * (abs(z) or 1)


def roots_of(number, degree):
    return [number ** (1 / degree) * cmath.exp(2j * math.pi * k / degree) for k in range(degree)]


def without(problem, pattern):
    """A shipped problem's text, less what matches."""
    text, count = re.subn(pattern, "", (PROBLEMS / f"{problem}.poly").read_text(), flags=re.S)
    assert count
    return text


@pytest.mark.quick
@pytest.mark.parametrize("method", METHODS)
def test_each_method_finds_the_closed_form(lockstep, method):
    source = "variables x, y; parameters r, k; equation x^2 + y^2 = r; equation x*y = k;"
    result = lockstep("start", lockstep.write("a.poly", source), "--method", method)
    given, roots = block(result)
    sums, differences = (roots_of(given["r"] + sign * given["k"], 2) for sign in (2, -2))
    expected = [(s + d) / 2 for s, d in itertools.product(sums, differences)]
    assert_same([root["x"] for root in roots], expected)
    assert method != "monodromy" or "an exact count finds no more" in result.stderr


@pytest.mark.parametrize(
    "equations, expected",
    [
        ("x^3 = k*x", lambda k: [0, *roots_of(k, 2)]),  # two components
        ("x^7 = exp(k) / (1 + k^2)", lambda k: roots_of(cmath.exp(k) / (1 + k * k), 7)),
        ("x^2 = k + 1000", lambda k: roots_of(k + 1000, 2)),  # a far branch point
        ("x^3 = 1e18*k", lambda k: roots_of(1e18 * k, 3)),
        ("x^3 = 1e-18*k", lambda k: roots_of(1e-18 * k, 3)),
        ("x^60 = k", lambda k: roots_of(k, 60)),
        ("x^4 = k^2; equation x^3 = k*x", lambda k: roots_of(k, 2)),
        ("k/x^2 = 1", lambda k: roots_of(k, 2)),
        ("x^3 = k*x; exclude x = 0", lambda k: roots_of(k, 2)),
        ("x^6 = k; symmetry x -> -x", lambda k: roots_of(k, 6)),
    ],
)
@pytest.mark.parametrize("method", ["auto", "monodromy"])
def test_awkward_families(lockstep, method, equations, expected):
    path = lockstep.write("a.poly", f"variables x; parameters k; equation {equations};")
    for seed in (1, 2, 3):
        result = lockstep("start", path, "--method", method, "--seed", seed, "--threads", 1)
        given, roots = block(result)
        assert_same([root["x"] for root in roots], expected(given["k"]))


def test_blocks_are_solved_apart(lockstep):
    source = "variables x[1..6]; parameters k; for i in 1..6 { equation x[i]^3 = k + mod(i, 2); }"
    result = lockstep("start", lockstep.write("a.poly", source))
    assert len(block(result)[1]) == 3**6
    assert "6 paths in 6 blocks" in result.stderr


@pytest.mark.parametrize("problem, plain, as_written", [("fourbar", 12, 16), ("fourbar25", 20, 25)])
def test_four_bar_counts(lockstep, problem, plain, as_written):
    assert len(block(lockstep("start", problem))[1]) == plain
    assert len(block(lockstep("start", problem, "--method", "monodromy"))[1]) == plain
    assert len(block(lockstep("start", problem, "--as-written"))[1]) == as_written


def test_singular_generic_roots_are_not_lost(lockstep):
    path = lockstep.write("a.poly", "variables x; parameters k; equation (x - k)^2 * (x + 1);")
    result = lockstep("solve", path, "--set", "k=2")
    assert_same(column(result, "x"), [2, -1])
    assert sorted(row["multiplicity"] for row in result.rows) == ["1", "2"]


def test_a_special_instance_of_an_overdetermined_family_gains_a_root(lockstep):
    source = "variables x; parameters k; equation x*(x - 1); equation x*(x - k);"
    path = lockstep.write("a.poly", source)
    assert_same(column(lockstep("solve", path, "--set", "k=1"), "x"), [0, 1])
    assert_same(column(lockstep("solve", path, "--set", "k=3"), "x"), [0])


@pytest.mark.parametrize("method", ["auto", "monodromy"])
@pytest.mark.parametrize("count, word", [(4, "fewer"), (2, "more")])
def test_a_wrong_expectation_is_a_warning(lockstep, method, count, word):
    path = lockstep.write("a.poly", f"{CUBIC} expect {count} roots;")
    result = lockstep("start", path, "--method", method)
    assert len(block(result)[1]) == 3
    assert f"{word} than the {count} expected" in result.stderr


@pytest.mark.quick
@pytest.mark.parametrize("image", ["I*x", "-x + 1e-8", "x + 1"])
@pytest.mark.parametrize("start", ["", "start { parameters k = 4; root x = 2; }"])
def test_a_false_symmetry_is_refused_at_its_place(lockstep, image, start):
    lockstep.write("a.poly", f"{CUBIC}\nsymmetry x -> -x;\nsymmetry x -> {image};\n{start}")
    result = lockstep("solve", "a.poly", "--set", "k=9", status=2)
    assert re.search(r"a\.poly:3:\d+: this symmetry does not hold", result.stderr)


@pytest.mark.quick
def test_given_roots_are_refined_closed_and_filtered(lockstep):
    roots = "root x = 2.000001; root x = 0; root x = 1.999999;"
    source = f"{CUBIC} exclude x = 0; symmetry x -> -x; start {{ parameters k = 4; {roots} }}"
    result = lockstep("solve", lockstep.write("a.poly", source), "--set", "k=9", summary=True)
    assert_same(column(result, "x"), [3, -3], 1e-14)
    assert result.summary["paths"] == 1
    assert "start root 3 is the same as an earlier one" in result.stderr


@pytest.mark.parametrize(
    "start, message",
    [
        ("parameters k = 4; root x = 2; root x = -2.5;", "not a root"),
        ("parameters k = 0; root x = 0;", "start root 1 is singular"),
    ],
)
def test_bad_given_roots_are_refused(lockstep, start, message):
    path = lockstep.write("a.poly", f"{CUBIC} start {{ {start} }}")
    assert message in lockstep("solve", path, "--set", "k=9", status=2).stderr


def test_families_without_start_roots_say_so(lockstep):
    fixed = lockstep.write("a.poly", "variables x; equation x^2 = 2;")
    assert "no parameters" in lockstep("start", fixed, status=2).stderr
    double = lockstep.write("b.poly", "variables x; parameters k; equation (x - k)^2;")
    assert "no regular roots" in lockstep("start", double, status=1).stderr
    assert "no first root" in lockstep("start", double, "--method", "monodromy", status=1).stderr


@pytest.mark.quick
@pytest.mark.parametrize("method", ["auto", "monodromy"])
def test_output_is_the_same_whatever_the_cache_and_threads(lockstep, tmp_path, method):
    source = "variables x, y; parameters a, b; equation x^5 + y = a; equation y^3 + x*y = b;"
    command = ["start", lockstep.write("a.poly", source), "--method", method]
    env = {"LOCKSTEP_CACHE": tmp_path / "cache"}
    cold = lockstep(*command, "--threads", 1, env=env)
    warm = lockstep(*command, env=env)
    assert "from the cache" in warm.stderr and "from the cache" not in cold.stderr
    assert ("exact count" if method == "monodromy" else "no more roots than paths") in warm.stderr
    for entry in (tmp_path / "cache").glob("*.start"):
        entry.write_bytes(entry.read_bytes()[:-9])
    damaged = lockstep(*command, "--threads", 3, "-o", "saved.start", env=env)
    assert "from the cache" not in damaged.stderr
    assert cold.data == warm.data == (tmp_path / "saved.start").read_bytes()
    assert lockstep(*command, "--seed", 5, env=env).data != cold.data

    solve = ["solve", "a.poly", "--set", "a=2,b=3", "--method", method]
    assert lockstep(*solve, "--start", "saved.start").data == lockstep(*solve, env=env).data


def test_dietmaiers_platform_has_forty_real_poses(lockstep, device):
    table = PROBLEMS / "stewart-dietmaier.csv"
    result = lockstep("solve", "stewart", "--params", table, "--device", device, "--strict")
    assert [row["real"] for row in result.rows] == ["1"] * 40


def test_manseur_and_dotys_arm_has_their_sixteen_solutions(lockstep, device):
    table = PROBLEMS / "sixr-manseur-doty.csv"
    result = lockstep("solve", "sixr", "--params", table, "--device", device, "--strict")
    assert [row["real"] for row in result.rows] == ["1"] * 16
    turns = [
        [complex(float(row[f"c[{i}]_re"]), float(row[f"s[{i}]_re"])) for i in range(1, 7)]
        for row in result.rows
    ]
    for angles in MANSEUR_DOTY + [flipped(a) for a in MANSEUR_DOTY]:
        published = [cmath.exp(1j * math.radians(a)) for a in angles]
        gaps = [max(abs(z - w) for z, w in zip(t, published, strict=True)) for t in turns]
        assert min(gaps) < math.radians(0.01)


def test_nine_points_have_1442_orbits(lockstep, device):
    result = lockstep("start", "ninepoint", "--device", device)
    assert "8652 start roots in 1442 orbits" in result.stderr
    given, roots = block(result)
    assert len({(round(r["O"].real, 7), round(r["A"].real, 7)) for r in roots}) == 8652
    for r, j in itertools.product(roots, (2, 9)):
        arm = given[f"P[{j}]"] + r[f"T[{j}]"] * r["A"] - r["O"]
        mirror = given[f"P[{j}]'"] + r["A'"] / r[f"T[{j}]"] - r["O'"]
        assert arm * mirror == pytest.approx((r["A"] - r["O"]) * (r["A'"] - r["O'"]), rel=1e-7)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1, 4))
@pytest.mark.parametrize(
    "problem, count", [("stewart", 40), ("sixr", 16), ("ninepoint", 8652), ("watt1-motion", 5754)]
)
def test_counts_need_no_expectation(lockstep, problem, count, seed):
    path = lockstep.write("a.poly", without(problem, r"\nexpect \d+ roots;"))
    result = lockstep("start", path, "--method", "monodromy", "--seed", seed, timeout=1200)
    assert len(block(result)[1]) == count


def test_random_arms_have_sixteen_solutions_each(lockstep):
    header = (PROBLEMS / "sixr-manseur-doty.csv").read_text().splitlines()[0]
    draw = random.Random(1)
    rows = [",".join(f"{draw.uniform(-1, 1):.4f}" for _ in range(25)) for _ in range(40)]
    table = lockstep.write("arms.csv", "\n".join([header, *rows]))
    assert len(lockstep("solve", "sixr", "--params", table, "--strict").rows) == 40 * 16


def ring(unknowns, degree, constant="a"):
    """It has degree^unknowns roots, and its branch points lie far from a of about 1."""
    names = ", ".join(f"x{i}" for i in range(unknowns))
    lines = [f"variables {names};", "parameters a;" if constant == "a" else ""]
    for i in range(unknowns):
        lines.append(f"equation x{i}^{degree} + {i + 2}*x{(i + 1) % unknowns} = {constant};")
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("unknowns", "degree", "method"), [(4, 3, "monodromy"), (7, 2, "monodromy"), (11, 2, "auto")]
)
def test_roots_are_found_beyond_distant_branch_points(lockstep, unknowns, degree, method):
    result = lockstep("start", "-", "--method", method, input=ring(unknowns, degree))
    assert len(block(result)[1]) == degree**unknowns


@pytest.mark.parametrize(
    ("system", "options", "message"),
    [
        (ring(36, 2, 1), [], "ring needs 6.87e+10 paths"),
        (ring(200, 10000, 1), [], "ring needs over 1e+308 paths"),
        (ring(36, 2), ["--set", "a=1", "--method", "total-degree"], "ring needs 6.87e+10 paths"),
        (ring(50, 5), ["--set", "a=1"], "ring may have 8.88e+34 roots"),
        (ring(30, 2), ["--set", "a=1", "--expect", 2**30], "ring expects 1.07e+09 start roots"),
    ],
    ids=["direct", "overflow", "start", "monodromy", "expected"],
)
def test_too_many_paths_are_refused(lockstep, system, options, message):
    result = lockstep("solve", lockstep.write("ring.poly", system), *options, status=2)
    assert message in result.stderr and len(result.stderr.splitlines()) == 1
    assert not result.stdout


def test_many_components_are_noticed(lockstep):
    system = """variables x[0..10]; parameters a[0..10];
    for i in 0..10 { equation (x[i] - a[i]) * (x[i] + (i + 2)*x[mod(i + 1, 11)] - 1); }"""
    alone = lockstep("start", "-", "--method", "monodromy", input=system)
    assert "warning: the roots fall in sets" in alone.stderr
    result = lockstep("start", "-", input=system)
    assert len(block(result)[1]) == 2**11 and "warning" not in result.stderr


@pytest.mark.parametrize("factor", ["E/200e9", "(E/300)^4", "1.38e-23*E", "exp(E/2e-9)/1e9/E"])
def test_monodromy_finds_every_root_whatever_a_parameters_unit(lockstep, factor):
    """Five quadratics with no roots at infinity. At E = 1, half of the 32 are out of reach."""
    ring = "x[i]^2 + 0.5*x[i+1]*x[mod(i+2, 5)] + 0.3*x[mod(i+4, 5)] = b[i] for i in 0..3"
    last = f"{factor}*x[4]^2 + x[4] + 0.2*x[0] = 0.7"
    lockstep.write("s.poly", f"variables x[0..4]; parameters b[0..3], E; equation {ring}, {last};")
    options = ("--method", "monodromy", "--disable", "exact-count")
    assert lockstep("start", "s.poly", *options).stdout.count("root ") == 32
