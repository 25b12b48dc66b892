"""Finds a start block from which the paths to typical instances are short.

    python tests/bench/tune_start.py SYSTEM TYPICAL.npy [--generations 60] > SYSTEM.start

The pilot does this roughly for each large job. A shipped problem that is called with small batches
has it done once and well, by an evolution strategy that counts the tracker's linear solves. The
start's parameters stay complex and far from special, so it serves any instance, only more slowly.
"""

import argparse
import ctypes
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

# Is compiled together with the system's generated solver, whose workspace it borrows.
HARNESS = """
#include "tuned.c"
enum { MOST = 1000, N = sizeof unknown_scales / sizeof *unknown_scales };
int unknowns(void) { return N; }
int paths(void) { return TUNED_PATHS; }
void first_start(void *parameters, void *roots) {
    memcpy(parameters, start_parameters, sizeof start_parameters);
    memcpy(roots, parts[0].roots, sizeof(complex_double) * N * TUNED_PATHS);
}
double track_all(void *start, void *roots, double *scales, void *targets, int count, void *ends) {
    static batch_worker w;
    if (!w.capacity)
        allocate_worker(&w, MOST, false);
    workspace_set_start(w.spaces, start, roots, scales);
    const rounds_result r = rounds_run(w.spaces, &parts[0].plan, targets, count);
    memcpy(ends, w.spaces->ends, sizeof(complex_double) * N * TUNED_PATHS);
    const double solves = r.single_solves + 2.0 * r.double_solves + 1000.0 * r.doubtful.count;
    return r.doubtful.count && count == 1 ? -1 : solves / count / TUNED_PATHS;
}
"""
POPULATION, PARENTS = 32, 8


class Tracker:
    def __init__(self, program, system, folder):
        subprocess.run([program, "compile", system, "--name=tuned", "-q", "-o", folder], check=True)
        (folder / "harness.c").write_text(HARNESS)
        flags = ["-O2", "-march=native", "-fno-math-errno", "-fPIC", "-shared"]
        subprocess.run(
            ["cc", *flags, "harness.c", "-lm", "-o", "harness.so"], cwd=folder, check=True
        )
        self.library = ctypes.CDLL(str(folder / "harness.so"))
        self.library.track_all.restype = ctypes.c_double

    def first_start(self, width):
        roots = np.empty((self.library.paths(), self.library.unknowns()), complex)
        start = np.empty(width, complex), roots
        self.library.first_start(*(array.ctypes for array in start))
        return start

    def track(self, start, targets):
        """The cost of a path in single-precision solves, and the first target's roots."""
        scales, ends = np.median(abs(start[1]), axis=0), np.empty_like(start[1])
        arrays = (array.ctypes for array in (*start, scales, targets))
        return self.library.track_all(*arrays, len(targets), ends.ctypes), ends

    def moved(self, start, parameters):
        """The start at other parameters, or None if a root is lost on the way."""
        cost, ends = self.track(start, parameters[None])
        return (parameters, ends) if cost > 0 else None


def tune(tracker, typical, generations, sample, rng):
    """Each generation's best few are averaged, and every generation has a fresh sample."""
    spread = typical.std(axis=0)
    start = tracker.first_start(len(spread))
    first = typical.mean(axis=0) + spread * np.exp(2j * np.pi * rng.uniform(size=len(spread)))
    start = tracker.moved(start, first) or start
    for generation, step in enumerate(np.geomspace(0.3, 0.06, generations)):
        targets = typical[rng.choice(len(typical), sample, replace=False)]
        draws = rng.normal(size=(POPULATION // 2, 2 * len(spread))).view(complex)
        size = (spread + abs(start[0] - typical.mean(axis=0))) / 2
        trials = [tracker.moved(start, start[0] + step * size * d) for d in (*draws, *-draws)]
        costs = [(tracker.track(t, targets)[0], t[0]) for t in trials if t]
        best = sorted(costs, key=lambda pair: pair[0])[:PARENTS]
        start = tracker.moved(start, np.mean([place for _, place in best], axis=0)) or start
        if generation % 20 == 0 or generation == generations - 1:
            cost = tracker.track(start, typical[:1000])[0]
            print(f"generation {generation + 1}: {cost:.1f} solves a path", file=sys.stderr)
    return start[0]


def start_block(program, system, parameters, folder):
    """All the roots at those parameters, rounded to four decimals, as the program finds them."""
    np.save(folder / "start.npy", parameters.round(4))
    command = [program, "solve", system, "--params", folder / "start.npy", "--strict", "-q"]
    command += ["--save-params", folder / "start.csv", "-o", folder / "roots.csv"]
    subprocess.run(command, check=True)
    lines = ["start {"]
    for keyword, file, skipped in (("parameters", "start.csv", 1), ("root", "roots.csv", 5)):
        header, *rows = (folder / file).read_text().splitlines()
        names = re.findall(r"(\w+(?:\[[\d,]+\])?)_re", header)
        for row in rows:
            values = np.array(row.split(",")[skipped:], float).view(complex).tolist()
            terms = (
                f"{n} = {z.real!r} + {z.imag!r}*I".replace("+ -", "- ")
                for n, z in zip(names, values)
            )
            lines.append(f"  {keyword} {', '.join(terms)};")
    return "\n".join([*lines, "}"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("system")
    parser.add_argument("typical", help="a .npy file with a row for each instance")
    parser.add_argument("--generations", type=int, default=60)
    parser.add_argument("--sample", type=int, default=40, help="instances in a generation")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--program", default="build/lockstep")
    o = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        tracker = Tracker(o.program, o.system, Path(scratch))
        typical, rng = np.load(o.typical).astype(complex, order="C"), np.random.default_rng(o.seed)
        parameters = tune(tracker, typical, o.generations, o.sample, rng)
        print(start_block(o.program, o.system, parameters, Path(scratch)))


if __name__ == "__main__":
    main()
