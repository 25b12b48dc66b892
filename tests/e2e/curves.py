"""Paths of random linkages, and the check of a listed design, both apart from Lockstep."""

import numpy as np


def dyad(first, second, start):
    """The joint that keeps its distances and its side. `start` has the three at the outset."""
    near, far, span = abs(start[2] - start[0]), abs(start[2] - start[1]), second - first
    along = (near**2 - far**2 + abs(span) ** 2) / (2 * abs(span))
    side = np.sign(((start[2] - start[0]) / (start[1] - start[0])).imag)
    with np.errstate(invalid="ignore"):
        return first + (along + 1j * side * np.sqrt(near**2 - along**2)) * span / abs(span)


def carried(first, second, start):
    return first + (second - first) * (start[2] - start[0]) / (start[1] - start[0])


def four_bar(j, angles):
    """The places of OC-OA-BC-ABP's joints, and its transmission angles in degrees."""
    a = j["O"] + (j["A"] - j["O"]) * np.exp(1j * angles)
    b = dyad(a, j["C"], [j[k] for k in "ACB"])
    places = {**j, "A": a, "B": b, "P": carried(a, b, [j[k] for k in "ABP"])}
    with np.errstate(invalid="ignore"):
        mu = np.angle((b - a) / (b - j["C"]))
    return places, np.degrees(np.arcsin(abs(np.sin(mu))))


def size_and_centre(points):
    low, high = (complex(f(points.real), f(points.imag)) for f in (np.min, np.max))
    return max((high - low).real, (high - low).imag), (low + high) / 2


def random_four_bar(rng, count=40):
    """One that keeps well within the default limits, in any unit and frame, and its closed path."""
    while True:
        unit, origin = 10 ** rng.uniform(-1, 3), complex(*rng.uniform(-20, 20, 2))
        j = {k: unit * (origin + complex(*rng.uniform(-1, 1, 2))) for k in "OABCP"}
        places, angles = four_bar(j, np.linspace(0, 2 * np.pi, 360))
        lengths = [abs(j[a] - j[b]) for a, b in ("OA", "AB", "BC", "CO")]
        if not angles.min() > 32 or max(lengths) > 9.5 * min(lengths):
            continue
        size, centre = size_and_centre(places["P"])
        if max(np.max(abs(z - centre)) for z in places.values()) < 4.7 * size:
            steps = np.arange(count) + rng.uniform(-0.3, 0.3, count) * (np.arange(count) > 0)
            return j, four_bar(j, rng.choice([-2, 2]) * np.pi * steps / count)[0]["P"]


def cognates(j):
    """Roberts' three four-bars, each as its two cranks."""
    o, a, b, c, p = (j[k] for k in "OABCP")
    shape = (p - a) / (b - a)
    third, left, right = o + shape * (c - o), o + p - a, c + p - b
    return [
        [(o, a), (c, b)],
        [(o, left), (third, left + shape * (a - o))],
        [(c, right), (third, p + shape * (c - b))],
    ]


def joints_of(row):
    names = [key[0] for key, value in row.items() if key.endswith("_x") and value]
    return {k: complex(float(row[k + "_x"]), float(row[k + "_y"])) for k in names}


def distance_from_cognates(row, j):
    """The most by which a joint of the row is off, for the nearest cognate."""
    if row["topology"] != "OC-OA-BC-ABP":
        return np.inf
    found = np.array([joints_of(row)[k] for k in "OACB"])
    ways = [np.ravel(cranks[::order]) for cranks in cognates(j) for order in (1, -1)]
    return min(np.max(abs(found - way)) for way in ways)


def as_csv(points, **further):
    columns = {**further, "x": points.real, "y": points.imag}
    rows = (",".join(repr(float(v)) for v in row) for row in zip(*columns.values(), strict=True))
    return "\n".join([",".join(columns), *rows, ""])
