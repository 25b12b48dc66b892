"""Topologies other than the four-bar's: a task taken from a known linkage must give it back."""

import cmath
import csv
import math

import pytest

SLIDER_CRANK = """
task 5 positions (input, travel);
planar variables O, a;
for j in 2..5 {
  rotation parameter Q[j] = exp(I*radians(input[j] - input[1]));
  real parameter s[j] = (travel[j] - travel[1]) / 10;
  equation norm(O + Q[j]*a - s[j]) = norm(O + a);
}
exclude a = 0;
linkage {
  frame travel[1], 10;
  joints O, A = O + a, B = 0;
  slider S = 0 along 1;
  ground O, S;
  link O, A carries input;
  link A, B;
  link B, S carries travel;
  drivers O, S;
  for j in 2..5 { move A at j to O + Q[j]*a; move B at j to s[j]; }
}
"""

WATT = """
task 5 positions (input, output);
given G_x, G_y, a_x, a_y, b_x, b_y;
planar parameters G = G_x + I*G_y, a = a_x + I*a_y, b = b_x + I*b_y;
planar variables u, v;
rotation variables T[2..5];
for j in 2..5 {
  rotation parameter Q[j] = exp(I*radians(input[j] - input[1]));
  rotation parameter S[j] = exp(I*radians(output[j] - output[1]));
  equation norm(G + T[j]*u - Q[j]*a) = norm(G + u - a);
  equation norm(G + T[j]*v - 1 - S[j]*b) = norm(G + v - 1 - b);
}
exclude u = 0 or v = 0 or u = v or u = -G and v = 1 - G;
linkage {
  joints O = 0, A = a, U = G + u, G, V = G + v, B = 1 + b, C = 1;
  ground O, G, C;
  link O, A carries input;
  link A, U;
  link G, U, V;
  link V, B;
  link C, B carries output;
  drivers O;
  for j in 2..5 {
    move A at j to Q[j]*a;
    move U at j to G + T[j]*u;
    move B at j to 1 + S[j]*b;
  }
}
"""

# Poses, then points, at which the angle is left blank.
MIXED = """
task 4 positions (angle, x, y);
given O_x, O_y, C_x, C_y;
let origin = x[1] + I*y[1];
planar parameters O = O_x + I*O_y - origin, C = C_x + I*C_y - origin;
planar variables A, B;
rotation parameter T[2] = exp(I*radians(angle[2] - angle[1]));
rotation variables T[3..4];
for j in 2..4 {
  planar parameter P[j] = x[j] + I*y[j] - origin;
  equation norm(P[j] + T[j]*A - O) = norm(A - O);
  equation norm(P[j] + T[j]*B - C) = norm(B - C);
}
linkage {
  joints O, A, B, C;
  ground O, C;
  link O, A;
  link C, B;
  link A, B carries task;
  drivers O;
  for j in 2..4 { move A at j to P[j] + T[j]*A; move B at j to P[j] + T[j]*B; }
}
"""


def turned(degrees):
    return cmath.exp(1j * math.radians(degrees))


def meet(p, r, q, s):
    """Where two circles meet, to the left of the line between their centres."""
    d = abs(q - p)
    along = (d * d + r * r - s * s) / (2 * d)
    return p + (q - p) / d * complex(along, math.sqrt(r * r - along * along))


def angle_at(corner, p, q):
    return math.degrees(math.asin(abs(math.sin(cmath.phase((p - corner) / (q - corner))))))


def table(columns, rows):
    return "\n".join(",".join(map(str, row)) for row in [columns, *rows]) + "\n"


def joint(row, name):
    return complex(float(row[f"{name}_x"]), float(row[f"{name}_y"]))


def rows_with(rows, **joints):
    return [row for row in rows if all(abs(joint(row, n) - z) < 1e-7 for n, z in joints.items())]


@pytest.mark.quick
def test_a_slider_crank_with_either_driver(lockstep, device):
    pivot = 100 - 5j

    def piston(degrees):
        tip = pivot + 10 * turned(degrees)
        return tip.real + math.sqrt(900 - tip.imag**2)

    lockstep.write("slider.poly", SLIDER_CRANK)
    for angles, by_slider in (
        ([-40, -60, -85, -110, -140], "none"),
        ([-40, -9, 30, 80, 120], "branch"),
    ):
        lockstep.write("task.csv", table(["input", "travel"], [(a, piston(a)) for a in angles]))
        command = ["synth", "slider.poly", "task.csv", "--list", "physical", "--device", device]
        crank, slider = rows_with(lockstep(*command).rows, O=pivot, A=pivot + 10 * turned(-40))
        assert [crank["driver"], crank["defect"], slider["defect"]] == ["O", "none", by_slider]
        assert float(crank["stroke"]) == pytest.approx(angles[-1] - angles[0])
        assert float(crank["S_direction"]) == 0
        assert [float(crank["dead_points"]), float(slider["dead_points"])] == [0, 2]
        if by_slider == "none":
            assert float(crank["transmission"]) == pytest.approx(60)
            assert float(slider["stroke"]) == pytest.approx(piston(-140) - piston(-40))


