"""Times following a root, derivatives, a budget, and the overhead of a call from Python.

    python3 tests/bench/following.py [--device gpu] [--only follow|jacobian|budget|calls]

On the CPU it uses one thread, and gives its CPU time. With `--device gpu` it times only the
derivatives, on CuPy's arrays and by the clock.
"""

import argparse
import ctypes
import importlib
import os
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LOCKSTEP", ROOT / "build/lockstep")).resolve().parent
SYSTEMS = {
    "circle": "variables x, y; parameters r, k; equation x^2 + y^2 = r^2, x*y = k;",
    "P3P depths": ROOT / "examples/embedded/p3p.poly",
    "Stewart": "stewart",
    "sixr": "sixr",
}
ROWS = 2000


def load():
    with tempfile.TemporaryDirectory() as prefix:
        Path(prefix, "lib").symlink_to(BUILD)
        Path(prefix, "include").symlink_to(ROOT / "runtime/include")
        os.environ["LOCKSTEP_PREFIX"] = prefix
        sys.path.insert(0, str(ROOT / "python"))
        return importlib.import_module("lockstep")


def least_seconds(function, calls=1, clock=time.process_time):
    """Of one call, in the best of five runs after a first."""
    function()
    times = []
    for _ in range(5):
        began = clock()
        for _ in range(calls):
            function()
        times.append((clock() - began) / calls)
    return min(times)


def table(*names):
    print(f"\n| {' | '.join(names)} |\n{'|---' * len(names)}|")


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def solver_of(ls, source, disable="interpreter", device="cpu"):
    threads = {"threads": 1} if device == "cpu" else {}
    return ls.System(source).solver(device=device, disable=disable, **threads)


def time_following(ls):
    """Each parameter swings by a tenth of its size, with a phase and a period of its own."""
    table(
        "System",
        "Unknowns",
        "Compiled",
        "Interpreted",
        "Solving",
        "Rows reached",
        "Among the roots",
    )
    for name, source in SYSTEMS.items():
        solver, rng = solver_of(ls, source), np.random.default_rng(1)
        centre, phases, rates = rng.normal(size=(3, len(solver.system.parameters)))
        path = centre * (1 + np.sin(phases + rates * np.linspace(0, 2, ROWS)[:, None]) / 10)
        every = solver.solve(path[::20])
        ends = [solver.follow(path, root) for root in every[0]]
        reached = sum(end.summary.roots for end in ends)
        found = np.concatenate([end.values[::20, 0] for end in ends])
        nearest = np.concatenate(
            [every.nearest(np.nan_to_num(end.values[::20, 0]), real=False) for end in ends]
        )
        gaps = (abs(found - nearest) / (1 + abs(found))).max(1)
        start = max(ends, key=lambda end: end.summary.roots).values[0, 0]
        times = [
            least_seconds(lambda s=s, p=path, x=start: s.follow(p, x)) / ROWS
            for s in (solver, solver_of(ls, source, "compiler"))
        ]
        times.append(least_seconds(lambda s=solver, p=path: s.solve(p[:50])) / 50)
        row(
            name,
            len(start),
            *(f"{1e6 * seconds:,.1f} µs" for seconds in times),
            f"{reached / ROWS / len(ends):.1%}",
            f"{(gaps < 1e-8).sum()} of {np.isfinite(gaps).sum()}",
        )


def time_jacobians(ls, device):
    table("System", "Instances", "Solving", "With derivatives", "Complete")
    clock = time.perf_counter if device == "gpu" else time.process_time
    for name, source in SYSTEMS.items():
        solver = solver_of(ls, source, device=device)
        count = (1_000_000 if device == "gpu" else 8000) // solver.slots
        rows = np.random.default_rng(1).normal(size=(count, len(solver.system.parameters)))
        rows = importlib.import_module("cupy").asarray(rows) if device == "gpu" else rows
        times = [
            least_seconds(lambda s=solver, r=rows, j=j: s.solve(r, jacobian=j), clock=clock)
            for j in (False, True)
        ]
        complete = solver.solve(rows).summary.complete_instances / count
        row(name, f"{count:,}", *(f"{1e3 * t:,.1f} ms" for t in times), f"{complete:.2%}")


