"""Prints the manual's tables of single solves on one core, from an empty cache.

python tests/bench/one_off.py [--program build/lockstep] [--no-phc] [--samples FOLDER] [--only NAME]

The folder of samples has files of PHCpack's database, which are solved too if they are there.
"""

import argparse
import json
import os
import re
import resource
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "e2e"))
from hard_systems import REFERENCE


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


SYSTEMS = {
    "katsura-10": (katsura(10), 1024),
    "cyclic-7": (cyclic(7), 924),
    "cyclic-8": (cyclic(8), 1152),
    "cyclic-10": (cyclic(10), 34940),
}
SAMPLES = {"redcyc7": 132, "redcyc8": 144, "rps10": 1024, "pole27sys": 429}
MIXED_VOLUMES = {10: 35940, 12: 500352}
PHC_MOST_ROOTS = 2000
PHC_MOST_SECONDS = 120
QUADRATIC = "variables x;\nparameters a, b;\nequation x^2 - 2*a*x + b;\n"
BATCH = 4000


def timed(command, files, result, statuses=(0,), given=""):
    """Runs a command among new files. Gives its processor time, and file `result` or its output."""

    def used():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, text in files.items():
            (folder / name).write_text(text)
        environment = {**os.environ, "LOCKSTEP_CACHE": str(folder / "cache")}
        before = used()
        done = subprocess.run(
            command, cwd=folder, env=environment, input=given.encode(), capture_output=True
        )
        seconds = used() - before
        if done.returncode not in statuses:
            raise SystemExit(done.stderr.decode())
        if result is None:
            return seconds, done.stdout.decode()
        return seconds, (folder / result).read_text() if done.returncode == 0 else None


def run_lockstep(program, files, *options, statuses=(0,)):
    """The processor time, and the number of roots unless the system was refused."""
    command = [program, "solve", "system", "--device", "cpu", "--threads", "1", "-o", "roots.csv"]
    command += ["--summary", "summary.json", *options]
    seconds, summary = timed(command, files, "summary.json", statuses)
    return seconds, summary and json.loads(summary)["roots"]


def run_phc(files):
    """The processor time, and the number of regular roots unless the time ran out."""
    command = ["prlimit", f"--cpu={PHC_MOST_SECONDS}", "phc", "-b", "-0", "system", "phc.out"]
    seconds, output = timed(command, files, "phc.out", statuses=(0, -signal.SIGKILL))
    return seconds, output and re.findall(r"Number of regular solutions\s*:\s*(\d+)", output)[-1]


def large_systems(samples):
    """The text and the isolated roots of each, by name."""
    systems = {name: (phc_text(equations), roots) for name, (equations, roots) in SYSTEMS.items()}
    for name, roots in SAMPLES.items():
        if samples and (samples / name).exists():
            systems[name] = ((samples / name).read_text(), roots)
    return systems


def print_mixed_volumes(program):
    """Returns whether they were all right. Lockstep's time is that of the whole of `check`."""
    print("\n| Mixed volume of | Is | `lockstep check` | `gfan _mixedvolume` |\n|---|---|---|---|")
    right = True
    for n, expected in MIXED_VOLUMES.items():
        equations = cyclic(n)
        ring = ",".join(f"x{i}" for i in range(n))
        ideal = f"Q[{ring}]\n{{{','.join(equations)}}}\n".replace(" ", "")
        own, shown = timed([program, "check", "system"], {"system": phc_text(equations)}, None)
        right &= f"mixed volume: {expected}\n" in shown
        peer = ""
        if shutil.which("gfan"):
            seconds, volume = timed(["gfan", "_mixedvolume"], {}, None, given=ideal)
            right &= int(volume) == expected
            peer = f"{seconds:.2f} s"
        print(f"| cyclic-{n} | {expected} | {own:.2f} s | {peer} |", flush=True)
    return right


def print_large_solves(program, systems, with_phc):
    """Returns whether Lockstep found every root."""
    print("| System | Lockstep | Roots | `phc -b` | Regular roots | Ratio |")
    print("|---|---|---|---|---|---|")
    complete = True
    for name, (text, expected) in systems.items():
        files = {"system": text}
        own, found = run_lockstep(program, files, "--strict")
        complete &= found == expected
        peer = ["", "", ""]
        if with_phc and expected <= PHC_MOST_ROOTS:
            seconds, roots = run_phc(files)
            over = "" if roots else "over "
            peer = [f"{over}{seconds:.1f} s", roots or "", f"{over}{seconds / own:.1f}"]
        cells = [name, f"{own:.2f} s", f"{found} of {expected}", *peer]
        print("| " + " | ".join(cells) + " |", flush=True)
    return complete


def time_hard_case(program, case):
    """Two of the cases have too few equations, and are refused with status 2."""
    options = ["--set", case.values] if case.values else []
    return run_lockstep(program, {"system": case.source}, *options, statuses=(0, 2))[0]


def time_quadratics(program, gap):
    """The time for each instance of a batch whose roots are a - gap and a + gap."""
    rows = "".join(f"{a},{a * a - gap * gap}\n" for a in (2 + k % 20 for k in range(BATCH)))
    files = {"system": QUADRATIC, "rows.csv": "a,b\n" + rows}
    seconds, roots = run_lockstep(program, files, "--params", "rows.csv", "--rounds", "5")
    if roots != BATCH * (2 if gap else 1):
        raise SystemExit(f"{BATCH} quadratics with a gap of {gap} gave {roots} roots")
    return seconds / BATCH


def print_small_solves(program):
    times = [time_hard_case(program, case) for case in REFERENCE]
    cases = f"the {len(times)} systems in `tests/e2e/hard-cases.json`"
    extra = time_quadratics(program, 0) - time_quadratics(program, 1)
    print("\n| Small solve | Lockstep |\n|---|---|")
    print(f"| The median of {cases} | {1e3 * statistics.median(times):.0f} ms |")
    print(f"| The slowest of them | {1e3 * max(times):.0f} ms |")
    print(f"| What a double root adds to each instance of a large batch | {1e3 * extra:.1f} ms |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--program", type=Path, default=Path("build/lockstep"))
    parser.add_argument("--no-phc", action="store_true", help="time Lockstep alone")
    parser.add_argument("--samples", type=Path, help=f"a folder with {', '.join(SAMPLES)}")
    parser.add_argument("--only", action="append", help="a system, `volumes` or `small`")
    arguments = parser.parse_args()
    if not arguments.no_phc and not shutil.which("phc"):
        parser.error("phc is not installed; it is in Debian's phcpack")
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    program = arguments.program.resolve()
    systems = large_systems(arguments.samples)
    wanted = arguments.only or [*systems, "volumes", "small"]
    systems = {name: system for name, system in systems.items() if name in wanted}
    complete = print_large_solves(program, systems, not arguments.no_phc)
    if "volumes" in wanted:
        complete &= print_mixed_volumes(program)
    if "small" in wanted:
        print_small_solves(program)
    return 0 if complete else 1


if __name__ == "__main__":
    raise SystemExit(main())
