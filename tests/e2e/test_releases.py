"""Programs written against earlier releases keep working, and what those stored opens whole.

The files are in tests/releases. The tests of programs and stored files also pass with the release
that made them.
"""

import csv
import hashlib
import io
import json
import re
import shlex
import shutil
import signal
import sys

import numpy as np
import pytest
from conftest import ROOT
from test_long_runs import mpirun

RELEASES = ROOT / "tests" / "releases"
sys.path.append(str(RELEASES))
import pin  # noqa: E402

FIRST = RELEASES / "0.1.0"
PROGRAMS = FIRST / "programs"
EVERY_RELEASE = pytest.mark.parametrize(
    "release", sorted(path.parent.name for path in RELEASES.glob("*/runs.json"))
)
RUNS = {
    f"{path.parent.name}-{name}": (path.parent, name, run)
    for path in sorted(RELEASES.glob("*/runs.json"))
    for name, run in json.loads(path.read_text()).items()
}
# What a run found, as against how much work it took.
FINDINGS = ["instances", "complete_instances", "resumed_instances", "roots"]
FINDINGS += ["physical", "effective", "losses", "nearest_misses"]
STRICT_C = ["cc", "-std=c11", "-Wall", "-Wextra", "-Werror"]


def roughly(value):
    return pytest.approx(value, rel=1e-6, abs=1e-6) if isinstance(value, float | complex) else value


def assert_holds(found, kept, place=""):
    """Whatever JSON `kept` has, `found` has too, up to rounding. It may have more fields."""
    if isinstance(kept, dict):
        for key, value in kept.items():
            assert key in found, f"{place}/{key}"
            assert_holds(found[key], value, f"{place}/{key}")
    elif isinstance(kept, list):
        assert len(found) == len(kept), place
        for index, value in enumerate(kept):
            assert_holds(found[index], value, f"{place}/{index}")
    else:
        assert found == roughly(kept), place


def cell_of(text):
    try:
        return float(text)
    except ValueError:
        return text


def table_of(data):
    """The column names and rows of CSV or .npy bytes."""
    if data.startswith(b"\x93NUMPY"):
        array = np.load(io.BytesIO(data))
        return list(array.dtype.names), [list(row) for row in array.tolist()]
    names, *rows = csv.reader(io.StringIO(data.decode()))
    return names, [list(map(cell_of, row)) for row in rows]


def assert_same_table(found, kept):
    """Instances come in order, but rounding may change the order of one instance's rows."""
    (names, rows), (kept_names, kept_rows) = table_of(found), table_of(kept)
    assert names == kept_names
    assert [row[0] for row in rows] == [row[0] for row in kept_rows]
    for row in kept_rows:
        rows.remove([roughly(cell) for cell in row])


def assert_circle_roots(found, r, k):
    total, gap = np.sqrt(complex(r * r + 2 * k)), np.sqrt(complex(r * r - 2 * k))
    exact = [[(s + d) / 2, (s - d) / 2] for s in (total, -total) for d in (gap, -gap)]
    assert len(found) == 4
    assert all(np.abs(np.subtract(found, root)).max(axis=1).min() < 1e-9 for root in exact)


def roots_in(rows):
    return [[complex(float(row[f"{v}_re"]), float(row[f"{v}_im"])) for v in "xy"] for row in rows]


# ---- Programs ----


def without_comments(path):
    return re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.S)


def test_the_c_program_makes_every_call():
    calls = re.findall(r"^LOCKSTEP_API[^(]*?(\w+)\(", (PROGRAMS / "lockstep.h").read_text(), re.M)
    made = re.findall(r"\b(lockstep_\w+)\(", without_comments(PROGRAMS / "every_call.c"))
    assert len(calls) == 41 and set(calls) == set(made)


def test_structures_and_constants_keep_their_definitions(installed):
    def definitions(path):
        found = re.findall(r"(?:struct|enum) \w* ?\{.*?\}", without_comments(path), re.S)
        return ["".join(text.split()) for text in found]

    current = definitions(installed.prefix / "include" / "lockstep.h")
    for kept in definitions(PROGRAMS / "lockstep.h"):
        # An enumeration may gain members at its end.
        longer = kept.startswith("enum") and any(d.startswith(f"{kept[:-1]},") for d in current)
        assert kept in current or longer, kept


