"""Times whole commands on tasks that random linkages do, and counts the linkages that come back.

python3 tests/bench/large_tasks.py PROBLEM [--tasks N] [--first N] [--jobs N] [OPTIONS OF synth]

The start roots and the kernels are found beforehand, by a run on the problem's example.
"""

import argparse
import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests" / "e2e"))
from known_linkages import LARGE, known_task  # noqa: E402

PROGRAM = os.environ.get("LOCKSTEP", ROOT / "build" / "lockstep")
WITHIN = 1e-6


def synthesise(problem: str, task: Path, stem: Path, options: list[str]) -> tuple[float, dict]:
    command = [PROGRAM, "synth", problem, task, "-o", f"{stem}.csv", "--summary", f"{stem}.json"]
    began = time.perf_counter()
    subprocess.run([*command, "-q", *options], check=False)
    return time.perf_counter() - began, json.loads(Path(f"{stem}.json").read_text())


def is_linkage(row: dict[str, str], joints: dict[str, complex]) -> bool:
    """A Stephenson II has two labellings, so each joint may have any name."""
    places = [complex(float(row[f"{name}_x"]), float(row[f"{name}_y"])) for name in joints]
    return all(min(abs(z - place) for place in places) < WITHIN for z in joints.values())


def trial(folder: Path, problem: str, seed: int, options: list[str]) -> tuple[float, bool, bool]:
    joints, text = known_task(LARGE[problem], seed)
    task, stem = folder / f"task{seed}.csv", folder / str(seed)
    task.write_text(text)
    seconds, summary = synthesise(problem, task, stem, ["--list", "effective", *options])
    rows = csv.DictReader(Path(f"{stem}.csv").read_text().splitlines())
    back = any(row["defect"] == "none" and is_linkage(row, joints) for row in rows)
    failed = summary["failed"]
    print(f"seed {seed}: {seconds:.2f} s, {failed} paths failed, came back: {back}", flush=True)
    return seconds, not failed, back


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problem", choices=LARGE)
    parser.add_argument("--tasks", type=int, default=100)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1, help="commands that run side by side")
    given, options = parser.parse_known_args()
    example = ROOT / "problems" / f"{given.problem}.csv"
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(given.jobs) as pool:
        folder = Path(name)
        for which in ("first run", "cached"):
            seconds, summary = synthesise(given.problem, example, folder / "example", options)
            print(f"example, {which}: {seconds:.2f} s, {summary['failed']} paths failed")
        seeds = range(given.first, given.first + given.tasks)
        results = pool.map(lambda seed: trial(folder, given.problem, seed, options), seeds)
        times, complete, back = zip(*results, strict=True)
    print(
        f"{given.problem}: {sum(back)} of {given.tasks} came back, and {sum(complete)} were "
        f"complete. The median command took {statistics.median(times):.2f} s, and the longest "
        f"{max(times):.2f} s."
    )


if __name__ == "__main__":
    main()
