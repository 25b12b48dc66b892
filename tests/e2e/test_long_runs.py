"""Runs that are shared among ranks, interrupted and resumed give the bytes of a plain run."""

import hashlib
import json
import shutil
import signal
import struct
import subprocess

import pytest

SYSTEM = """variables x, y, z; parameters a, b, c;
equation x^2 + y*z - a; equation y^2 + 2*x*z - b; equation z^2 + 3*x*y + x - c;"""
# Where c = 0 it has a root fewer, and a double one.
SMALLER = "variables x; parameters a, b, c; equation c*x^4 + (x - a)^2*(x - b - 3);"
SWEEP = ["solve", "system.poly", "--grid", "a=1:2:30,b=-1:1:20,c=2+i"]
SYNTH = ["synth", "fourbar", "task.csv", "--tasks", 3000]
JOBS = {
    "csv": [*SWEEP, "--chunk", 64],
    "npy": [*SWEEP, "--chunk", 64, "--format", "npy"],
    "smaller": ["solve", "smaller.poly", "--grid", "a=1:2:30,b=-1:1:20,c=0:1:2", "--chunk", 64],
    "best": [*SYNTH, "--chunk", 256],
    "physical": [*SYNTH, "--chunk", 256, "--list", "physical"],
    "start": ["start", "system.poly", "--method", "monodromy"],
}
EAGER = ["-o", "out", "--checkpoint-every", 0]
COUNTS = ["instances", "complete_instances", "paths", "diverged", "failed", "roots"]


@pytest.fixture(autouse=True)
def inputs(lockstep):
    lockstep.write("system.poly", SYSTEM)
    lockstep.write("smaller.poly", SMALLER)
    lockstep("example", "textbook.csv", "-o", "task.csv")


def cold(lockstep, job, name):
    """The search for start roots must not be answered from the cache."""
    return {"LOCKSTEP_CACHE": str(lockstep.folder / name)} if job == "start" else {}


def output(lockstep):
    return (lockstep.folder / "out").read_bytes()


def interrupt(lockstep, inject, arguments, number=signal.SIGKILL, save=2, env=None):
    faults = inject(SIGNAL_AT_SAVE=f"{save}:{int(number)}", **(env or {}))
    return lockstep(*arguments, env=faults, status=-number)


def later_release(lockstep):
    """A copy of the program that calls itself by another version."""
    version = lockstep("--version").data.split()[1]
    program = lockstep.program.read_bytes().replace(version, b"9" + version[1:])
    copy = lockstep.write("later", program)
    copy.chmod(0o755)
    (lockstep.folder / "lockstep-mpi.so").symlink_to(lockstep.program.parent / "lockstep-mpi.so")
    return copy


def mpirun(lockstep, ranks, *arguments, env=None):
    if not shutil.which("mpirun") or not (lockstep.program.parent / "lockstep-mpi.so").exists():
        pytest.skip("built without MPI")
    launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
    launcher += ["--mca", "btl", "self,vader", "--mca", "pml", "ob1", "-n", str(ranks)]
    return subprocess.run(
        launcher + lockstep.command(*arguments),
        cwd=lockstep.folder,
        env={**lockstep.environment, **(env or {})},
        input="",
        capture_output=True,
        text=True,
        timeout=300,
    )


