"""Overdetermined systems whose numbers were printed from doubles hold to within that rounding."""

import math
import random

import pytest


def trilateration(lockstep, draw, origin, way, error=0.0):
    """A point from its distances to three stations, of which the last is too long by `error`."""

    def place():
        return [round(centre + draw.uniform(-100, 100), 2) for centre in (origin, 10 * origin)]

    point, stations = place(), [place() for _ in range(3)]
    distances = [math.dist(point, station) for station in stations]
    distances[2] += error
    digits = draw.choice([15, 17])
    values = ", ".join(f"r{k} = {r:.{digits}g}" for k, r in enumerate(distances))
    circles = [f"(x - ({p}))^2 + (y - ({q}))^2 = r{k}^2" for k, (p, q) in enumerate(stations)]
    numbers = f"let {values};" if way == "constants" else "parameters r0, r1, r2;"
    lockstep.write("s.poly", f"variables x, y; {numbers} equation {', '.join(circles)};")
    options = [] if way == "constants" else ["--set", values]
    return point, lockstep("solve", "s.poly", "--strict", "--digits", 20, *options).rows


@pytest.mark.parametrize("way", ["constants", "set"])
@pytest.mark.parametrize("origin", [0, 500, 500_000])
def test_the_origin_of_a_map_changes_no_verdict(lockstep, origin, way):
    draw = random.Random(origin)
    for _ in range(10):
        point, (row,) = trilateration(lockstep, draw, origin, way)
        assert [float(row["x_re"]), float(row["y_re"])] == pytest.approx(point, abs=1e-5, rel=0)
        assert (row["real"], row["x_im"], row["y_im"]) == ("1", "0", "0")
        assert not trilateration(lockstep, draw, origin, way, error=1e-3)[1]


def test_a_far_point_is_not_excused_by_its_condition(lockstep):
    """Stations 100 apart hardly tell a point 10^7 away from its neighbours across the line."""
    stations = [(0, 0), (100, 3), (40, 90)]
    for error, count in (0, 1), (1e-3, 0):
        radii = [math.dist((8e6, 6e6), station) for station in stations]
        radii[2] += error
        circles = [f"(x - {p})^2 + (y - {q})^2 = {r!r}^2" for (p, q), r in zip(stations, radii)]
        system = f"variables x, y; equation {', '.join(circles)};"
        assert len(lockstep("solve", "-", "--strict", input=system).rows) == count


def test_large_terms_do_not_excuse_a_contradiction(lockstep):
    system = "variables x; equation (x - 1000)^5 = 2.00000000000001, (x - 1000)^5 = 3;"
    assert not lockstep("solve", "-", "--strict", input=system).rows
