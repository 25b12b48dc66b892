"""Compares Lockstep's roots with exact counts, on systems drawn at random.

    campaign.py --count 20000 --seed 1 --jobs 8 --journal run.jsonl
    campaign.py --case poles.flash:1:0:100:17 --folder case

A silent error is an instance that is reported complete, and whose counts or labels are wrong. The
exit status is 1 if there is one, or if a run gives no answer. For a machine without Singular, make
the answers first with --oracle-only --answers FILE, and give it the same file, count and seed.
"""

import argparse
import json
import os
import shlex
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path

import oracle
from blocks import FURTHER_WAYS, WAYS, Block, Outcome, Solver
from families import BLOCK_SIZES, KINDS

ROOT = Path(__file__).resolve().parents[2]


def block_names(count, seed, only=None):
    """The families share the count equally. Each block may draw a new shape for its family."""
    families = [name for name in KINDS if not only or {name, name.split(".")[0]} & set(only)]
    blocks = []
    for k, family in enumerate(families):
        share, size = len(range(k, count, len(families))), BLOCK_SIZES[family]
        for number, first in enumerate(range(0, share, size)):
            blocks.append((number, f"{family}:{seed}:{number}:{min(size, share - first)}"))
    return [name for _, name in sorted(blocks)]


def read_lines(path):
    """The entries of a file with a JSON object on each line. An unfinished line is passed over."""
    entries = {}
    for line in path.read_text().splitlines() if path and path.exists() else []:
        if line.endswith("}") and line.count("{") == 1:
            entries |= json.loads(line)
    return entries


def append_line(path, entries):
    if path and entries:
        with path.open("a") as file:
            file.write("\n" + json.dumps(entries))


def answers_for(block, saved):
    """The counts for the block's instances, and those of them that were not saved yet."""
    questions = block.questions()
    missing = [q for q in questions if oracle.key(q) not in saved]
    if missing and not shutil.which("Singular"):
        sys.exit(f"Singular is not installed, and --answers lacks some of {block.name}")
    new = dict(zip(map(oracle.key, missing), oracle.ask(missing))) if missing else {}
    return [oracle.Counts(*(new.get(k) or saved[k])) for k in map(oracle.key, questions)], new


def run_block(name, program, saved, ways=WAYS, options=()):
    block = Block(name)
    answers, new = answers_for(block, saved)
    with tempfile.TemporaryDirectory() as folder:
        return block.check(Solver(program, list(options), Path(folder)), answers, ways), new


def run_campaign(o):
    names = block_names(o.count, o.seed, o.only)[o.shard[0] - 1 :: o.shard[1]]
    saved, journal = read_lines(o.answers), read_lines(o.journal)
    ways = [] if o.oracle_only else o.ways
    outcomes = [Outcome(*entry) for name in names for entry in journal.get(name, [])]
    with ProcessPoolExecutor(o.jobs) as pool:
        running = {
            pool.submit(run_block, name, o.program, saved, ways, o.options): name
            for name in names
            if name not in journal
        }
        for finished in as_completed(running):
            found, new = finished.result()
            append_line(o.answers, new)
            append_line(o.journal, {running[finished]: found} if found else {})
            outcomes += found
    return sorted(outcomes)


def run_case(o):
    name, row = o.case.rsplit(":", 1)
    block = Block(name)
    answers, _ = answers_for(block, read_lines(o.answers))
    o.folder.mkdir(parents=True, exist_ok=True)
    print(f"{answers[int(row)]}\nIn {o.folder}:")
    return block.check(Solver(o.program, o.options, o.folder, True), answers, o.ways, int(row))


def report(outcomes):
    for o in outcomes:
        if o.verdict in ("silent", "broken"):
            print(f"{o.verdict} {o.case} {o.way}: {o.detail}")
    tally = Counter()
    for o in outcomes:
        for kind in (o.case.split(".")[0], "all"):
            tally.update([(kind, o.way), (kind, o.way, o.verdict)])
    ways = [way for way in WAYS + FURTHER_WAYS if tally["all", way]]
    print("\nSilent errors, and the share that is incomplete")
    print(f"{'kind':16}{'systems':>8}" + "".join(f"{way:>15}" for way in ways))
    for kind in [*sorted({key[0] for key in tally} - {"all"}), "all"]:
        cells = [
            f"{tally[kind, w, 'silent']:8}{tally[kind, w, 'incomplete'] / tally[kind, w]:7.1%}"
            for w in ways
        ]
        print(f"{kind:16}{tally[kind, ways[0]]:8}" + "".join(cells))
    print(f"{sum(o.verdict == 'broken' for o in outcomes)} gave no answer")


def parse_options():
    p = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    kinds = sorted({*KINDS, *(name.split(".")[0] for name in KINDS)})
    program = os.environ.get("LOCKSTEP", ROOT / "build" / "lockstep")
    p.add_argument("--program", default=str(program), type=os.path.abspath)
    p.add_argument("--options", default=[], type=shlex.split, help="more options for each solve")
    p.add_argument("--count", default=300, type=int, help="systems, each solved in every way")
    p.add_argument("--seed", default=0, type=int)
    p.add_argument("--jobs", default=1, type=int)
    p.add_argument("--only", nargs="+", choices=kinds, metavar="KIND", help="or KIND.FAMILY")
    p.add_argument("--ways", nargs="+", choices=WAYS + FURTHER_WAYS, default=WAYS)
    p.add_argument("--shard", nargs=2, type=int, default=[1, 1], metavar=("K", "OF"))
    p.add_argument("--journal", type=Path, help="keeps every outcome; a second run resumes from it")
    p.add_argument(
        "--answers", type=Path, help="the oracle's answers are read from and added to it"
    )
    p.add_argument("--oracle-only", action="store_true", help="solve nothing")
    p.add_argument("--case", help="solve this one again, and keep its files in --folder")
    p.add_argument("--folder", default=Path("case"), type=Path)
    return p.parse_args()


def main():
    o = parse_options()
    os.environ.setdefault("LOCKSTEP_CACHE", str(ROOT / "build" / "cache"))
    outcomes = run_case(o) if o.case else run_campaign(o)
    if outcomes:
        report(outcomes)
    return any(outcome.verdict in ("silent", "broken") for outcome in outcomes)


if __name__ == "__main__":
    sys.exit(int(main()))