@pytest.mark.parametrize("header", ["kept", "current"])
def test_the_c_program_runs(installed, tmp_path, header):
    pin.lay_out(FIRST, tmp_path)
    include = PROGRAMS if header == "kept" else installed.prefix / "include"
    # This is the name under which 0.1.0's binaries look for the library.
    library = [f"-L{installed.libraries}", "-l:liblockstep.so.0.1", "-lm"]
    installed.run(*STRICT_C, f"-I{include}", PROGRAMS / "every_call.c", *library, cwd=tmp_path)
    assert "[liblockstep.so.0.1]" in installed.run("readelf", "-d", "a.out", cwd=tmp_path).stdout
    assert installed.run("./a.out", cwd=tmp_path).stdout == "all is well\n"


def test_the_python_program_runs(installed, tmp_path):
    pin.lay_out(FIRST, tmp_path)
    done = installed.run(sys.executable, PROGRAMS / "every_name.py", cwd=tmp_path)
    assert done.stdout == "all is well\n"


def test_a_generated_solver_keeps_its_interface(lockstep, installed, tmp_path):
    lockstep("compile", FIRST / "inputs" / "circle.poly", "-o", "new")
    installed.run("cc", "-c", "new/circle.c", cwd=tmp_path)
    for include in PROGRAMS, "new":
        sources = [PROGRAMS / "embedded.c", "circle.o", "-lm", "-pthread"]
        installed.run(*STRICT_C, f"-I{include}", *sources, cwd=tmp_path)
        assert installed.run("./a.out", cwd=tmp_path).stdout == "all is well\n"


def test_every_command_keeps_its_options(lockstep):
    for command, options in json.loads((FIRST / "interface.json").read_text())["options"].items():
        assert set(options) <= set(pin.options_in(lockstep(command, "--help").stdout))


# ---- Stored files ----


@pytest.mark.parametrize("system", ["circle.bundle", "circle.poly --start circle.start"])
@EVERY_RELEASE
def test_bundles_and_start_files_load(lockstep, device, release, system):
    pin.lay_out(RELEASES / release, lockstep.folder)
    result = lockstep("solve", *system.split(), "--set", "r=2+I,k=3", "--device", device)
    assert_circle_roots(roots_in(result.rows), 2 + 1j, 3)
    assert "start roots, by" not in result.stderr  # no search was needed


def test_a_design_keeps_every_field(lockstep):
    pin.lay_out(FIRST, lockstep.folder)
    lockstep("synth", "fourbar", "exact.csv", "--tasks", 1, "--unit", "mm", "--json", "design.json")
    found, kept = (json.loads((at / "design.json").read_text()) for at in (lockstep.folder, FIRST))
    assert_holds(found, kept)
    # The task was made from this four-bar.
    lengths = [link["lengths"][0]["length"] for link in found["links"]]
    assert lengths == pytest.approx([4, 1, 3, 3.5])


def test_systems_keep_the_text_that_checkpoints_know_them_by(lockstep):
    """A checkpoint of format 2 holds a hash of its system as printed, comments included. Before a
    shipped problem or the printer may change, the reader of that format needs 0.1.0's text."""
    pin.lay_out(FIRST, lockstep.folder)
    for name, digest in json.loads((FIRST / "interface.json").read_text())["problems"].items():
        assert hashlib.sha256(lockstep("convert", name).data).hexdigest() == digest, name


# ---- Checkpoints ----


class Interrupted:
    """A kept checkpoint, put back where its run left it."""

    def __init__(self, lockstep, key):
        release, name, run = RUNS[key]
        self.lockstep, self.kept = lockstep, release / "checkpoints" / name
        self.folder = lockstep.folder / "out.checkpoint"
        pin.lay_out(release, lockstep.folder)
        shutil.copytree(self.kept / "out.checkpoint", self.folder)
        self.words = [*shlex.split(run["command"]), "-o", "out", "--resume"]
        self.input = pin.standard_input(run, lockstep.folder)

    def resume(self, *more, **settings):
        return self.lockstep(*self.words, *more, input=self.input, **settings)

    def finish(self):
        """Returns what the run found, and what it should have."""
        result = self.resume("--incomplete", "incomplete.csv", summary=True)
        output = (self.lockstep.folder / "out").read_bytes()
        assert_same_table(output, (self.kept / "finished").read_bytes())
        written = (self.kept / "out.checkpoint" / "lockstep.output").read_bytes()
        heading = written.index(b"\n")  # that of .npy gets the number of rows at the end
        assert output[heading : len(written)] == written[heading:]
        incomplete = (self.lockstep.folder / "incomplete.csv").read_text()
        assert incomplete == (self.kept / "incomplete.csv").read_text()
        assert not self.folder.exists()
        kept = json.loads((self.kept / "summary.json").read_text())
        return result.summary, {key: kept[key] for key in FINDINGS if key in kept}


