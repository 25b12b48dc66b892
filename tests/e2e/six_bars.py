"""Paths of random six-bars with pins alone, of every topology, made apart from Lockstep."""

import curves
import numpy as np

# The atlas's topologies for a path. Each link lists its joints, and the ground comes first.
TOPOLOGIES = """
    OEF-OA-BCE-DF-AB-CDP OEF-OA-BE-CF-ABD-CDP OEF-OA-BE-CF-ADP-BCD OEF-OA-BE-CF-AD-BCDP
    OF-OAB-CDF-AC-BEP-DE OF-OAB-CDF-AC-BE-DEP OF-OAB-CF-ACD-BEP-DE OF-OAB-CF-ACD-BE-DEP
    OF-OAB-CF-AD-BEP-CDE OF-OAB-CF-AD-BE-CDEP OF-OA-BCF-ABD-CEP-DE OF-OA-BCF-ABD-CE-DEP
    OF-OA-BCF-ADEP-BD-CE OF-OA-BCF-ADE-BD-CEP
""".split()


class Chain:
    """A linkage whose unknowns are the turns of its links, driven at O by Newton's method."""

    def __init__(self, name, joints):
        links = name.split("-")
        # Each joint's place is linear in the links' rotations. Its second way closes a loop.
        self.loops, waiting = [], list(range(1, len(links)))
        unit = np.eye(len(links))
        self.places = {j: joints[j] * unit[0] for j in links[0]}
        while waiting:
            link = next(k for k in waiting if set(links[k]) & set(self.places))
            waiting.remove(link)
            base = next(j for j in links[link] if j in self.places)
            for j in links[link].replace(base, ""):
                place = self.places[base] + (joints[j] - joints[base]) * unit[link]
                if j in self.places:
                    self.loops.append(place - self.places[j])
                self.places.setdefault(j, place)
        self.loops = np.array(self.loops)

    def drive(self, inputs):
        """The links' angles at each input, or None where the linkage moves abruptly or jams."""
        angles, rate, path = np.zeros(self.loops.shape[1]), 0, []
        for value in inputs:
            before = angles
            angles = angles + rate
            angles[1] = value
            for _ in range(4):
                terms = self.loops * np.exp(1j * angles)
                gaps, slopes = terms.sum(1), 1j * terms[:, 2:]
                step = np.linalg.solve(np.r_[slopes.real, slopes.imag], np.r_[gaps.real, gaps.imag])
                angles[2:] -= step
            rate = angles - before
            if not abs(step).max() < 1e-9 or abs(rate).max() > 0.5:
                return None
            path.append(angles)
        return np.array(path)

    def transmission(self, angles):
        """The least sine of any group: two dyads, or one of four links."""
        m = (self.loops * np.exp(1j * angles)[:, None])[:, :, 2:]
        pairs = [(0, 1, 2, 3), (0, 2, 3, 1), (0, 3, 1, 2)]

        def minor(i, j):
            return m[:, 0, i] * m[:, 1, j] - m[:, 0, j] * m[:, 1, i]

        for first in np.eye(2).tolist() + [[1, -1], [1, 1]]:
            row = np.einsum("l,tlc->tc", first, m)
            own = np.flatnonzero(abs(row[0]) > 1e-12)
            if len(own) == 2:
                other = m[:, 0 if first == [0, 1] else 1][:, np.setdiff1d(range(4), own)]
                ratios = [row[:, own[0]] / row[:, own[1]], other[:, 0] / other[:, 1]]
                return abs(np.sin(np.angle(ratios))).min()
        terms = np.array([minor(a, b) * minor(c, d).conj() for a, b, c, d in pairs])
        return (abs(terms.sum(0).real) / abs(terms).sum(0)).min()


def random_six_bar(rng, count=40):
    """Its topology and its closed path. It keeps within the default limits of `design`."""
    name = TOPOLOGIES[rng.integers(len(TOPOLOGIES))]
    links, steps = name.split("-"), 3
    while True:
        j = {k: complex(*rng.uniform(-1, 1, 2)) for k in sorted(set(name) - {"-"})}
        crank = rng.uniform(0.1, 0.6)
        j |= {k: j["O"] + crank * j[k] for k in links[1][1:]}
        pins = [link.replace("P", "") for link in links]
        lengths = [abs(j[a] - j[b]) for link in pins for a in link for b in link if a < b]
        chain = Chain(name, j)
        if max(lengths) > 9.5 * min(lengths) or chain.transmission(np.zeros((1, 6))) < 0.53:
            continue
        turn = rng.choice([-2, 2]) * np.pi
        inputs = np.arange(count * steps + 1) + 0.0
        inputs[steps:-1:steps] += rng.uniform(-0.6, 0.6, count - 1)
        angles = chain.drive(turn * inputs / (count * steps))
        if angles is None or abs(np.exp(1j * angles[-1]) - 1).max() > 1e-6:
            continue
        places = {k: np.exp(1j * angles) @ place for k, place in chain.places.items()}
        points = places["P"][:-1:steps]
        size, centre = curves.size_and_centre(points)
        reach = max(abs(z - centre).max() for z in places.values())
        if chain.transmission(angles) > 0.53 and reach < 4.7 * size:
            return name, 10 ** rng.uniform(-1, 3) * (points + complex(*rng.uniform(-20, 20, 2)))
