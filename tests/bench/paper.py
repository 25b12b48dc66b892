"""Glabe and McCarthy's method on the textbook task, with and without later rounds.

Effective designs are counted against the tests' closed-form solver. PHCpack solves the same tasks.
"""

import argparse
import csv
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import peers
from run import ROOT, TEXTBOOK, header, row

sys.path.insert(0, str(ROOT / "tests" / "e2e"))
import burmester

MOST_CHECKED = 2000
PUBLISHED = ("fourbar25", "--as-written", "--steps", "100", "--corrections", "2")
METHODS = {
    "The published method": (*PUBLISHED, "--rounds", "1"),
    "The same, with later rounds": PUBLISHED,
    "Lockstep's own choice": ("fourbar",),
}


def synthesise(options, folder, method, tasks):
    """The summary of the second of two runs, so that the kernels come from the cache."""
    command = [options.build / "lockstep", "synth", *method, TEXTBOOK, "--tasks", str(tasks)]
    command += ["--device", options.device, "--list", "effective", "--quiet"]
    command += ["--save-tasks", folder / "tasks.csv", "--summary", folder / "summary.json"]
    for _ in range(2):
        done = subprocess.run(command, check=True, capture_output=True, text=True)
    rows = list(csv.DictReader(done.stdout.splitlines()))
    return json.loads((folder / "summary.json").read_text()), rows


def effective_in_closed_form(tasks):
    """For each task, the ground pivots of its effective linkages, each linkage once."""
    return [
        {
            frozenset((o, c))
            for defect, o, _, _, c in burmester.designs(task)
            if defect in ("none", "order")
        }
        for task in tasks
    ]


def matched(expected, rows):
    """How many of those linkages are among the rows."""
    found = set()
    for r in rows:
        task = int(r["task"]) - 1
        pivots = [complex(float(r[f"{name}_x"]), float(r[f"{name}_y"])) for name in "OC"]
        for pair in expected[task]:
            if all(min(abs(z - w) for w in pair) < 1e-6 * (1 + abs(z)) for z in pivots):
                found.add((task, pair))
    return len(found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=("gpu", "cpu"), default="gpu")
    parser.add_argument("--tasks", type=int, nargs="+", default=[200, 2000, 20000])
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    options = parser.parse_args()
    header(
        *("Method", "Tasks", "Solving, s", "Whole command, s", "M paths/s", "Roots found"),
        *("Complete tasks", "Effective designs"),
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for count in options.tasks:
            expected = None
            for label, method in METHODS.items():
                s, rows = synthesise(options, folder, method, count)
                tasks = peers.read_tasks(folder / "tasks.csv")
                effective = s["effective"]
                if count <= MOST_CHECKED:
                    expected = expected or effective_in_closed_form(tasks)
                    effective = f"{matched(expected, rows)} of {sum(map(len, expected))}"
                solve, total = s["seconds"]["solve"], s["seconds"]["total"]
                row(
                    *(label, f"{count:,}", f"{solve:.3f}", f"{total:.2f}"),
                    *(f"{s['paths'] / solve / 1e6:.3g}", f"{s['roots'] / count / 12:.2%}"),
                    *(
                        f"{s['complete_instances']:,}",
                        effective,
                    ),
                )
            if count <= 200 and shutil.which("phc"):
                seconds, roots = peers.phc_on_fourbars(tasks, folder)
                row(
                    "phc -b, one core",
                    count,
                    "",
                    f"{seconds:.0f}",
                    "",
                    f"{roots / count / 16:.2%}",
                    "",
                    "",
                )


if __name__ == "__main__":
    main()
