"""Reads an ASCII STL, and moves its solids, with none of Lockstep's own geometry."""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations

import numpy as np


@dataclass
class Solid:
    normals: np.ndarray  # [facets, 3]
    facets: np.ndarray  # [facets, 3 corners, 3]

    @property
    def heights(self):
        return self.facets[..., 2].min(), self.facets[..., 2].max()

    @property
    def volume(self):
        return np.linalg.det(self.facets - self.facets[0, 0]).sum() / 6

    @property
    def face(self):
        """The triangles of its top, as complex numbers."""
        top = self.facets[self.normals[:, 2] > 0.5]
        return top[..., 0] + 1j * top[..., 1]

    def check_closed(self):
        """Every edge is run once each way, and every facet faces as its normal says."""
        edges = Counter(
            (tuple(facet[k - 1]), tuple(facet[k]))
            for facet in self.facets.tolist()
            for k in range(3)
        )
        assert all(count == 1 == edges[end, start] for (start, end), count in edges.items())
        a, b, c = self.facets.transpose(1, 0, 2)
        longest = np.linalg.norm(self.facets - np.roll(self.facets, 1, 1), axis=2).max(axis=1)
        rounding = 1e-14 * abs(self.facets).max() * longest
        assert ((np.cross(b - a, c - a) * self.normals).sum(axis=1) > -rounding).all()
        assert np.allclose(np.linalg.norm(self.normals, axis=1), 1)


def read_stl(text):
    assert text.isascii()
    solids = {}
    for body in text.split("endsolid ")[:-1]:
        name, *lines = body[body.index("solid ") + 6 :].splitlines()
        numbers = [line.split()[-3:] for line in lines if "normal" in line or "vertex" in line]
        table = np.array(numbers, float).reshape(-1, 4, 3)
        solids[name] = Solid(table[:, 0], table[:, 1:])
    return solids


def triangles_overlap(one, other, slack):
    """Whether a triangle of one list and a triangle of the other have no edge to separate them."""

    def separated(a, b):
        edges = (np.roll(a, -1, 1) - a)[:, None, :, None]
        left = ((b[None, :, None, :] - a[:, None, :, None]) * edges.conj() / abs(edges)).imag
        return (left < slack).all(axis=3).any(axis=2)

    return not (separated(one, other) | separated(other, one).T).all()


def overlapping(solids, poses=None):
    """The pairs that share a volume, once each pose (turn, shift) has moved its solid."""
    faces = {name: solid.face for name, solid in solids.items()}
    for name, (turn, shift) in (poses or {}).items():
        faces[name] = faces[name] * turn + shift
    found = []
    for (a, one), (b, other) in combinations(solids.items(), 2):
        slack = 1e-9 * np.ptp(one.facets[..., 0])
        low, high = zip(one.heights, other.heights, strict=True)
        if min(high) - max(low) > slack and triangles_overlap(faces[a], faces[b], slack):
            found.append((a, b))
    return found
