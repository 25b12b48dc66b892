"""What constraints and ranking cost, and what refining gains. It prints Markdown tables.

python tests/bench/designs.py speed --device gpu --tasks 1e8
python tests/bench/designs.py refine --tasks 1e5
"""

import argparse
import csv
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# For each task: where its ground pivots may go, its envelope, and its least transmission angle.
LIMITS = {
    "textbook": ("-20,-20,20,20", "-30,-30,30,30", "10"),
    "steering": ("-700,1000,0,1900", "-900,1000,0,2000", "30"),
}
RANKINGS = ["transmission", "error", "footprint", "link-ratio", "sensitivity"]


def synth(
    settings: argparse.Namespace, task: str, options: list[str]
) -> tuple[list[dict[str, str]], float]:
    """The short list, and the tasks solved in a second."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "summary.json")
        command = [settings.program, "synth", "fourbar", ROOT / "problems" / f"{task}.csv", "-q"]
        command += ["--tasks", settings.tasks, "--device", settings.device, "--summary", path]
        command += ["--threads", settings.threads] if settings.threads else []
        done = subprocess.run(command + options, check=True, stdout=subprocess.PIPE, text=True)
        summary = json.loads(path.read_text())
    rate = summary["instances"] / summary["seconds"]["solve"]
    return list(csv.DictReader(done.stdout.splitlines())), rate


def speed(settings: argparse.Namespace) -> None:
    print("| Task | Options | M tasks/s | Of plain |\n|---|---|---|---|")
    for task, (ground, envelope, angle) in LIMITS.items():
        usual = ["--min-transmission", angle, "--ground-in", ground, "--max-link-ratio", "20"]
        cases = [[], usual, [*usual, "--envelope", envelope], ["--envelope", envelope]]
        cases += [[*usual, "--envelope", envelope, "--rank", name] for name in RANKINGS[2::2]]
        cases += [["--rank", name] for name in RANKINGS[1:]]
        cases += [["--min-transmission", "89", "--envelope", envelope]]
        rates = [max(synth(settings, task, case)[1] for _ in range(2)) for case in cases]
        for case, rate in zip(cases, rates, strict=True):
            print(f"| {task} | {' '.join(case)} | {rate / 1e6:.3g} | {rate / rates[0]:.0%} |")


def refine(settings: argparse.Namespace) -> None:
    print("| Task | Ranking | Plain: first, tenth | Refined: first, tenth | Seeds won |")
    print("|---|---|---|---|---|")
    for task in LIMITS:
        for ranking in RANKINGS:
            options = ["--rank", ranking, "--top", "10"]
            options += ["--min-transmission", LIMITS[task][2]] if ranking != RANKINGS[0] else []
            column, cells, firsts = ranking.replace("-", "_"), [], []
            for more in [], ["--refine"]:
                lists = [
                    synth(settings, task, [*options, *more, "--seed", str(seed)])[0]
                    for seed in range(settings.seeds)
                ]
                ends = [[float(rows[rank][column]) for rows in lists] for rank in (0, -1)]
                cells.append(", ".join(f"{statistics.median(end):.4g}" for end in ends))
                firsts.append(ends[0])
            sign = 1 if ranking == "transmission" else -1
            won = sum(sign * (b - a) > 0 for a, b in zip(*firsts, strict=True))
            print(f"| {task} | {ranking} | {cells[0]} | {cells[1]} | {won} of {settings.seeds} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["speed", "refine"])
    parser.add_argument("--program", default=ROOT / "build" / "lockstep")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--tasks", default="1e5")
    parser.add_argument("--threads")
    parser.add_argument("--seeds", type=int, default=5)
    settings = parser.parse_args()
    {"speed": speed, "refine": refine}[settings.table](settings)


if __name__ == "__main__":
    main()
