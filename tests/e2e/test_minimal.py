"""`p3p`, `five-point` and `arm` give back the simulated cameras and postures of their data."""

import importlib
import os
import re
import subprocess
import sys

import arms
import cameras
import numpy as np
import pytest
from conftest import ROOT
from test_python import ls  # noqa: F401

EXAMPLE = ROOT / "examples" / "ransac"
JOINTS = [f"theta[{i}]_re" for i in range(1, 7)]


@pytest.fixture(scope="module")
def poses(ls):  # noqa: F811
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(EXAMPLE)
        return importlib.import_module("poses")


@pytest.fixture
def solver(ls, device):  # noqa: F811
    return lambda name, **options: ls.System(name).solver(device=device, threads=1, **options)


def assert_all_found(found, r, t, within=1e-6):
    errors = cameras.pose_errors(*found[1:3], r[found.sample], t[found.sample])
    assert set(found.sample[errors < within]) == set(range(len(r)))
    assert not found.incomplete


@pytest.mark.parametrize("scene", cameras.P3P_SCENES)
def test_p3p_finds_the_camera(poses, solver, scene):
    rays, points, r, t = cameras.p3p(scene, 300, np.random.default_rng(1))
    found = poses.p3p(solver("p3p"), rays, points)
    assert_all_found(found, r, t)
    seen = points[found.sample] @ found.rotation.swapaxes(1, 2) + found.translation[:, None]
    assert abs(cameras.unit(seen) - rays[found.sample]).max() < 1e-6


@pytest.mark.filterwarnings("ignore:.*may be missing a root", "error::RuntimeWarning")
def test_degenerate_samples_leave_the_others_alone(poses, solver):
    """Points in line, a point twice and a point three times, after one sound sample."""
    points = np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0], [2, 0, 0]])
    points = points[[[0, 1, 2], [0, 1, 3], [0, 1, 1], [1, 1, 1]]]
    found = poses.p3p(solver("p3p"), cameras.unit(points + [0.3, 0.2, 5]), points)
    assert set(found.sample) == {0}
    assert abs(found.translation - [0.3, 0.2, 5]).max(axis=1).min() < 1e-9


@pytest.mark.parametrize("scene", cameras.FIVE_POINT_SCENES)
def test_five_points_find_the_camera(poses, solver, scene):
    first, second, r, t = cameras.five_point(scene, 120, np.random.default_rng(1))
    found = poses.five_point(solver("five-point"), first, second)
    assert_all_found(found, r, t)
    normals = np.cross(
        found.translation[:, None], first[found.sample] @ found.rotation.swapaxes(1, 2)
    )
    assert abs((normals * second[found.sample]).sum(axis=2)).max() < 1e-9


@pytest.mark.parametrize(
    ("turn", "t"), [(0, [1, 0, 0]), (0, [0, 0, -1]), (np.pi, [0, 0, 12]), (np.pi / 2, [-6, 0, 6])]
)
def test_five_points_take_plain_motions(poses, solver, turn, t):
    """A stereo pair, a step ahead, and cameras that face each other or stand at a right angle."""
    points = cameras.in_view(np.random.default_rng(2), 3, 5) * [0.5, 0.5, 1]
    r = cameras.rotations(np.tile([0.0, 1, 0], (3, 1)), np.full(3, turn))
    second = cameras.unit(points @ r.swapaxes(1, 2) + t)
    found = poses.five_point(solver("five-point"), cameras.unit(points), second)
    assert_all_found(found, r, cameras.unit(np.tile(t, (3, 1))))


def test_a_solver_in_a_loop_is_as_complete(ls, poses):  # noqa: F811
    """After many batches it begins in single precision, and so differs in the last digits."""
    solver = ls.System("p3p").solver(device="cpu", threads=1, disable=["interpreter"])
    rays, points, r, t = cameras.p3p("nearly in line", 100, np.random.default_rng(3))
    runs = [poses.p3p(solver, rays, points) for _ in range(20)]
    assert_all_found(runs[-1], r, t)
    assert runs[0].sample.tolist() == runs[-1].sample.tolist()
    assert (runs[0].translation != runs[-1].translation).any()


def test_the_ransac_example(ls):  # noqa: F811
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "python")}
    command = [sys.executable, EXAMPLE / "ransac.py"]
    lines = subprocess.check_output(command, env=environment, text=True).splitlines()
    assert len(lines) == 2
    for line in lines:
        inliers, degrees, moved = map(float, re.findall(r" ([\d.]+)", line))
        assert 175 <= inliers <= 185 and degrees < 0.3 and moved < 0.03


def listed(table):
    return ",".join(f"{name}=({','.join(map(str, values))})" for name, values in table.items())


def real_postures(result, instance):
    rows = [r for r in result.rows if r["instance"] == str(instance) and r["real"] == "1"]
    return np.array([[float(row[name]) for name in JOINTS] for row in rows])


@pytest.mark.parametrize(("name", "posture"), arms.BENCHMARK)
def test_an_arm_finds_its_posture(lockstep, device, name, posture):
    table = arms.TABLES[name]
    angles = arms.postures(name, posture, 8, np.random.default_rng(1))
    frames = arms.hand(table, angles)
    np.save(lockstep.folder / "poses.npy", arms.poses(frames))
    job = ["--set", listed(table), "--params", "poses.npy", "--device", device, "--strict"]
    result = lockstep("solve", "arm", *job)
    assert len(result.rows) == 8 * (8 if name in ("Parallel axes", "Spherical wrist") else 16)
    for k, (true, frame) in enumerate(zip(angles, frames, strict=True)):
        found = real_postures(result, k + 1)
        assert arms.gaps(found, true).min() < 1e-8
        assert abs(arms.hand(table, found) - frame).max() < 1e-9 * abs(frame).max()


def test_one_pose_of_an_arm_with_half_turns(lockstep):
    table, true = arms.TABLES["Spherical wrist"], np.array([10, -20, 30, -40, 50, -60])
    (pose,) = arms.poses(arms.hand(table, true[None])).tolist()
    result = lockstep(
        "solve", "arm", "--set", listed({**table, "p": pose[:3], "q": pose[3:]}), "--strict"
    )
    assert arms.gaps(real_postures(result, 1), true).min() < 1e-9


@pytest.mark.parametrize(("name", "real"), [("p3p", [4]), ("five-point", [8]), ("arm", [8, 8, 8])])
def test_the_example_tables(lockstep, name, real):
    result = lockstep(
        "solve", name, "--params", ROOT / "problems" / f"{name}.csv", "--counts", "--strict"
    )
    assert [int(row["real"]) for row in result.rows] == real


@pytest.mark.parametrize("sweep", [[], ["--grid", "k=1:2:2"]])
@pytest.mark.parametrize("values", ["(1,2)", "(1,2,3,4)"])
def test_a_list_has_a_value_for_each_index(lockstep, sweep, values):
    lockstep.write(
        "s.poly", "variable x; parameters a[1..3], k; equation x = k*dot(a, (1, 10, 100));"
    )
    rest = "" if sweep else ",k=1"
    assert (
        lockstep("solve", "s.poly", "--set", "a=(1, 2, 6/2)" + rest, *sweep).rows[0]["x_re"]
        == "321"
    )
    assert (
        "list" in lockstep("solve", "s.poly", "--set", f"a={values}{rest}", *sweep, status=2).stderr
    )
