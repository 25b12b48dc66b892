"""Limits, derivatives and following, in the command and in generated solvers."""

import csv
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from test_ahead import STRICT, run
from test_following import ARM, CUBIC, FOLD, lines_of
from test_python import CIRCLE


def column(rows, name):
    return np.array([complex(float(r[name + "_re"]), float(r[name + "_im"])) for r in rows])


@pytest.fixture
def circle(lockstep):
    path = lockstep.write("circle.poly", CIRCLE)
    return lambda *words, **more: lockstep("solve", path, *words, **more)


@pytest.mark.quick
def test_derivatives_are_columns(lockstep, circle, device):
    sweep = "--set", "r=5/2", "--grid", "k=-3:4:300", "--jacobian", "--device", device
    done = circle(*sweep)
    x, y = column(done.rows, "x"), column(done.rows, "y")
    exact = {"dx/dr": 2.5 * x, "dx/dk": -y, "dy/dr": -2.5 * y, "dy/dk": x}
    circle(*sweep, "-o", "roots.npy")
    table = np.load(lockstep.folder / "roots.npy")
    for name, value in exact.items():
        np.testing.assert_allclose(column(done.rows, name), value / (x * x - y * y), 1e-11)
        assert (table[name] == column(done.rows, name)).all()
    assert circle(*sweep, "--chunk", 7, "--threads", 1).data == done.data
    (double, _) = circle("--set", "r=2,k=2", "--jacobian").rows
    assert (double["kind"], double["dx/dr_re"]) == ("singular", "nan")


@pytest.mark.quick
def test_a_root_is_followed_to_its_fold(lockstep, circle):
    sweep = "--set", "r=5", "--grid", "k=0:15:10001", "--follow", "x=4.9,y=0"
    outputs = "--folds", "folds.csv", "--plot", "plot.svg", "--incomplete", "short.csv"
    done = circle(*sweep, *outputs, "--strict", status=3, summary=True)
    k = np.linspace(0, 15, 10001)[:8334]
    assert [int(row["instance"]) for row in done.rows] == [*range(1, 8335)]
    assert (
        abs(column(done.rows, "x") - (np.sqrt(25 + 2 * k) + np.sqrt(25 - 2 * k)) / 2).max() < 1e-12
    )
    assert (
        "after instance 8334 the root meets another at a fold, at k=12.5, x=3.5355" in done.stderr
    )
    assert [done.summary[key] for key in ("instances", "complete_instances")] == [10001, 8334]
    (fold,) = folds = [*csv.DictReader((lockstep.folder / "folds.csv").open())]
    assert (fold["instance"], fold["real"]) == ("8334", "1")
    assert [column(folds, name)[0] for name in "ky"] == pytest.approx([12.5, 12.5**0.5], 1e-12)
    assert len(lines_of(ElementTree.parse(lockstep.folder / "plot.svg").getroot())) == 2
    assert (lockstep.folder / "short.csv").read_text().split()[1:3] == ["8335", "8336"]


def test_a_planar_root_needs_no_conjugate(lockstep):
    text = "planar variables z; planar parameters w; equation z*z' = 4, (z - w)*(z' - w') = 1;"
    path = lockstep.write("circles.poly", text)
    rows = lockstep("solve", path, "--grid", "w=2:2.9:4", "--follow", "z=1.7-I").rows
    w = np.linspace(2, 2.9, 4)
    exact = 2 * np.exp(-1j * np.arccos((w * w + 3) / (4 * w)))
    assert column(rows, "z") == pytest.approx(exact, 1e-12)
    assert column(rows, "z'") == pytest.approx(exact.conj(), 1e-12)


