"""Draws a block of instances of one family, and solves each of them in several ways."""

import csv
import io
import json
import math
import random
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import oracle
from families import KINDS

WAYS = ["constants", "set", "units", "batch"]
FURTHER_WAYS = ["sweep"]  # slower, and so taken only on request
SWEEP_ROWS = 12
PILOT_PATHS = 3300  # a little more than a job needs for its pilot to run
SECONDS_A_RUN = 300


class Outcome(NamedTuple):
    """`verdict` is right, silent (wrong, yet called complete), incomplete or broken (no answer)."""

    case: str
    way: str
    verdict: str
    detail: str = ""


@dataclass
class Solver:
    """The program and its further options, and the folder for its files."""

    program: str
    options: list
    folder: object
    show: bool = False

    def solve(self, name, system, *arguments):
        """The rows of each instance, the numbers of the incomplete ones, and the summary."""
        (self.folder / f"{name}.poly").write_text(system)
        words = [self.program, "solve", f"{name}.poly", *map(str, arguments), *self.options]
        words += ["--threads", "1", "--quiet", "--incomplete", "incomplete.csv"]
        words += ["--summary", "summary.json"]
        if self.show:
            print(" ".join(words))
        done = subprocess.run(
            words, cwd=self.folder, capture_output=True, text=True, timeout=SECONDS_A_RUN
        )
        if done.returncode:
            raise subprocess.SubprocessError(f"status {done.returncode}: {done.stderr[-300:]}")
        rows = defaultdict(list)
        for row in csv.DictReader(io.StringIO(done.stdout)):
            rows[int(row["instance"])].append(row)
        incomplete = set(map(int, (self.folder / "incomplete.csv").read_text().split()[1:]))
        return rows, incomplete, json.loads((self.folder / "summary.json").read_text())


def counts_of(rows):
    regular, singular = ([r for r in rows if r["kind"] == k] for k in ("regular", "singular"))
    real = [sum(r["real"] == "1" for r in some) for some in (regular, singular)]
    weight = sum(int(r["multiplicity"]) for r in regular + singular)
    return oracle.Counts(len(regular), real[0], len(singular), real[1], weight)


class Block:
    """A block follows from its name, FAMILY:SEED:NUMBER:SIZE. Its cases add :ROW."""

    def __init__(self, name):
        self.name = name
        family, seed, number, size = name.split(":")
        self.stream = f"{family}:{seed}:{number}"
        self.family = KINDS[family](self.random("shape"))
        self.instances = [self.family.instance(self.random(k)) for k in range(int(size))]
        self.seed = self.random("seed").randrange(1000)

    def random(self, purpose):
        return random.Random(f"{self.stream}:{purpose}")

    def questions(self):
        return [oracle.question(self.family, values) for values in self.instances]

    def judge(self, k, way, expected, rows, incomplete):
        case, found = f"{self.name}:{k}", counts_of(rows)
        if len(self.family.equations) > len(self.family.unknowns):
            found = found._replace(weight=expected.weight)  # it is that of random combinations
        if incomplete:
            return Outcome(case, way, "incomplete")
        if found == expected:
            return Outcome(case, way, "right")
        wrong = [f"{n} {a}, not {b}" for n, a, b in zip(found._fields, found, expected) if a != b]
        return Outcome(case, way, "silent", "; ".join(wrong))

    def alone(self, solver, k, way):
        if way == "sweep":
            return self.in_sweep(solver, k)
        family, values, more = self.family, self.instances[k], []
        if way == "set":
            system = family.as_family(values)
            more = ["--set", ",".join(f"{name}={v}" for name, v in values.items())]
        elif way == "units":
            system = family.in_other_units(values, self.random(f"units {k}"))
        else:
            system = family.as_constants(values)
        rows, incomplete, _ = solver.solve(way, system, "--seed", self.seed, *more)
        return [(k, rows[1], 1 in incomplete)]

    def solve_table(self, solver, name, table):
        lines = [",".join(table[0]), *(",".join(map(str, row.values())) for row in table)]
        (solver.folder / f"{name}.csv").write_text("\n".join(lines) + "\n")
        system = self.family.as_family(self.instances[0])
        return solver.solve(name, system, "--seed", self.seed, "--params", f"{name}.csv")

    def in_sweep(self, solver, k):
        """All rows share some of the instance's values, which makes them a smaller family."""
        r, values = self.random(f"sweep {k}"), self.instances[k]
        varied = r.sample(list(values), r.randint(1, max(1, len(values) // 2)))
        others = [self.family.instance(r, hard=False) for _ in range(SWEEP_ROWS - 1)]
        table = [values, *(values | {name: row[name] for name in varied} for row in others)]
        rows, incomplete, _ = self.solve_table(solver, "sweep", table)
        return [(k, rows[1], 1 in incomplete)]

    def in_batch(self, solver):
        """The instances lie scattered among easy ones, from which the pilot draws its plan."""
        r = self.random("batch")
        paths = self.solve_table(solver, "probe", [self.family.instance(r, hard=False)])[2]["paths"]
        easy = max(12, math.ceil(PILOT_PATHS / max(1, paths)))
        table = [self.family.instance(r, hard=False) for _ in range(easy + len(self.instances))]
        places = r.sample(range(len(table)), len(self.instances))
        for place, values in zip(places, self.instances):
            table[place] = {name: values[name] for name in table[0]}
        rows, incomplete, _ = self.solve_table(solver, "batch", table)
        return [(k, rows[p + 1], p + 1 in incomplete) for k, p in enumerate(places)]

    def check(self, solver, answers, ways, only=None):
        """An outcome for each way and instance, or for the one instance `only`."""
        chosen = list(range(len(self.instances))) if only is None else [only]
        outcomes = []
        for way in ways:
            for group in [chosen] if way == "batch" else [[k] for k in chosen]:
                try:
                    batch = way == "batch"
                    results = self.in_batch(solver) if batch else self.alone(solver, *group, way)
                except subprocess.SubprocessError as error:
                    why = " ".join(str(error).split())
                    outcomes += [Outcome(f"{self.name}:{k}", way, "broken", why) for k in group]
                    continue
                outcomes += [self.judge(k, way, answers[k], *r) for k, *r in results if k in group]
        return outcomes
