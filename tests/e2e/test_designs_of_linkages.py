"""Constraints and measures on linkages other than the four-bar, against their own geometry."""

import numpy as np
import pytest
from test_designs import area
from test_linkages import SLIDER_CRANK, WATT, rows_with, table, turned, watt


def test_a_slider_crank_s_measures_and_constraints(lockstep, device):
    pivot, angles = 100 - 5j, np.array([-40, -60, -85, -110, -140])

    def piston(degrees):
        tip = pivot + 10 * np.exp(1j * np.radians(degrees))
        return tip, tip.real + np.sqrt(900 - tip.imag**2)

    lockstep.write("slider.poly", SLIDER_CRANK)
    lockstep.write("task.csv", table(["input", "travel"], [(a, piston(a)[1]) for a in angles]))

    def rows(*options):
        command = ["synth", "slider.poly", "task.csv", "--list", "effective", "--device", device]
        return rows_with(lockstep(*command, *options).rows, O=pivot, A=pivot + 10 * turned(-40))

    crank, _ = rows("--machining-tolerance", 0.01)
    tips, pistons = piston(np.linspace(-40, -140, 2001))
    assert float(crank["footprint"]) == pytest.approx(area(np.append(tips, pistons)), rel=1e-4)
    assert float(crank["link_ratio"]) == pytest.approx(3)
    # All four joints carry the rod's force: the guide's place is also the travel's zero.
    slope = np.arcsin(abs(piston(angles)[0].imag).max() / 30)
    assert float(crank["sensitivity"]) == pytest.approx(0.02 * 4 / np.cos(slope))
    assert [row["driver"] for row in rows("--full-turn")] == ["O"]
    assert len(rows("--envelope", "90,-15.01,140,1")) == 2
    assert not rows("--envelope", "90,-14.99,140,1")
    assert not rows("--envelope", "90,-15.01,140,1", "--full-turn")


def output_gain(places, links):
    """How far the last link turns, at most, for a unit gap at every pin while the first is held.

    Every link gets three coordinates of its own, which the program's loops do without.
    """
    rows = [np.eye(3 * len(links))[2]]
    for name, z in places.items():
        row = np.zeros((len(links), 3), complex)
        for sign, k in zip(
            (1, -1), (k for k, link in enumerate(links) if name in link), strict=False
        ):
            row[k] = sign * np.array([1, 1j, 1j * z])
        rows += [row.real.ravel(), row.imag.ravel()]
    return np.linalg.norm(np.linalg.inv(rows)[-1, 1:].reshape(-1, 2), axis=1).sum()


def test_a_sixbar_s_measures_and_constraints(lockstep):
    angles, first = [10, 50, 100, 150, 210], watt(10)
    givens = {"G": first["G"], "a": first["A"], "b": first["B"] - 1}
    columns = ["input", "output", *(f"{name}_{c}" for name in givens for c in "xy")]
    values = [part for z in givens.values() for part in (z.real, z.imag)]
    rows = [(a, np.degrees(np.angle(watt(a)["B"] - 1)), *values) for a in angles]
    lockstep.write("watt.poly", WATT)
    lockstep.write("task.csv", table(columns, rows))
    sweep = np.array([list(watt(a).values()) for a in np.linspace(10, 210, 1001)])

    def best(*options):
        return rows_with(lockstep("synth", "watt.poly", "task.csv", *options).rows, **first)

    (row,) = best("--rank", "sensitivity")
    assert float(row["footprint"]) == pytest.approx(area(sweep), rel=1e-4)
    assert float(row["link_ratio"]) == pytest.approx(abs(first["G"]) / 0.25)
    gain = max(output_gain(watt(a), ["OA", "AU", "GUV", "VB", "CB"]) for a in angles)
    assert float(row["sensitivity"]) == pytest.approx(2 * np.degrees(gain))
    reach = abs(sweep + 1j).max()
    assert best("--envelope", f"circle 0,-1,{reach + 0.002}")
    assert not best("--envelope", f"circle 0,-1,{reach - 0.0001}")
