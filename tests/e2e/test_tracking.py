"""The rounds, the pilot and each optimisation, against roots known in closed form."""

import itertools

import numpy as np
import pytest

# Two copies of a block with four roots, and a symmetry that only exchanges the copies.
CIRCLES = """
variables x, y, u, v;
parameters r, k;
equation x^2 + y^2 = r;  equation x*y = k;
equation u^2 + v^2 = r;  equation u*v = k;
exclude x = u and y = v;
"""

# One block, whose roots come in orbits of four. Its parameters enter through exp and a reciprocal.
CIRCLE = """
variables x, y;
parameters r, k;
equation x^2 + y^2 = exp(r);
equation x*y = 1/k;
symmetry (x) <-> (y);
symmetry (x, y) -> (-x, -y);
"""

QUADRATIC = "variables x; parameters a, b, c; equation a*x^2 + b*x + c;"


def circle_roots(r, k):
    total, difference = np.sqrt(complex(r + 2 * k)), np.sqrt(complex(r - 2 * k))
    signs = itertools.product((1, -1), repeat=2)
    return [((s * total + t * difference) / 2, (s * total - t * difference) / 2) for s, t in signs]


def solve(lockstep, system, parameters, *flags):
    """The roots of each instance, with their rows and the summary."""
    np.save(lockstep.folder / "p.npy", np.asarray(parameters, dtype=complex))
    result = lockstep(
        "solve", lockstep.write("s.poly", system), "--params", "p.npy", *flags, summary=True
    )
    roots = [[] for _ in parameters]
    for row in result.rows:
        parts = np.array([float(value) for value in list(row.values())[5:]])
        roots[int(row["instance"]) - 1].append(parts.view(complex))
    return roots, result


def assert_same_roots(found, expected, tolerance=1e-9):
    found, expected = np.array(found), np.array(expected)
    assert found.shape == expected.shape
    gaps = (abs(found[:, None] - expected[None]) / (abs(expected[None]) + 1e-300)).max(axis=2)
    assert gaps.min(axis=0).max() < tolerance
    assert len(set(gaps.argmin(axis=0))) == len(expected)


@pytest.mark.parametrize(
    "switch",
    [
        *("blocks", "symmetry", "exclusions", "factoring", "sparse-lu", "scheduling", "near-start"),
        *("vectors", "compiler", "interpreter", "interpreter,single", "interpreter,vectors"),
    ],
)
def test_every_optimisation_can_be_switched_off(lockstep, device, switch):
    parameters = [1.5, 0.4] + np.random.default_rng(1).normal(size=(800, 2)) * 0.3
    flags = ("--device", device, "--disable", switch)
    roots, result = solve(lockstep, CIRCLES, parameters, *flags)
    assert result.summary["paths"] == 800 * (12 if switch == "blocks" else 4)
    assert result.summary["complete_instances"] == 800
    for found, (r, k) in zip(roots, parameters, strict=True):
        pairs = itertools.permutations(circle_roots(r, k), 2)
        assert_same_roots(found, [first + second for first, second in pairs])


@pytest.mark.quick
@pytest.mark.parametrize(("flags", "paths"), [((), 1), (("--disable", "symmetry"), 4)])
def test_one_path_gives_a_whole_orbit(lockstep, device, flags, paths):
    parameters = np.random.default_rng(2).normal(size=(300, 2))
    roots, result = solve(lockstep, CIRCLE, parameters, "--device", device, *flags)
    assert result.summary["paths"] == 300 * paths
    for found, (r, k) in zip(roots, parameters, strict=True):
        assert_same_roots(found, circle_roots(np.exp(r), 1 / k))
    real = [np.exp(r) > 2 / abs(k) for r, k in parameters]
    assert [row["real"] == "1" for row in result.rows] == np.repeat(real, 4).tolist()


@pytest.mark.quick
def test_special_instances_in_a_large_batch(lockstep, device):
    """Each of these looks like another at some size or tolerance."""
    special = {
        (0, 2, -6): ([3], "regular"),
        (1e-13, 1, -1): ([-1e13 - 1, 1 - 1e-13], "regular"),
        (1e-40, 1, -1): ([-1e40, 1], "regular"),
        (1, -2, 1): ([1], "singular"),
        (1, 0, 0): ([0], "singular"),
        (1, -2, 1 - 2**-40): ([1 - 2**-20, 1 + 2**-20], "regular"),
        (1, 0, 1e-40): ([1e-20j, -1e-20j], "regular"),
        (1, -1, 1e-25): ([1, 1e-25], "regular"),
        (0, 0, 1): ([], None),
    }
    ordinary = np.random.default_rng(3).normal(size=(6000, 3))
    parameters = np.concatenate([ordinary[:101], list(special), ordinary[101:]])
    roots, result = solve(lockstep, QUADRATIC, parameters, "--device", device, "--strict")
    for place, (expected, kind) in enumerate(special.values(), 101):
        rows = [row for row in result.rows if int(row["instance"]) == place + 1]
        assert [row["kind"] for row in rows] == [kind] * len(expected)
        assert [row["real"] == "1" for row in rows] == [z.imag == 0 for z in expected]
        if expected:
            assert_same_roots(roots[place], np.array(expected)[:, None])
    assert result.summary["diverged"] == 3
    assert result.summary["roots"] == 2 * 6000 + sum(len(z) for z, _ in special.values())


