"""Pins a release: makes its stored files with that release's own program.

python3 tests/releases/pin.py PROGRAM fills in the folder of PROGRAM's version, which must already
hold inputs/ and runs.json. README.md says what the files are.
"""

import gzip
import hashlib
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
COMMANDS = ["solve", "synth", "check", "start", "compile", "convert", "list", "example", "analyze"]


def lay_out(release, folder):
    """Puts a release's inputs in a folder, where its commands can run."""
    shutil.copytree(release / "inputs", folder, dirs_exist_ok=True)
    for packed in folder.glob("*.gz"):
        packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))


def standard_input(run, folder):
    return (folder / run["input"]).read_bytes() if "input" in run else b""


def options_in(help_text):
    return re.findall(r"^  (?:-\w, )?(--[\w-]+)", help_text, re.M)


class Maker:
    def __init__(self, program, scratch):
        self.program, self.scratch = program, scratch
        self.release = HERE / self("--version").split()[1].decode()
        self.faults = scratch / "inject.so"
        source = HERE.parent / "faults" / "inject.c"
        subprocess.run(["cc", "-O1", "-shared", "-fPIC", source, "-o", self.faults], check=True)

    def __call__(self, *arguments, input=b"", status=0, **env):
        """Every run has an empty cache, so that its search for start roots is in its checkpoint."""
        with tempfile.TemporaryDirectory() as cache:
            done = subprocess.run(
                [self.program, *map(str, arguments)],
                input=input,
                capture_output=True,
                cwd=self.scratch,
                env={**os.environ, "LOCKSTEP_CACHE": cache, **env},
            )
        if done.returncode != status:
            raise SystemExit(f"{arguments} gave {done.returncode}:\n{done.stderr.decode()}")
        return done.stdout

    def files(self):
        inputs = self.release / "inputs"
        lay_out(self.release, self.scratch)
        (self.release / "programs").mkdir(exist_ok=True)
        self("start", "circle.poly", "-o", inputs / "circle.start")
        self("compile", "circle.poly", "--arch", "sm_90", "-o", "compiled")
        shutil.copy(self.scratch / "compiled" / "circle.bundle", inputs)
        shutil.copy(self.scratch / "compiled" / "circle.h", self.release / "programs")
        design = ["--tasks", 1, "--unit", "mm", "--json", self.release / "design.json"]
        self("synth", "fourbar", "exact.csv", *design)
        lay_out(self.release, self.scratch)

    def interface(self):
        names = re.findall(r"^ +(\S+)", self("list").decode().split("\n\n")[0], re.M)
        names += [f"foreign/{path.name}" for path in sorted(self.scratch.glob("foreign/*"))]
        facts = {
            "options": {name: options_in(self(name, "--help").decode()) for name in COMMANDS},
            "problems": {name: hashlib.sha256(self("convert", name)).hexdigest() for name in names},
        }
        (self.release / "interface.json").write_text(json.dumps(facts, indent=1) + "\n")

    def checkpoint(self, name, run):
        """Kills a run, keeps its checkpoint, and then lets the same release finish it."""
        kept = self.release / "checkpoints" / name
        shutil.rmtree(kept, ignore_errors=True)
        words, input = shlex.split(run["command"]), standard_input(run, self.scratch)
        unbroken = self(*words, input=input)
        words += ["-o", "out", "--threads", 1]
        stop = {"LD_PRELOAD": self.faults, "SIGNAL_AT_SAVE": f"{run['saves']}:{signal.SIGKILL:d}"}
        self(*words, "--checkpoint-every", 0, input=input, status=-signal.SIGKILL, **stop)
        shutil.copytree(self.scratch / "out.checkpoint", kept / "out.checkpoint")
        if words[0] != "start":
            words += ["--summary", kept / "summary.json", "--incomplete", kept / "incomplete.csv"]
        self(*words, "--resume", input=input)
        if (self.scratch / "out").read_bytes() != unbroken:
            raise SystemExit(f"{name}: the resumed run differs from an unbroken one")
        shutil.move(self.scratch / "out", kept / "finished")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        make = Maker(Path(sys.argv[1]).resolve(), Path(scratch))
        make.files()
        make.interface()
        for name, run in json.loads((make.release / "runs.json").read_text()).items():
            make.checkpoint(name, run)


if __name__ == "__main__":
    main()
