"""Simulated cameras, whose poses are the true answers to `p3p` and `five-point`.

A pose takes the point X to R X + t. Rays have unit length, and fill a view of 70 degrees.
"""

import numpy as np

P3P_SCENES = (
    "ordinary",
    "in millimetres",
    "far away",
    "nearly in line",
    "near the danger cylinder",
)
FIVE_POINT_SCENES = ("ordinary", "any rotation", "on a plane", "driving ahead", "short baseline")


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def rotations(axes, angles):
    """By Rodrigues' formula."""
    skew = np.cross(np.eye(3), unit(axes)[:, None, :])
    sine, cosine = np.sin(angles)[:, None, None], np.cos(angles)[:, None, None]
    return np.eye(3) + sine * skew + (1 - cosine) * skew @ skew


def in_view(rng, count, points):
    """From 2 to 10 metres in front of a camera at the origin."""
    image = rng.uniform(-0.7, 0.7, (count, points, 2))
    return np.dstack([image, np.ones((count, points))]) * rng.uniform(2, 10, (count, points, 1))


def near_danger_cylinder(rng, count):
    """Two poses meet where the camera is on the cylinder through the points, normal to their plane.

    The camera is a thousandth of the radius off it.
    """
    turns = rng.uniform(0, 2 * np.pi, (count, 1)) + np.array([0, 2, 4])
    turns += rng.uniform(-0.7, 0.7, (count, 3))
    radius, height = rng.uniform(1, 2, (count, 1)), rng.uniform(4, 8, (count, 1))
    across = radius * (np.exp(1j * turns) + 1.001)
    return np.dstack([across.real, across.imag, height * np.ones(3)])


def p3p(scene, count, rng):
    """Rays, points, and the true R and t."""
    seen = in_view(rng, count, 3)
    if scene == "far away":  # 100 times the triangle's size
        seen = rng.uniform(-0.5, 0.5, (count, 3, 3)) + [0, 0, 100]
    elif scene == "nearly in line":  # to a thousandth of the longest side
        side = seen[:, 1] - seen[:, 0]
        off = unit(np.cross(side, rng.normal(size=(count, 3))))
        off *= 1e-3 * np.linalg.norm(side, axis=1, keepdims=True)
        seen[:, 2] = seen[:, 0] + rng.uniform(0.2, 0.8, (count, 1)) * side + off
    elif scene == "near the danger cylinder":
        seen = near_danger_cylinder(rng, count)
    scale = 1000 if scene == "in millimetres" else 1
    r = rotations(rng.normal(size=(count, 3)), rng.uniform(0, np.pi, count))
    t = rng.normal(0, 3, (count, 3))
    return unit(seen), scale * (seen - t[:, None]) @ r, r, scale * t


def five_point(scene, count, rng):
    """The rays of each camera, and the true R and t of the second. That t has unit length."""
    points = in_view(rng, count, 5)
    axes, angles = rng.normal(size=(count, 3)), rng.uniform(0, np.radians(30), count)
    t = unit(rng.normal(size=(count, 3)))
    if scene == "any rotation":
        angles *= 6
    elif scene == "on a plane":
        normals = np.column_stack([rng.uniform(-0.5, 0.5, (count, 2)), np.ones(count)])
        points *= 5 / (points @ normals[..., None])
    elif scene == "driving ahead":  # on a road that is nearly level
        axes, angles = [0, 1, 0] + axes / 100, angles / 10
        t = unit([0, 0, -1] + t / 100)
    r = rotations(axes, angles)
    baseline = 0.03 if scene == "short baseline" else 1  # a 200th of the distance
    return unit(points), unit(points @ r.swapaxes(1, 2) + baseline * t[:, None]), r, t


def rows(*arrays):
    """The parameters of each instance."""
    return np.hstack([array.reshape(len(array), -1) for array in arrays])


def pose_errors(r, t, true_r, true_t):
    """The larger of the errors of R, and of t for its length."""
    moved = np.linalg.norm(t - true_t, axis=-1) / np.linalg.norm(true_t, axis=-1)
    return np.maximum(np.linalg.norm(r - true_r, axis=(-2, -1)), moved)