@pytest.mark.quick
@pytest.mark.parametrize("job", ["csv", "smaller", "best", "physical"])
def test_threads_chunks_and_destination_change_nothing(lockstep, device, job):
    arguments = [*JOBS[job], "--device", device]
    plain = lockstep(*arguments, "--threads", 1).data
    lockstep(*arguments, "--threads", 3, "--chunk", 77, "-o", "out")
    assert output(lockstep) == plain
    if device == "gpu":
        assert lockstep(*arguments, "--gpus", "0,0,0").data == plain


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
@pytest.mark.parametrize("job", JOBS)
def test_resuming_finishes_with_the_same_output(lockstep, inject, job, number):
    counted = job != "start"
    plain = lockstep(*JOBS[job], summary=counted, env=cold(lockstep, job, "plain"))
    lockstep.write("out", "earlier")
    arguments, cache = [*JOBS[job], *EAGER, "--resume"], cold(lockstep, job, "broken")
    for _ in range(2):
        result = interrupt(lockstep, inject, arguments, number, env=cache)
        assert output(lockstep) == b"earlier"
    assert number == signal.SIGKILL or "--resume" in result.stderr
    with open(lockstep.folder / "out.checkpoint" / "lockstep.output", "ab") as unfinished:
        unfinished.write(b"half a row")

    result = lockstep(*arguments, "--threads", 1, summary=counted, env=cache)
    assert "Resuming" in result.stderr and "begins again" not in result.stderr
    assert output(lockstep) == plain.data
    assert not (lockstep.folder / "out.checkpoint").exists()
    if counted:
        assert 0 < result.summary["resumed_instances"] < plain.summary["instances"]
        assert [result.summary[key] for key in COUNTS] == [plain.summary[key] for key in COUNTS]


@pytest.mark.parametrize("job", ["best", "start"])
def test_a_later_release_resumes(lockstep, inject, job):
    plain = lockstep(*JOBS[job], env=cold(lockstep, job, "plain")).data
    arguments, cache = [*JOBS[job], *EAGER, "--resume"], cold(lockstep, job, "broken")
    interrupt(lockstep, inject, arguments, env=cache)
    lockstep.program = later_release(lockstep)
    said = lockstep(*arguments, env=cache).stderr
    assert ("begins again" if job == "start" else "Resuming with") in said
    assert output(lockstep) == plain


def test_a_resumed_run_keeps_its_default_number_of_tasks(lockstep, inject):
    arguments = ["synth", "fourbar", "task.csv", "--chunk", 256, *EAGER, "--resume"]
    interrupt(lockstep, inject, [*arguments, "--threads", 1], save=1)
    # As if the release that began it had drawn 3,000 tasks by default.
    state = lockstep.folder / "out.checkpoint" / "lockstep.state"
    data = bytearray(state.read_bytes()[:-32])
    assert struct.unpack_from("<QQ", data, 88) == (100_000, 256)
    struct.pack_into("<Q", data, 88, 3000)
    state.write_bytes(data + hashlib.sha256(data).digest())
    summary = lockstep(*arguments, summary=True).summary
    assert (summary["instances"], summary["resumed_instances"]) == (3000, 256)


def test_values_make_the_job_and_not_their_spelling(lockstep, inject):
    interrupt(lockstep, inject, [*SYNTH, "--top", 5, "--distinct", 0.5, "--chunk", 256, *EAGER])
    (lockstep.folder / "task.csv").rename(lockstep.folder / "moved.csv")
    options = ["--distinct=5e-1", "--seed", 0, "--device", "auto", "--top", 5, "--tasks", "3e3"]
    result = lockstep("synth", "fourbar.poly", "moved.csv", *options, *EAGER, "--resume")
    assert "Resuming with" in result.stderr


def test_other_start_roots_make_another_job(lockstep, inject):
    arguments = [*JOBS["csv"], *EAGER, "--start", "roots", "--resume"]
    lockstep("start", "system.poly", "-o", "roots")
    interrupt(lockstep, inject, arguments)
    lockstep("start", "system.poly", "-o", "roots", "--seed", 1)
    assert "another job" in lockstep(*arguments, status=2).stderr


def test_standard_output_can_be_resumed(lockstep, inject):
    arguments = [*JOBS["csv"], "--checkpoint", "kept", "--checkpoint-every", 0]
    assert not interrupt(lockstep, inject, arguments).data
    assert lockstep(*arguments, "--resume").data == lockstep(*JOBS["csv"]).data


