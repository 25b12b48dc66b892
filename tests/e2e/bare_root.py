"""A root file system with a Python, one virtual environment, and only those of the system's
libraries that manylinux lets a wheel count on. It has no compiler, and not even a shell."""

import _ctypes
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ALLOWED = [
    "libstdc++.so.6",
    "libgcc_s.so.1",
    "libz.so.1",
    "libdl.so.2",
    "libpthread.so.0",
    "librt.so.1",
]
UNSHARE = ["unshare", "--map-root-user", "--mount"]


def output(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout


class BareRoot:
    def __init__(self, folder, environment):
        if subprocess.run([*UNSHARE, "true"], capture_output=True).returncode:
            pytest.skip("no user namespaces")
        self.root, self.environment = folder / "root", environment
        self.work = self.root / "work"
        python = Path(sys.executable).resolve()
        linked = output("ldd", python, getattr(_ctypes, "__file__", python))
        files = re.findall(r"(/\S+) \(0x", linked)
        libraries = next(Path(file).parent for file in files if file.endswith("/libc.so.6"))
        for file in [python, *files, *(libraries / name for name in ALLOWED)]:
            self.inside(file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, self.inside(file))
        # The environment's `python` may lead to the interpreter by way of other links.
        link = Path(environment, "bin/python")
        while link.is_symlink():
            link = link.parent / link.readlink()
            if environment not in link.parents and not self.inside(link).exists():
                self.inside(link).parent.mkdir(parents=True, exist_ok=True)
                self.inside(link).symlink_to(python)
        encodings = (libraries / "gconv").resolve()  # which are part of the C library
        self.mounted = [environment, sysconfig.get_path("stdlib"), encodings, "/proc", "/dev"]
        for path in [*self.mounted, "/work", "/tmp"]:
            self.inside(path).mkdir(parents=True, exist_ok=True)

    def inside(self, path):
        return self.root / Path(path).relative_to("/")

    def run(self, program, *arguments):
        """Runs one of the environment's programs, in the folder `work`."""
        steps = [["mount", "--rbind", path, self.inside(path)] for path in self.mounted]
        enter = ["unshare", f"--root={self.root}", "--wd=/work"]
        steps.append([*enter, self.environment / "bin" / program, *arguments])
        script = " && ".join(shlex.join(map(str, step)) for step in steps)
        env = {"PATH": "/usr/bin:/bin", "HOME": "/work"}
        done = subprocess.run(
            [*UNSHARE, "sh", "-c", script], env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done