@pytest.mark.parametrize("key", [key for key in RUNS if not key.endswith("start")])
def test_a_checkpoint_resumes(lockstep, key):
    found, kept = Interrupted(lockstep, key).finish()
    assert 0 < kept["resumed_instances"] < kept["instances"]
    assert_holds(found, kept)


@pytest.mark.parametrize("key", [key for key in RUNS if key.endswith("start")])
def test_a_search_for_start_roots_resumes(lockstep, key):
    run = Interrupted(lockstep, key)
    said = run.resume(env={"LOCKSTEP_CACHE": "cache"}).stderr
    assert "no checkpoint" not in said
    assert "begins again" in said or f" {key.split('-')[0]}\n" in lockstep("--version").stdout
    block = (lockstep.folder / "out").read_text().replace("*I", "j").replace(" ", "")
    r, k, *values = map(complex, re.findall(r"=(.*?j)", block))
    assert_circle_roots(np.reshape(values, (-1, 2)), r, k)
    assert not run.folder.exists()


@pytest.mark.parametrize("name", ["solve-table", "synth-zones", "synth-misses", "synth-list"])
def test_a_checkpoint_of_format_2_survives_more_interruptions(lockstep, inject, name):
    run = Interrupted(lockstep, f"0.1.0-{name}")
    state = run.folder / "lockstep.state"
    assert state.read_bytes()[16] == 2
    # The first save only changes the format. The other follows new work.
    for save in 1, 2:
        faults = inject(SIGNAL_AT_SAVE=f"{save}:{signal.SIGKILL:d}")
        run.resume("--checkpoint-every", 0, "--threads", 1, env=faults, status=-signal.SIGKILL)
        assert state.read_bytes()[16] == 3
    found, kept = run.finish()
    assert found["resumed_instances"] >= kept.pop("resumed_instances")
    assert_holds(found, kept)


@pytest.mark.parametrize("name", ["state", "candidates"])
def test_a_damaged_checkpoint_of_format_2_is_refused(lockstep, name):
    run = Interrupted(lockstep, "0.1.0-synth-misses")
    path = run.folder / f"lockstep.{name}"
    data = path.read_bytes()
    path.write_bytes(data[:40] + b"damage" + data[46:])
    assert "damaged" in run.resume(status=2).stderr
    path.write_bytes(data)
    assert_holds(*run.finish())


def test_finished_rows_are_kept_and_not_solved_again(lockstep):
    run = Interrupted(lockstep, "0.1.0-solve-table")
    rows = run.folder / "lockstep.output"
    marked = rows.read_bytes().replace(b"regular", b"REGULAR")
    rows.write_bytes(marked)
    assert "could lack a root" in run.resume().stderr
    output = (lockstep.folder / "out").read_bytes()
    assert b"REGULAR" in marked and output.startswith(marked)
    _, table = table_of((lockstep.folder / "table.csv").read_bytes())
    found = list(csv.DictReader(io.StringIO(output.decode())))
    for number, (r, k) in enumerate(table, 1):
        assert_circle_roots(roots_in(row for row in found if row["instance"] == str(number)), r, k)


@EVERY_RELEASE
@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("solve-table", ["--seed", 1]),
        ("solve-table", ["--real"]),
        ("solve-table", ("table.csv", "1,-2", "1,-3")),
        ("solve-table", ("circle.poly", "x*y", "2*x*y")),
        ("solve-bertini", ("bertini/final_parameters", "12", "13")),
        ("synth-constraints", ["--avoid", "circle 9,9,1"]),
        ("synth-constraints", ("constraints.txt", "0.05", "0.06")),
        ("synth-constraints", ("zones.csv", "0.5", "0.4")),
        ("start", ["--expect", 4]),
    ],
)
def test_another_job_is_refused(lockstep, release, name, change):
    run = Interrupted(lockstep, f"{release}-{name}")
    if isinstance(change, tuple):
        file, old, new = change
        lockstep.write(file, (lockstep.folder / file).read_text().replace(old, new))
        change = []
    assert "another job" in run.resume(*change, status=2).stderr
    for path in (run.kept / "out.checkpoint").iterdir():
        assert (run.folder / path.name).read_bytes() == path.read_bytes()


@pytest.mark.parametrize("name", ["synth-constraints", "synth-list"])
def test_every_rank_keeps_the_columns_and_rules_of_the_first_release(lockstep, name):
    run = Interrupted(lockstep, f"0.1.0-{name}")
    done = mpirun(lockstep, 3, *run.words, "--json", "design.json", "--report", "report.html")
    assert done.returncode == 0 and "keeps that one's columns and rules" in done.stderr, done.stderr
    assert_same_table((lockstep.folder / "out").read_bytes(), (run.kept / "finished").read_bytes())
