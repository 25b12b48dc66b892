"""Batches that lie in smaller families, and parameters that are fixed on request."""

import pickle
import subprocess
from fractions import Fraction
from pathlib import Path

import machines
import numpy as np
import pytest
from conftest import Result
from test_python import ls  # noqa: F401

QUADRATIC = "variables x; parameters a, b, c; equation a*x^2 + b*x + c;"
CONICS = "variables x, y; parameters a, b, c; equation x^2 + y^2 = c, a*x^2 + b*y^2 + x = 2;"


def roots_of(result):
    """Each instance's rows, as (kind, multiplicity, real, values)."""
    found = {}
    for row in result.rows:
        parts = np.array([float(x) for x in list(row.values())[5:]])
        label = row["kind"], int(row["multiplicity"]), int(row["real"])
        found.setdefault(int(row["instance"]) - 1, []).append((*label, parts.view(complex)))
    return found


def solve(lockstep, system, columns, rows, *options):
    if ";" in system:
        system = lockstep.write("system.poly", system)
    path = lockstep.write("rows.csv", machines.table(columns, np.array(rows)))
    return lockstep("solve", system, "--params", path, "--strict", *options, summary=True)


def run_example(lockstep, name, rows):
    """Builds the example that `compile` left in the folder `out`, and gives it real parameters."""
    folder = lockstep.folder / "out"
    build = ["cc", "-O0", "example.c", f"{name}.c", "-lm", "-pthread", "-o", "example"]
    subprocess.run(build, cwd=folder, check=True)
    lines = "".join(" ".join(f"{float(x)!r} 0" for x in row) + "\n" for row in rows)
    done = subprocess.run(folder / "example", input=lines.encode(), capture_output=True, check=True)
    return Result(0, done.stdout, done.stderr.decode())


def assert_same_roots(result, plain):
    own, other = roots_of(result), roots_of(plain)
    assert own.keys() == other.keys()
    for instance, rows in own.items():
        assert len(rows) == len(other[instance])
        for *label, x in rows:
            *expected, y = min(other[instance], key=lambda row: abs(row[3] - x).max())
            assert label == expected
            assert np.allclose(x, y, rtol=1e-8, atol=0)


@pytest.mark.parametrize("name, unit", [("parallel", 1000), ("wrist", 1), ("wrist-offset", 39.37)])
def test_special_arms_track_eight_roots_that_all_reach_the_pose(lockstep, device, name, unit):
    rng, geometry = np.random.default_rng(1), machines.arm(name, unit)
    poses = [machines.arm_poses(geometry, 100, rng, tool) for tool in machines.TOOLS]
    rows = rng.permutation(np.concatenate(poses))
    result = solve(lockstep, "sixr", machines.ARM_COLUMNS, rows, "--device", device)
    assert result.summary["paths"] == result.summary["roots"] == 8 * len(rows)
    assert result.summary["basis"]["bound"] == len(rows)
    assert result.summary["basis"]["start_roots"] == 8
    for instance, roots in roots_of(result).items():
        points = np.array([x for *_, x in roots])
        gaps = abs(points[:, None] - points).max(axis=2) + np.eye(8)
        assert gaps.min() > 1e-6
        for kind, _, real, x in roots:
            frame, size = machines.hand(geometry, x[:6], x[6:]), abs(x).max() ** 4
            assert abs(frame[:3, 3] - rows[instance, 18:21]).max() < 1e-9 * unit * size
            assert abs(frame[:3, :3] - machines.rotation(rows[instance, 21:])).max() < 1e-9 * size
            assert (kind, real) == ("regular", abs(x.imag).max() < 1e-7)


def test_an_unknown_as_small_as_a_rounding_error_keeps_its_digits(lockstep):
    system = "variables x, y; parameters a, b; equation x^2 = a, y = (x + b)^2 - a;"
    rows = [[k / 8, float(np.cos(np.pi / 2))] for k in range(1, 3000)]
    for k, roots in roots_of(solve(lockstep, system, "ab", rows)).items():
        for _, _, real, (x, y) in roots:
            assert real and y == pytest.approx(2 * x * rows[k][1], rel=1e-10, abs=0)


def test_a_special_start_block_shows_no_identity(lockstep):
    """At the start the coefficients are real, and at the instances they are not."""
    system = """variables z; parameters a, b; equation z = b + a*I;
    start { parameters a = 0, b = 1 + I; root z = 1 + I; }"""
    result = solve(lockstep, system, "ab", [[k * 1e-30, k] for k in range(1, 4)])
    assert [row["real"] for row in result.rows] == ["0"] * 3


