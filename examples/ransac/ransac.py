"""Finds cameras among false matches by RANSAC, with 200 minimal samples to a call of the solver.

python examples/ransac/ransac.py
"""

from collections.abc import Callable

import lockstep
import numpy as np
import poses
from poses import Array, Poses

BATCH = 200
CONFIDENCE = 0.9999  # that some sample has no false match
MOST_SAMPLES = 20_000

Errors = Callable[[Poses, Array, Array], Array]


def reprojection_errors(found: Poses, rays: Array, points: Array) -> Array:
    """The angle between each ray and its point, for each pose: [poses, matches]."""
    seen = points @ found.rotation.swapaxes(1, 2) + found.translation[:, None]
    return np.asarray(np.linalg.norm(normalised(seen) - rays, axis=2))


def epipolar_errors(found: Poses, first: Array, second: Array) -> Array:
    """The angle between each second ray and the epipolar plane of the first."""
    normals = np.cross(found.translation[:, None], first @ found.rotation.swapaxes(1, 2))
    return np.asarray(abs((normalised(normals) * second).sum(axis=2)))


def ransac(
    minimal: Callable[[Array, Array], Poses],
    errors: Errors,
    size: int,
    matches: tuple[Array, Array],
    within: float,
    rng: np.random.Generator,
) -> tuple[Array, Array, int]:
    """The pose with the least truncated squared error, and the number of its inliers."""
    count, least, inliers, drawn = len(matches[0]), np.inf, 0, 0
    rotation, translation = np.eye(3), np.zeros(3)
    while drawn < MOST_SAMPLES and (1 - (inliers / count) ** size) ** drawn > 1 - CONFIDENCE:
        samples = rng.random((BATCH, count)).argpartition(size, axis=1)[:, :size]
        found = minimal(matches[0][samples], matches[1][samples])
        misses = np.fmin(errors(found, *matches), within)
        costs = (misses**2).sum(axis=1)
        drawn += BATCH
        if len(costs) and costs.min() < least:
            best = costs.argmin()
            least, inliers = costs[best], int((misses[best] < within).sum())
            rotation, translation = found.rotation[best], found.translation[best]
    return rotation, translation, inliers


def normalised(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def main() -> None:
    # Two cameras see 300 points, with noise of half a pixel in 1,000. 120 matches are false.
    rng, noise = np.random.default_rng(1), 0.0005
    points = rng.uniform([-3, -2, 4], [3, 2, 10], (300, 3))
    c, s = np.cos(0.2), np.sin(0.2)
    rotation, translation = np.array([[c, 0, s], [0, 1, 0], [-s, 0, c]]), np.array([-0.8, 0, 0.6])
    first = normalised(normalised(points) + rng.normal(0, noise, points.shape))
    second = normalised(points @ rotation.T + translation)
    second = normalised(second + rng.normal(0, noise, points.shape))
    second[:120] = np.roll(second[:120], 1, axis=0)

    # A degenerate sample is not worth the later rounds, since another is as good.
    absolute = lockstep.System("p3p").solver(device="cpu", threads=1, rounds=2)
    relative = lockstep.System("five-point").solver(device="cpu", threads=1, rounds=2)
    results = {
        "p3p": ransac(
            lambda a, b: poses.p3p(absolute, a, b),
            reprojection_errors,
            3,
            (second, points),
            5 * noise,
            rng,
        ),
        "five-point": ransac(
            lambda a, b: poses.five_point(relative, a, b),
            epipolar_errors,
            5,
            (first, second),
            5 * noise,
            rng,
        ),
    }
    for name, (r, t, inliers) in results.items():
        turned = np.degrees(np.linalg.norm(r - rotation) / np.sqrt(2))
        moved = np.linalg.norm(t - translation)
        print(f"{name}: {inliers} inliers; R is off by {turned:.2f} degrees, and t by {moved:.3f}")


if __name__ == "__main__":
    main()
