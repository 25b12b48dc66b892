"""Prints the manual's table of robot arms and a hexapod on one core.

python tests/bench/robots.py [--program build/lockstep] [--poses 1000] [--options="..."]

Each table is solved from a cache that holds only the whole family's start roots, and then again.
Times are the processor's, for the whole command with its reading and writing.
"""

import argparse
import json
import os
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1] / "e2e"))
import machines

ARMS = {"generic": "Generic", "parallel": "Three parallel axes", "wrist": "Spherical wrist"}
HEXAPOD = Path(machines.__file__).with_name("known-faults") / "hexapod.poly"
HEXAPOD_POSES = 20  # for each pose of an arm, so that compiling is repaid
REPEATS = 3


def processor_time():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(options, folder, *arguments):
    """The processor time of one command, in `folder` and with the cache that lies there."""
    command = [options.program, *arguments, "--device", "cpu", "--threads", "1", "--quiet"]
    environment = {**os.environ, "LOCKSTEP_CACHE": str(folder / "cache")}
    before = processor_time()
    command += options.options
    subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
    return processor_time() - before


def print_row(options, prepared, title, system, columns, rows):
    """Returns whether every pose was complete."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shutil.copytree(prepared / "cache", folder / "cache")
        (folder / "poses.csv").write_text(machines.table(columns, rows))
        job = ["solve", system, "--params", "poses.csv", "--summary", "summary.json"]
        first, *later = (run(options, folder, *job) for _ in range(1 + REPEATS))
        summary = json.loads((folder / "summary.json").read_text())
    count, complete = len(rows), summary["complete_instances"]
    cells = [title, f"{count:,}", f"{summary['paths'] / count:g}", f"{first:.2f} s"]
    cells += [f"{min(later):.2f} s", f"{1e6 * min(later) / count:,.0f} µs"]
    print(f"| {' | '.join(cells)} | {100 * complete / count:g}% |", flush=True)
    return complete == count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/lockstep", type=os.path.abspath)
    parser.add_argument("--poses", default=1000, type=int)
    parser.add_argument("--options", default=[], type=shlex.split, help="more for each command")
    options = parser.parse_args()
    rng, complete = np.random.default_rng(1), True
    print("| Machine | Poses | Paths a pose | First run | Later runs | A pose | Complete |")
    print("|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        prepared = Path(scratch)
        for system in ("sixr", HEXAPOD):
            run(options, prepared, "start", system)
        for name, title in ARMS.items():
            for tool in machines.TOOLS[:1] if name == "generic" else machines.TOOLS:
                rows = machines.arm_poses(machines.arm(name), options.poses, rng, tool)
                label = title if tool == "any" else f"{title}, tool {tool}"
                complete &= print_row(options, prepared, label, "sixr", machines.ARM_COLUMNS, rows)
        joints = machines.hexapod_joints(HEXAPOD.read_text())
        legs, _ = machines.hexapod_poses(joints, HEXAPOD_POSES * options.poses, rng)
        columns = [f"L[{i}]" for i in range(1, 7)]
        for rows in (legs[: options.poses], legs):
            complete &= print_row(options, prepared, "Hexapod", HEXAPOD, columns, rows)
    return not complete


if __name__ == "__main__":
    sys.exit(int(main()))
