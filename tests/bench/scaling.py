"""Measures how time and memory grow with the input, and how the work spreads over ranks.

python3 tests/bench/scaling.py [rows|ranks ...] prints the tables of docs/long-runs.md. The rows
need 4 GB in $TMPDIR.
"""

import argparse
import json
import math
import os
import subprocess
import tempfile
from pathlib import Path

PROGRAM = Path(__file__).resolve().parents[2] / "build" / "lockstep"
CIRCLE = "variables x, y; parameters r, k; equation x^2 + y^2 = r^2; equation x*y = k;"


def measure(*arguments, launcher=()):
    """Returns the summary, the CPU seconds and the peak memory in MiB."""
    command = [*launcher, PROGRAM, *arguments, "--quiet", "--summary", "summary.json"]
    process = subprocess.Popen(list(map(str, command)))
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {command}")
    summary = json.loads(Path("summary.json").read_text())
    return summary, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def rows(options):
    Path("circle.poly").write_text(CIRCLE)
    solve = ["solve", "circle.poly", "--device", options.device, "--threads", options.threads]
    print("| Rows | Input | Output | CPU seconds | Peak memory |\n|---|---|---|---|---|")
    for suffix in "csv", "npy":
        for count in options.rows:
            grid = f"r=2:3:1000,k=0.1:0.9:{count // 1000}"
            table, roots = f"parameters.{suffix}", f"roots.{suffix}"
            measure(*solve, "--grid", grid, "--counts", "--save-params", table, "-o", os.devnull)
            _, cpu, peak = measure(*solve, "--params", table, "-o", roots)
            sizes = [
                f"{name[-3:]}, {os.path.getsize(name) / 1e6:,.0f} MB" for name in (table, roots)
            ]
            # The kernel's figure is never below the size of this script, which started the run.
            memory = f"at most {math.ceil(peak)} MiB"
            print(f"| {count:,} | {' | '.join(sizes)} | {cpu:.1f} | {memory} |", flush=True)
            os.remove(table)
            os.remove(roots)


def ranks(options):
    subprocess.run([PROGRAM, "example", "textbook.csv", "-o", "task.csv"], check=True)
    synth = ["synth", "fourbar", "task.csv", "--device", "cpu", "--tasks", options.tasks]
    measure(*synth, "-o", "plain.csv")  # fills the cache
    print("| Cores | Threads: seconds | Ranks: seconds |\n|---|---|---|")
    for count in (2**k for k in range(options.threads.bit_length())):
        mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", count]
        seconds = []
        for threads, launcher in (count, []), (1, mpirun):
            summary, _, _ = measure(*synth, "--threads", threads, "-o", "out", launcher=launcher)
            if Path("out").read_bytes() != Path("plain.csv").read_bytes():
                raise SystemExit("the output differs")
            seconds.append(f"{summary['seconds']['total']:.2f}")
        print(f"| {count} | {' | '.join(seconds)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["rows", "ranks"])
    parser.add_argument("--device", default="cpu", help="for the rows")
    parser.add_argument("--rows", type=int, nargs="+", default=[10**6, 10**7])
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--tasks", type=int, default=4_000_000, help="for the ranks")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for table in options.tables:
            {"rows": rows, "ranks": ranks}[table](options)
            print(flush=True)


if __name__ == "__main__":
    main()
