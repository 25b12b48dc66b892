"""Times the ahead-of-time solver and the Python call against the benchmark, on N(0,1) targets.

    python3 tests/bench/embedded.py five-point.poly [--instances N] [--device cpu]

It needs build/lockstep, build/liblockstep.so and build/tests/bench_throughput, and for a GPU, nvcc
and CuPy or PyTorch. It fails if the ahead-of-time roots are not those of the run-time path.
"""

import argparse
import ctypes
import importlib.util
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
COMPARED = 500


class Batch(ctypes.Structure):
    _fields_ = [("count", ctypes.c_size_t), ("on_gpu", ctypes.c_bool)] + [
        (name, ctypes.c_void_p) for name in "parameters outcomes roots values statuses".split()
    ]


def run(*command):
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)


def median_seconds(function, repeats):
    function()
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        function()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def on_devices(targets, device):
    """The targets as an array of each library that can hold them on the device."""
    if device == "cpu":
        return {"NumPy": targets}
    arrays = {}
    if importlib.util.find_spec("cupy"):
        arrays["CuPy"] = importlib.import_module("cupy").asarray(targets)
    if importlib.util.find_spec("torch"):
        arrays["PyTorch"] = importlib.import_module("torch").tensor(targets, device="cuda")
    return arrays or sys.exit("neither CuPy nor PyTorch is installed")


def address(array):
    if hasattr(array, "data_ptr"):
        return array.data_ptr()
    return array.ctypes.data if isinstance(array, np.ndarray) else array.data.ptr


def build_ahead(folder, arguments, *options):
    """Returns a function that solves into the arrays of a `Roots`."""
    program = arguments.build / "lockstep"
    run(program, "compile", arguments.system, "--name", "bench", "-o", folder, "-q", *options)
    compiler = ["nvcc", "-O2", "-arch=native", "-Xcompiler", "-fPIC", folder / "bench.cu"]
    if arguments.device == "cpu":
        compiler = ["cc", "-O2", "-march=native", "-fno-math-errno", "-fPIC", folder / "bench.c"]
    run(*compiler, "-shared", "-lm", "-o", folder / "bench.so")
    library, solver = ctypes.CDLL(folder / "bench.so"), ctypes.c_void_p()
    library.bench_create.restype = library.bench_solve.restype = ctypes.c_char_p
    if failure := library.bench_create(ctypes.byref(solver), None):
        sys.exit(failure.decode())

    def solve(targets, out):
        arrays = map(address, (targets, out._outcomes, out._records, out.values))
        batch = Batch(len(targets), arguments.device == "gpu", *arrays)
        if failure := library.bench_solve(solver, ctypes.byref(batch)):
            sys.exit(failure.decode())

    return solve


def sample_of(roots):
    """The root sets of some instances from all through the batch; None for an incomplete one."""
    chosen = np.linspace(0, len(roots) - 1, COMPARED).astype(int).tolist()
    return [None if roots.failed[i] else np.array(roots[i].tolist()) for i in chosen]


def check_same(name, found, expected):
    pairs = [(a, b) for a, b in zip(found, expected) if a is not None and b is not None]
    if len(pairs) < 0.9 * COMPARED:
        sys.exit(f"{name}: only {len(pairs)} of {COMPARED} instances are complete in both")
    for ours, theirs in pairs:
        gaps = (abs(ours[:, None] - theirs) / (1 + abs(theirs))).max(axis=2)
        if ours.shape != theirs.shape or gaps.min(axis=0).max() > 1e-4:
            sys.exit(f"{name}: the roots differ from the run-time path's")


def time_library(folder, arguments):
    """The benchmark's own measurement: the median of three runs."""
    program = arguments.build / "tests" / "bench_throughput"
    command = [program, arguments.system, arguments.device, "0", "0", folder / "real-targets"]
    results = [json.loads(subprocess.check_output(command)) for _ in range(3)]
    return sorted(results, key=lambda result: result["seconds"]["solve"])[1]


def measure(folder, arguments):
    (folder / "prefix").mkdir()
    (folder / "prefix" / "lib").symlink_to(arguments.build.resolve())
    (folder / "prefix" / "include").symlink_to(ROOT / "runtime" / "include")
    os.environ["LOCKSTEP_PREFIX"] = str(folder / "prefix")
    sys.path.insert(0, str(ROOT / "python"))
    lockstep = importlib.import_module("lockstep")
    warnings.simplefilter("ignore", lockstep.LockstepWarning)
    solver = lockstep.System(arguments.system).solver(device=arguments.device)
    shape = (arguments.instances, len(solver.system.parameters))
    targets = np.random.default_rng(0).normal(size=shape).astype(np.complex128)
    targets.tofile(folder / "targets")
    targets.real.tofile(folder / "real-targets")
    np.save(folder / "typical.npy", np.random.default_rng(1).normal(size=(1000, shape[1])))
    base = time_library(folder, arguments)
    print(lockstep.devices(), f"{arguments.instances} instances, median of {arguments.repeats}\n")
    print("| Route | Seconds | M paths/s | Of the benchmark's speed | Roots | Failed paths |")
    print("|---|---|---|---|---|---|")

    def report(name, seconds, roots, failed):
        speed, share = base["paths"] / seconds / 1e6, base["seconds"]["solve"] / seconds
        cells = [name, f"{seconds:.4f}", f"{speed:.2f}", f"{share:.0%}", int(roots), int(failed)]
        print("|", " | ".join(map(str, cells)), "|", flush=True)

    report("The benchmark", base["seconds"]["solve"], base["roots"], base["failed"])
    for name, array in on_devices(targets, arguments.device).items():
        out = solver.solve(array)
        seconds = median_seconds(lambda a=array, o=out: solver.solve(a, out=o), arguments.repeats)
        report(f"Python, {name}", seconds, out.count.sum(), out.failed.sum())
    expected = sample_of(out)
    tuning = ["--params", folder / "typical.npy", "--device", arguments.device]
    for name, options in [("Ahead of time", []), ("Ahead of time, `--params`", tuning)]:
        solve = build_ahead(folder / str(len(options)), arguments, *options)
        out.values[...] = 0
        seconds = median_seconds(lambda s=solve: s(array, out), arguments.repeats)
        report(name, seconds, out.count.sum(), out.failed.sum())
        check_same(name, sample_of(out), expected)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("system")
    parser.add_argument("--instances", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--device", choices=["gpu", "cpu"], default="gpu")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), parser.parse_args())


if __name__ == "__main__":
    main()
