"""Hard inputs beside easy ones, on one core, as a Markdown table.

Run it with `python3 tests/bench/hard_inputs.py`. It needs NumPy and a build.
"""

import argparse
import json
import os
import resource
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import scenes
import vision
from run import ROOT, header, row

QUADRATIC = "variables x; parameters a, b, c; equation a*x^2 + b*x + c;"
DENSE = """
variables x[1..100];
parameters a;
equation x[1]^2 = a;
for j in 2..100 { equation x[j] + 0.5*x[j - 1] + 0.01*sum(x[k]/(k + j) for k in 1..100) = j; }
"""
POWER = "variables r; parameters a; equation (1 + r)^360 = a;"


def cases(shared):
    """The label, the system and the instances of each row."""
    yield "Five points, 4 baselines away", scenes.FIVE_POINT, scenes.five_points(1000, 4)[0]
    yield "Five points, 200 baselines away", scenes.FIVE_POINT, scenes.five_points(1000, 200)[0]
    yield (
        "Five points, and a camera that only turns",
        scenes.FIVE_POINT,
        scenes.five_points(1, 4, 0)[0],
    )
    rows = np.random.default_rng(0).uniform([1, 5, 1], [2, 6, 2], (1600, 3))
    yield "Quadratics with roots near 1", QUADRATIC, rows
    yield "The same with roots near 10⁻¹⁵", QUADRATIC, rows * [1, 1e-15, 1e-30]
    if (trifocal := shared / "vision" / "trifocal").is_dir():
        yield "`trifocal`", vision.as_poly(trifocal), vision.targets(trifocal, 1)
    yield "A dense system of 100 unknowns", DENSE, [[2.0]]
    yield "(1 + r)³⁶⁰ = 2", POWER, [[2.0]]


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(program, system, instances):
    """The summary of one command with an empty cache, and its processor time."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "s.poly").write_text(system)
        np.save(folder / "p.npy", instances)
        files = ("s.poly", "--params", "p.npy", "-o", "roots.npy", "--summary", "summary.json")
        before = children_seconds()
        subprocess.run(
            [program, "solve", *files, "--device", "cpu", "--threads", "1", "--quiet"],
            cwd=folder,
            env={**os.environ, "LOCKSTEP_CACHE": str(folder / "cache")},
            check=True,
        )
        return json.loads((folder / "summary.json").read_text()), children_seconds() - before


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "lockstep")
    parser.add_argument(
        "--shared", type=Path, default=os.environ.get("LOCKSTEP_SHARED", ROOT.parent / "shared")
    )
    options = parser.parse_args()
    header("Input", "Instances", "Complete", "Paths retried", "Whole command, s")
    for label, system, instances in cases(options.shared):
        s, seconds = measure(options.program.resolve(), system, instances)
        counts = (f"{s[key]:,}" for key in ("instances", "complete_instances", "retries"))
        row(label, *counts, f"{seconds:.3f}")


if __name__ == "__main__":
    main()
