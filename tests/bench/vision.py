"""GPU-HC's nine benchmark systems, converted as they are written, and instances for them.

They come from github.com/C-H-Chien/Homotopy-Continuation-Tracker-on-GPU (MIT), commit 67df2ab.
`python3 tests/bench/vision.py FOLDER` prints the system of one of its folders as a .poly file.
"""

import sys
from pathlib import Path

import numpy as np


def read_numbers(path, width):
    """One `re im` a line, as rows of `width` complex numbers."""
    return np.array(path.read_text().split(), dtype=float).view(complex).reshape(-1, width)


def assignments(names, values):
    pairs = zip(names, values.tolist(), strict=True)
    return ", ".join(f"{name} = {z.real!r} + {z.imag!r}*I" for name, z in pairs).replace(
        "+ -", "- "
    )


def read_system(folder):
    lines = [line for line in (folder / "equations.txt").read_text().splitlines() if line.strip()]
    return lines[0].split(), lines[1].split(), lines[2:]


def as_poly(folder):
    """Declares the published start roots to be the ones wanted, though some systems have more."""
    unknowns, parameters, equations = read_system(folder)
    start = read_numbers(folder / "start_parameters.txt", len(parameters))[0]
    roots = read_numbers(folder / "start_roots.txt", len(unknowns))
    return "\n".join(
        [
            f"variables {', '.join(unknowns)};",
            f"parameters {', '.join(parameters)};",
            *(f"equation {equation};" for equation in equations),
            f"expect {len(roots)} roots;",
            "start {",
            f"  parameters {assignments(parameters, start)};",
            *(f"  root {assignments(unknowns, root)};" for root in roots),
            "}\n",
        ]
    )


def targets(folder, count, draw=0):
    """Distinct real instances, which are others for each draw.

    They are N(0, 1), except trifocal's, which are a thousand samples of one scene with noise of a
    thousandth. Without it 15 of them are degenerate to 14 digits, and each takes the host minutes.
    """
    width = len(read_system(folder)[1])
    noise = np.random.default_rng(1 + draw).standard_normal((count, width))
    if folder.name != "trifocal":
        return noise
    given = read_numbers(folder / "batch_targets.txt", width).real
    return given[(draw * count + np.arange(count)) % len(given)] + noise / 1000


if __name__ == "__main__":
    sys.stdout.write(as_poly(Path(sys.argv[1])))
