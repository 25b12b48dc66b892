"""How well `lockstep design` does: on random four-bars' paths, or on the tasks of a folder."""

import argparse
import csv
import os
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests" / "e2e"))
import curves  # noqa: E402

PROGRAM = os.environ.get("LOCKSTEP", ROOT / "build" / "lockstep")
CLASSIC = {"line6": 0, "arc5-timed": 0, "loop18-timed": 1, "loop18": 1, "eight12": 1}
LIFTED = ["--min-transmission", "0", "--max-link-ratio", "inf", "--within", "inf"]


def design(task, *options):
    """The rows, and the seconds of processor time."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    command = [PROGRAM, "design", "-", "-q", "--threads", "1", *options]
    done = subprocess.run(command, input=task, stdout=subprocess.PIPE, text=True, check=True)
    seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
    return list(csv.DictReader(done.stdout.splitlines())), seconds


def four_bars(count, first):
    found, times = 0, []
    for seed in range(first, first + count):
        joints, points = curves.random_four_bar(np.random.default_rng(seed))
        rows, seconds = design(curves.as_csv(points), "--closed", "--links", "4", "--sliders", "0")
        miss = curves.distance_from_cognates(rows[0], joints) / curves.size_and_centre(points)[0]
        found += miss < 1e-6
        times.append(seconds)
        if miss >= 1e-6:
            print(f"seed {seed} is off by {miss:.2g} sizes")
    print(f"{found} of {count} found, in {np.median(times):.2f} s at the median")


def classic(folder):
    for name, closed in CLASSIC.items():
        task = (folder / f"{name}.csv").read_text()
        points = sum(line[0] in "-0123456789" for line in task.splitlines())
        rows, seconds = design(
            task, "--links", "4", "--sliders", "0", *LIFTED, *["--closed"] * closed
        )
        best = rows[0]
        print(
            f"{name}: sum of squares {points * float(best['rms_error']) ** 2:.4g}, transmission "
            f"{float(best['transmission']):.1f}, ratio {float(best['link_ratio']):.3g}, "
            f"{seconds:.2f} s"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--four-bars", type=int, default=0, metavar="N")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--classic", type=Path, metavar="FOLDER")
    arguments = parser.parse_args()
    if arguments.four_bars:
        four_bars(arguments.four_bars, arguments.first_seed)
    if arguments.classic:
        classic(arguments.classic)
