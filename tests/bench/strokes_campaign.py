"""Compares four-bar synthesis with the closed form in high precision, on tasks of every stroke.

    .venv/bin/python tests/bench/strokes_campaign.py [--tasks N] [--seed S] [-- OPTIONS OF SYNTH]

It exits with status 1 if a task is incomplete, or if its linkages are not exactly the real ones.
"""

import argparse
import csv
import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests" / "e2e"))

import strokes  # noqa: E402


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("options", nargs="*")
    arguments = parser.parse_args()
    tasks = [strokes.draw_task(arguments.seed, k) for k in range(arguments.tasks)]
    with tempfile.TemporaryDirectory() as folder:
        given, listed, summary = (Path(folder, name) for name in ("t.csv", "l.csv", "s.json"))
        lines = (f"{k},{a!r},{x!r},{y!r}\n" for k, t in enumerate(tasks, 1) for a, x, y in t)
        given.write_text("task,angle,x,y\n" + "".join(lines))
        program = os.environ.get("LOCKSTEP", ROOT / "build" / "lockstep")
        command = [program, "synth", "fourbar", given, "--list", "physical", "-o", listed]
        subprocess.run([*command, "--summary", summary, *arguments.options], check=True)
        with listed.open() as file:
            found = strokes.linkages_by_task(csv.DictReader(file))
        incomplete = len(tasks) - json.loads(summary.read_text())["complete_instances"]
    errors = [strokes.distance_from_closed_form(t, found[k]) for k, t in enumerate(tasks, 1)]
    wrong = [k for k, error in enumerate(errors, 1) if error == math.inf]
    worst = max((error for error in errors if error < math.inf), default=0)
    print(f"{len(tasks):,} tasks: {incomplete} incomplete, {len(wrong)} wrong {wrong[:20]}")
    print(f"largest relative error of a joint in the others: {worst:.1e}")
    return 1 if wrong or incomplete else 0


if __name__ == "__main__":
    sys.exit(main())
