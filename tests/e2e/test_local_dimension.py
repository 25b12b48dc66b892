"""Isolated multiple roots are told from points of curves and surfaces."""

import pytest

# Equations in x, y and z, and the isolated multiple roots with their multiplicities.
CASES = {
    "embedded_point": ("x^2, x*y, z - 1", {}),
    "three_lines": ("x*y, y*z, z*x", {}),
    "double_cusp": ("(y^2 - x^3)*x, (y^2 - x^3)*(y - 1), z^2", {(0, 1, 0): 2}),
    "beside_a_plane": ("(x - 1e-10)*x^2, (x - 1e-10)*y, (x - 1e-10)*z^2", {(0, 0, 0): 4}),
    "beside_a_double_curve": (
        "(y - x^2)^2*(x - 3)^2, (y - x^2)^2*(y - 2)^3, z - x*y",
        {(3, 2, 6): 6},
    ),
    "other_units": (
        "(1e6*x - y)*(1e6*x - 1)^2, (1e6*x - y)*(y - 2), (z - 1e9)^2",
        {(1e-6, 2, 1e9): 4},
    ),
}


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("name", CASES)
def test_only_the_isolated_roots_are_called_singular(lockstep, name, seed):
    equations, expected = CASES[name]
    source = lockstep.write("case.poly", f"variables x, y, z; equation {equations};")
    rows = lockstep("solve", source, "--seed", seed, "--strict").rows
    assert {row["kind"] for row in rows} - {"singular"} == {"nonisolated"}
    found = {
        tuple(float(row[f"{unknown}_re"]) for unknown in "xyz"): int(row["multiplicity"])
        for row in rows
        if row["kind"] == "singular"
    }
    assert found == expected


def test_a_power_of_a_small_coefficient_isolates_a_root(lockstep):
    """With u and v for the two linear forms, v (u + v^2/10^8) and u^8 meet 8 + 16 times."""
    equations = "(u*v + v^3/1e8)*(x - 9), u^8*(x - 9)"
    text = f"variables x, y; let u = x + y/3 - 1; let v = y - 2/7; equation {equations};"
    rows = lockstep("solve", lockstep.write("case.poly", text), "--strict").rows
    (root,) = (row for row in rows if row["kind"] != "nonisolated")
    assert (root["kind"], root["multiplicity"]) == ("singular", "24")
    assert (float(root["x_re"]), float(root["y_re"])) == (19 / 21, 2 / 7)
