"""Inputs that once cost thousands of times what their neighbours do. Work is counted, not timed."""

import sys
from pathlib import Path

import numpy as np
import pytest
from test_tracking import QUADRATIC, assert_same_roots, solve

sys.path.append(str(Path(__file__).resolve().parents[1] / "bench"))
import scenes  # noqa: E402
import vision  # noqa: E402

NO_HOST = ("--rounds", 4)


def values_of(result):
    return np.array([[float(v) for v in list(row.values())[5:]] for row in result.rows]).view(
        complex
    )


def test_distant_scenes_take_little_more_work_than_near_ones(lockstep):
    operations = []
    for distance in (4, 200):
        rows, truth = scenes.five_points(60, distance)
        roots, result = solve(lockstep, scenes.FIVE_POINT, rows, "--device", "cpu", *NO_HOST)
        assert result.summary["complete_instances"] == len(rows)
        assert result.summary["retries"] < result.summary["paths"] / 10
        for found, rotation in zip(roots, truth):
            assert abs(np.array(found)[:, :3] - rotation).max(axis=1).min() < 1e-6
        operations.append(result.summary["operations"])
    assert operations[1] < 3 * operations[0]


def test_tiny_roots_take_the_work_of_rescaled_ones(lockstep):
    rescaled = np.random.default_rng(0).uniform([1, 5, 1], [2, 6, 2], (1600, 3))
    operations = []
    for unit in (1, 1e-15):
        rows = rescaled * [1, unit, unit**2]
        roots, result = solve(lockstep, QUADRATIC, rows, "--device", "cpu")
        assert result.summary["retries"] == 0
        for found, row in zip(roots[::50], rescaled[::50]):
            assert_same_roots(found, unit * np.roots(row)[:, None])
        operations.append(result.summary["operations"])
    assert operations[1] < 1.5 * operations[0]


@pytest.mark.quick
@pytest.mark.parametrize("equation", ["x^2 = a", "a*x^2 = 1"])
def test_a_detour_passes_a_branch_point_on_the_line(lockstep, device, equation):
    system = f"""variables x; parameters a; equation {equation};
    start {{ parameters a = 1; root x = 1; root x = -1; }}"""
    roots, result = solve(lockstep, system, [[-4], [-1 / 4]], "--device", device, "--rounds", 2)
    assert result.summary["complete_instances"] == 2
    sizes = (2, 1 / 2) if equation == "x^2 = a" else (1 / 2, 2)
    for found, size in zip(roots, sizes):
        assert_same_roots(found, [[size * 1j], [-size * 1j]])


@pytest.mark.quick
def test_monodromy_replaces_the_singular_roots_of_a_start_block(lockstep):
    system = """variables x; parameters p, q; equation x^3 + p*x + q; expect 3 roots;
    start { parameters p = -3, q = 2; root x = -2; root x = 1; }"""
    roots, result = solve(lockstep, system, [[-7, 6]])
    assert_same_roots(roots[0], [[1], [2], [-3]])
    assert result.summary["complete_instances"] == 1
    assert "monodromy has moved the block" in result.stderr


def test_a_dense_system_of_sixty_unknowns(lockstep):
    n = 60
    system = f"""variables x[1..{n}]; parameters a; equation x[1]^2 = a;
    for j in 2..{n} {{ equation x[j] + 0.01*sum(x[k]/(k + j) for k in 1..{n}) = j; }}"""
    roots, result = solve(lockstep, system, [[4]], "--rounds", 1)
    numbers = np.arange(1, n + 1)
    matrix = np.eye(n) + 0.01 / (numbers[:, None] + numbers)
    matrix[0] = np.eye(n)[0]
    assert_same_roots(roots[0], [np.linalg.solve(matrix, [x, *numbers[1:]]) for x in (2, -2)])


def test_a_high_power_of_a_sum(lockstep):
    system = lockstep.write("s.poly", "variables r; equation (1 + r)^180 = 2;")
    result = lockstep("solve", system, summary=True, timeout=60)
    assert result.summary["complete_instances"] == 1
    exact = 2 ** (1 / 180) * np.exp(2j * np.pi * np.arange(180) / 180) - 1
    assert_same_roots(values_of(result), exact[:, None], 1e-12)


def test_a_high_degree_keeps_its_multiple_root(lockstep):
    system = lockstep.write("s.poly", "variables x; equation (x - 2)^2*(x^38 - 1);")
    rows = lockstep("solve", system).rows
    assert sorted(row["multiplicity"] for row in rows) == ["1"] * 38 + ["2"]


@pytest.mark.quick
def test_the_sine_of_a_vast_angle_is_undecided(lockstep):
    system = lockstep.write("s.poly", "variables x; parameters a; equation x = sin(exp(exp(a)));")
    result = lockstep("solve", system, "--set", "a=20", summary=True, timeout=60)
    assert (result.summary["roots"], result.summary["complete_instances"]) == (0, 0)


def test_a_large_solve_ab_initio_keeps_its_digits_and_its_real_roots(lockstep):
    """Its ends are checked in double precision alone. The 4,096 roots are sums of square roots."""
    squares = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, -37]
    equations = [f"(x[{k + 1}] - x[{k}]/2)^2 = {q}" for k, q in enumerate(squares) if k]
    system = f"variables x[1..12]; equation x[1]^2 = 2, {', '.join(equations)};"
    for last in ("-37", "37"):
        result = lockstep("solve", lockstep.write("s.poly", system.replace("-37", last)))
        found = values_of(result)
        steps = found - np.column_stack([np.zeros(len(found)), found[:, :-1] / 2])
        signs = steps / np.sqrt(np.array([*squares[:-1], int(last)], dtype=complex))
        assert abs(signs - signs.real.round()).max() < 1e-13
        assert len({tuple(row) for row in signs.real.round()}) == len(found) == 4096
        assert {row["real"] for row in result.rows} == {"1" if last == "37" else "0"}


@pytest.mark.parametrize(("term", "full"), [("z^5", True), ("x^3*z^2", False)])
def test_auto_skips_mixed_cells_only_where_they_save_no_path(lockstep, term, full):
    """Without a pure power of z, there is a root at infinity for any coefficients."""
    equations = f"x^5 + 2*y^3*z^2 = 2, y^5 + 3*x^3*z^2 + x = 3, {term} + 5*x*y^4 = 5"
    system = lockstep.write("s.poly", f"variables x, y, z; equation {equations};")
    auto = lockstep("solve", system, summary=True).summary
    mixed = lockstep("solve", system, "--method", "polyhedral", summary=True).summary
    assert auto["paths"] == mixed["paths"] == auto["roots"]
    assert (auto["paths"] == 125) == full


@pytest.mark.slow
def test_no_path_stays_on_a_root_that_the_start_roots_leave_out(lockstep, shared, device):
    """Trifocal also has roots with depths of zero, onto which 3% of these instances have a jump."""
    source = shared / "vision" / "trifocal"
    rows = vision.targets(source, 2000)[:300]
    roots, result = solve(lockstep, vision.as_poly(source), rows, "--device", device)
    assert result.summary["complete_instances"] == len(rows)
    assert abs(np.array(roots)[..., :12]).min() > 0
