"""Every root of small, awkward systems, rightly labelled, on every seed."""

import pytest
from hard_systems import FURTHER, REFERENCE

# Too few equations are refused, with these words.
REFUSALS = {
    "equation_cancels_to_zero": ["equation 2 is identically zero", "line", "no isolated roots"],
    "underdetermined_double_curve": ["2 equations in 3 unknowns", "no isolated roots"],
}


def values_of(row, case):
    names = [name.strip() for name in case.variables.split(",")]
    return [complex(float(row[f"{name}_re"]), float(row[f"{name}_im"])) for name in names]


def check(lockstep, case, seed):
    arguments = ["solve", lockstep.write("case.poly", case.source), "--seed", seed, "--strict"]
    arguments += ["--set", case.values] if case.values else []
    if case.name in REFUSALS:
        message = lockstep(*arguments, status=2).stderr
        assert all(words in message for words in REFUSALS[case.name])
        return
    rows = lockstep(*arguments).rows
    isolated = [row for row in rows if row["kind"] != "nonisolated"]
    counts = (
        len(isolated),
        sum(row["kind"] == "regular" for row in isolated),
        sum(int(row["real"]) for row in isolated),
        sum(int(row["multiplicity"]) for row in isolated),
    )
    assert counts == case.counts, f"seed {seed}"
    assert (len(rows) > len(isolated)) == case.curve, f"seed {seed}"
    assert all(float(row["residual"]) < 1e-14 for row in rows)
    found = [values_of(row, case) for row in isolated]
    for root in case.roots or []:
        assert any(candidate == pytest.approx(root, rel=1e-13, abs=0) for candidate in found)


@pytest.mark.parametrize("case", REFERENCE, ids=lambda case: case.name)
def test_reference_cases_on_ten_seeds(lockstep, case):
    for seed in range(1, 11):
        check(lockstep, case, seed)


@pytest.mark.parametrize("case", FURTHER, ids=lambda case: case.name)
def test_further_cases(lockstep, case):
    for seed in (1, 2):
        check(lockstep, case, seed)


@pytest.mark.slow
@pytest.mark.parametrize("case", FURTHER, ids=lambda case: case.name)
def test_further_cases_on_more_seeds(lockstep, case):
    for seed in range(3, 11):
        check(lockstep, case, seed)


@pytest.mark.quick
@pytest.mark.parametrize(
    "name",
    ["cyclic_4", "close_triple", "three_circles", "reciprocals", "tangent_member", "leading_tiny"],
)
def test_each_part_of_the_last_round(lockstep, name):
    check(lockstep, next(case for case in FURTHER if case.name == name), 0)
