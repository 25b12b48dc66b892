"""Five-pose tasks of every stroke, and their real dyads by Ferrari's formula in 90 digits."""

import cmath
import itertools
import math
import random
from collections import defaultdict

import mpmath
from mpmath import mpc, mpf


def coupler_poses(points, shares, degrees):
    """The angle and the point P of the coupler of four-bar OABC, with its crank turned by each
    share of the stroke. None if it cannot be assembled at one of them."""
    o, a, b, c, p = points
    side = math.copysign(1, ((b - a) / (c - a)).imag)
    poses = []
    for share in shares:
        tip = o + (a - o) * cmath.exp(1j * math.radians(share * degrees))
        span = abs(c - tip)
        along = (abs(b - a) ** 2 - abs(b - c) ** 2 + span**2) / (2 * span)
        if abs(along) >= abs(b - a):
            return None
        across = side * math.sqrt(abs(b - a) ** 2 - along**2)
        turn = complex(along, across) * (c - tip) / span / (b - a)
        poses.append((math.degrees(cmath.phase(turn)), tip + turn * (p - a)))
    return poses


def _planted(draw, degrees):
    """The coupler of a random four-bar, while its crank turns so far."""
    points = [complex(draw.uniform(-1, 1), draw.uniform(-1, 1)) for _ in range(5)]
    shares = (0, *(k / 4 + draw.uniform(-0.1, 0.1) for k in (1, 2, 3)), 1)
    return coupler_poses(points, shares, degrees) or _planted(draw, degrees)


def _arbitrary(draw, degrees):
    reach = math.radians(degrees)
    return [
        (draw.uniform(0, degrees), complex(draw.uniform(0, reach), draw.uniform(0, reach)))
        for _ in range(5)
    ]


def draw_task(seed, index):
    """A stroke from 1 to 300 degrees, in units from metres to microns, up to 1,000 link lengths
    from the origin, and with 9 to 17 digits."""
    draw = random.Random(f"{seed} {index}")
    poses = (_planted if index % 3 else _arbitrary)(draw, 300 ** draw.random())
    unit, tilt = 10 ** draw.uniform(-2, 5), draw.choice([0, draw.uniform(-180, 180)])
    origin = draw.choice([0, cmath.rect(10 ** draw.uniform(0, 3), draw.uniform(0, math.tau))])
    digits = draw.choice([9, 12, 17])
    values = [(tilt + t, unit * (origin + z).real, unit * (origin + z).imag) for t, z in poses]
    return [tuple(float(f"{value:.{digits}g}") for value in pose) for pose in values]


def _eliminate(rows):
    """Gauss and Jordan's elimination of the first four columns; returns the others."""
    for k in range(4):
        best = max(range(k, 4), key=lambda i: abs(rows[i][0]))
        rows[k], rows[best] = rows[best], rows[k]
        top = [value / rows[k][0] for value in rows[k][1:]]
        rows = [
            top if i == k else [v - row[0] * t for v, t in zip(row[1:], top, strict=True)]
            for i, row in enumerate(rows)
        ]
    return rows


def _times(p, q):
    return [
        mpmath.fdot((p[i], q[k - i]) for i in range(len(p)) if 0 <= k - i < len(q))
        for k in range(len(p) + len(q) - 1)
    ]


def _cross(p, q):
    """Im(conj(p) q), for polynomials in a real variable."""
    return [value.imag for value in _times([value.conjugate() for value in p], q)]


def _ferrari(quartic):
    """The roots of a quartic, whose coefficients begin with the constant."""
    e, d, c, b = (value / quartic[4] for value in quartic[:4])
    p, q = c - 3 * b * b / 8, b**3 / 8 - b * c / 2 + d
    low = c * c - 3 * b * d + 12 * e
    high = 2 * c**3 - 9 * b * c * d + 27 * b * b * e + 27 * d * d - 72 * c * e
    cube = mpmath.cbrt(mpc(high + mpmath.sign(high) * mpmath.sqrt(high**2 - 4 * low**3)) / 2)
    s = mpmath.sqrt((cube + low / cube - 2 * p) / 3) / 2
    halves = [
        (side * s - b / 4, mpmath.sqrt(-4 * s * s - 2 * p - side * q / s)) for side in (1, -1)
    ]
    return [middle + side * width / 2 for middle, width in halves for side in (1, -1)]


@mpmath.workdps(90)
def real_dyads(poses):
    """The (ground, moving) pivots. Burmester's equations are linear in those and in
    A conj(O) = s + i t. Eliminating the pivots leaves a complex quadratic in t, whose two parts
    have a common root where a quartic in s vanishes."""
    (first, x0, y0), *others = ([mpf(repr(value)) for value in pose] for pose in poses)
    rows = []
    for angle, x, y in others:
        turn, shift = mpmath.expjpi((angle - first) / 180), mpc(x - x0, y - y0)
        carried, square = shift.conjugate() * turn, shift.real**2 + shift.imag**2
        pivots = [carried.real, -carried.imag, -shift.real, -shift.imag]
        rows.append([*pivots, -square / 2, turn.real - 1, -turn.imag])
    ax, ay, ox, oy = _eliminate(rows)
    moving = [mpc(x, y) for x, y in zip(ax, ay, strict=True)]  # the terms in 1, s and t
    ground = [mpc(x, -y) for x, y in zip(ox, oy, strict=True)]  # of conj(O)
    a = [moving[2] * ground[2]]
    b = [moving[k] * ground[2] + moving[2] * ground[k] for k in (0, 1)]
    c = _times(moving[:2], ground[:2])
    b[0] -= 1j
    c[1] -= 1
    ab, ac = _cross(a, b), _cross(a, c)
    quartic = [u - v for u, v in zip(_times(ac, ac), _times(ab, _cross(b, c)), strict=True)]
    dyads = []
    for root in _ferrari(quartic):
        if abs(root.imag) < 1e-40 * abs(root):
            s = root.real
            t = -mpmath.polyval(ac[::-1], s) / mpmath.polyval(ab[::-1], s)
            o, tip = (u[0] + u[1] * s + u[2] * t for u in (ground, moving))
            assert abs(tip * o - mpc(s, t)) < 1e-30 * abs(tip * o)
            dyads.append((complex(o.conjugate() + mpc(x0, y0)), complex(tip + mpc(x0, y0))))
    return dyads


def linkages_by_task(rows):
    """The two dyads of each listed four-bar, taken from the row in which it is driven at O."""
    tasks = defaultdict(list)
    for row in rows:
        o, a, b, c = (complex(float(row[f"{j}_x"]), float(row[f"{j}_y"])) for j in "OABC")
        if row["driver"] == "O":
            tasks[int(row["task"])].append(((o, a), (c, b)))
    return tasks


def distance_from_closed_form(poses, linkages):
    """The largest error of a joint, relative to the task's size plus the joint's distance from the
    task. It is infinite unless the linkages are the pairs of real dyads, each once."""
    origin = complex(*poses[0][1:])
    size = max(abs(complex(x, y) - origin) for _, x, y in poses)
    dyads = real_dyads(poses)

    def nearest(dyad):
        errors = [
            max(abs(p - q) / (size + abs(p - origin)) for p, q in zip(exact, dyad, strict=True))
            for exact in dyads
        ]
        return min(zip(errors, itertools.count()), default=(math.inf, -1))

    matched = [sorted(map(nearest, pair), key=lambda match: match[1]) for pair in linkages]
    pairs = sorted((first[1], second[1]) for first, second in matched)
    if pairs != list(itertools.combinations(range(len(dyads)), 2)):
        return math.inf
    return max((error for pair in matched for error, _ in pair), default=0)
