"""Robot arms, a hexapod and cameras as users bring them, each with its own forward model."""

import numpy as np

ARM_COLUMNS = [
    *(f"{name}[{i}]" for name in ("a", "d", "twist") for i in range(1, 7)),
    *(f"p[{i}]" for i in range(1, 4)),
    *(f"q[{i}]" for i in range(4)),
]

# Lengths a, offsets d in metres, and the tangents of half the twists.
ARMS = {
    "generic": (
        [0.21, 0.43, 0.17, 0.12, 0.09, 0.05],
        [0.3, 0.11, 0.07, 0.38, 0.06, 0.1],
        [0.8, 0.25, -0.6, 1.3, -0.9, 0.4],
    ),
    "parallel": (
        [0, -0.425, -0.39225, 0, 0, 0],
        [0.089159, 0, 0, 0.10915, 0.09465, 0.0823],
        [1, 0, 0, 1, -1, 0],
    ),
    "wrist": (
        [0, 0.4318, 0.0203, 0, 0, 0],
        [0.6718, 0, 0.15005, 0.4318, 0, 0.0563],
        [1, 0, -1, 1, -1, 0],
    ),
    "wrist-offset": (
        [0.15, 0.6, 0.12, 0, 0, 0],
        [0.45, 0, 0, 0.64, 0, 0.1],
        [-1, 0, -1, 1, -1, 0],
    ),
}

# How the tool points: any way, down, down but for rounding, or down and turned about its axis.
TOOLS = ("any", "down", "nearly down", "turned")


def arm(name, unit=1):
    """Its 18 parameters, with lengths in metres times `unit`."""
    a, d, twist = ARMS[name]
    return np.array([round(x * unit, 9) for x in a + d] + twist, float)


def hand(geometry, cosines, sines):
    """The hand's frame as a 4 by 4 matrix. The angles may be complex."""
    frame = np.eye(4)
    for a, d, t, c, s in zip(*np.reshape(geometry, (3, 6)), cosines, sines, strict=True):
        ct, st = (1 - t * t) / (1 + t * t), 2 * t / (1 + t * t)
        link = [[c, -s * ct, s * st, a * c], [s, c * ct, -c * st, a * s], [0, st, ct, d]]
        frame = frame @ np.array([*link, [0, 0, 0, 1]])
    return frame


def rotation(q):
    w, x, y, z = q
    skew = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * (w * skew + skew @ skew) / np.dot(q, q)


def quaternion(r):
    """The dominant eigenvector of Bar-Itzhack's matrix."""
    axis = np.array([r[2, 1] - r[1, 2], r[0, 2] - r[2, 0], r[1, 0] - r[0, 1]])
    k = np.block([[np.trace(r), axis], [axis[:, None], r + r.T - np.trace(r) * np.eye(3)]])
    return np.linalg.eigh(k)[1][:, -1]


def arm_poses(geometry, count, rng, tool="any"):
    """Rows for `sixr`, with the tool as one of TOOLS says."""
    rows = []
    for _ in range(count):
        angles = rng.uniform(-np.pi, np.pi, 6)
        frame = hand(geometry, np.cos(angles), np.sin(angles))
        q = {
            "any": quaternion(frame[:3, :3]),
            "down": [0, 1, 0, 0],
            "nearly down": [np.cos(np.pi / 2), 1, 0, 0],
            "turned": [0, np.cos(angles[5] / 2), np.sin(angles[5] / 2), 0],
        }[tool]
        rows.append([*geometry, *frame[:3, 3], *q])
    return np.array(rows)


def hexapod_joints(text):
    """The base's and the platform's joints, from the `let`s of hexapod.poly."""
    values = [float(line.split("=")[1][:-1]) for line in text.splitlines() if line[:4] == "let "]
    return np.reshape(values, (2, 6, 3))


def hexapod_poses(joints, count, rng):
    """The legs' lengths, and the unknowns t, e and f of the pose that gave them."""
    legs, poses = [], []
    for _ in range(count):
        t = rng.uniform(-0.1, 0.1, 3) + [0, 0, 0.5]
        r = rotation([1, *rng.uniform(-0.15, 0.15, 3)])
        legs.append(np.linalg.norm(t + joints[1] @ r.T - joints[0], axis=1))
        poses.append([*t, *r[:, 0], *r[:, 1]])
    return np.array(legs), np.array(poses)


def table(columns, rows):
    return ",".join(columns) + "\n" + "".join(",".join(map(repr, r)) + "\n" for r in rows.tolist())
