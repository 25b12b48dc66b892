"""PHCpack's blackbox solver on the four-bar, for comparison."""

import csv
import re
import subprocess
import time
from collections import defaultdict

import numpy as np


def read_tasks(path):
    """A task list, as an array of (angle, x, y) rows for each task."""
    tasks = defaultdict(list)
    with path.open() as file:
        for row in csv.DictReader(file):
            tasks[row["task"]].append([float(row[name]) for name in ("angle", "x", "y")])
    return [np.array(rows) for rows in tasks.values()]


def fourbar_system(task):
    """The eight equations of fourbar.poly, multiplied out, in PHCpack's format."""
    lines = ["8"]
    for ground, moving in (("o", "a"), ("c", "b")):
        for angle, x, y in task[1:] - task[0]:
            t, p = np.exp(1j * np.radians(angle)), complex(x, y)
            terms = {
                f"*{moving}*{ground}c": 1 - t,
                f"*{moving}c*{ground}": 1 - t.conjugate(),
                f"*{moving}": t * p.conjugate(),
                f"*{moving}c": t.conjugate() * p,
                f"*{ground}": -p.conjugate(),
                f"*{ground}c": -p,
                "": p * p.conjugate(),
            }
            lines.append(
                " + ".join(f"({z.real:.16E} {z.imag:+.16E}*i){m}" for m, z in terms.items()) + ";"
            )
    return "\n".join(lines) + "\n"


def phc_on_fourbars(tasks, folder):
    """The seconds that `phc -b` takes, and the regular roots that it finds of 16 a task."""
    seconds, roots = 0.0, 0
    source, result = folder / "phc.in", folder / "phc.out"
    for task in tasks:
        source.write_text(fourbar_system(task))
        result.unlink(missing_ok=True)
        began = time.perf_counter()
        subprocess.run(["phc", "-b", "-0", source, result], check=True, stdin=subprocess.DEVNULL)
        seconds += time.perf_counter() - began
        roots += int(re.findall(r"Number of regular solutions\s*:\s*(\d+)", result.read_text())[-1])
    return seconds, roots
