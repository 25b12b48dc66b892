"""Which commands join MPI, under Open MPI's mpirun and with the variables that Slurm sets."""

import json
import os
import pty
import shlex
import shutil
import subprocess

import pytest
from mocks import build_mock

SOLVE = ["solve", "system.poly", "--grid", "a=1:2:50"]
STEP = {"SLURM_STEP_NUM_TASKS": "4", "SLURM_STEP_ID": "0", "SLURM_PROCID": "0"}
PMIX = {"PMIX_RANK": "0", "PMIX_NAMESPACE": "slurm.pmix.7.0"}


@pytest.fixture(autouse=True)
def system(lockstep):
    lockstep.write("system.poly", "variables x; parameters a; equation x^3 = a;")


def line(lockstep, name, *more):
    return shlex.join(lockstep.command(*SOLVE, "-o", name, *more))


def ranks_of(lockstep, name):
    return json.loads((lockstep.folder / name).read_text())["ranks"]


def run(lockstep, command, env=None, stdin=subprocess.DEVNULL):
    environment = {**lockstep.environment, **(env or {})}
    done = subprocess.run(
        command, cwd=lockstep.folder, env=environment, stdin=stdin, capture_output=True, timeout=120
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stderr.decode()


@pytest.fixture
def mpirun(lockstep):
    if not shutil.which("mpirun") or not (lockstep.program.parent / "lockstep-mpi.so").exists():
        pytest.skip("built without MPI")
    launcher = [
        "mpirun",
        "--allow-run-as-root",
        "--mca",
        "btl",
        "self,vader",
        "--mca",
        "pml",
        "ob1",
    ]
    return lambda *command: run(lockstep, [*launcher, "-n", "2", *map(str, command)])


def test_a_step_without_mpi_runs_alone(lockstep):
    result = lockstep(*SOLVE, env=STEP, summary=True)
    assert result.data == lockstep(*SOLVE).data
    assert result.summary["ranks"] == 1
    assert "srun --mpi=pmix" in result.stderr


@pytest.mark.parametrize("variables", [STEP, STEP | PMIX], ids=["plain", "pmix"])
def test_the_shell_of_an_allocation_is_no_rank(lockstep, variables):
    ends = pty.openpty()
    script = f"{line(lockstep, 'out', '--summary', 'summary')} && true"
    said = run(lockstep, ["sh", "-c", script], variables, stdin=ends[1])
    for end in ends:
        os.close(end)
    assert ranks_of(lockstep, "summary") == 1
    assert "MPI" not in said


def test_only_the_first_command_of_a_script_joins(lockstep, mpirun):
    script = " && ".join(line(lockstep, name, "--summary", f"{name}.json") for name in "ab")
    said = mpirun("--oversubscribe", "sh", "-c", f"{script} && exec {line(lockstep, 'c')}")
    assert [ranks_of(lockstep, name) for name in ("a.json", "b.json")] == [2, 1]
    assert said.count("runs by itself") == 4
    assert {(lockstep.folder / name).read_bytes() for name in "abc"} == {lockstep(*SOLVE).data}
    assert not list(lockstep.folder.glob("*.checkpoint"))


def test_the_child_of_an_mpi_program_runs_alone(lockstep, mpirun):
    source = """#include <mpi.h>
        #include <stdlib.h>
        int main(int count, char **words) {
            int rank;
            MPI_Init(&count, &words);
            MPI_Comm_rank(MPI_COMM_WORLD, &rank);
            int status = rank ? 0 : system(words[1]);
            MPI_Finalize();
            return status != 0;
        }"""
    run(lockstep, ["mpicc", lockstep.write("host.c", source), "-o", "host"])
    mpirun("--oversubscribe", "./host", line(lockstep, "out", "--summary", "summary"))
    assert ranks_of(lockstep, "summary") == 1


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="two ranks need two cores")
def test_two_ranks_are_not_left_on_a_core_each(lockstep, mpirun):
    mock = build_mock("cores", lockstep.folder / "cores.so")
    command = ["-x", f"LD_PRELOAD={mock}", *lockstep.command(*SOLVE)]
    said = mpirun(*command)
    assert "asked for CPUs 0f" in said and "asked for CPUs f0" in said
    assert "--bind-to none" not in said
    said = mpirun("--bind-to", "core", *command)
    assert "asked for CPUs f0" not in said
    assert "of this machine's 8 CPUs" in said and "--bind-to none" in said