def test_the_real_poses_of_a_generic_arm_need_no_host(lockstep):
    rows = machines.arm_poses(machines.arm("generic"), 20, np.random.default_rng(2))
    result = solve(lockstep, "sixr", machines.ARM_COLUMNS, rows, "--rounds", 4)
    assert all(sum(real for _, _, real, _ in own) >= 2 for own in roots_of(result).values())


def test_a_constant_too_small_for_doubles_still_makes_roots_complex(lockstep):
    system = "variables z; parameters a; equation z - a - 1e-40*I;"
    result = solve(lockstep, system, "a", [[k] for k in range(1, 20)])
    assert [row["real"] for row in result.rows] == ["0"] * 19


@pytest.mark.quick
def test_instances_outside_the_family_and_more_special_ones_come_out_right(lockstep):
    rows = np.random.default_rng(3).uniform(1, 2, (3000, 3)) * [0, 1, 1]
    rows[[5, 1777]] = [1e-30, 1, 2], [1, -2, 1]
    rows[2000] = 0, 0, 1
    result = solve(lockstep, QUADRATIC, "abc", rows)
    found = roots_of(result)
    assert result.summary["paths"] == 3002
    assert sorted(x[0].real for *_, x in found.pop(5)) == pytest.approx([-1e30, -2])
    assert [row[:2] for row in found.pop(1777)] == [("singular", 2)]
    assert 2000 not in found and len(found) == 2997
    for k, [(_, _, real, x)] in found.items():
        assert real and x[0] == pytest.approx(-rows[k, 2] / rows[k, 1], rel=1e-13)


def test_a_subspace_holds_the_rows_whose_decimals_lie_in_it(lockstep):
    """The leading coefficient vanishes where 3 a + b = 1, which in doubles it seldom does."""
    system = "variables x; parameters a, b, c; equation (3*a + b - 1)*x^2 + x = c;"
    rows = [[k / 1000, (1000 - 3 * k) / 1000, k % 7 + k / 64] for k in range(1, 2001)]
    strays = list(range(34, 2000, 100))
    for k in strays:
        rows[k][1] = float(np.nextafter(rows[k][1], 9))
    result = solve(lockstep, system, "abc", rows)
    assert result.summary["paths"] == 2020
    assert [k for k, own in roots_of(result).items() if len(own) != 1] == strays


def test_a_term_that_vanishes_keeps_its_pole(lockstep):
    system = "variables x; parameters a, b, c; equation x*(x - b)*(x - c) + a/x;"
    rows = np.random.default_rng(4).uniform(1, 2, (40, 3)) * [0, 1, 1]
    result = solve(lockstep, system, "abc", rows)
    assert result.summary["paths"] == result.summary["roots"] == 80


