"""How well `lockstep design` does. Each table of docs/design-search.md is one of these commands."""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests" / "e2e"))
import curves  # noqa: E402
import six_bars  # noqa: E402

PROGRAM = os.environ.get("LOCKSTEP", ROOT / "build" / "lockstep")
TASKS = Path(os.environ.get("LOCKSTEP_SHARED", ROOT.parent / "shared")) / "designs"
# Whether each is closed, and the sum of squares that plain multi-start reached.
CLASSIC = {
    "line6": (False, 1e-29),
    "arc5-timed": (False, 7.416e-7),
    "loop18-timed": (True, 0.009029),
    "loop18": (True, 0.002736),
    "eight12": (True, 7.61e-5),
}
LIFTED = ["--min-transmission", "0", "--max-link-ratio", "inf", "--within", "inf"]
CABINET = "box 18,-70,50,-3"
JOBS = {
    "foot36": ["--closed"],
    "foot36-timed": ["--closed"],
    "gait13": ["--closed"],
    "log21": [],
    "hood4": ["--constraints", TASKS / "hood4.constraints"],
    "cabinet5": ["--ground-in", CABINET, "--moving-in", CABINET],
}
# Six-bars meet none of these exactly, so their errors can be compared.
INEXACT = ["foot36", "foot36-timed", "loop18", "loop18-timed"]
SEEDINGS = ["focus", "focus,roots", "focus,cognates", "focus,growth", "focus,variation"]
SEEDINGS += ["focus,cognates,growth,variation"]


def design(task, *options):
    """The rows, and the summary with the processor's and the clock's seconds."""
    with tempfile.TemporaryDirectory() as folder:
        path, summary = Path(folder, "task.csv"), Path(folder, "summary.json")
        path.write_text(task)
        command = [
            PROGRAM,
            "design",
            path,
            "-q",
            "--summary",
            summary,
            *options,
            *ARGUMENTS.further,
        ]
        before, began = sum(os.times()[2:4]), time.perf_counter()
        done = subprocess.run(
            list(map(str, command)), stdout=subprocess.PIPE, text=True, check=True
        )
        times = {"cpu": sum(os.times()[2:4]) - before, "wall": time.perf_counter() - began}
        return list(csv.DictReader(done.stdout.splitlines())), json.loads(
            summary.read_text()
        ) | times


def task_of(name):
    return (TASKS / f"{name}.csv").read_text()


def each(function, cases):
    with ProcessPoolExecutor(ARGUMENTS.jobs) as pool:
        yield from pool.map(function, cases)


def print_each(function, cases):
    for line in each(function, cases):
        print(line)


def seeds():
    return range(ARGUMENTS.first_seed, ARGUMENTS.first_seed + ARGUMENTS.count)


def recover_four_bar(seed):
    joints, points = curves.random_four_bar(np.random.default_rng(seed))
    rows, run = design(curves.as_csv(points), "--closed", "--links", 4, "--threads", 1)
    miss = curves.distance_from_cognates(rows[0], joints) / curves.size_and_centre(points)[0]
    if miss >= 1e-6:
        print(f"seed {seed} is off by {miss:.2g} sizes, with an error of {rows[0]['rms_error']}")
    return miss < 1e-6, run["cpu"]


def four_bars():
    """Finds random four-bars, or their cognates, from 40 points of their paths."""
    found, times = zip(*each(recover_four_bar, seeds()), strict=True)
    print(f"{sum(found)} of {len(found)} found, in {np.median(times):.2f} s at the median")


def fit_six_bar(seed):
    points = six_bars.random_six_bar(np.random.default_rng(seed))[1]
    rows, run = design(curves.as_csv(points), "--closed", "--top", 1)
    error = float(rows[0]["rms_error"]) / curves.size_and_centre(points)[0]
    print(f"seed {seed}: {error:.2g} in {run['cpu']:.1f} s")
    return error, run["cpu"]


def random_six_bars():
    """The RMS errors for the paths of random six-bars, in sizes of the path."""
    errors, times = np.array(list(each(fit_six_bar, seeds()))).T
    print(
        f"median {np.median(errors):.2g}; 90th percentile {np.percentile(errors, 90):.2g}; "
        f"{sum(errors < 0.005)} of {len(errors)} under 0.5%; "
        f"{sum(errors < 1e-8)} exact; {np.median(times):.1f} s at the median"
    )


