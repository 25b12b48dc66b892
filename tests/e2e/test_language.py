"""The shortest way to write a synthesis problem, against the shipped one."""

import pytest
from conftest import ROOT

PLAIN = """
task 5 positions (angle, x, y);
planar variables O, A, B, C;
for j in 2..5 {
  parameter T[j] = exp(I * radians(angle[j] - angle[1]));
  planar parameter P[j] = (x[j] - x[1]) + I * (y[j] - y[1]);
  equation (P[j] + T[j]*A - O) * (P[j]' + A'/T[j] - O') = (A - O) * (A' - O');
  equation (P[j] + T[j]*B - C) * (P[j]' + B'/T[j] - C') = (B - C) * (B' - C');
}
exclude O = C and A = B;
symmetry (O, A) <-> (C, B);
linkage { ground O, C; link O, A; link C, B; link A, B carries task; drivers O, C; }
"""


def by_driver(result):
    """Each row's driving pivot and moving pivot, and its verdict, whichever crank is called OA."""
    rows = []
    for row in result.rows:
        crank = "OA" if row["driver"] == "O" else "CB"
        rows.append(([float(row[f"{j}_{axis}"]) for j in crank for axis in "xy"], row["defect"]))
    return sorted(rows)


def test_a_linkage_without_frame_or_moves_follows_the_poses(lockstep):
    job = [ROOT / "problems" / "steering.csv", "--tasks", 1, "--list", "physical"]
    expected = by_driver(lockstep("synth", "fourbar", *job))
    found = by_driver(lockstep("synth", lockstep.write("plain.poly", PLAIN), *job))
    assert len(expected) == 2
    assert found == [(pytest.approx(pivots, rel=1e-8), defect) for pivots, defect in expected]
