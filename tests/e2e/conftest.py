"""Fixtures for the tests that run the program as a user would."""

import csv
import io
import json
import os
import pty
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("LOCKSTEP", ROOT / "build" / "lockstep")).resolve()


@dataclass
class Result:
    status: int
    data: bytes
    stderr: str
    summary: dict | None = None

    @property
    def stdout(self):
        return self.data.decode()

    @property
    def rows(self):
        """Standard output as a table: a dictionary of text for each row."""
        return list(csv.DictReader(io.StringIO(self.stdout)))


class Runner:
    """Runs the program in a test's own folder, with a cache that the tests share."""

    def __init__(self, folder):
        self.program = PROGRAM
        self.folder = folder
        self.environment = {**os.environ, "LOCKSTEP_CACHE": str(PROGRAM.parent / "cache")}

    def command(self, *arguments):
        return [str(self.program), *map(str, arguments)]

    def write(self, name, content):
        """Puts text or bytes in the test's folder, and returns the path."""
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def on_terminal(self, *arguments, until, env=None):
        """What a terminal shows of standard error, as far as the bytes `until` or an error."""
        ours, theirs = pty.openpty()
        command, shown = self.command(*arguments), b""
        environment = {**self.environment, **(env or {}), "TERM": "xterm"}
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs, env=environment):
            while until not in shown and b"lockstep:" not in shown:
                shown += os.read(ours, 1 << 16)
        os.close(ours)
        os.close(theirs)
        return shown

    def __call__(self, *arguments, status=0, input=b"", env=None, summary=False, timeout=300):
        """Fails the test on any exit status but `status` (None takes any).

        With `summary`, the result's `summary` is what --summary wrote.
        """
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "summary.json")
            done = subprocess.run(
                self.command(*arguments, *(["--summary", path] if summary else [])),
                input=input.encode() if isinstance(input, str) else input,
                capture_output=True,
                cwd=self.folder,
                env={**self.environment, **{k: str(v) for k, v in (env or {}).items()}},
                timeout=timeout,
            )
            result = Result(done.returncode, done.stdout, done.stderr.decode(errors="replace"))
            assert status in (None, result.status), f"status {result.status}:\n{result.stderr}"
            if path.exists():
                result.summary = json.loads(path.read_text())
        return result


@pytest.fixture
def lockstep(tmp_path):
    return Runner(tmp_path)


@pytest.fixture(scope="session")
def has_gpu(tmp_path_factory):
    """Whether `lockstep list` names a GPU, on a line such as `gpu 0: ...`."""
    lines = Runner(tmp_path_factory.mktemp("devices"))("list", "--devices").stdout.splitlines()
    return any(line.strip().lower().startswith("gpu 0") for line in lines)


@pytest.fixture
def nvrtc(lockstep):
    """For tests that compile for a GPU. The version stands beside each GPU, or on its own line."""
    if not re.search(r"NVRTC \d", lockstep("list", "--devices").stdout):
        pytest.skip("no NVRTC")


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    if request.param == "gpu" and not request.getfixturevalue("has_gpu"):
        pytest.skip("no GPU")
    return request.param


@pytest.fixture(scope="session")
def shared():
    """The folder of reference material that is not part of the project."""
    folder = Path(os.environ.get("LOCKSTEP_SHARED", ROOT.parent / "shared"))
    if not folder.is_dir():
        pytest.skip(f"no reference material in {folder}")
    return folder.resolve()


@pytest.fixture(scope="session")
def inject(tmp_path_factory):
    """Makes the environment for a run with faults: see tests/faults/inject.c."""
    if b"__asan_init" in PROGRAM.read_bytes():
        pytest.skip("AddressSanitizer has its own allocator")
    library = tmp_path_factory.mktemp("faults") / "inject.so"
    source = ROOT / "tests" / "faults" / "inject.c"
    subprocess.run(["cc", "-O1", "-shared", "-fPIC", source, "-o", library], check=True)
    return lambda **settings: {"LD_PRELOAD": library, **settings}


class Installation:
    """The build, installed and then moved, as a user's shell would find it."""

    def __init__(self, folder):
        first = ["cmake", "--install", PROGRAM.parent, "--prefix", folder / "first"]
        subprocess.run(first, check=True, capture_output=True)
        self.prefix = (folder / "first").rename(folder / "moved")
        self.libraries = next(self.prefix.rglob("liblockstep.so")).parent
        path = [self.prefix / "bin", Path(sys.executable).parent, os.environ["PATH"]]
        self.environment = {
            **os.environ,
            "PATH": ":".join(map(str, path)),
            "CMAKE_PREFIX_PATH": str(self.prefix),
            "PKG_CONFIG_PATH": str(self.libraries / "pkgconfig"),
            "LD_LIBRARY_PATH": f"{self.libraries}:{os.environ.get('LD_LIBRARY_PATH', '')}".strip(
                ":"
            ),
            "LOCKSTEP_CACHE": str(PROGRAM.parent / "cache"),
            "LOCKSTEP_PREFIX": str(self.prefix),
            "PYTHONPATH": str(ROOT / "python"),
        }

    def run(self, *command, cwd, input="", env=None, status=0, timeout=900):
        done = subprocess.run(
            list(map(str, command)),
            input=input,
            capture_output=True,
            text=True,
            errors="replace",
            cwd=cwd,
            env={**self.environment, **(env or {})},
            timeout=timeout,
        )
        assert done.returncode == status, f"{command}:\n{done.stdout[-3000:]}{done.stderr[-3000:]}"
        return done


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("installed"))