def watt(degrees):
    pivot, tip = 0.6 + 0.9j, 0.25 * turned(degrees)
    u = meet(tip, 1.0, pivot, 0.6)
    v = pivot + (u - pivot) * 0.7 * turned(-140)
    return {"O": 0, "A": tip, "U": u, "G": pivot, "V": v, "B": meet(v, 0.9, 1, 0.8), "C": 1}


def test_a_watt_sixbar_with_given_dimensions(lockstep, device):
    angles = [10, 50, 100, 150, 210]
    first = watt(angles[0])
    givens = {"G": first["G"], "a": first["A"], "b": first["B"] - 1}
    columns = ["input", "output", *(f"{name}_{c}" for name in givens for c in "xy")]
    values = [part for z in givens.values() for part in (z.real, z.imag)]
    rows = [(a, math.degrees(cmath.phase(watt(a)["B"] - 1)), *values) for a in angles]
    lockstep.write("watt.poly", WATT)
    lockstep.write("task.csv", table(columns, rows))
    command = ["synth", "watt.poly", "task.csv", "--list", "physical", "--device", device]
    (row,) = rows_with(lockstep(*command).rows, **first)
    assert row["defect"] == "none" and float(row["stroke"]) == pytest.approx(200)
    sweep = (watt(10 + k / 10) for k in range(2001))
    worst = min(min(angle_at(z["U"], z["A"], z["G"]), angle_at(z["B"], z["V"], 1)) for z in sweep)
    assert float(row["transmission"]) == pytest.approx(worst, abs=1e-3)


def test_givens_have_zones_and_a_task_may_be_short(lockstep, device, tmp_path):
    angles, first = [10, 70, 140, 210], watt(10)
    crank, rocker = first["A"], first["B"] - 1
    columns = ["input", "output", "G_x", "G_y", "G_x_tol", "a_x", "a_y", "b_x", "b_y"]
    values = [0.6, 0.9, 0.05, crank.real, crank.imag, rocker.real, rocker.imag]
    rows = [(a, math.degrees(cmath.phase(watt(a)["B"] - 1)), *values) for a in angles]
    lockstep.write("watt.poly", WATT)
    lockstep.write("task.csv", table(columns, rows))
    command = ["synth", "watt.poly", "--list", "effective", "--device", device]
    drawn = lockstep(*command, "task.csv", "--tasks", 12, "--save-tasks", "saved.csv").rows
    pivots = {joint(row, "G") for row in drawn}
    assert len(pivots) > 5 and all(abs(g.real - 0.6) <= 0.05 and g.imag == 0.9 for g in pivots)
    assert any(float(row["stroke"]) == pytest.approx(200) for row in drawn)

    # The host draws the saved tasks, and the device must agree to the bit.
    with open(tmp_path / "saved.csv") as file:
        saved = {row["task"]: float(row["G_x"]) for row in csv.DictReader(file) if row["G_x"]}
    assert all(float(row["G_x"]) == saved[row["task"]] for row in drawn)

    listed = lockstep(*command, "saved.csv").rows
    assert len(listed) == len(drawn)
    for row in drawn:
        assert rows_with(listed, **{name: joint(row, name) for name in "GUV"})


def test_poses_mixed_with_points(lockstep):
    rows, joints = [], []
    for j, angle in enumerate([20, 70, 130, 190]):
        tip = turned(angle)
        elbow = meet(tip, 3.5, 4, 3)
        point = tip + (elbow - tip) * (0.4 + 0.5j)
        turn = math.degrees(cmath.phase(elbow - tip))
        rows.append((turn if j < 2 else "", point.real, point.imag, 0, 0, 4, 0))
        joints.append({"A": tip, "B": elbow})
    lockstep.write("mixed.poly", MIXED)
    lockstep.write("task.csv", table(["angle", "x", "y", "O_x", "O_y", "C_x", "C_y"], rows))
    (row,) = rows_with(lockstep("synth", "mixed.poly", "task.csv").rows, **joints[0])
    assert row["defect"] == "none" and float(row["stroke"]) == pytest.approx(170)


def test_check_reports_mobility_and_mismatch(lockstep):
    lockstep.write("slider.poly", SLIDER_CRANK)
    report = lockstep("check", "slider.poly").stdout
    assert "4 links, 3 revolute and 1 prismatic joints, 1 loop, mobility 1" in report
    assert "it matches the equations" in report

    lockstep.write("task.csv", table(["input", "travel"], [(20 * j, j * j) for j in range(5)]))
    for old, new, message in [
        ("along 1", "along I", "does not match the equations: at position 2, 'S' leaves its guide"),
        ("link A, B;", "link A, B; link O, B;", "mobility 0"),
    ]:
        lockstep.write("wrong.poly", SLIDER_CRANK.replace(old, new))
        assert message in lockstep("check", "wrong.poly", status=None).stdout
        assert message in lockstep("synth", "wrong.poly", "task.csv", status=2).stderr


def test_a_continuum_that_no_path_ends_on_is_noticed(lockstep):
    """Every parallelogram turns its output as far as its input."""
    lockstep.write("same.csv", "input,output\n" + "".join(f"{a},{a}\n" for a in range(0, 50, 10)))
    result = lockstep("synth", "fourbar-function", "same.csv", "--strict", status=3)
    assert "infinitely many roots" in result.stderr
