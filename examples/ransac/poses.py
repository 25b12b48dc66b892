"""Camera poses from batches of minimal samples, by the shipped problems `p3p` and `five-point`.

A pose takes the point X to R X + t. Rays have unit length. Each function returns the poses of all
the samples together, with the number of the sample that each belongs to.
"""

from typing import NamedTuple

import lockstep
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


class Poses(NamedTuple):
    sample: NDArray[np.intp]  # [poses]
    rotation: Array  # [poses, 3, 3]
    translation: Array  # [poses, 3]
    incomplete: int  # the samples that may lack a pose


# Inside, a vector is [3, ...], so that NumPy's loops run along the batch.
NEXT, LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def dot(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("i...,i...->...", a, b))


def cross(a: Array, b: Array) -> Array:
    return (a * b.take(NEXT, 0) - a.take(NEXT, 0) * b).take(NEXT, 0)


def unit(a: Array) -> Array:
    return np.asarray(a / np.sqrt(dot(a, a)))


# ---- A camera and three known points ----


def p3p_parameters(rays: Array, points: Array) -> Array:
    """Both are [samples, 3 points, 3]."""
    return squared_sides(triangles(rays, points))


def triangles(rays: Array, points: Array) -> Array:
    """The triangle as the camera sees it and as it is: [3, 3 corners, 2 triangles, samples]."""
    corners = np.empty((3, 3, 2, len(rays)))
    corners[:, :, 0], corners[:, :, 1] = rays.T, points.T
    return corners


def squared_sides(corners: Array) -> Array:
    edges = corners.take(NEXT, 1) - corners.take(LAST, 1)
    squares = dot(edges, edges).swapaxes(0, 1)
    squares[1] /= squares[1].sum(axis=0) + 1e-300  # one point may be there three times
    return squares.reshape(6, -1).T


@np.errstate(invalid="ignore", divide="ignore")
def p3p(solver: lockstep.Solver, rays: Array, points: Array) -> Poses:
    """The poses that have all three points in front of the camera."""
    corners = triangles(rays, points)
    roots = solver.solve(squared_sides(corners))
    ratios = 1 + roots.values.real.reshape(-1, 2)
    kept = np.flatnonzero(roots.real.ravel() & (np.minimum(*ratios.T) > 0))
    sample = kept // roots.values.shape[1]
    corners = corners.take(sample, 3)
    corners[:, 1:, 0] *= ratios.take(kept, 0).T

    # R takes a frame on the one triangle to the same frame on the other.
    side, other = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    length = np.sqrt(dot(side, side))
    along = side / length
    across = unit(other - dot(other, along) * along)
    frames = np.array([along, across, cross(along, across)])
    r = np.einsum("kin,kjn->ijn", frames[:, :, 0], frames[:, :, 1])
    t = corners[:, 0, 0] * (length[1] / length[0]) - np.einsum("ijn,jn->in", r, corners[:, 0, 1])
    if not (posed := np.isfinite(t[0])).all():  # points exactly in line have no frame
        sample, r, t = sample[posed], r[..., posed], t[:, posed]
    return Poses(sample, r.transpose(2, 0, 1), t.T, int(np.count_nonzero(roots.failed)))


# ---- Two cameras and five unknown points ----

CHART = np.array([0.2317, -0.3089, 0.4663])  # as in five-point.poly

# Where the camera moves little, the constraints span about these symmetric matrices. The last term
# keeps them from being normal to the constraints of a symmetric scene.
USUAL = np.array(
    [
        [0.7, 0, 0, 0, -0.7, 0, 0, 0, 0],
        [0, 0.7, 0, 0.7, 0, 0, 0, 0, 0],
        [0, 0, 0.7, 0, 0, 0, 0.7, 0, 0],
        [0, 0, 0, 0, 0, 0.7, 0, 0.7, 0],
        [0, 0, 0, 0, 0, 0, 0, 0, 1],
    ]
) + 0.02 * np.sin(np.arange(45.0) ** 2).reshape(5, 9)


def five_point_parameters(first: Array, second: Array) -> Array:
    """Both are [samples, 5 points, 3].

    The constraints are combined into those nearest to USUAL, which makes the paths a third shorter.
    """
    x, y = np.ascontiguousarray(first.T), np.ascontiguousarray(second.T)
    rows = (y[:, None] * x).reshape(9, 5, -1).swapaxes(0, 1).copy()
    for i, row in enumerate(rows):  # Gram-Schmidt; a repeated point leaves a row of zeros
        row /= np.sqrt((row * row).sum(axis=0)) + 1e-300
        rows[i + 1 :] -= np.einsum("ikn,kn->in", rows[i + 1 :], row)[:, None] * row
    return np.asarray(np.einsum("iun,ikn->ukn", USUAL @ rows, rows).reshape(45, -1).T)


def five_point(solver: lockstep.Solver, first: Array, second: Array) -> Poses:
    """The poses that have all five points in front of both cameras. Each t has unit length."""
    roots = solver.solve(five_point_parameters(first, second))
    sample, slot = np.nonzero(roots.real)
    values = np.ascontiguousarray(roots.values.real[sample, slot].T)
    q, p = values[:3], values[3:]
    q0, p0 = 1 - CHART @ q, 1 - CHART @ p
    t = unit(q0 * p - p0 * q + cross(q, p))
    r = 2 * q[:, None] * q
    r[[0, 1, 2], [0, 1, 2]] += q0**2 - dot(q, q)
    r[LAST, NEXT] += 2 * q0 * q
    r[NEXT, LAST] -= 2 * q0 * q
    r /= q0**2 + dot(q, q)

    # A point's depths a and b, with b y = a R x + t. The first point settles the sign of t.
    for k in range(5):
        x, y = dot(r.swapaxes(0, 1), first[:, k].T.take(sample, 1)), second[:, k].T.take(sample, 1)
        xy, xt, yt = dot(x, y), dot(x, t), dot(y, t)
        a, b = xy * yt - xt, yt - xy * xt  # each times 1 - xy^2
        if k == 0:
            t *= np.sign(a)
        kept = np.flatnonzero(a * b > 0 if k == 0 else (a > 0) & (b > 0))
        sample, r, t = sample[kept], r.take(kept, 2), t.take(kept, 1)
    return Poses(sample, r.transpose(2, 0, 1), t.T, int(np.count_nonzero(roots.failed)))
