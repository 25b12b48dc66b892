"""Random linkages of any topology, moved as rigid bodies, and the tasks that they do."""

from dataclasses import dataclass, field

import mpmath as mp
import numpy as np

STEP = 0.1  # along the configuration curve, in radians and sizes of the linkage


@dataclass
class Topology:
    """`links` has each link's joints as letters, the ground first. Lower case is a slider."""

    links: str
    driver: str
    carries: dict = field(default_factory=dict)  # from a link's index to "task" or a column

    @property
    def joints(self):
        return sorted(set(self.links) - {" "})

    def holders(self, joint):
        return [k for k, link in enumerate(self.links.split()) if joint in link]

    def text(self, positions, columns, givens=()):
        lines = [f"slider {joint};" for joint in self.joints if joint.islower()]
        for k, link in enumerate(self.links.split()):
            role = f" carries {self.carries[k]}" if k in self.carries else ""
            lines.append(f"{'link' if k else 'ground'} {', '.join(link)}{role};")
        given = f"given {', '.join(givens)};" if givens else ""
        block = " ".join([*lines, f"drivers {self.driver};"])
        return f"task {positions} positions ({', '.join(columns)}); {given} linkage {{ {block} }}"


class Planted:
    """A link's pose is its turn and its shift. A slider's place is its direction."""

    def __init__(self, topology, random):
        self.topology = topology
        self.places = {joint: complex(*random.uniform(-1, 1, 2)) for joint in topology.joints}
        self.places |= {s: z / abs(z) for s, z in self.places.items() if s.islower()}
        self.point = complex(*random.uniform(-1, 1, 2))

    def pose(self, q, link):
        angle, x, y = q[3 * link - 3 : 3 * link] if link else (0, 0, 0)
        return angle, complex(x, y)

    def moved(self, q, link, z):
        angle, shift = self.pose(q, link)
        return z * np.exp(1j * angle) + shift

    def slide(self, q, joint):
        """The block's shift from its guide, along the guide and across it."""
        (angle, guide), (_, block) = (self.pose(q, k) for k in self.topology.holders(joint))
        return (block - guide) / (self.places[joint] * np.exp(1j * angle))

    def gaps(self, q):
        gaps = []
        for joint, z in self.places.items():
            first, *others = self.topology.holders(joint)
            for link in others:
                if joint.islower():
                    gaps += [self.pose(q, link)[0] - self.pose(q, first)[0]]
                    gaps += [self.slide(q, joint).imag]
                else:
                    gap = self.moved(q, link, z) - self.moved(q, first, z)
                    gaps += [gap.real, gap.imag]
        return np.array(gaps)

    def jacobian(self, q):
        return (
            np.array([self.gaps(q + h) - self.gaps(q - h) for h in 1e-6 * np.eye(len(q))]).T / 2e-6
        )

    def drive(self, q):
        joint = self.topology.driver
        first, second = self.topology.holders(joint)[:2]
        turn = self.pose(q, second)[0] - self.pose(q, first)[0]
        return self.slide(q, joint).real if joint.islower() else turn

    def motion(self, steps):
        """Configurations in turn, or None if the driver slows, as it does near a dead point."""
        path = [np.zeros(3 * len(self.topology.links.split()) - 3)]
        for _ in range(steps):
            q, jacobian = path[-1], self.jacobian(path[-1])
            _, sizes, rows = np.linalg.svd(jacobian)
            rate = (self.drive(q + 1e-6 * rows[-1]) - self.drive(q)) / 1e-6
            if abs(rate) < 0.15 or sizes[-1] < 0.08:
                return None
            q, inverse = q + STEP * np.sign(rate) * rows[-1], np.linalg.pinv(jacobian)
            for _ in range(25):
                q = q - inverse @ self.gaps(q)
            if not np.abs(self.gaps(q)).max() < 1e-14:
                return None
            path.append(q)
        return path

    def row(self, q, unit, origin):
        cells = {}
        for link, role in self.topology.carries.items():
            angle = np.degrees(self.pose(q, link)[0])
            if role == "task":
                z = origin + unit * self.moved(q, link, self.point)
                cells |= {"angle": 17 + angle, "x": z.real, "y": z.imag}
            elif role == "travel":
                *_, slider = filter(str.islower, self.topology.links.split()[link])
                cells[role] = unit * (3 + self.slide(q, slider).real)
            else:
                cells[role] = angle - 40
        return cells

    def dimensions(self, unit, origin):
        named = {}
        for joint, z in self.places.items():
            if joint.islower():
                named[f"{joint}_direction"] = np.degrees(np.angle(z))
            else:
                z = origin + unit * z
                named |= {f"{joint}_x": z.real, f"{joint}_y": z.imag}
        return named


