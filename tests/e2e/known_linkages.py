"""Random linkages of each shipped topology, moved by ruler and compass, and the tasks they do."""

from dataclasses import dataclass

import numpy as np

SAMPLES = 400


class Motion(dict):
    """Each joint's places as a linkage moves from `first`. A joint not yet placed stands still."""

    def __init__(self, first):
        super().__init__({name: np.full(SAMPLES, z, complex) for name, z in first.items()})
        self.first = first
        self.sine = 1.0  # of the worst angle in any dyad; not a number if one comes apart

    def turn(self, name, pivot, angles):
        self[name] = self[pivot] + (self.first[name] - self.first[pivot]) * np.exp(1j * angles)

    def carry(self, name, p, q):
        """Places a third point of the link through p and q."""
        z = self.first
        self[name] = self[p] + (self[q] - self[p]) * (z[name] - z[p]) / (z[q] - z[p])

    def bend(self, name, p, q):
        """Places the elbow between p and q, on the side where it began."""
        z, span = self.first, self[q] - self[p]
        r, s, d = abs(z[name] - z[p]), abs(z[name] - z[q]), abs(span)
        side = np.sign(((z[name] - z[p]) / (z[q] - z[p])).imag)
        along = (d * d + r * r - s * s) / (2 * d)
        height = np.sqrt(r * r - along * along)
        self[name] = self[p] + span / d * (along + 1j * side * height)
        self.sine = np.minimum(self.sine, np.min(height * d / (r * s)))

    def slide(self, name, p, direction):
        """Places the pin at the end of a rod from p, in its guide."""
        rod = (self.first[name] - self.first[p]) / direction
        offset = (self[p] - self.first[name]) / direction
        reach = np.sqrt(abs(rod) ** 2 - offset.imag**2)
        self[name] = self.first[name] + direction * (offset.real + np.sign(rod.real) * reach)
        self.sine = np.minimum(self.sine, np.min(reach / abs(rod)))

    def degrees(self, p, q):
        return np.degrees(np.unwrap(np.angle(self[q] - self[p])))


# Each topology moves its joints through the angles, and returns the columns that a task may have.
# P is the tracing point.


def coupler(m, p, q):
    m.carry("P", p, q)
    return {"angle": m.degrees(p, q), "x": m["P"].real, "y": m["P"].imag}


def cranks(m):
    return {"input": m.degrees("O", "A"), "output": m.degrees("C", "B")}


def fourbar(m, angles):
    m.turn("A", "O", angles)
    m.bend("B", "A", "C")
    return coupler(m, "A", "B") | cranks(m)


def slider_crank(m, angles):
    m.turn("A", "O", angles)
    m.slide("B", "A", (m.first["W"] - m.first["B"]) / abs(m.first["W"] - m.first["B"]))
    return coupler(m, "A", "B") | {"input": m.degrees("O", "A"), "travel": m["B"].real}


def watt1(m, angles):
    m.turn("D", "B", angles)
    m.turn("F", "B", angles)
    m.bend("K", "D", "A")
    m.carry("G", "D", "K")
    m.bend("H", "G", "F")
    return coupler(m, "G", "H")


def watt2(m, angles):
    m.turn("A", "O", angles)
    m.bend("U", "A", "G")
    m.carry("V", "G", "U")
    m.bend("B", "V", "C")
    return cranks(m)


def stephenson2(m, angles):
    """Seen from the input link this is a chain of dyads, and the ground turns about O."""
    m.turn("U", "A", angles)
    m.bend("V", "U", "D")
    m.carry("B", "U", "V")
    m.bend("C", "B", "O")
    ground = m["C"]
    m.update({name: z / ground for name, z in m.items()})
    return cranks(m)


def stephenson3(m, angles):
    m.turn("A", "O", angles)
    m.bend("U", "A", "G")
    m.carry("V", "A", "U")
    m.bend("B", "V", "C")
    return cranks(m)


@dataclass
class Problem:
    topology: object
    joints: str
    positions: int
    columns: str
    givens: str = ""
    fixed: tuple = ()
    points: tuple = ()  # the positions, from 1, that have no angle
    driver: str = "O"


UNIT_GROUND = (("O", 0), ("C", 1))
X_AXIS = (("B", 0.7), ("W", 2))  # W is a second point of the guide
FUNCTION, POSES, PATH = "input output", "angle x y", "x y"