def describe(rows, run):
    if not rows:
        return f"none; {run['nearest_miss']}"
    best = {key: float(rows[0][key]) for key in ("rms_error", "transmission", "link_ratio")}
    return (
        f"{rows[0]['topology']}, RMS {best['rms_error']:.3g}, "
        f"squares {run['positions'] * best['rms_error'] ** 2:.5g}, "
        f"transmission {best['transmission']:.1f}, ratio {best['link_ratio']:.3g}, "
        f"{run['cpu']:.2f} s of processor, {run['wall']:.2f} s of clock on {run['device']}"
    )


def fit_classic(case):
    name, options = case
    closed, known = CLASSIC[name]
    rows, run = design(task_of(name), *["--closed"] * closed, *options)
    return f"{name} (known {known:g}): {describe(rows, run)}"


def lifted():
    """The classic curves with a four-bar of pins, no limits and one core."""
    options = ["--links", 4, "--sliders", 0, "--threads", 1, *LIFTED]
    print_each(fit_classic, [(name, options) for name in CLASSIC])


def classic():
    """The classic curves within the default limits, for each number of links."""
    cases = [(name, ["--links", links]) for name in CLASSIC for links in ARGUMENTS.links]
    print_each(fit_classic, cases)


def do_job(case):
    name, links = case
    return (
        f"{name}, {links} links: {describe(*design(task_of(name), '--links', links, *JOBS[name]))}"
    )


def jobs():
    """The designers' jobs, for each number of links."""
    print_each(do_job, [(name, links) for name in JOBS for links in ARGUMENTS.links])


def seeding_task(seed):
    """Its text, and the error below which it counts as met."""
    if not ARGUMENTS.planted:
        return task_of(INEXACT[seed % len(INEXACT)]), 0
    draw = curves.random_four_bar if ARGUMENTS.links[0] == "4" else six_bars.random_six_bar
    points = draw(np.random.default_rng(seed))[1]
    return curves.as_csv(points), 1e-6 * curves.size_and_centre(points)[0]


def fit_with_seeding(case):
    seeding, effort, seed = case
    task, negligible = seeding_task(seed)
    options = ["--closed", "--top", 1, "--links", ARGUMENTS.links[0], "--threads", 1]
    rows, run = design(task, *options, "--seeding", seeding, "--effort", effort, "--seed", seed)
    error = float(rows[0]["rms_error"])
    return np.log(max(error, negligible)), np.log(run["cpu"]), error < negligible


def fit_all(seeding, effort):
    """The logarithms of the errors and of their mean time, and how many tasks were met."""
    cases = [(seeding, effort, seed) for seed in seeds()]
    errors, times, met = np.array(list(each(fit_with_seeding, cases))).T
    print(f"{seeding}, effort {effort:g}: {met.sum():.0f} met, in {np.exp(times.mean()):.2f} s")
    return errors, times.mean()


def seeding():
    """Each source of seeds against plain multi-start, whose errors at the same time are
    interpolated between two efforts."""
    plain, plain_time = fit_all("random", ARGUMENTS.effort)
    longer, longer_time = fit_all("random", 2 * ARGUMENTS.effort)
    for name in ARGUMENTS.seedings:
        errors, seconds = fit_all(name, ARGUMENTS.effort)
        onward = (seconds - plain_time) / (longer_time - plain_time)
        ratios = errors - (plain + onward * (longer - plain))
        spread = ratios.std(ddof=1) / np.sqrt(len(ratios))
        print(f"  {np.exp(ratios.mean()):.3f} of the error, with a standard error of {spread:.0%}")


def speed():
    """The foot's path from an empty cache, and then twice more."""
    for links in ARGUMENTS.links:
        with tempfile.TemporaryDirectory() as cache:
            os.environ["LOCKSTEP_CACHE"] = cache
            for turn in "first", "second", "third":
                print(turn, do_job(("foot36", links)))


COMMANDS = {"four-bars": four_bars, "six-bars": random_six_bars}
COMMANDS |= {one.__name__: one for one in (lifted, classic, jobs, seeding, speed)}
parser = argparse.ArgumentParser(description=__doc__, epilog="Further options go to the search.")
parser.add_argument("command", choices=COMMANDS)
parser.add_argument("--count", type=int, default=100, help="of random tasks or of seeds")
parser.add_argument("--first-seed", type=int, default=0)
parser.add_argument("--links", type=lambda text: text.split(","), default=["4", "6"])
parser.add_argument("--jobs", type=int, default=1, help="searches that run side by side")
parser.add_argument("--seedings", nargs="+", default=SEEDINGS)
parser.add_argument("--seeding-effort", dest="effort", type=float, default=1)
parser.add_argument("--planted", action="store_true", help="compare seedings on random linkages")
parser.allow_abbrev = False
ARGUMENTS, further = parser.parse_known_args()
ARGUMENTS.further = further

if __name__ == "__main__":
    COMMANDS[ARGUMENTS.command]()