@pytest.mark.quick
def test_branches_do_not_depend_on_the_chunks(lockstep, device):
    sweep = "solve", lockstep.write("cubic.poly", CUBIC), "--grid", "a=-1:1:500", "--branches"
    sweep += "--device", device
    done = lockstep(*sweep, "--folds", "folds.csv", "--plot", "a.svg")
    assert lockstep(*sweep, "--chunk", 7, "--plot", "b.svg").data == done.data
    assert (lockstep.folder / "a.svg").read_text() == (lockstep.folder / "b.svg").read_text()
    real = [row for row in done.rows if row["real"] == "1"]
    pieces = np.digitize(column(real, "x").real, [-(3**-0.5), 3**-0.5])
    assert len({(row["branch"], piece) for row, piece in zip(real, pieces)}) == 3
    folds = [*csv.DictReader((lockstep.folder / "folds.csv").open())]
    assert column(folds, "a") == pytest.approx([-FOLD, FOLD]) and "passes 2 folds" in done.stderr
    lockstep(*sweep, "-o", "roots.npy")
    numbers = np.load(lockstep.folder / "roots.npy")["branch"]
    assert numbers.tolist() == [int(row["branch"]) for row in done.rows]


@pytest.mark.quick
@pytest.mark.parametrize(
    ("table", "more"),
    [
        ("r,k\n,\n5,12\n,\n\n  \n,\n13,60\n,\n", []),
        ('r\n""\n5\n""\n\n  \n""\n13\n', ["--set", "k=12"]),
    ],
)
def test_a_row_of_empty_cells_keeps_its_place(lockstep, circle, table, more):
    done = circle(
        "--params",
        lockstep.write("rows.csv", table),
        "--skip-nonfinite",
        "--counts",
        *more,
        summary=True,
    )
    assert [row["roots"] for row in done.rows] == ["0", "4", "0", "0", "4"]
    assert done.summary["left_out"]["skipped"] == 3


def test_limits_are_counted(lockstep, circle, device):
    lockstep.write("rows.csv", "r,k\n5,12\n5,\n1,2\nNaN,1\n#N/A,-inf\n13,60\n2,2.0000000001\n")
    rows = "--params", "rows.csv", "--device", device
    assert "rows.csv:3" in circle(*rows, status=2).stderr
    limits = *rows, "--skip-nonfinite", "--positive", "--bounds", "x=:10", "--real-tolerance", 1e-4
    done = circle(*limits, summary=True)
    assert [row["instance"] for row in done.rows] == ["1", "1", "6", "7", "7"]
    left = {"not_real": 4, "out_of_bounds": 7, "skipped": 3, "over_budget": 0, "nearly_real": 2}
    assert done.summary["left_out"] == left
    assert [done.summary[key] for key in ("roots", "complete_instances", "failed")] == [5, 4, 3]
    assert "Left out: 4 roots not real, 7 roots out of bounds, 3 instances not" in done.stderr
    assert "3 of 7 instances were skipped" in done.stderr and "may be missing" not in done.stderr
    counts = circle(*limits, "--counts", "--chunk", 2).rows
    assert [(r["roots"], r["left_out"], r["failed"]) for r in counts[:3]] == [
        ("2", "2", "0"),
        ("0", "0", "1"),
        ("0", "4", "0"),
    ]
    tolerant = circle("--set", "r=2,k=2.0000000001", "--counts", "--real-tolerance", 1e-4).rows
    assert tolerant[0]["real"] == "4" and "left_out" not in tolerant[0]
    np.save(lockstep.folder / "rows.npy", [[5, np.nan], [5, 12]])
    done = circle("--params", "rows.npy", "--skip-nonfinite", "--budget", 4, summary=True)
    assert [done.summary["left_out"][key] for key in ("skipped", "over_budget")] == [1, 1]
    lockstep.write("rows.csv", "r,k\n5,12\n5,twelve\n")
    assert "twelve" in circle(*rows, "--skip-nonfinite", status=2).stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--set r=5,k=1 --branches", "needs one path"),
        ("--grid r=1:2:3,k=1:2:3 --plot a.svg", "needs one path"),
        ("--set r=5 --grid k=0:1:3 --follow x=5", "no value for y"),
        ("--set r=5 --grid k=0:1:3 --follow x=0.1,y=0", "not close to one regular root"),
        ("--set r=5 --grid k=0:1:3 --follow x=5,y=0 --positive", "options for measured data"),
        ("--set r=5 --grid k=0:1:3 --follow x=5,y=0 --digits 30", "neither --digits"),
        ("--set r=5 --grid k=0:1:3 --branches --resume -o a.csv", "neither resumed nor shared"),
        ("--set r=5 --grid k=0:1:3 --plot a.svg --plot-unknowns z", "there is no 'z'"),
        ("--set r=5 --grid k=0:1:3 --plot-against k", "go with --plot"),
        ("--set r=5,k=sqrt(2) --jacobian", "give a number or a fraction"),
        ("--set r=5,k=1 --jacobian --counts", "prints no roots"),
        ("--set r=5,k=1 --jacobian --format phc", "must be csv or npy"),
        ("--set r=5,k=1 --bounds x=1", "LEAST:MOST"),
        ("--set r=5,k=1 --bounds x=2:1", "no number is within the bounds of x"),
    ],
)
def test_what_makes_no_sense_is_refused(circle, words, message):
    done = circle(*words.split(), status=2)
    assert message in done.stderr and not done.data


