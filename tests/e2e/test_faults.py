"""A full disk, a closed pipe, failed allocations and a damaged cache lose nothing."""

import fcntl
import itertools
import os
import resource
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import ROOT

SYSTEM = "variables x, y; parameters a, b; equation x^2 + y - a; equation x*y - b;"
SWEEP = ["solve", "system.poly", "--grid", "a=1:2:50,b=3:4:40", "--chunk", 500]


@pytest.fixture(autouse=True)
def system(lockstep):
    return lockstep.write("system.poly", SYSTEM)


def names(lockstep):
    return {path.name for path in lockstep.folder.iterdir()}


def test_the_disk_fills_at_each_write_in_turn(lockstep, inject):
    plain = lockstep(*SWEEP).data
    out = lockstep.write("out", "earlier")
    arguments = [*SWEEP, "-o", out, "--save-params", "saved", "--summary", "summary"]
    for write in itertools.count(1):
        result = lockstep(*arguments, env=inject(FAIL_WRITE=write), status=None)
        if result.status == 0:
            break
        assert result.status == 1
        assert "No space left on device" in result.stderr
        assert out.read_text() == "earlier"
        assert names(lockstep) <= {"system.poly", "out", "saved", "summary"}
    assert write > 3
    assert out.read_bytes() == plain


