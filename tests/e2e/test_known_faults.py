"""Ordinary inputs on which release 0.1.0 lost or mislabelled roots, mostly without saying so."""

import pytest
from conftest import ROOT

INPUTS = ROOT / "tests" / "e2e" / "known-faults"
every_seed = pytest.mark.parametrize("seed", range(5))


def case(name, values, regular, real, slow=False):
    return pytest.param(name, values, regular, real, id=name, marks=[pytest.mark.slow] * slow)


# The regular roots, and the real ones where that count is known. No system has a singular root.
SYSTEMS = [
    # Roots near a pole or an exclusion
    case("acid", "K=20,C=1e-6", 2, 2),
    case("capacitors", "C1=100e-15,C2=100e-15", 1, 1),
    case("near-exclusion", "a=1e-14,b=2", 2, 2),
    # Real roots whose coordinates differ greatly in size
    case("reciprocal", "a=1e-8,b=1", 1, 1),
    case("quadratic", "a=1439760,b=-5597560,c=-4.55166e-8", 2, 2),
    case("buffer", "Na=0.18,Ct=0.02,Pt=0.05,At=0.01", 8, 8),
    case("kinase", "Et=8e-7,Ft=1e-7,St=2e-6", 5, 3),
    # Start paths that are hard to track
    case("aggregate", "St=1e-4", 80, 2),
    # Extra equations that hold only to within rounding
    case("rounded-extra", None, 1, 1),
    case("rounded-square", None, 2, 2),
    # Paths that grow for a long time before they turn
    case("wnt-mild", None, 9, None, slow=True),
    case("wnt-wide", None, 9, 9, slow=True),
    case("kuramoto8", None, 3432, None, slow=True),
    # Distinct roots that are very close together
    case("close-pair", None, 28, 4),
    case("close-pair-fails", None, 16, 4),
    case("close-triple", None, 30, 2),
]


def solve(lockstep, seed, system, *more):
    return lockstep("solve", system, *more, "--seed", seed, "--strict", timeout=1800).rows


def assert_counts(rows, regular, real):
    assert [row["kind"] for row in rows] == ["regular"] * regular
    assert real in (None, sum(row["real"] == "1" for row in rows))


@every_seed
@pytest.mark.parametrize(("name", "values", "regular", "real"), SYSTEMS)
def test_every_root_is_found_and_labelled(lockstep, seed, name, values, regular, real):
    more = ["--set", values] if values else []
    assert_counts(solve(lockstep, seed, INPUTS / f"{name}.poly", *more), regular, real)


@every_seed
def test_a_ligand_shared_by_28_receptors(lockstep, seed):
    """Eliminating the receptors leaves a secular equation: a root lies between each two poles."""
    system = """
        variables L, R[0..27];
        for k in 0..27 { let bound[k] = (k + 3)/4 * R[k] * L; }
        equation R[k] + bound[k] = mod(k, 5) + 1 for k in 0..27;
        equation L + sum(bound) = 40;"""
    assert_counts(solve(lockstep, seed, lockstep.write("ligand.poly", system)), 29, 29)


@pytest.mark.slow
@every_seed
def test_cyclic_8_has_1152_isolated_roots_beside_its_curves(lockstep, seed):
    rows = solve(lockstep, seed, INPUTS / "cyclic8.poly")
    assert_counts([row for row in rows if row["kind"] != "nonisolated"], 1152, None)


@every_seed
def test_one_cubic_among_thousands_of_linear_equations(lockstep, seed):
    lines = ["a,b,c", "1.0000000000004,1,1.3079", *(f"1,1,{1 + k / 4000}" for k in range(4000))]
    table = lockstep.write("cubic.csv", "\n".join(lines))
    rows = solve(lockstep, seed, INPUTS / "cubic.poly", "--params", table)
    assert_counts(rows[:3], 3, 1)
    assert [int(row["instance"]) for row in rows] == [1, 1, *range(1, 4002)]


@every_seed
def test_a_nearly_symmetric_hexapod_keeps_its_far_poses(lockstep, seed):
    """Singular counts 36 simple roots, modulo two primes. Four of them have size 1.3e9."""
    legs = "L[1]=0.71,L[2]=0.70,L[3]=0.72,L[4]=0.69,L[5]=0.68,L[6]=0.73"
    rows = solve(lockstep, seed, INPUTS / "hexapod.poly", "--set", legs)
    assert_counts(rows, 36, None)


@every_seed
@pytest.mark.parametrize("task", ["short-stroke-silent.csv", "short-stroke-fails.csv"])
def test_a_short_stroke_has_six_four_bars(lockstep, seed, task):
    job = ["synth", "fourbar", INPUTS / task, "--list", "physical", "--seed", seed, "--strict"]
    assert sorted(row["driver"] for row in lockstep(*job).rows) == ["C"] * 6 + ["O"] * 6


@every_seed
def test_short_strokes_are_complete(lockstep, seed):
    job = ["synth", "fourbar", INPUTS / "short-strokes.csv", "--seed", seed, "--strict"]
    assert lockstep(*job, summary=True).summary["complete_instances"] == 200


@every_seed
def test_a_product_typed_without_its_star_is_warned_of(lockstep, seed):
    options = ["--seed", seed, "--strict", "--quiet"]
    warning = lockstep("solve", INPUTS / "typed-product.poly", *options).stderr
    assert "typed-product.poly:3:14: 3i is read as an imaginary number" in warning
    assert "write 3*i for the product" in warning
    result = lockstep("solve", "-", *options, input="variables e1; equation e1^2 = 2e1;")
    assert "write 2*e1 for the product" in result.stderr
    assert sorted(float(row["e1_re"]) for row in result.rows) == pytest.approx(
        [-(20**0.5), 20**0.5]
    )
