"""Five-pose four-bars in closed form, with their verdicts. It shares nothing with the program."""

import cmath
import itertools
import math

import numpy as np
from numpy.polynomial import Polynomial


def _conic(first, second):
    """The product of two affine forms in (s, t, 1), as a symmetric matrix."""
    product = np.outer(first, second)
    return (product + product.T) / 2


def _in_t(conic):
    """A conic as a quadratic in t, whose coefficients are polynomials in s."""
    return (
        Polynomial([conic[1, 1]]),
        Polynomial([2 * conic[1, 2], 2 * conic[0, 1]]),
        Polynomial([conic[2, 2], 2 * conic[0, 2], conic[0, 0]]),
    )


def _real_meetings(first, second):
    """Where two conics meet, from the roots of their resultant: Burmester's quartic."""
    (a, b, c), (d, e, f) = _in_t(first), _in_t(second)
    quartic = (a * f - c * d) ** 2 - (a * e - b * d) * (b * f - c * e)
    for s in quartic.roots().astype(complex):
        point = np.array([s, -(a * f - c * d)(s) / (a * e - b * d)(s), 1])
        for _ in range(4):
            slopes = np.array([first @ point, second @ point])
            point[:2] -= np.linalg.solve(2 * slopes[:, :2], slopes @ point)
        if abs(point.imag).max() <= 1e-9 * abs(point).max():
            yield point.real


def dyads(shifts, turns):
    """The real (ground, moving) pivots whose distance the motions z -> shift + turn z keep.

    That is linear in the two pivots and in moving * conj(ground), which leaves a plane.
    On it, the definition of the product is two conics.
    """
    rows = []
    for p, t in zip(shifts, turns, strict=True):
        w = p.conjugate() * t
        rows.append([w.real, -w.imag, -p.real, -p.imag, 1 - t.real, t.imag])
    matrix, right = np.array(rows), np.array([-(abs(p) ** 2) / 2 for p in shifts])
    plane = np.column_stack([*np.linalg.svd(matrix)[2][4:], np.linalg.pinv(matrix) @ right])
    ax, ay, ox, oy, u, v = plane
    one = np.array([0, 0, 1.0])
    real = _conic(ax, ox) + _conic(ay, oy) - _conic(u, one)
    imaginary = _conic(ay, ox) - _conic(ax, oy) - _conic(v, one)
    return [
        (complex(ox @ point, oy @ point), complex(ax @ point, ay @ point))
        for point in _real_meetings(real, imaginary)
    ]


def _monotone(values):
    return values in (sorted(values), sorted(values, reverse=True))


def verdict(pivot, tips, other_pivot, other_tips):
    """The defect of a four-bar that is driven at `pivot`, from its moving joints' places."""
    a, b = abs(tips[0] - pivot), abs(other_tips[0] - other_pivot)
    h, g = abs(other_tips[0] - tips[0]), abs(other_pivot - pivot)
    angles = [cmath.phase((tip - pivot) / (other_pivot - pivot)) for tip in tips]
    bends = {
        ((other - tip).conjugate() * (other - other_pivot)).imag > 0
        for tip, other in zip(tips, other_tips, strict=True)
    }
    folds, stretches = abs(g - a) < abs(h - b), g + a > h + b
    if not folds and not stretches:
        if len(bends) > 1:
            return "circuit"
        angles = [(angle - angles[0]) % math.tau for angle in angles[1:]]
    elif folds and stretches and len({angle > 0 for angle in angles}) > 1:
        return "circuit"
    elif len(bends) > 1:
        return "branch"
    elif folds:
        angles = [angle % math.tau for angle in angles]
    return "none" if _monotone(angles) else "order"


def designs(poses):
    """(defect, driver's pivot, its tip, the other tip, the other pivot) for (angle, x, y) poses."""
    points = [complex(x, y) for _, x, y in poses]
    size = max(abs(point - points[0]) for point in points)
    shifts = [(point - points[0]) / size for point in points]
    turns = [cmath.exp(1j * math.radians(pose[0] - poses[0][0])) for pose in poses]
    rows = []
    for (o, a), (c, b) in itertools.permutations(dyads(shifts[1:], turns[1:]), 2):
        tips, others = ([p + t * z for p, t in zip(shifts, turns, strict=True)] for z in (a, b))
        rows.append((verdict(o, tips, c, others), *(points[0] + size * z for z in (o, a, b, c))))
    return rows


def worst_transmission(o, a, b, c, stroke):
    """In degrees, by sweeping the crank OA through `stroke` degrees."""
    tips = o + (a - o) * np.exp(1j * np.radians(np.linspace(0, stroke, 20001)))
    coupler, follower = abs(b - a), abs(b - c)
    cosines = (coupler**2 + follower**2 - abs(tips - c) ** 2) / (2 * coupler * follower)
    return math.degrees(math.acos(min(abs(cosines).max(), 1)))
