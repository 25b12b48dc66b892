"""Times single solves of katsura-10 and cyclic-7 beside `phc -b`, on one core, from an empty cache.

python tests/bench/one_off.py [--program build/lockstep] [--no-phc]
"""

import argparse
import json
import os
import re
import resource
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


def katsura(n):
    """The equations in u0..un, which have 2^n roots."""
    indices = range(-n, n + 1)
    equations = [
        " + ".join(f"u{abs(k)}*u{abs(m - k)}" for k in indices if abs(m - k) <= n) + f" - u{m}"
        for m in range(n)
    ]
    return [*equations, " + ".join(f"u{abs(k)}" for k in indices) + " - 1"]


def cyclic(n):
    equations = [
        " + ".join("*".join(f"x{(i + j) % n}" for j in range(length)) for i in range(n))
        for length in range(1, n)
    ]
    return [*equations, "*".join(f"x{i}" for i in range(n)) + " - 1"]


def phc_text(equations):
    """A file that both solvers read."""
    return f"{len(equations)}\n" + "".join(f"{equation};\n" for equation in equations)


SYSTEMS = {"katsura-10": (katsura(10), 1024), "cyclic-7": (cyclic(7), 924)}


@dataclass
class Timing:
    wall: float
    processor: float  # with that of any compiler it ran


def timed(command, folder):
    def used():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    environment = {**os.environ, "LOCKSTEP_CACHE": str(folder / "cache")}
    began, before = time.perf_counter(), used()
    subprocess.run(command, check=True, cwd=folder, env=environment, stdin=subprocess.DEVNULL)
    return Timing(time.perf_counter() - began, used() - before)


def run_lockstep(program, folder):
    options = ["--device", "cpu", "--threads", "1", "-q", "--summary", "summary.json"]
    timing = timed([program, "solve", "system", *options, "-o", "roots.csv"], folder)
    return timing, json.loads((folder / "summary.json").read_text())["roots"]


def run_phc(folder):
    timing = timed(["phc", "-b", "-0", "system", "phc.out"], folder)
    counts = re.findall(
        r"Number of regular solutions\s*:\s*(\d+)", (folder / "phc.out").read_text()
    )
    return timing, int(counts[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--program", type=Path, default=Path("build/lockstep"))
    parser.add_argument("--no-phc", action="store_true", help="time Lockstep alone")
    arguments = parser.parse_args()
    if not arguments.no_phc and not shutil.which("phc"):
        parser.error("phc is not installed; it is in Debian's phcpack")
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print("| System | Solver | Roots | Wall (s) | Processor (s) | Processor time / Lockstep's |")
    print("|---|---|---|---|---|---|")
    complete = True
    for name, (equations, expected) in SYSTEMS.items():
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            (folder / "system").write_text(phc_text(equations))
            results = {"Lockstep": run_lockstep(arguments.program.resolve(), folder)}
            if not arguments.no_phc:
                results["`phc -b`"] = run_phc(folder)
        own, found = results["Lockstep"]
        complete &= found == expected
        for solver, (timing, roots) in results.items():
            cells = [name, solver, f"{roots} of {expected}", f"{timing.wall:.2f}"]
            cells += [f"{timing.processor:.2f}", f"{timing.processor / own.processor:.1f}"]
            print("| " + " | ".join(cells) + " |", flush=True)
    return 0 if complete else 1


if __name__ == "__main__":
    raise SystemExit(main())