# Prints the counts of a solve within limits, its one root with derivatives, and a followed root.
EMBEDDING = r"""
#include "arm.h"
#include <math.h>
#include <stdio.h>
int main(void) {
    const arm_complex rows[3][2] = {{{3, 0}, {2, 0}}, {{NAN, 0}, {1, 0}}, {{9, 0}, {0, 0}}};
    const arm_interval bounds[] = {{-INFINITY, INFINITY}, {-360, -180}};
    const arm_solve_limits limits = {.bounds = bounds, .skip_nonfinite = true};
    arm_outcome outcomes[3];
    arm_root roots[3][ARM_SLOTS];
    arm_complex values[3][ARM_SLOTS][2], jacobians[3][ARM_SLOTS][4];
    const arm_batch batch = {3, false, *rows, outcomes, *roots, **values, NULL};
    arm_solver *solver;
    arm_left_out left, starved;
    if (arm_create(&solver, NULL) ||
        arm_solve_within(solver, &batch, &(arm_solve_limits){.budget = 2}, &starved) ||
        arm_solve_within(solver, &batch, &limits, &left) ||
        arm_differentiate(solver, &batch, **jacobians))
        return 1;
    printf("%d %d %d %d %u\n", (int)starved.over_budget, (int)left.not_real,
           (int)left.out_of_bounds, (int)left.skipped, outcomes[0].roots);
    const int slot = roots[0][1].found;
    printf("%.17g %.17g", values[0][slot][0].re, values[0][slot][1].re);
    for (int k = 0; k < 4; k++)
        printf(" %.17g", jacobians[0][slot][k].re);
    const arm_complex path[3][2] = {{{3, 0}, {2, 0}}, {{-2, 0}, {3, 0}}, {{-2, 0}, {9, 0}}};
    arm_root found[3];
    arm_complex along[3][2], last[2];
    arm_stop stop;
    const arm_following following = {1, 3, *path, values[0][slot], found, *along, &stop, last};
    if (arm_follow(solver, &following))
        return 1;
    printf("\n%.17g %.17g %d %d %.17g %.17g\n", along[1][0].re, along[1][1].re, (int)stop.rows,
           stop.ending == ARM_ENDING_FOLD, 3 + 6 * stop.share, last[1].re);
    arm_free(solver);
}
"""


def test_a_generated_solver_does_the_same(lockstep, device):
    folder = lockstep.folder
    lockstep("compile", lockstep.write("arm.poly", ARM), "-o", ".")
    main = lockstep.write("main.c", EMBEDDING)
    if device == "gpu" and not shutil.which("nvcc"):
        pytest.skip("no nvcc")
    if device == "gpu":
        run("nvcc", "-arch=native", main, folder / "arm.cu", "-o", folder / "a")
    else:
        run("cc", "-O1", *STRICT, main, folder / "arm.c", "-lm", "-pthread", "-o", folder / "a")
    counts, root, followed = (
        np.array(line.split(), float) for line in run(folder / "a").stdout.splitlines()
    )
    assert counts.tolist() == [3, 2, 1, 1, 1]
    forward = np.radians([[-2, -2], [3, 0]])  # the tip's derivatives by the angles, at 0 and 90
    assert root == pytest.approx([0, 90, *np.linalg.inv(forward).ravel()], abs=1e-11)
    assert followed == pytest.approx([90, 90, 2, 1, 21**0.5, 0], abs=1e-9)
