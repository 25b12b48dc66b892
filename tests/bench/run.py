"""The benchmark: speed beside the share of roots found, for each problem, as Markdown tables.

Run it with `./run bench`. It needs NumPy and a build with the tests.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import peers
import vision

ROOT = Path(__file__).resolve().parents[2]
TEXTBOOK = ROOT / "problems" / "textbook.csv"

# Instances on a GPU, and on one CPU thread.
SIZES = {
    "fourbar": (10**9, 10**6),
    "triangulation": (2_000_000, 10_000),
    "five-point": (1_000_000, 4_000),
    "five-point-depths": (300_000, 2_000),
    "three-view": (20_000, 100),
    "trifocal": (6_000, 16),
    "ninepoint": (10_000, 16),
    "watt1-motion": (2_000, 4),
}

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

    def synthesis(self, roots, *arguments):
        """A first, shorter run finds start roots and compiles, and the second is timed."""
        first = self.lockstep("synth", *arguments, "--rounds", 1)
        summary = self.lockstep("synth", *arguments, *self.rounds())
        summary["seconds"]["compile"] += first["seconds"]["compile"]
        return {**summary, "slots": roots}

    def fourbar(self):
        summary = self.synthesis(12, "fourbar", TEXTBOOK, "--tasks", self.count("fourbar"))
        summary["seconds"]["solve"] = summary["seconds"]["total"]
        return summary

    def random_tasks(self, name, roots):
        columns, positions, givens = TASKS[name]
        path = self.folder / f"{name}.csv"
        write_tasks(path, columns, positions, givens, self.count(name))
        return self.synthesis(roots, name, path)

    def vision(self, name):
        source = self.options.shared / "vision" / name
        if not source.is_dir():
            return None
        system, parameters = self.folder / f"{name}.poly", self.folder / f"{name}.bin"
        system.write_text(vision.as_poly(source))
        vision.targets(source, self.count(name)).tofile(parameters)
        options = (self.options.device, self.options.threads, self.options.rounds)
        return json.loads(self.output("tests/bench_throughput", system, parameters, *options))

    def measure(self, name):
        if name in TASKS:
            return self.random_tasks(name, {"ninepoint": 8652, "watt1-motion": 5754}[name])
        return self.fourbar() if name == "fourbar" else self.vision(name)


def write_tasks(path, columns, positions, givens, count):
    """Points and pivots are N(0, 1), and angles are uniform."""
    random = np.random.default_rng(2)
    with path.open("w") as file:
        print("task", *columns, *givens, sep=",", file=file)
        for task in range(1, count + 1):
            fixed = random.standard_normal(len(givens))
            for _ in range(positions):
                row = [
                    random.uniform(-180, 180) if c == "angle" else random.normal() for c in columns
                ]
                print(task, *row, *fixed, sep=",", file=file)


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def throughput(bench, names):
    options = bench.options
    ceiling = json.loads(bench.output("tests/bench_ceiling", options.device, options.threads))
    print(bench.output("lockstep", "list", "--devices"), end="")
    print("ceilings: {double:.3g} FLOP/s in FP64, {single:.3g} in FP32".format(**ceiling))
    header(
        *("Problem", "Instances", "M paths/s", "Instances/s", "Roots found", "Complete instances"),
        *("Of the FP64 ceiling", "Work in FP32", "Compile, s", "One instance, ms"),
    )
    for name in names:
        s = bench.measure(name)
        if not s:
            row(name, f"skipped: not in {options.shared}")
            continue
        seconds = s["seconds"]
        row(
            name,
            f"{s['instances']:,}",
            f"{s['paths'] / seconds['solve'] / 1e6:.3g}",
            f"{s['instances'] / seconds['solve']:,.0f}",
            f"{s['roots'] / s['instances'] / s['slots']:.4%}",
            f"{s['complete_instances'] / s['instances']:.4%}",
            f"{s['operations'] / seconds['solve'] / ceiling['double']:.0%}",
            f"{s['single_operations'] / s['operations']:.0%}",
            f"{seconds['compile']:.1f}",
            f"{1e3 * seconds['latency']:.2g}" if "latency" in seconds else "",
        )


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
    parser.add_argument("problems", nargs="*", help=f"of {', '.join(SIZES)} and scaling")
    parser.add_argument("--device", choices=("gpu", "cpu"), help="default: the GPU if there is one")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=0, help="as for lockstep solve")
    parser.add_argument("--scale", type=float, default=1, help="times the usual instances")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--cache", type=Path, help="default: an empty one")
    parser.add_argument(
        "--shared", type=Path, default=os.environ.get("LOCKSTEP_SHARED", ROOT.parent / "shared")
    )
    options = parser.parse_args()
    if not options.device:
        devices = subprocess.check_output(
            [options.build / "lockstep", "list", "--devices"], text=True
        )
        options.device = "gpu" if "gpu 0:" in devices and "unusable gpu 0" not in devices else "cpu"
    wanted = options.problems or [*SIZES, "scaling"]
    if unknown := set(wanted) - {*SIZES, "scaling"}:
        parser.error(f"no such problem: {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options, Path(folder))
        if names := [name for name in wanted if name in SIZES]:
            throughput(bench, names)
        if "scaling" in wanted and not bench.gpu:
            cpu_scaling(bench)


if __name__ == "__main__":
    main()