PLANAR = {
    "fourbar": Problem(fourbar, "OABC", 5, POSES),
    "fourbar25": Problem(fourbar, "OABC", 5, POSES),
    "fourbar-function": Problem(fourbar, "OABC", 5, FUNCTION, "", UNIT_GROUND),
    "fourbar-timed-path": Problem(fourbar, "OABC", 5, "input x y"),
    "fourbar-pivots-path": Problem(fourbar, "OABC", 5, PATH, "OC"),
    "fourbar-4poses-2points": Problem(fourbar, "OABC", 6, POSES, points=(3, 4)),
    "fourbar-3poses-4points": Problem(fourbar, "OABC", 7, POSES, points=(2, 3, 5, 6)),
    "ninepoint": Problem(fourbar, "OABC", 9, PATH),
    "slider-crank-function": Problem(slider_crank, "OAB", 5, "input travel", "", X_AXIS),
    "slider-crank-path": Problem(slider_crank, "OAB", 8, PATH),
    "watt1-motion": Problem(watt1, "ABDFGHK", 6, POSES, "AB", driver="B"),
    "watt2-function5": Problem(watt2, "OAUGVBC", 5, FUNCTION, "GUB", UNIT_GROUND),
    "watt2-function7": Problem(watt2, "OAUGVBC", 7, FUNCTION, "GU", UNIT_GROUND),
    "stephenson2-function5": Problem(stephenson2, "OADUVBC", 5, FUNCTION, "uvB", UNIT_GROUND),
    "stephenson2-function7": Problem(stephenson2, "OADUVBC", 7, FUNCTION, "uv", UNIT_GROUND),
    "stephenson3-function5": Problem(stephenson3, "OAUGVBC", 5, FUNCTION, "AUB", UNIT_GROUND),
    "stephenson3-function7": Problem(stephenson3, "OAUGVBC", 7, FUNCTION, "GA", UNIT_GROUND),
}

# No test of these may search for start roots unless it says so: see test_large_problems.py.
LARGE = {
    "watt2-function9": Problem(watt2, "OAUGVBC", 9, FUNCTION, "G", UNIT_GROUND),
    "stephenson2-function11": Problem(stephenson2, "OADUVBC", 11, FUNCTION, "", UNIT_GROUND),
    "stephenson3-function11": Problem(stephenson3, "OAUGVBC", 11, FUNCTION, "", UNIT_GROUND),
    "watt1-motion8": Problem(watt1, "ABDFGHK", 8, POSES, driver="B"),
}


def random_motion(problem, random):
    """A linkage that stays clear of its dead points over a wide stroke, and its task's columns."""
    while True:
        first = {name: complex(*random.uniform(-1.5, 1.5, 2)) for name in problem.joints + "PW"}
        m = Motion(first | dict(problem.fixed))
        with np.errstate(invalid="ignore"):
            columns = problem.topology(m, np.linspace(0, random.uniform(2.5, 5), SAMPLES))
        if not m.sine > 0.25:
            continue
        rates = np.diff(columns.get("input", np.arange(SAMPLES)))
        swings = [np.ptp(columns[name]) for name in ("input", "output") if name in columns]
        if np.min(rates / rates.mean()) > 0.2 and min(swings, default=90) > 40:
            return m, columns


def known_positions(problem, seed, joints=None, stroke=None):
    """A linkage's joints at each position, and the columns of a task that it does.

    The linkage is random, unless its joints and its stroke in radians are given.
    """
    random = np.random.default_rng(seed)
    if joints:
        m = Motion(joints | dict(problem.fixed))
        columns = problem.topology(m, np.linspace(0, stroke, SAMPLES))
    else:
        m, columns = random_motion(problem, random)
    steps = np.cumsum([0, *random.uniform(0.6, 1.4, problem.positions - 1)])
    samples = np.rint(steps / steps[-1] * (SAMPLES - 1)).astype(int)
    cells = {name: list(columns[name][samples]) for name in problem.columns.split()}
    for j in problem.points:
        cells["angle"][j - 1] = ""
    for name in problem.givens:
        z = m.first[name] if name.isupper() else m.first[name.upper()] - m.first["B"]
        cells |= {f"{name}_x": [z.real] * len(samples), f"{name}_y": [z.imag] * len(samples)}
    places = {name: np.r_[m.first[name], m[name][samples[1:]]] for name in problem.joints}
    return places, cells


def task_text(cells):
    rows = [cells, *zip(*cells.values(), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def known_task(problem, seed):
    """A linkage's joints at the first position, and the text of a task that it does."""
    places, cells = known_positions(problem, seed)
    return {name: complex(z[0]) for name, z in places.items()}, task_text(cells)
