"""Two views of five points, as parameters for the five-point problem with a Cayley rotation."""

import numpy as np

FIVE_POINT = """
variables c[1..3], t[1..3];
parameters x[1..5, 1..3], y[1..5, 1..3];
let R(v) = (1 - dot(c, c))*v + 2*dot(c, v)*c + 2*cross(c, v);
for i in 1..5 { equation dot(y[i, 1..3], cross(t, R(x[i, 1..3]))) = 0; }
equation (0.3 + 0.5*I)*t[1] + (-0.6 + 0.2*I)*t[2] + (0.7 - 0.4*I)*t[3] = 1;
exclude 1 + dot(c, c) = 0;
expect 20 roots;
"""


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
