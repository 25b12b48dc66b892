"""The benchmark: speed beside the share of roots found, for each problem, as Markdown tables.

Run it with `./run bench`. It needs NumPy and a build with the tests.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import one_off
import peers
import vision

ROOT = Path(__file__).resolve().parents[2]
TEXTBOOK = ROOT / "problems" / "textbook.csv"

# The instances of one draw on a GPU, and on one CPU thread.
SIZES = {
    "fourbar": (200_000_000, 10**6),
    "triangulation": (2_000_000, 10_000),
    "five-point": (1_000_000, 4_000),
    "five-point-depths": (600_000, 2_000),
    "three-view": (50_000, 100),
    "trifocal": (4_000, 16),
    "uncalibrated-trifocal": (8_000, 16),
    "rolling-shutter": (100_000, 200),
    "tdoa": (500_000, 2_000),
    "principal-point": (1_500_000, 4_000),
    "ninepoint": (16_000, 16),
    "watt1-motion": (3_000, 4),
}

# One system, solved once from its equations: the n of katsura-n on a GPU, and on the CPU.
KATSURA = (18, 13)
PROBLEMS = (*SIZES, "katsura")

# The columns of a task, the positions, and the givens.
TASKS = {
    "ninepoint": (("x", "y"), 9, ()),
    "watt1-motion": (("angle", "x", "y"), 6, ("A_x", "A_y", "B_x", "B_y")),
}


class Bench:
    def __init__(self, options, folder):
        self.options = options
        self.folder = folder
        self.gpu = options.device == "gpu"
        # An empty cache makes every problem show its compile time.
        self.environment = {**os.environ, "LOCKSTEP_CACHE": str(options.cache or folder / "cache")}

    def output(self, program, *arguments, env=None):
        command = [self.options.build / program, *arguments]
        environment = {**self.environment, **(env or {})}
        return subprocess.check_output(list(map(str, command)), env=environment, text=True)

    def lockstep(self, *arguments, threads=None, env=None):
        """Runs a command, and returns its summary."""
        path = self.folder / "summary.json"
        device = ("--device", self.options.device, "--threads", threads or self.options.threads)
        self.output("lockstep", *arguments, *device, "--quiet", "--summary", path, env=env)
        return json.loads(path.read_text())

    def count(self, name):
        on_gpu, on_thread = SIZES[name]
        return max(
            1, int(self.options.scale * (on_gpu if self.gpu else on_thread * self.options.threads))
        )

    def rounds(self):
        return ("--rounds", self.options.rounds) if self.options.rounds else ()

    def draws(self):
        return range(self.options.draws)

    def fourbar(self):
        command = ("synth", "fourbar", TEXTBOOK, "--tasks", self.count("fourbar"), *self.rounds())
        return [{**self.lockstep(*command, "--seed", draw), "slots": 12} for draw in self.draws()]

    def random_tasks(self, name, roots):
        summaries = []
        for draw in self.draws():
            path = self.folder / f"{name}.csv"
            write_tasks(path, *TASKS[name], self.count(name), draw)
            summaries.append({**self.lockstep("synth", name, path, *self.rounds()), "slots": roots})
        return summaries

    def vision(self, name):
        source = self.options.shared / "vision" / name
        if not source.is_dir():
            return []
        system = self.folder / f"{name}.poly"
        system.write_text(vision.as_poly(source))

        def write(draw):
            path = self.folder / f"draw{draw}.bin"
            vision.targets(source, self.count(name), draw).tofile(path)
            return path

        with ThreadPoolExecutor() as pool:
            paths = list(pool.map(write, self.draws()))
        options = (self.options.device, self.options.threads, self.options.rounds)
        lines = self.output("tests/bench_throughput", system, *options, *paths).splitlines()
        return [json.loads(line) for line in lines]

    def katsura_size(self):
        return KATSURA[0 if self.gpu else 1]

    def katsura(self):
        """The whole command but for compiling, with the roots written. A draw is a seed."""
        n = self.katsura_size()
        system = self.folder / "katsura.poly"
        unknowns = ", ".join(f"u{k}" for k in range(n + 1))
        equations = "".join(f"equation {e};\n" for e in one_off.katsura(n))
        system.write_text(f"variables {unknowns};\n{equations}")
        command = ("solve", system, "-o", self.folder / "roots.npy", *self.rounds())
        summaries = [self.lockstep(*command, "--seed", draw) for draw in self.draws()]
        for s in summaries:
            s["slots"] = 2**n
            seconds = s["seconds"]
            seconds["solve"] = seconds["latency"] = seconds["total"] - seconds["compile"]
        return summaries

    def measure(self, name):
        """A summary for each draw. Their times for solving leave out compiling and start roots."""
        if name in TASKS:
            return self.random_tasks(name, {"ninepoint": 8652, "watt1-motion": 5754}[name])
        if name == "katsura":
            return self.katsura()
        return self.fourbar() if name == "fourbar" else self.vision(name)


def write_tasks(path, columns, positions, givens, count, draw=0):
    """Points and pivots are N(0, 1), and angles are uniform."""
    random = np.random.default_rng(2 + draw)
    rows = count * positions
    values = [
        random.uniform(-180, 180, rows) if c == "angle" else random.normal(size=rows)
        for c in columns
    ]
    fixed = [random.normal(size=count).repeat(positions) for _ in givens]
    tasks = np.arange(1, count + 1).repeat(positions)
    names = ",".join(("task", *columns, *givens))
    table = np.column_stack([tasks, *values, *fixed])
    np.savetxt(path, table, fmt="%.17g", delimiter=",", header=names, comments="")


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def share_of_ceiling(s, ceiling):
    """The share of the time that the operations would take at the ceiling of their precision."""
    single = s["single_operations"]
    least = single / ceiling["single"] + (s["operations"] - single) / ceiling["double"]
    return least / s["seconds"]["solve"]


def worst_cells(draws, ceiling):
    """Speeds are those of the slowest draw, and each of the other figures is its own worst."""
    s = max(draws, key=lambda d: d["seconds"]["solve"])
    seconds = s["seconds"]["solve"]
    best = min(d["seconds"]["solve"] for d in draws)
    latencies = [d["seconds"]["latency"] for d in draws if "latency" in d["seconds"]]
    return (
        f"{s['instances']:,}",
        f"{s['paths'] / seconds / 1e6:.3g}",
        f"{s['paths'] / best / 1e6:.3g}",
        f"{s['instances'] / seconds:,.{0 if s['instances'] >= 10 * seconds else 2}f}",
        f"{min(d['roots'] / d['instances'] / d['slots'] for d in draws):.4%}",
        f"{min(d['complete_instances'] / d['instances'] for d in draws):.4%}",
        f"{sum(d['instances'] - d['complete_instances'] for d in draws):,}",
        f"{share_of_ceiling(s, ceiling):.0%}" if s["operations"] else "",
        f"{s['single_operations'] / s['operations']:.0%}" if s["operations"] else "",
        f"{sum(d['seconds']['compile'] for d in draws):.1f}",
        f"{1e3 * max(latencies):,.{0 if max(latencies) >= 0.01 else 2}f}" if latencies else "",
    )


def throughput(bench, names):
    options = bench.options
    ceiling = json.loads(bench.output("tests/bench_ceiling", options.device, options.threads))
    print(bench.output("lockstep", "list", "--devices"), end="")
    print("ceilings: {double:.3g} FLOP/s in FP64, {single:.3g} in FP32".format(**ceiling))
    print(f"draws: {options.draws}, of which each row gives the worst")
    header(
        *("Problem", "Instances a draw", "M paths/s", "On the best draw", "Instances/s"),
        *("Roots found", "Complete instances", "Incomplete in all draws", "Of the ceiling"),
        *("Work in FP32", "Compile, s", "One instance, ms"),
    )
    for name in names:
        label = f"katsura-{bench.katsura_size()}, once" if name == "katsura" else name
        if draws := bench.measure(name):
            row(label, *worst_cells(draws, ceiling))
        else:
            row(label, f"skipped: not in {options.shared}")


def cpu_scaling(bench):
    """The four-bar on one lane, on vectors, on every thread, and by PHCpack."""
    header("Four-bar on the CPU", "Tasks", "Tasks/s", "Roots found")
    avx2 = {"LOCKSTEP_VECTORS": "avx2"}
    for label, threads, flags, env in [
        ("one lane", 1, ("--disable", "vectors"), avx2),
        ("AVX2 at most", 1, (), avx2),
        ("widest vectors", 1, (), None),
        ("widest vectors", bench.options.threads, (), None),
    ]:
        tasks = int(bench.options.scale * 10**6 * threads)
        command = ("synth", "fourbar", TEXTBOOK, "--tasks", tasks, *flags)
        bench.lockstep(*command, threads=threads, env=env)
        s = bench.lockstep(*command, threads=threads, env=env)
        rate, share = tasks / s["seconds"]["total"], s["roots"] / tasks / 12
        row(
            f"{label} ({s['device_name']}), threads: {threads}",
            f"{tasks:,}",
            f"{rate:,.0f}",
            f"{share:.4%}",
        )
    if not shutil.which("phc"):
        row("phc -b", "skipped: phc is not installed")
        return
    path = bench.folder / "tasks.csv"
    bench.lockstep("synth", "fourbar", TEXTBOOK, "--tasks", 20, "--save-tasks", path)
    seconds, roots = peers.phc_on_fourbars(peers.read_tasks(path), bench.folder)
    row("phc -b", 20, f"{20 / seconds:.2f}", f"{roots / 20 / 16:.4%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", help=f"of {', '.join(PROBLEMS)} and scaling")
    parser.add_argument("--device", choices=("gpu", "cpu"), help="default: the GPU if there is one")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=0, help="as for lockstep solve")
    parser.add_argument("--draws", type=int, default=5, help="of which a row gives the worst")
    parser.add_argument("--scale", type=float, default=1, help="times the usual instances")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--cache", type=Path, help="default: an empty one")
    parser.add_argument(
        "--shared", type=Path, default=os.environ.get("LOCKSTEP_SHARED", ROOT.parent / "shared")
    )
    options = parser.parse_args()
    if options.draws < 1:
        parser.error("--draws must be at least 1")
    if not options.device:
        devices = subprocess.check_output(
            [options.build / "lockstep", "list", "--devices"], text=True
        )
        options.device = "gpu" if "gpu 0:" in devices and "unusable gpu 0" not in devices else "cpu"
    wanted = options.problems or [*PROBLEMS, "scaling"]
    if unknown := set(wanted) - {*PROBLEMS, "scaling"}:
        parser.error(f"no such problem: {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options, Path(folder))
        if names := [name for name in wanted if name in PROBLEMS]:
            throughput(bench, names)
        if "scaling" in wanted and not bench.gpu:
            cpu_scaling(bench)


if __name__ == "__main__":
    main()