def test_another_job_s_checkpoint_is_refused_and_kept(lockstep, inject):
    arguments = [*JOBS["physical"], *EAGER]
    interrupt(lockstep, inject, arguments)
    task = (lockstep.folder / "task.csv").read_text()
    for change in ["--seed", 1], ["--tasks", 3001], ["--list", "effective"]:
        assert "another job" in lockstep(*arguments, "--resume", *change, status=2).stderr
    assert "another job" in lockstep(*JOBS["csv"], *EAGER, "--resume", status=2).stderr
    lockstep.write("task.csv", task.replace("1.5", "1.4"))
    assert "another job" in lockstep(*arguments, "--resume", status=2).stderr
    lockstep.write("task.csv", task)
    assert "Resuming" in lockstep(*arguments, "--resume").stderr


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("state", lambda data: data[:-9] + b"x" + data[-8:], "damaged"),
        ("state", lambda data: data[:16] + b"\x63" + data[17:], "another version"),
        ("output", lambda data: data[:10], "damaged"),
        ("shortlist", lambda data: data[:40] + b"damage" + data[46:], "damaged"),
    ],
)
def test_a_damaged_checkpoint_is_refused(lockstep, inject, name, damage, message):
    arguments = [*JOBS["best"], *EAGER]
    interrupt(lockstep, inject, arguments, save=6)
    path = lockstep.folder / "out.checkpoint" / f"lockstep.{name}"
    path.write_bytes(damage(path.read_bytes()))
    assert message in lockstep(*arguments, "--resume", status=2).stderr
    assert "starting again" in lockstep(*arguments).stderr
    assert output(lockstep) == lockstep(*JOBS["best"]).data


@pytest.mark.parametrize("job", ["npy", "smaller", "best", "physical", "start"])
def test_ranks_give_the_same_output(lockstep, job):
    counted = job != "start"
    plain = lockstep(*JOBS[job], summary=counted, env=cold(lockstep, job, "plain"))
    extra = ["--summary", "summary.json"] if counted else []
    done = mpirun(lockstep, 3, *JOBS[job], "-o", "out", *extra, env=cold(lockstep, job, "shared"))
    assert done.returncode == 0, done.stderr
    assert output(lockstep) == plain.data
    if counted:
        summary = json.loads((lockstep.folder / "summary.json").read_text())
        assert summary["ranks"] == 3
        assert [summary[key] for key in COUNTS] == [plain.summary[key] for key in COUNTS]


def test_ranks_resume_a_lone_run(lockstep, inject):
    interrupt(lockstep, inject, [*JOBS["csv"], *EAGER])
    assert "Resuming" in mpirun(lockstep, 2, *JOBS["csv"], *EAGER, "--resume").stderr
    assert output(lockstep) == lockstep(*JOBS["csv"]).data


def test_ranks_with_different_jobs_are_refused(lockstep):
    other = [":", "-n", 1, *lockstep.command(*JOBS["csv"], "--seed", 1, "-o", "out")]
    done = mpirun(lockstep, 1, *JOBS["csv"], "-o", "out", *other)
    assert done.returncode == 2
    assert "different jobs" in done.stderr
    assert not (lockstep.folder / "out").exists()


def test_ranks_of_different_releases_are_refused(lockstep):
    other = [":", "-n", 1, later_release(lockstep), *JOBS["csv"], "-o", "out"]
    done = mpirun(lockstep, 1, *JOBS["csv"], "-o", "out", *other)
    assert done.returncode == 2
    assert "different versions" in done.stderr


def test_the_program_needs_no_mpi(lockstep):
    assert b"libmpi" not in subprocess.check_output(["ldd", lockstep.program])
    lockstep.program = shutil.copy(lockstep.program, lockstep.folder)
    launched = {"SLURM_STEP_NUM_TASKS": 2, "PMIX_RANK": 0}
    assert "Install Open MPI" in lockstep(*SWEEP, env=launched, status=1).stderr
    assert lockstep(*SWEEP, "--no-mpi", env=launched).data == lockstep(*SWEEP).data


def test_the_links_width_is_part_of_a_job_that_sweeps(lockstep, inject):
    command = ["synth", "fourbar", "task.csv", "--tasks", 2000, "--chunk", 100, *EAGER]
    interrupt(lockstep, inject, [*command, "--avoid", "9,9,10,10", "--link-width", 0.1])
    wider = ["--link-width", 0.2, "--resume"]
    assert "another job" in lockstep(*command, "--avoid", "9,9,10,10", *wider, status=2).stderr
    interrupt(lockstep, inject, [*command, "--link-width", 0.1])
    assert "Resuming" in lockstep(*command, *wider).stderr
