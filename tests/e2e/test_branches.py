"""A design's positions are shown on the branch that its driver takes it along."""

import json

import numpy as np
import pytest

# The task has only the input, which a rocker's circuit meets once on each of its two branches.
ROCKER = """
task 2 positions (input);
planar variables B[1..2], E[1..2];
for j in 1..2 {
  rotation parameter Q[j] = exp(I*radians(input[j]));
  let A[j] = 3*Q[j];
  equation norm(B[j] - A[j]) = 4, norm(B[j] - 4) = 6.25;
  equation norm(E[j] - A[j]) = 25, norm(E[j] - 8*I) = 25;
}
linkage {
  frame 0;
  joints O = 0, C = 4, G = 8*I, a = A[1], b = B[1], e = E[1];
  ground O, C, G;
  link O, a carries input; link a, b; link C, b; link a, e; link G, e;
  drivers O;
  move a at 2 to A[2]; move b at 2 to B[2]; move e at 2 to E[2];
}
"""


def sides(joints):
    z = {name: complex(*place) for name, place in joints.items()}
    return [np.sign(((z[j] - z["a"]) / (z[g] - z["a"])).imag) for j, g in ("bC", "eG")]


@pytest.mark.parametrize("inputs", [(30, 60), (65, 20)])
def test_a_position_that_the_task_leaves_open_is_on_the_designs_branch(lockstep, inputs):
    lockstep.write("rocker.poly", ROCKER)
    lockstep.write("task.csv", "input\n{}\n{}\n".format(*inputs))
    job = ["synth", "rocker.poly", "task.csv", "--list", "physical"]
    defects = [row["defect"] for row in lockstep(*job).rows]
    assert len(defects) == 16 and defects.count("none") == 4
    for number, defect in enumerate(defects, 1):
        lockstep(*job, "--design", number, "--json", "design.json")
        first, second = json.loads((lockstep.folder / "design.json").read_text())["positions"]
        if defect == "none":
            assert second["input"] == pytest.approx(inputs[1] - inputs[0])
            assert sides(second["joints"]) == sides(first["joints"])
        else:
            assert second is None
