"""Runs the commands of commands.txt with two builds, and says where their results differ.

    python tests/compare/compare.py OLD_PROGRAM NEW_PROGRAM [WORD]

A change that only moves or renames code must give the same bytes. After one that changes the
rounding, the counts must still agree, and the report gives the largest relative difference between
two numbers in the same place. WORD picks the commands that contain it.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
NUMBER = re.compile(r"\d+\.?\d*(?:e[-+]?\d+)?")
COUNTS = ("instances", "complete_instances", "paths", "diverged", "failed", "roots", "physical")


def run(program, command, cache):
    """The exit status, the counts of the summary, and the output."""
    words = shlex.split(command)
    summary = cache / "summary.json"
    summary.unlink(missing_ok=True)
    if words[0] in ("solve", "synth"):
        words += ["--device", "cpu", "--threads", "1", "--summary", str(summary)]
    environment = {**os.environ, "LOCKSTEP_CACHE": str(cache)}
    done = subprocess.run([program, *words], cwd=FOLDER, env=environment, capture_output=True)
    counts = json.loads(summary.read_text()) if summary.exists() else {}
    return done.returncode, {name: counts.get(name) for name in COUNTS}, done.stdout.decode()


def difference(old, new):
    """What differs between two results, or None."""
    if old[:2] != new[:2]:
        return f"status and counts {old[:2]} became {new[:2]}"
    if old[2] == new[2]:
        return None
    before, after = ([float(n) for n in NUMBER.findall(result[2])] for result in (old, new))
    if len(before) != len(after):
        return "the counts agree, but the output has another shape"
    pairs = zip(before, after, strict=True)
    gap = max((abs(x - y) / max(x, y, 1) for x, y in pairs), default=0)
    return f"the counts agree, and numbers differ by up to {gap:.1e}"


def main(old, new, word=""):
    lines = (FOLDER / "commands.txt").read_text().splitlines()
    commands = [line for line in lines if word in line and not line.startswith("#")]
    differing = 0
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        for command in commands:
            found = difference(
                run(Path(old).resolve(), command, Path(first)),
                run(Path(new).resolve(), command, Path(second)),
            )
            if found:
                differing += 1
                print(f"{command}\n    {found}")
    print(f"{len(commands) - differing} of {len(commands)} commands give the same bytes")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