def test_paths_that_always_diverge_are_counted_and_cost_no_root(lockstep, device):
    parameters = np.random.default_rng(4).normal(size=(4000, 3)) * [0, 1, 1]
    roots, result = solve(
        lockstep, QUADRATIC, parameters, "--device", device, "--strict", "--disable", "specialising"
    )
    assert result.summary["diverged"] == 4000
    np.testing.assert_allclose(
        np.array(roots)[:, 0, 0], -parameters[:, 2] / parameters[:, 1], 1e-12
    )


def test_a_root_that_is_merely_near_an_exclusion_is_kept(lockstep, device):
    """The first two instances' roots are so ill-conditioned that their errors reach it."""
    system = "variables x; parameters c, k; equation x^2 - 2*x + c; exclude x = k;"
    special = [[1 - 2**-34, 1 + 2**-17 + 1e-9], [1 - 2**-40, 1 + 2**-20 + 1e-9], [-3, 3]]
    parameters = np.concatenate([special, np.random.default_rng(8).normal(size=(6000, 2))])
    roots, _ = solve(lockstep, system, parameters, "--device", device, "--strict")
    assert [len(found) for found in roots] == [2, 2, 1] + [2] * 6000


def test_a_sweep_of_huge_roots_loses_none(lockstep, device):
    leading = 10.0 ** -np.linspace(15, 60, 1600)
    parameters = np.column_stack([leading, np.ones(1600), -np.ones(1600)])
    roots, _ = solve(lockstep, QUADRATIC, parameters, "--device", device, "--strict")
    for found, a in zip(roots, leading, strict=True):
        assert_same_roots(found, [[1], [-1 / a]])


def test_a_planned_pivot_that_vanishes_at_the_target(lockstep, device):
    system = """variables x, y; parameters a, b, c, d;
                equation a*x + b*y = 1; equation c*x + d*y = 2;"""
    parameters = [[0, 3, 5, 0], [3, 0, 0, 5]]
    roots, result = solve(lockstep, system, parameters, "--device", device, "--rounds", 3)
    assert result.summary["retries"] > 0
    np.testing.assert_allclose(np.array(roots)[:, 0], [[2 / 5, 1 / 3], [1 / 3, 2 / 5]], 1e-14)


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_instances_far_from_the_start_in_scale(lockstep, device, scale):
    parameters = ([1.5, 0.4] + np.random.default_rng(5).normal(size=(1000, 2)) / 30) * scale
    roots, _ = solve(lockstep, CIRCLES, parameters, "--device", device, "--strict")
    for found, (r, k) in zip(roots[::20], parameters[::20], strict=True):
        pairs = itertools.permutations(circle_roots(r, k), 2)
        assert_same_roots(found, [first + second for first, second in pairs])


def test_later_rounds_find_what_a_few_equal_steps_lose(lockstep, device):
    parameters = np.random.default_rng(6).normal(size=(500, 2)) * 3
    coarse = ("--device", device, "--steps", 2, "--corrections", 1)
    roots, first = solve(lockstep, CIRCLES, parameters, *coarse, "--rounds", 1)
    assert first.summary["retries"] == 0
    assert "incomplete" in first.stderr
    # Whatever is lost is owned up to, and whatever is printed is a root.
    assert first.summary["complete_instances"] == sum(len(found) == 12 for found in roots) < 500
    assert max(float(row["residual"]) for row in first.rows) < 1e-12
    _, later = solve(lockstep, CIRCLES, parameters, *coarse, "--strict")
    assert later.summary["roots"] == 500 * 12


def test_many_roots_are_told_apart(lockstep, device):
    system = "variables x; parameters a, b; equation x^60 + a*x = b;"
    parameters = np.random.default_rng(7).normal(size=(60, 2))
    roots, _ = solve(lockstep, system, parameters, "--device", device, "--steps", 3, "--strict")
    for found, (a, b) in zip(roots, parameters, strict=True):
        assert_same_roots(found, np.roots([1, *[0] * 58, a, -b])[:, None])


def test_the_output_does_not_depend_on_the_cache(lockstep, device):
    flags = ("--grid", "r=1:2:60,k=-1:1:20", "--device", device, "--disable", "interpreter")
    command = ("solve", lockstep.write("s.poly", CIRCLES), *flags)
    cache = {"LOCKSTEP_CACHE": lockstep.folder / "cache"}
    cold = lockstep(*command, env=cache).data
    entries = {path: path.stat().st_mtime_ns for path in cache["LOCKSTEP_CACHE"].iterdir()}
    assert lockstep(*command, "--chunk", 7, env=cache).data == cold
    assert {path: path.stat().st_mtime_ns for path in cache["LOCKSTEP_CACHE"].iterdir()} == entries
    assert len(entries) > 3


def test_check_shows_the_blocks_and_the_work(lockstep):
    report = lockstep("check", "fourbar").stdout
    assert "paths for each instance: 4, for 12 roots" in report
    assert "(O, O', A, A'), with a copy in (C, C', B, B')" in report
    assert "complex products" in report
