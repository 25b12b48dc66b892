"""The command line, sweeps and output formats, on systems whose roots have a closed form."""

import ast
import io
import itertools
import os
import pty
import re
import shutil
import subprocess
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

SQUARE = "variables x, y; parameters a, b; equation x^2 - a; equation y - b*x;"
COMMANDS = [
    "analyze",
    "solve",
    "synth",
    "check",
    "start",
    "convert",
    "list",
    "example",
    "topologies",
    "design",
]


@pytest.fixture
def square(lockstep):
    return lockstep.write("square.poly", SQUARE)


def value(row, name):
    return complex(float(row[f"{name}_re"]), float(row[f"{name}_im"]))


@pytest.mark.quick
@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_in_the_manual(lockstep, command):
    assert command in lockstep("--help").stdout
    page = lockstep(command, "--help").stdout
    assert page == lockstep("help", command).stdout
    docs = Path(__file__).parents[2] / "docs"
    manual = "".join(path.read_text() for path in docs.glob("*.md"))
    options = set(re.findall(r"^  (?:-\w, )?(--[a-z-]+)", page, re.M))
    assert options
    assert not {name for name in options if not re.search(name + r"(?![a-z-])", manual)}


@pytest.mark.quick
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Usage"),
        ("slove", "Did you mean solve?"),
        ("solve", "needs SYSTEM"),
        ("solve square.poly extra", "'extra' is one argument too many"),
        ("solve square.poly --thread 2", "Did you mean --threads?"),
        ("solve square.poly --threads", "needs a value"),
        ("solve square.poly --threads 0", "at least 1"),
        ("solve square.poly --threads 1.5", "whole number"),
        ("solve square.poly --seed -1", "at least 0"),
        ("solve square.poly --device tpu", "auto|gpu|cpu"),
        ("solve square.poly --real=1", "takes no value"),
        ("solve square.poly", "no value for a, b"),
        ("solve square.poly --grid a=0:1:2", "no value for b"),
        ("solve square.poly --grid a=0:1,b=1", "FROM:TO:COUNT"),
        ("solve square.poly --grid a=0:1:0.1,b=1", "whole number"),
        ("solve square.poly --grid a=0:1:2,c=1", "no 'c'"),
        ("solve square.poly --grid a=0:1:2,b=1 --set a=1", "a is given twice"),
        ("solve square.poly --grid a=0:1:1e9,b=0:1:1e9", "limit"),
        ("solve square.poly --params absent.csv", "absent.csv"),
        ("solve square.poly --params .", "directory"),
        ("solve square.poly --set a=1,b=1 --disable magic", "'magic'"),
        ("solve square.poly --set a=1,b=1 --counts --format phc", "csv or npy"),
        ("solve square.poly --set a=1,b=1 --digits 30 -o r.npy", "text format"),
        ("solve square.poly --set a=1,b=1 --resume", "-o FILE"),
        ("solve square.poly --set a=1,b=1 -o absent/r.csv", "absent"),
        ("solve square.poly --set a=1,b=1 -o .", "folder"),
        ("solve square.poly --set a=1,b=1 -o square.poly", "an input"),
        ("solve square.poly --set a=1,b=1 -o r --summary ./r", "both name"),
        ("synth square.poly task.csv", "not a synthesis problem"),
        ("synth fourbar textbook.csv", "lockstep example textbook.csv"),
        ("example absent", "no shipped file"),
    ],
)
def test_bad_usage(lockstep, square, arguments, message):
    result = lockstep(*arguments.split(), status=2)
    assert message in result.stderr
    assert not result.data
    assert list(lockstep.folder.iterdir()) == [square]


@pytest.mark.quick
def test_shipped_files_can_be_listed_and_written(lockstep):
    assert {"fourbar", "textbook.csv", "Devices:"} <= set(lockstep("list").stdout.split())
    lockstep("example", "fourbar", "-o", "mine.poly")
    problem = Path(__file__).parents[2] / "problems" / "fourbar.poly"
    assert (lockstep.folder / "mine.poly").read_bytes() == problem.read_bytes()


