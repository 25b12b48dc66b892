"""Regions and moving bodies by brute force: a cloud of boundary points, against many poses."""

import numpy as np


def depth_in_polygon(z, corners):
    """The signed distance inside, by winding number. `corners` is [corners, ...] against z."""
    nearest, winding = np.inf, 0
    for p, q in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        along = ((z - p) * np.conj(q - p)).real / np.maximum(abs(q - p) ** 2, 1e-300)
        nearest = np.minimum(nearest, abs(p + np.clip(along, 0, 1) * (q - p) - z))
        winding = winding + np.angle((q - z) * np.conj(p - z))
    return np.where((abs(winding) > np.pi) & (len(corners) > 2), nearest, -nearest)


class Shape:
    """A polygon, or a point, grown by a radius."""

    def __init__(self, kind, corners, radius=0):
        self.kind, self.corners, self.radius = kind, np.array(corners, complex), radius

    def moved(self, scale, shift):
        return Shape(self.kind, self.corners * scale + shift, self.radius * scale)

    def depth(self, z):
        return depth_in_polygon(z, self.corners) + self.radius

    def boundary(self, spacing):
        if self.kind == "circle":
            count = int(2 * np.pi * self.radius / spacing) + 16
            return self.corners[0] + self.radius * np.exp(2j * np.pi * np.arange(count) / count)
        edges = zip(self.corners, np.roll(self.corners, -1), strict=True)
        return np.concatenate([np.linspace(p, q, int(abs(q - p) / spacing) + 2) for p, q in edges])

    def __str__(self):
        corners = self.corners[::2] if self.kind == "box" else self.corners
        numbers = [part for z in corners for part in (z.real, z.imag)]
        numbers += [self.radius] if self.kind == "circle" else []
        return f"{self.kind} {','.join(repr(float(n)) for n in numbers)}"


def box(x0, y0, x1, y1):
    return Shape("box", [x0 + 1j * y0, x1 + 1j * y0, x1 + 1j * y1, x0 + 1j * y1])


def circle(x, y, radius):
    return Shape("circle", [x + 1j * y], radius)


def polygon(*numbers):
    return Shape("polygon", np.array(numbers[::2]) + 1j * np.array(numbers[1::2]))


def text(shapes):
    return " or ".join(map(str, shapes))


class Union:
    """A point is on its boundary unless the union is all round it."""

    def __init__(self, shapes, spacing):
        self.shapes = shapes
        points = np.concatenate([shape.boundary(spacing) for shape in shapes])
        around = points[:, None] + 1e-4 * spacing * np.exp(2j * np.pi * (np.arange(8) + 0.3) / 8)
        shared = sum(shape.depth(points) > -1e-4 * spacing for shape in shapes) > 1
        self.boundary = points[~(shared & self.holds(around).all(axis=1))]

    def holds(self, z):
        return np.any([shape.depth(z) >= 0 for shape in self.shapes], axis=0)

    def clearance(self, bodies, inside):
        """Each body is its corners, as [corners, poses], and a radius."""
        if any((self.holds(corners) != inside).any() for corners, _ in bodies):
            return -np.inf
        return min(
            -depth_in_polygon(self.boundary, corners[..., None]).max() - radius
            for corners, radius in bodies
        )
