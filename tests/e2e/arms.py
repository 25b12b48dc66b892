"""Arms as Denavit-Hartenberg tables, with the forward kinematics that `arm` is tested against."""

import numpy as np
from machines import quaternion


def table(a, alpha, d, offset=(0,) * 6):
    return {"a": list(a), "alpha": list(alpha), "d": list(d), "offset": list(offset)}


TABLES = {
    "Parallel axes": table(
        [0, -0.425, -0.39225, 0, 0, 0],
        [90, 0, 0, 90, -90, 0],
        [0.089159, 0, 0, 0.10915, 0.09465, 0.0823],
    ),
    # In millimetres, with half turns and offsets, as makers' tables have them.
    "Spherical wrist": table(
        [25, 455, 35, 0, 0, 0],
        [90, 180, -90, 90, -90, 180],
        [400, 0, 0, 420, 0, 80],
        [0, 90, -90, 0, 0, 180],
    ),
    # Its wrist's axes meet in pairs, at 60 degrees.
    "Offset wrist": table(
        [0, 0.41, 0, 0, 0, 0],
        [90, 180, 90, 60, 60, 180],
        [0.2755, 0, -0.0098, -0.25, -0.0856, -0.2],
    ),
    # The first arm after calibration, with no two axes quite parallel or meeting.
    "Calibrated": table(
        [0.00011, -0.42513, -0.39218, 0.00007, -0.00004, 0],
        [89.97, 0.04, -0.06, 90.03, -89.95, 0],
        [0.08921, 0.0004, -0.0003, 0.10908, 0.09471, 0.08226],
        [0.01, -0.03, 0.02, 0.04, -0.02, 0.01],
    ),
    "General": table(
        [0.21, 0.43, 0.17, 0.12, 0.09, 0.05],
        [77.3, 28.1, -61.9, 104.9, -84, 43.6],
        [0.3, 0.11, 0.07, 0.38, 0.06, 0.1],
    ),
}

# The joint that a nearly singular posture holds within a tenth of a degree of zero.
NEARLY_ZERO = {"elbow nearly straight": 2, "wrist nearly straight": 4}
BENCHMARK = [
    *(("Parallel axes", posture) for posture in ("any", *NEARLY_ZERO)),
    *(("Spherical wrist", posture) for posture in ("any", "wrist nearly straight")),
    *((name, "any") for name in ("Offset wrist", "Calibrated", "General")),
]


def postures(name, posture, count, rng):
    angles = rng.uniform(-180, 180, (count, 6))
    if posture != "any":
        joint = NEARLY_ZERO[posture]
        off = rng.uniform(0.01, 0.1, count) * rng.choice([-1, 1], count)
        angles[:, joint] = off - TABLES[name]["offset"][joint]
    return angles


def hand(arm, angles):
    """The hand's frame at each row of angles, as a 4 by 4 matrix."""
    frames, turns = np.eye(4), np.radians(np.add(angles, arm["offset"])).T
    for a, alpha, d, theta in zip(arm["a"], np.radians(arm["alpha"]), arm["d"], turns, strict=True):
        joint = np.tile(np.eye(4), (len(theta), 1, 1))
        joint[:, 0, 0] = joint[:, 1, 1] = np.cos(theta)
        joint[:, 0, 1], joint[:, 1, 0] = -np.sin(theta), np.sin(theta)
        c, s = np.cos(alpha), np.sin(alpha)
        frames = frames @ joint @ [[1, 0, 0, a], [0, c, -s, 0], [0, s, c, d], [0, 0, 0, 1]]
    return frames


def poses(frames):
    """The parameters p and q of each frame."""
    return np.array([[*frame[:3, 3], *quaternion(frame[:3, :3])] for frame in frames])


def gaps(angles, others):
    """The largest difference of two postures in degrees, as radians."""
    return np.radians(abs((angles - others + 180) % 360 - 180)).max(axis=-1)