def mixed_conics(count):
    rows = np.random.default_rng(5).normal(size=(count, 3)).round(6)
    rows[: count // 2, :2] = 1
    return np.random.default_rng(6).permutation(rows)


def test_the_roots_are_those_of_the_whole_family(lockstep):
    rows = mixed_conics(200)
    result = solve(lockstep, CONICS, "abc", rows)
    plain = solve(lockstep, CONICS, "abc", rows, "--disable", "specialising")
    assert (result.summary["paths"], plain.summary["paths"]) == (600, 800)
    assert_same_roots(result, plain)


def test_the_output_is_the_same_whatever_the_threads_chunks_and_cache(lockstep, tmp_path):
    rows = mixed_conics(5000)
    lockstep.environment["LOCKSTEP_CACHE"] = str(tmp_path / "cache")
    ways = [("--threads", 1), ("--threads", 1), ("--threads", 3), ("--chunk", 37)]
    results = [solve(lockstep, CONICS, "abc", rows, *way) for way in ways]
    assert results[0].summary["paths"] == 15000
    assert all(result.data == results[0].data for result in results)


def test_digits_proofs_and_counts_go_with_smaller_families(lockstep):
    rows = mixed_conics(40)
    result = solve(lockstep, CONICS, "abc", rows, "--certify", "--digits", 30)
    assert result.summary["certified"] == result.summary["paths"] == 120
    assert all(len(row["x_re"]) > 30 for row in result.rows)
    counts = solve(lockstep, CONICS, "abc", rows, "--counts").rows
    assert [int(row["roots"]) for row in counts] == [2 if a == 1 else 4 for a in rows[:, 0]]


def test_set_is_exact_beside_a_table(lockstep):
    system = "variables x; parameters a, b, c; equation (3*a - 1)*x^2 + b*x = c;"
    result = solve(lockstep, system, "bc", [[1, 2], [4, 3]], "--set", "a=1/3", "--save-params", "p")
    assert [float(row["x_re"]) for row in result.rows] == pytest.approx([2, 0.75])
    assert (lockstep.folder / "p").read_text().startswith("instance,a_re")


def test_set_takes_any_constant_expression_beside_a_table(lockstep):
    system = "variables x; parameters a, b, c; equation (a^2 - 2)*x^2 + b*x = a*c;"
    result = solve(lockstep, system, "bc", [[1, 2], [4, 3]], "--set", "a=2*cos(pi/4)")
    assert [float(row["x_re"]) for row in result.rows] == pytest.approx([8**0.5, 0.75 * 2**0.5])
    sweep = "solve", "system.poly", "--params", "rows.csv", "--set"
    assert "'root2'" in lockstep(*sweep, "a=root2", status=2).stderr
    assert "--save-params" in lockstep(*sweep, "a=pi", "--save-params", "p", status=2).stderr


def test_a_compiled_solver_and_a_bundle_have_their_constants_inside(lockstep):
    path = lockstep.write("conics.poly", CONICS)
    lockstep("compile", path, "--set", "a=1/3,b=1/3", "--bundle", "-o", "out")
    result = solve(lockstep, "out/conics.bundle", "c", [[4.5]])
    assert result.summary["paths"] == 2
    assert [float(row["x_re"]) for row in result.rows] == pytest.approx([0.5, 0.5])
    rows = run_example(lockstep, "conics", [[4.5]]).rows
    assert [float(row["x_re"]) for row in rows] == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize(
    "values, message",
    [
        ("d=1", "'d' is not a parameter"),
        ("a=1,a=2", "'a' is given twice"),
        ("a=b", "'b'"),
        ("a=1", "divide by zero"),
    ],
)
def test_values_that_cannot_be_fixed_are_refused(lockstep, values, message):
    path = lockstep.write("p.poly", "variables x; parameters a, b; equation x/(a - 1) = b;")
    assert message in lockstep("compile", path, "--set", values, "-o", "out", status=2).stderr


@pytest.mark.quick
def test_the_fix_statement_takes_the_start_roots_of_either_family(lockstep):
    block = lockstep("start", lockstep.write("whole.poly", CONICS)).stdout
    fixed = lockstep.write("fixed.poly", CONICS + "let one = 1; fix a = one; fix b = one;\n")
    for start in (block, lockstep("start", fixed).stdout):
        path = lockstep.write("both.poly", fixed.read_text() + start)
        result = lockstep("solve", path, "--set", "c=1.5", "--strict", summary=True)
        assert result.summary["paths"] == 2
        assert [float(row["x_re"]) for row in result.rows] == pytest.approx([0.5, 0.5])


def test_python_fixes_numbers_text_and_arrays(ls):  # noqa: F811
    geometry = machines.arm("parallel")
    a, d, twist = geometry.reshape(3, 6)
    arm = ls.System("sixr").fix(a=a, d=d).fix({"twist[1]": "tan(pi/4)"}).fix(twist=twist[1:])
    arm = pickle.loads(pickle.dumps(arm))
    assert arm.parameters == tuple(machines.ARM_COLUMNS[18:])
    rows = machines.arm_poses(geometry, 3, np.random.default_rng(7))
    roots = arm.solve(rows[:, 18:])
    assert roots.values.shape == (3, 8, 12) and roots.summary.roots == 24
    x = roots[0][0]
    assert np.allclose(machines.hand(geometry, x[:6], x[6:])[:3, 3], rows[0, 18:21])

    line = ls.System(QUADRATIC).fix(a=0, b=Fraction(1, 3), c=1 + 2j)
    assert line.solve()[0] == pytest.approx(np.array([[-3 - 6j]]))
    with pytest.raises(ls.InputError, match="takes 6 values"):
        ls.System("sixr").fix(a=[1, 2])


def test_arrays_keep_their_slots_and_a_solver_takes_many_families(ls):  # noqa: F811
    solver, rng = ls.System(QUADRATIC).solver(), np.random.default_rng(8)
    out = solver.solve(rng.uniform(1, 2, (20, 3)))
    for b in [*range(1, 40), 1]:
        rows = np.column_stack([np.zeros(20), np.full(20, b), rng.uniform(1, 2, 20)])
        solver.solve(rows, out=out)
        assert out.summary.paths == 20 and solver.slots == 2
        assert out.values[:, 0, 0] == pytest.approx(-rows[:, 2] / b)
        assert not out.kind[:, 1].any() and not out.values[:, 1].any()


HEXAPOD = Path(__file__).with_name("known-faults") / "hexapod.poly"
LEGS = [f"L[{i}]" for i in range(1, 7)]


def hexapod_poses(count):
    joints = machines.hexapod_joints(HEXAPOD.read_text())
    return joints, *machines.hexapod_poses(joints, count, np.random.default_rng(9))


def assert_hexapod_poses(found, poses):
    """Singular counts 36 simple roots. The joints lie in two planes, so mirror images pair them."""
    assert len(found) == len(poses)
    for pose, roots in zip(poses, found.values(), strict=True):
        points = np.array([x for *_, x in roots])
        sizes = abs(points).max(axis=1)
        assert len(roots) == 36 and (sizes > 1e7).sum() == 8
        gaps = abs(points[:, None] - points).max(axis=2) / sizes
        assert (gaps + np.eye(36)).min() > 1e-6
        mirrored = abs(points[:, None] - points * ([1, 1, -1] * 3)).max(axis=2) / sizes
        assert mirrored.min(axis=0).max() < 1e-9
        assert any(real and abs(x - pose).max() < 1e-10 for _, _, real, x in roots)


def test_roots_beyond_double_precision_need_no_host(lockstep, device):
    _, legs, poses = hexapod_poses(100)
    block = lockstep.write("hexapod.start", lockstep("start", HEXAPOD).stdout)
    for start in ([], ["--start", block]):
        options = ["--rounds", 3, "--device", device, *start]
        result = solve(lockstep, str(HEXAPOD), LEGS, legs, *options)
        assert result.summary["paths"] == 3600
        assert_hexapod_poses(roots_of(result), poses)


def test_a_hexapod_is_found_in_the_family_of_all_platforms(lockstep):
    joints, legs, poses = hexapod_poses(20)
    columns = [f'"{name}[{i},{k}]"' for name in "ab" for i in range(1, 7) for k in (1, 2, 3)]
    result = solve(lockstep, "stewart", columns + LEGS, [[*joints.flat, *row] for row in legs])
    assert result.summary["paths"] == 20 * 36
    assert_hexapod_poses(roots_of(result), poses)


def test_a_start_block_may_leave_out_the_images_of_delicate_roots(lockstep):
    mirror = "symmetry (t[3], e[3], f[3]) -> (-t[3], -e[3], -f[3]);\n"
    lines = lockstep("start", HEXAPOD).stdout.splitlines(keepends=True)
    half = "".join(line for line in lines if "t[3] = -" not in line)
    assert half.count("  root") == 18
    _, legs, poses = hexapod_poses(3)
    result = solve(lockstep, HEXAPOD.read_text() + mirror + half, LEGS, legs)
    assert result.summary["paths"] == 3 * 18
    assert_hexapod_poses(roots_of(result), poses)


def test_a_compiled_hexapod_has_all_its_poses(lockstep):
    _, legs, poses = hexapod_poses(3)
    lockstep("compile", HEXAPOD, "-o", "out")
    result = run_example(lockstep, "hexapod", legs)
    assert not result.stderr
    assert_hexapod_poses(roots_of(result), poses)


def test_arrays_on_a_gpu_are_divided_too(ls, has_gpu):  # noqa: F811
    if not has_gpu:
        pytest.skip("no GPU")
    cupy = pytest.importorskip("cupy")
    rows = mixed_conics(5000)
    roots = ls.System(CONICS).solve(cupy.asarray(rows + 0j))
    assert roots.summary.paths == 15000 and roots.summary.complete_instances == 5000
    assert roots.count.tolist() == [2 if a == 1 else 4 for a in rows[:, 0]]
    x, y = roots.values.get()[:, 0].T
    assert x**2 + y**2 == pytest.approx(rows[:, 2])