def time_budgets(ls):
    """One sample in 500 has a point twice, as a careless RANSAC loop draws them."""
    table("Budget", "A sample", "Complete", "True depths found, of the sound samples")
    solver, count = solver_of(ls, SYSTEMS["P3P depths"]), 2000
    points = np.random.default_rng(1).normal(size=(count, 3, 3)) + [0, 0, 6]
    points[::500, 1] = points[::500, 0]
    depths = np.linalg.norm(points, axis=2)
    rays, pairs = points / depths[..., None], [(1, 2), (0, 2), (0, 1)]
    sides = [np.linalg.norm(points[:, i] - points[:, j], axis=1) for i, j in pairs]
    rows = np.column_stack(sides + [(rays[:, i] * rays[:, j]).sum(1) for i, j in pairs])
    solver.solve(rows, budget=10**6)  # compiles every kernel
    for budget in None, 20000, 4000, 1000, 300:
        began = time.process_time()
        roots = solver.solve(rows, budget=budget)
        seconds = time.process_time() - began
        found = abs(roots.nearest(depths) - depths).max(1) < 1e-6
        row(
            budget or "none",
            f"{1e6 * seconds / count:,.1f} µs",
            f"{roots.summary.complete_instances / count:.1%}",
            f"{found[np.arange(count) % 500 > 0].mean():.2%}",
        )


def time_calls(ls):
    """The library's own time is that of a bare call, with its arguments made beforehand."""
    table("Call", "From Python", "In the library", "Overhead")
    solver, c = solver_of(ls, SYSTEMS["circle"]), ls._library.c
    system, rows = ls.System(SYSTEMS["circle"]), np.array([[5, 12], [5, 12.001]], complex)
    roots, followed = solver.solve(rows[0]), solver.follow(rows, [4, 3])
    handle, start, stop = ctypes.c_void_p(), followed.values[0].copy(), c.stop()
    options = c.options(device=c.DEVICE_CPU, threads=1, disabled=c.NO_INTERPRETER)
    c.solver_create(ctypes.byref(handle), system._handle, ctypes.byref(options), None)
    places = (a.ctypes.data for a in (rows, roots._outcomes, roots._records, roots.values))
    arrays = ctypes.byref(c.arrays(1, False, *places))
    places = (a.ctypes.data for a in (rows, start, followed._records, followed.values))
    job = ctypes.byref(c.following(1, 2, *places, ctypes.addressof(stop)))
    bare_solve = least_seconds(lambda: c.solve_arrays(handle, arrays, None, None), 2000)
    bare_follow = least_seconds(lambda: c.follow(handle, job, None, None), 2000)
    kept = {"device": "cpu", "threads": 1, "disable": "interpreter"}
    for name, function, bare in [
        ("solver.solve(row)", lambda: solver.solve(rows[0]), bare_solve),
        ("system.solve(row, ...)", lambda: system.solve(rows[0], **kept), bare_solve),
        ("solver.solve(row).real_roots()", lambda: solver.solve(rows[0]).real_roots(), bare_solve),
        (
            "solver.solve(row, positive=True)",
            lambda: solver.solve(rows[0], positive=True),
            bare_solve,
        ),
        ("solver.follow(two_rows, root)", lambda: solver.follow(rows, start), bare_follow),
    ]:
        whole = least_seconds(function, 2000)
        row(f"`{name}`", *(f"{1e6 * t:.1f} µs" for t in (whole, bare, whole - bare)))
    c.solver_free(handle)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cpu", "gpu"], default="cpu")
    parser.add_argument("--only", choices=["follow", "jacobian", "budget", "calls"])
    arguments, ls = parser.parse_args(), load()
    warnings.simplefilter("ignore", ls.LockstepWarning)
    only = "jacobian" if arguments.device == "gpu" else arguments.only
    for name, function in [
        ("follow", time_following),
        ("jacobian", lambda ls: time_jacobians(ls, arguments.device)),
        ("budget", time_budgets),
        ("calls", time_calls),
    ]:
        if only in (None, name):
            function(ls)


if __name__ == "__main__":
    main()
