"""Measures large searches for start roots, and what is done with them.

python3 tests/bench/large_searches.py search PROBLEM [--seeds N] [--first N] [OPTIONS OF start]
python3 tests/bench/large_searches.py coverage SYSTEM COUNT [--seeds N] [OPTIONS OF start]
python3 tests/bench/large_searches.py load [--unknowns N]
"""

import argparse
import hashlib
import json
import os
import statistics
import struct
import subprocess
import tempfile
import time
from pathlib import Path

PROGRAM = os.environ.get("LOCKSTEP", Path(__file__).resolve().parents[2] / "build" / "lockstep")
HEAD_BYTES = 320


def size_of(folder: Path) -> int:
    """The output is written in the checkpoint's folder too, and does not count."""
    try:
        return sum(path.stat().st_size for path in folder.rglob("*") if path.suffix != ".output")
    except FileNotFoundError:
        return 0


def measured(command: list[str], watched: Path) -> str:
    """Runs the program, and gives its time, its memory and the largest size of a folder."""
    began, largest = time.perf_counter(), 0
    process = subprocess.Popen([PROGRAM, *command])
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        largest = max(largest, size_of(watched))
        time.sleep(0.02)
    seconds, usage = time.perf_counter() - began, ended[2]
    return (
        f"status {os.waitstatus_to_exitcode(ended[1])}, {seconds:.1f} s, "
        f"{usage.ru_utime + usage.ru_stime:.0f} CPU s, {usage.ru_maxrss * 1024 / 1e9:.2f} GB of "
        f"memory, {largest / 1e6:.0f} MB of checkpoint"
    )


def search(folder: Path, problem: str, seeds: range, options: list[str]) -> None:
    """The roots stay in the cache, where the second command finds them."""
    summary, checkpoint = folder / "summary.json", folder / "checkpoint"
    for seed in seeds:
        command = ["start", problem, "--binary", "-o", "/dev/null", "--seed", str(seed), *options]
        command += ["--summary", str(summary)]
        cost = measured([*command, "--checkpoint", str(checkpoint)], checkpoint)
        print(f"{problem}, seed {seed}: {cost}\n{json.loads(summary.read_text())}", flush=True)
        cost = measured([*command, "--certify", "-q"], checkpoint)
        print(f"{json.loads(summary.read_text())['certified']} certified: {cost}", flush=True)


def coverage(folder: Path, system: str, count: int, seeds: int, options: list[str]) -> None:
    estimates = []
    for seed in range(seeds):
        command = ["start", system, "--estimate", "--seed", str(seed), "--method", "monodromy"]
        command += ["-q", "--summary", str(folder / "summary.json"), *options]
        subprocess.run([PROGRAM, *command], check=True, stdout=subprocess.DEVNULL)
        estimates.append(json.loads((folder / "summary.json").read_text())["estimate"])
    hits = sum(e["least"] <= count <= (e["most"] or count) for e in estimates)
    errors = [e["roots"] / count - 1 for e in estimates]
    print(
        f"{system}: {hits} of {seeds} intervals hold {count}; the mean error is "
        f"{statistics.mean(errors):+.1%}, and its deviation {statistics.stdev(errors):.1%}"
    )


def load(folder: Path, unknowns: int) -> None:
    """The numbers are no roots. The command stops at an unknown name, once they are loaded."""
    roots, system, path = 10**6, folder / "a.poly", folder / "start"
    names = f"x[1..{unknowns}]"
    system.write_text(
        f"variables {names}; parameters a; equation x[i]^2 = a for i in 1..{unknowns};"
    )
    head = b"\x89lockstep start\n" + struct.pack("<4I", 1, unknowns, 1, roots)
    data = head.ljust(HEAD_BYTES, b"\0") + struct.pack("<2d", 1, 2) * (1 + roots * unknowns)
    first, page = HEAD_BYTES + 16, 16 * unknowns * 8192
    pages = [hashlib.sha256(data[k : k + page]).digest() for k in range(first, len(data), page)]
    path.write_bytes(data + hashlib.sha256(data[:first] + b"".join(pages)).digest())
    began, before = time.perf_counter(), os.times()
    command = ["solve", str(system), "--start", str(path), "--set", "b=1"]
    done = subprocess.run([PROGRAM, *command], capture_output=True, text=True)
    seconds, after = time.perf_counter() - began, os.times()
    assert "'b'" in done.stderr, done.stderr
    spent = sum(after[2:4]) - sum(before[2:4])
    print(f"{len(data) / 1e6:.0f} MB in {seconds:.2f} s, of which {spent:.2f} s on the processor")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    modes = parser.add_subparsers(dest="mode", required=True)
    covering, loading = modes.add_parser("coverage"), modes.add_parser("load")
    searching = modes.add_parser("search")
    searching.add_argument("problem")
    searching.add_argument("--seeds", type=int, default=2)
    searching.add_argument("--first", type=int, default=0)
    covering.add_argument("system")
    covering.add_argument("count", type=int)
    covering.add_argument("--seeds", type=int, default=40)
    loading.add_argument("--unknowns", type=int, default=30)
    given, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        if given.mode == "load":
            load(Path(folder), given.unknowns)
        elif given.mode == "search":
            seeds = range(given.first, given.first + given.seeds)
            search(Path(folder), given.problem, seeds, options)
        else:
            coverage(Path(folder), given.system, given.count, given.seeds, options)


if __name__ == "__main__":
    main()