def draw(topology, positions, seed):
    """A linkage, its configuration at each position, and a unit and an origin for it."""
    random = np.random.default_rng(seed)
    unit = 10 ** random.uniform(-1, 3)
    origin = unit * complex(*random.uniform(-20, 20, 2))
    while not (path := (linkage := Planted(topology, random)).motion(5 * (positions - 1))):
        pass
    return linkage, path[::5], unit, origin


def planted_task(topology, positions, seed):
    """The dimensions of a linkage in some unit and frame, and each position's cells."""
    linkage, path, unit, origin = draw(topology, positions, seed)
    return linkage.dimensions(unit, origin), [linkage.row(q, unit, origin) for q in path], unit


@mp.workdps(50)
def dimensions_as_written(topology, positions, seed, columns, givens):
    """The linkage of pins that does the task exactly as its table is written.

    The table is rounded to doubles, and an ill-conditioned task magnifies that a billion times
    or more. Newton's method, in 50 digits, goes from the planted linkage to the exact one.
    """
    linkage, path, unit, origin = draw(topology, positions, seed)

    def written(cells):
        return {name: mp.mpf(repr(float(value))) for name, value in cells.items()}

    dimensions = written(linkage.dimensions(unit, origin))
    first, *rows = (written(linkage.row(q, unit, origin)) for q in path)
    free = [name for name in dimensions if name not in givens]

    def place(cells, prefix=""):
        return (mp.mpc(cells[f"{prefix}x"], cells[f"{prefix}y"]) - origin) / unit

    def gaps(*unknowns):
        rest = iter(unknowns)
        joints, out = dimensions | {name: next(rest) for name in free}, []
        for row in rows:
            poses = [(0, 0, 0)] + [[next(rest) for _ in "axy"] for _ in path[0][::3]]
            moves = [(mp.expj(angle), mp.mpc(x, y)) for angle, x, y in poses]
            apart = []
            for joint in topology.joints:
                z = place(joints, f"{joint}_")
                one, *others = (z * moves[k][0] + moves[k][1] for k in topology.holders(joint))
                apart += [other - one for other in others]
            for link, role in topology.carries.items():
                if role == "task":
                    apart += [place(first) * moves[link][0] + moves[link][1] - place(row)]
                if (column := "angle" if role == "task" else role) in columns:
                    out += [poses[link][0] - mp.radians(row[column] - first[column])]
            out += [part for gap in apart for part in (gap.real, gap.imag)]
        return out

    x = mp.matrix([*(dimensions[name] for name in free), *np.concatenate(path[1:])])
    for _ in range(20):
        step = mp.lu_solve(mp.jacobian(gaps, x), gaps(*x))
        x -= step
        if mp.norm(step) < 1e-15:
            return {n: float(v) for n, v in (dimensions | dict(zip(free, x))).items()}
    raise AssertionError("Newton's method did not settle")


def task_table(rows, columns, givens):
    lines = [[*columns, *givens]]
    lines += [[repr(float(v)) for v in (*map(row.get, columns), *givens.values())] for row in rows]
    return "".join(",".join(line) + "\n" for line in lines)