def test_a_run_stopped_by_a_size_limit_can_be_resumed(lockstep):
    plain = lockstep(*SWEEP).data
    arguments = [*SWEEP, "-o", "out", "--checkpoint-every", 0]
    done = subprocess.run(
        lockstep.command(*arguments),
        cwd=lockstep.folder,
        env=lockstep.environment,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (len(plain) * 2 // 3,) * 2),
    )
    assert done.returncode == 1
    assert b"cannot write out: File too large" in done.stderr
    assert "Resuming" in lockstep(*arguments, "--resume").stderr
    assert (lockstep.folder / "out").read_bytes() == plain


@pytest.mark.quick
def test_a_closed_pipe(lockstep):
    with subprocess.Popen(
        lockstep.command(*SWEEP, "--summary", "summary"),
        cwd=lockstep.folder,
        env=lockstep.environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        assert process.stdout.readline().startswith(b"instance,")
        process.stdout.close()
        assert b"was closed" in process.stderr.read()
    assert process.returncode == 1
    assert names(lockstep) == {"system.poly"}


@pytest.mark.quick
def test_links_modes_and_pipes_survive(lockstep):
    arguments = ["solve", "system.poly", "--set", "a=1,b=2"]
    plain = lockstep(*arguments).data
    target = lockstep.write("target", "earlier")
    target.chmod(0o600)
    (lockstep.folder / "link").symlink_to("target")
    lockstep(*arguments, "-o", "link")
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (plain, 0o600)

    os.mkfifo(lockstep.folder / "pipe")
    with ThreadPoolExecutor() as pool:
        received = pool.submit((lockstep.folder / "pipe").read_bytes)
        lockstep(*arguments, "-o", "pipe")
        assert received.result() == plain


def test_two_runs_cannot_share_an_output(lockstep):
    (lockstep.folder / "out.checkpoint").mkdir()
    held = os.open(lockstep.folder / "out.checkpoint", os.O_RDONLY)
    fcntl.flock(held, fcntl.LOCK_EX)
    assert "another run" in lockstep(*SWEEP, "-o", "out", status=1).stderr
    os.close(held)


@pytest.mark.parametrize("most", [150, pytest.param(None, marks=pytest.mark.slow, id="all")])
def test_each_allocation_fails_in_turn(lockstep, inject, most):
    """A run either copes, or says that memory ran out and leaves no file."""
    lockstep.write("p.csv", "a,b\n1,2\n3,4\n")
    arguments = ["solve", "system.poly", "--params", "p.csv", "--threads", 1, "--device", "cpu"]

    def run(name, **faults):
        environment = inject(LOCKSTEP_CACHE=lockstep.folder / f"cache{name}", **faults)
        return lockstep(*arguments, "-o", f"out{name}", env=environment, status=None, timeout=60)

    assert run("", COUNT_ALLOCATIONS="count").status == 0
    plain = (lockstep.folder / "out").read_bytes()
    count = int((lockstep.folder / "count").read_text())
    chosen = range(1, count + 1, count // most + 1 if most else 1)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda k: run(k, FAIL_ALLOCATION=k), chosen))
    assert sum(result.status == 1 for result in results) > len(results) / 2
    for k, result in zip(chosen, results, strict=True):
        out = lockstep.folder / f"out{k}"
        if result.status == 0:
            assert out.read_bytes() == plain, f"allocation {k}"
        else:
            assert result.status == 1, f"allocation {k}: {result.stderr}"
            assert "memory" in result.stderr.lower(), f"allocation {k}: {result.stderr}"
            assert not out.exists()


def test_a_contended_damaged_or_unusable_cache(lockstep):
    cache = lockstep.folder / "cache"

    def run(folder=cache):
        arguments = ["--grid", "a=1:2:9,b=3", "--device", "cpu", "--disable", "interpreter"]
        return lockstep("solve", "system.poly", *arguments, env={"LOCKSTEP_CACHE": folder}).data

    with ThreadPoolExecutor(3) as pool:
        (plain,) = set(pool.map(run, [cache] * 3))
    files = [path for path in cache.rglob("*") if path.is_file() and path.stat().st_size]
    assert len(files) >= 2, "start roots and a kernel"

    def flip(data):
        middle = len(data) // 2
        return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]

    for damage in flip, lambda data: data[: len(data) // 2]:
        damaged = {path: damage(path.read_bytes()) for path in files}
        for path, data in damaged.items():
            path.write_bytes(data)
        assert run() == plain
        assert all(path.read_bytes() != data for path, data in damaged.items())
    assert run(lockstep.folder / "system.poly" / "cache") == plain


def test_missing_tools_name_the_cure(lockstep, has_gpu):
    arguments = ["solve", "system.poly", "--set", "a=1,b=2"]
    bare = {"LOCKSTEP_CACHE": "cache", "LOCKSTEP_CC": "absent", "LOCKSTEP_NVRTC": "absent"}
    result = lockstep(*arguments, "--device", "cpu", "--disable", "interpreter", env=bare)
    assert len(result.rows) == 3
    assert "install gcc or clang" in result.stderr
    refusal = lockstep(*arguments, "--device", "gpu", env=bare, status=None)
    assert refusal.status in (1, 2)
    assert ("LOCKSTEP_NVRTC" if has_gpu else "install") in refusal.stderr


@pytest.mark.parametrize("command", ["solve", pytest.param("synth", marks=pytest.mark.slow)])
def test_a_gpu_that_is_short_of_memory_gets_smaller_chunks(lockstep, nvrtc, command):
    driver = ROOT / "tests/faults/idle_driver.c"
    library = lockstep.folder / "libcuda.so.1"
    subprocess.run(["cc", "-shared", "-fPIC", driver, "-o", library], check=True)
    job = {
        "solve": ["system.poly", "--grid", "a=1:2:1000,b=3:4:500"],
        "synth": ["fourbar", ROOT / "problems/textbook.csv", "--tasks", 500000],
    }[command]

    def run(memory, *options, status=0):
        env = {"LD_LIBRARY_PATH": lockstep.folder, "IDLE_DRIVER_SM": 90}
        env["IDLE_DRIVER_BYTES"] = memory
        arguments = [command, *job, "--device", "gpu", *options]
        return lockstep(*arguments, env=env, summary=True, status=status)

    for options in ([], ["--chunk", 500000]):
        assert run(16 << 20, *options).summary["instances"] == 500000
    assert "use --device cpu" in run(1000, status=1).stderr
