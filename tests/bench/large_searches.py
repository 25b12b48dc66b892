"""Measures the coverage of estimates, and how long a million start roots take to load.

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
    path.write_bytes(data + hashlib.sha256(data).digest())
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
    covering.add_argument("system")
    covering.add_argument("count", type=int)
    covering.add_argument("--seeds", type=int, default=40)
    loading.add_argument("--unknowns", type=int, default=30)
    given, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        if given.mode == "load":
            load(Path(folder), given.unknowns)
        else:
            coverage(Path(folder), given.system, given.count, given.seeds, options)


if __name__ == "__main__":
    main()
