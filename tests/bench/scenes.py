"""Two views of five points, as parameters for the five-point problem with a Cayley rotation."""

import numpy as np


def rotation(c):
    """The rotation with these Cayley parameters."""
    skew = np.cross(np.eye(3), c)
    return np.linalg.solve(np.eye(3) - skew, np.eye(3) + skew)


def five_points(count, distance, baseline=1, seed=0):
    """The parameters of each instance, and its true Cayley parameters.

    The points fill a view of about 50 degrees, at 0.5 to 1.5 times the distance. The parameters are
    their unit directions from the first camera, and then from the second.
    """
    random = np.random.default_rng(seed)
    rows, truth = [], random.normal(0, 0.1, (count, 3))
    for c in truth:
        points = np.column_stack([random.uniform(-0.5, 0.5, (5, 2)), np.ones(5)])
        points *= distance * random.uniform(0.5, 1.5, (5, 1))
        move = random.normal(size=3)
        seen = points @ rotation(c).T + baseline * move / np.linalg.norm(move)
        both = np.vstack([points, seen])
        rows.append((both / np.linalg.norm(both, axis=1, keepdims=True)).ravel())
    return np.array(rows), truth
