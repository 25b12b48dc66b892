"""Small synthesis jobs of several kinds of linkage, for the tests of the report and the exports.

Each function writes its files and returns the arguments of `lockstep`.
"""

import cmath
import math

from conftest import ROOT
from test_linkages import MIXED, SLIDER_CRANK, WATT, meet, table, turned, watt

# A block on the crank slides along a lever that turns about C. L is a mere point of the lever.
QUICK_RETURN = """
task 3 positions (input, output);
planar variables a;
for j in 2..3 {
  rotation parameter Q[j] = exp(I*radians(input[j] - input[1]));
  rotation parameter T[j] = exp(I*radians(output[j] - output[1]));
  equation (Q[j]*a - 1) * (a' - 1) / T[j] = (a'/Q[j] - 1) * (a - 1) * T[j];
}
exclude a = 1;
linkage {
  joints O = 0, A = a, C = 1, L = (a + 1) / 2;
  slider S = a along a - 1;
  ground O, C;
  link O, A carries input;
  link C, S, L carries output;
  link A, S;
  drivers O;
  for j in 2..3 { move A at j to Q[j]*a; move L at j to 1 + T[j]*(a - 1) / 2; }
}
"""
STEERING = ROOT / "problems" / "steering.csv"
TEXTBOOK = ROOT / "problems" / "textbook.csv"


def own_job(lockstep, problem, columns, rows):
    lockstep.write("own.poly", problem)
    lockstep.write("own.csv", table(columns, rows))
    return ["synth", "own.poly", "own.csv"]


def fourbar(lockstep):
    return ["synth", "fourbar", STEERING, "--tasks", 200, "--top", 6]


def slider_crank(lockstep):
    def piston(degrees):
        tip = 100 - 5j + 10 * turned(degrees)
        return tip.real + math.sqrt(900 - tip.imag**2)

    rows = [(angle, piston(angle)) for angle in [-40, -60, -85, -110, -140]]
    return own_job(lockstep, SLIDER_CRANK, ["input", "travel"], rows)


def quick_return(lockstep):
    rows = [(a, math.degrees(cmath.phase(0.4 * turned(a) - 1))) for a in [70, 140, 230]]
    return own_job(lockstep, QUICK_RETURN, ["input", "output"], rows)


def sixbar(lockstep):
    first = watt(10)
    givens = {"G": first["G"], "a": first["A"], "b": first["B"] - 1}
    columns = ["input", "output", *(f"{name}_{c}" for name in givens for c in "xy")]
    values = [part for z in givens.values() for part in (z.real, z.imag)]
    angles = [10, 50, 100, 150, 210]
    rows = [(a, math.degrees(cmath.phase(watt(a)["B"] - 1)), *values) for a in angles]
    return own_job(lockstep, WATT, columns, rows)


def poses_and_points(lockstep):
    rows = []
    for j, angle in enumerate([20, 70, 130, 190]):
        tip = turned(angle)
        arm = meet(tip, 3.5, 4, 3) - tip
        point = tip + arm * (0.4 + 0.5j)
        turn = math.degrees(cmath.phase(arm)) if j < 2 else ""
        rows.append((turn, point.real, point.imag, 0, 0, 4, 0))
    return own_job(lockstep, MIXED, ["angle", "x", "y", "O_x", "O_y", "C_x", "C_y"], rows)


JOBS = [fourbar, slider_crank, quick_return, sixbar, poses_and_points]


def lever(limits=""):
    """A lever about O, raised by a cylinder whose axis goes through its base C and its eye A."""
    return f"""
    task 4 positions (travel, output);
    let size = abs(travel[4] - travel[1]);
    planar variable eye;
    real variables base, span;
    symmetry eye -> -eye, base -> -base;
    equation span^2 = norm(eye - base);
    for j in 2..4 {{
      rotation parameter lift[j] = exp(I * radians(output[j] - output[1]));
      real parameter out[j] = (travel[j] - travel[1]) / size;
      let rod[j] = lift[j]*eye - base;
      equation (span + out[j])^2 = norm(rod[j]);
    }}
    linkage {{
      frame 0, size;
      joints O = 0, A = eye, C = base;
      slider S = base along eye - base;
      ground O, C; link O, A carries output; link C, S; link S, A carries travel; drivers S;
      for j in 2..4 {{
        move A at j to base + rod[j];
        move S at j to base + rod[j] * out[j] / (span + out[j]);
      }}
      {limits}
    }}
    """