@pytest.mark.quick
def test_grid_is_in_order_and_saved(lockstep, square):
    arguments = ["solve", square, "--grid", "a=0.5:1:6,b=-1:1+2i:3", "--save-params", "p.csv"]
    result = lockstep(*arguments, summary=True)
    points = list(itertools.product([0.5, 0.6, 0.7, 0.8, 0.9, 1], [-1, 1j, 1 + 2j]))
    saved = np.loadtxt(lockstep.folder / "p.csv", delimiter=",", skiprows=1)
    assert [(row[1], complex(*row[3:])) for row in saved] == points
    assert [int(row["instance"]) for row in result.rows] == [k // 2 + 1 for k in range(36)]
    for row in result.rows:
        a, b = points[int(row["instance"]) - 1]
        assert value(row, "x") ** 2 == pytest.approx(a, rel=1e-12)
        assert value(row, "y") == pytest.approx(b * value(row, "x"), rel=1e-12)
    assert lockstep("solve", square, "--params", "p.csv").data == result.data
    summary = result.summary
    assert (summary["instances"], summary["complete_instances"], summary["roots"]) == (18, 18, 36)
    assert {"compile", "solve", "total"} <= set(summary["seconds"])


def test_file_times_grid(lockstep, square):
    arguments = ["--params", "-", "--grid", "b=1:3:3", "--save-params", "p.npy", "--chunk", 2]
    lockstep("solve", square, *arguments, input="a\n4\n9\n")
    saved = np.load(lockstep.folder / "p.npy")
    assert saved[["a", "b"]].tolist() == list(itertools.product([4, 9], [1, 2, 3]))


@pytest.mark.quick
def test_real_and_counts(lockstep, square):
    sweep = ["solve", square, "--grid", "a=-1:1:2", "--set", "b=3"]
    assert [(row["instance"], row["real"]) for row in lockstep(*sweep, "--real").rows] == [
        ("2", "1")
    ] * 2
    counts = lockstep(*sweep, "--counts").stdout
    assert counts == "instance,roots,real,diverged,failed\n1,2,0,0,0\n2,2,2,0,0\n"
    array = np.load(io.BytesIO(lockstep(*sweep, "--counts", "--format", "npy").data))
    assert array.tolist() == [(1, 2, 0, 0, 0), (2, 2, 2, 0, 0)]


@pytest.mark.quick
def test_npy_holds_the_rows_of_the_csv(lockstep, square):
    sweep = ["solve", square, "--grid", "a=-1:2:50,b=1:2:60"]
    lockstep(*sweep, "-o", "roots.npy")
    array, rows = np.load(lockstep.folder / "roots.npy"), lockstep(*sweep).rows
    assert array.tolist() == [
        (int(r["instance"]), r["kind"].encode(), r["real"] == "1", int(r["multiplicity"]))
        + (float(r["residual"]), value(r, "x"), value(r, "y"))
        for r in rows
    ]
    assert lockstep(*sweep, "--format", "npy").data == (lockstep.folder / "roots.npy").read_bytes()


def test_awkward_names_stay_names(lockstep):
    system = "variables kind, θ, double; equation kind - 1; equation θ - 2; equation double - 3;"
    path = lockstep.write('a "b" *.poly', system)
    array = np.load(io.BytesIO(lockstep("solve", path, "--format", "npy").data))
    assert array[["kind_", "θ", "double"]][0].tolist() == pytest.approx((1, 2, 3))
    assert value(lockstep("solve", path).rows[0], "θ") == pytest.approx(2)


def test_digits(lockstep, square):
    for row in lockstep("solve", square, "--set", "a=1/3,b=1", "--digits", 50).rows:
        assert abs(Fraction(row["x_re"]) ** 2 - Fraction(1, 3)) < Fraction(1, 10**49)


def test_bertini_list(lockstep, square):
    arguments = ["solve", square, "--set", "a=2+I,b=3"]
    count, *numbers = lockstep(*arguments, "--format", "bertini").stdout.split()
    columns = ["x_re", "x_im", "y_re", "y_im"]
    assert count == "2"
    assert numbers == [row[name] for row in lockstep(*arguments).rows for name in columns]


@pytest.mark.skipif(not shutil.which("phc"), reason="PHCpack is not installed")
@pytest.mark.parametrize("digits", [[], ["--digits", 40]])
def test_phc_reads_the_solutions_back(lockstep, digits):
    system = "2\n x^2 + y^2 - 5;\n x*y^2 - 0.00001;\n"
    path = lockstep.write("system", system)
    solutions = lockstep("solve", path, "--format", "phc", *digits).stdout
    lockstep.write("solutions", solutions)
    lockstep.write("both", system + solutions)
    for arguments in (["-x", "solutions", "parsed"], ["-b", "-v", "both", "refined"]):
        subprocess.run(
            ["phc", *arguments], cwd=lockstep.folder, input=b"", capture_output=True, timeout=60
        ).check_returncode()
    parsed = (lockstep.folder / "parsed").read_text().replace("*1j", "j")
    points = ast.literal_eval(re.sub(r"\+ +-", "- ", parsed))
    rows = lockstep("solve", path).rows
    assert len(points) == len(rows) == 6
    for point, row in zip(points, rows, strict=True):
        assert [point["x"], point["y"]] == pytest.approx([value(row, "x"), value(row, "y")], 1e-12)
    assert re.search(r"regular solutions +: 6\b", (lockstep.folder / "refined").read_text())


def test_incomplete_instances_are_listed_and_warned_about(lockstep):
    path = lockstep.write("high.poly", "variables x; parameters a; equation x^9 + x - a;")
    crude = ["--grid", "a=1e3:1e9:20", "--steps", 1, "--corrections", 1, "--rounds", 1]
    crude += ["--disable", "near-start", "--counts"]
    result = lockstep("solve", path, *crude, "--incomplete", "left.csv", summary=True)
    short = [row["instance"] for row in result.rows if int(row["roots"]) < 9]
    assert short
    assert (lockstep.folder / "left.csv").read_text().split() == ["instance", *short]
    assert result.summary["complete_instances"] == 20 - len(short)
    strict = lockstep("solve", path, *crude, "--strict", "--quiet", status=3)
    assert strict.data == result.data
    assert "incomplete" in strict.stderr


def test_progress_is_drawn_only_on_a_terminal(lockstep, square):
    arguments = ["solve", square, "--grid", "a=1:2:100,b=1:2:100", "--counts"]
    assert "\r" not in lockstep(*arguments).stderr
    ours, theirs = pty.openpty()
    environment = {**lockstep.environment, "TERM": "xterm"}
    command = lockstep.command(*arguments)
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=theirs, env=environment, check=True)
    shown = os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)
    assert b"\r\x1b[K" in shown


def test_a_discarded_array_needs_no_scratch_file(lockstep):
    job = ["solve", "-", "--grid", "k=1:2:60000", "--format", "npy", "-o", os.devnull]
    system = "variables x; parameters k; equation x^2 = k;"
    result = lockstep(*job, input=system, env={"TMPDIR": "missing"}, summary=True)
    assert result.summary["roots"] == 120000
