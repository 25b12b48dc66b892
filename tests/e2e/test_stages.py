"""Systems whose equations fall into stages, against nested closed forms and the whole system."""

import numpy as np
import pytest

# Three stages, written out of order. The second always has the root y = x, which is left out.
NESTED = """
variables z, y, x; parameters a, b, c, d, k;
equation k*z^2 + (x + y)*z + d;
equation y^4 + c*y^2 + a*y = x^4 + c*x^2 + a*x;
equation x^5 + a*x + b;
exclude y = x;
"""
ROWS = 4000  # enough paths for stages to be tried
SPECIAL = {
    "a double root in the first stage": ((-5, 4, 1, 1, 1), 3 * 3 * 2),
    "a root that meets the exclusion": ((-6, 5, 1, 2, 3), 5 * 3 * 2 - 2),
    "half the last stage at infinity": ((1, 2, 3, 4, 0), 5 * 3),
}


def nested_roots(a, b, c, d, k):
    return np.array(
        [
            (z, y, x)
            for x in np.roots([1, 0, 0, 0, a, b])
            for y in np.roots([1, x, x**2 + c, x**3 + c * x + a])
            for z in np.roots([k, x + y, d])
        ]
    )


def test_check_shows_the_stages(lockstep):
    report = lockstep("check", "-", input=NESTED).stdout
    assert "stages: 3, with 50 paths" in report
    assert "stage 1: 1 unknown (x), 5 paths to 5 roots\n" in report
    assert "stage 2: 1 unknown (y), 3 paths to 3 roots, for each of 5 earlier roots" in report
    assert "stage 3: 1 unknown (z), 2 paths to 2 roots, for each of 15 earlier roots" in report
    assert "stage" not in lockstep("check", "-", "--disable", "blocks", input=NESTED).stdout
    assert "stage" not in lockstep("check", "fourbar-pivots-path").stdout


def test_stages_find_the_nested_roots(lockstep, device):
    rows = np.random.default_rng(0).uniform(-3, 3, (ROWS, 5))
    places = range(7, ROWS, ROWS // len(SPECIAL))
    for place, (row, _) in zip(places, SPECIAL.values(), strict=True):
        rows[place] = row
    lockstep.write("nested.poly", NESTED)
    np.savetxt(lockstep.folder / "p.csv", rows, "%.17g", ",", header="a,b,c,d,k", comments="")
    options = ("--params", "p.csv", "--device", device, "--strict", "-o", "roots.csv")
    result = lockstep("solve", "nested.poly", *options, summary=True)
    assert "solved in 3 stages" in result.stderr
    assert result.summary["paths"] == 50 * ROWS
    table = np.genfromtxt(lockstep.folder / "roots.csv", None, delimiter=",", names=True)
    table = table[table["kind"] == "regular"]
    counts = np.full(ROWS, 30)
    counts[list(places)] = [count for _, count in SPECIAL.values()]
    assert np.array_equal(np.bincount(table["instance"] - 1), counts)
    for row in [*range(0, ROWS, 20), *places]:
        own = table[table["instance"] == row + 1]
        found = np.array([own[f"{v}_re"] + 1j * own[f"{v}_im"] for v in "zyx"]).T
        exact = nested_roots(*rows[row])
        gaps = (np.abs(found[:, None] - exact) / (1 + np.abs(exact))).max(axis=2)
        assert gaps.min(axis=1).max() < 1e-9
        assert len(set(gaps.argmin(axis=1))) == len(found)


TIMED = """input,x,y,x_tol,y_tol
0,8,24,40,40
60,45,-58,40,40
120,191,-12,40,40
180,97,152,40,40
240,-27,30,40,40
"""


def test_a_dyad_and_its_follower_give_the_whole_systems_linkages(lockstep, device):
    lockstep.write("task.csv", TIMED)
    command = ("synth", "fourbar-timed-path", "task.csv", "--tasks", 8400, "--device", device)
    command += ("--list", "effective", "--strict")
    staged, whole = lockstep(*command), lockstep(*command, "--disable", "blocks")
    assert "solved in 2 stages" in staged.stderr and "stages" not in whole.stderr

    def linkages(rows):
        names = ["task", *(f"{joint}_{axis}" for joint in "BCOA" for axis in "xy")]
        return np.array(sorted([float(row[name]) for name in names] for row in rows))

    assert len(whole.rows) > 1000
    assert linkages(staged.rows) == pytest.approx(linkages(whole.rows), rel=1e-7, abs=1e-6)
    assert lockstep(*command, "--threads", 2, "--chunk", 1111).stdout == staged.stdout


def test_the_stages_compile_for_a_gpu(lockstep, nvrtc):
    result = lockstep("check", "-", "--arch", "sm_90", input=NESTED)
    assert all(f"extend (stage{k}):" in result.stdout for k in (1, 2, 3))
