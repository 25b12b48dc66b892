"""Solving from nothing: start systems, published counts, and roots to many digits."""

import sys
from decimal import Decimal, localcontext
from pathlib import Path

import numpy as np
import pytest

sys.path.append(str(Path(__file__).resolve().parents[1] / "bench"))
from one_off import cyclic, katsura, phc_text

EIGENPROBLEM = """variables l, x, y, z;
equation 2*x + y = l*x;
equation x + 3*y + z = l*y;
equation y + 4*z = l*z;
equation x + 2*y + 5*z = 1;
"""


def solve(lockstep, source, *options):
    return lockstep("solve", lockstep.write("system", source), "--strict", *options, summary=True)


def check_counts(lockstep, equations, roots, seed):
    rows = solve(lockstep, phc_text(equations), "--seed", seed).rows
    assert len({tuple(row.values())[5:] for row in rows}) == len(rows) == roots
    assert all(row["kind"] == "regular" and float(row["residual"]) < 1e-14 for row in rows)


PUBLISHED = pytest.mark.parametrize(
    ("equations", "roots"),
    [(katsura(10), 1024), (cyclic(5), 70), (cyclic(6), 156), (cyclic(7), 924)],
    ids=["katsura-10", "cyclic-5", "cyclic-6", "cyclic-7"],
)


@PUBLISHED
def test_published_counts(lockstep, equations, roots):
    check_counts(lockstep, equations, roots, 0)


@pytest.mark.slow
@PUBLISHED
def test_published_counts_on_ten_seeds(lockstep, equations, roots):
    for seed in range(1, 11):
        check_counts(lockstep, equations, roots, seed)


@pytest.mark.quick
def test_threads_and_seeds_leave_the_output_alone(lockstep):
    source = phc_text(cyclic(5))
    runs = [["--threads", 1], ["--threads", 3], ["--seed", 7]]
    assert len({solve(lockstep, source, *options).data for options in runs}) == 1


def test_device_rounds_and_host_tracker_agree(lockstep):
    source = phc_text(katsura(10))
    assert solve(lockstep, source).data == solve(lockstep, source, "--disable", "compiler").data


@pytest.mark.parametrize(
    ("declaration", "options", "paths"),
    [
        ("", [], 3),
        ("", ["--method", "total-degree"], 8),
        ("group l, x;\ngroup y, z;\n", ["--method", "multihomogeneous"], 9),  # (2a+b)(a+b)^3
    ],
)
def test_every_start_system_finds_the_eigenvalues(lockstep, declaration, options, paths):
    result = solve(lockstep, EIGENPROBLEM + declaration, *options)
    assert result.summary["paths"] == paths
    eigenvalues = [float(row["l_re"]) for row in result.rows]
    assert eigenvalues == pytest.approx([3 - 3**0.5, 3, 3 + 3**0.5], rel=1e-15)


def test_exclusions_drop_regular_singular_and_nonisolated_ends(lockstep):
    source = """variables x, y;
    equation (x - y)*(x - 1)*(x - 2)^2*(x - 3);
    equation (x - y)*(y - 7);
    exclude x = y;
    exclude x = 2;
    exclude x = 3 and y = 7;
    exclude x = 1 and y = 8;
    """
    assert [(row["x_re"], row["y_re"]) for row in solve(lockstep, source).rows] == [("1", "7")]


@pytest.mark.quick
@pytest.mark.parametrize("power", [1, 3])
def test_digits_of_regular_and_singular_roots(lockstep, power):
    source = f"variables x, y; parameters k; equation (x^2 - k)^{power}; equation 1e30*y*x - 1;"
    rows = solve(lockstep, source, "--set", "k=2/3", "--digits", 80).rows
    assert [row["multiplicity"] for row in rows] == [str(power)] * 2
    with localcontext(prec=100):
        for row in rows:
            x = (Decimal(2) / 3).sqrt().copy_sign(Decimal(row["x_re"]))
            assert abs(Decimal(row["x_re"]) / x - 1) < Decimal("1e-79")
            assert abs(Decimal(row["y_re"]) * x * 10**30 - 1) < Decimal("1e-79")
            assert Decimal(row["x_im"]) == 0


def test_digits_read_a_table_as_decimals(lockstep):
    table = lockstep.write("k.csv", "k\n0.1\n")
    source = "variables x; parameters k; equation 3*x - k;"
    (row,) = solve(lockstep, source, "--params", table, "--digits", 40).rows
    assert Decimal(row["x_re"]) == Decimal("0.0" + "3" * 40)


def test_a_dense_polynomial_of_high_degree(lockstep):
    coefficients = np.random.default_rng(1).integers(1, 100, 401)
    terms = " + ".join(f"{c}*x^{k}" for k, c in enumerate(coefficients[::-1]))
    rows = lockstep("solve", "-", "--strict", input=f"variables x; equation {terms};").rows
    found = np.array([complex(float(row["x_re"]), float(row["x_im"])) for row in rows])
    assert len(found) == 400
    assert abs(found[:, None] - np.roots(coefficients)).min(axis=0).max() < 1e-9
