"""Prints the manual's tables of `p3p` and `five-point` beside PoseLib, and of `arm` beside EAIK.

    ./run bench-minimal [p3p] [five-point] [arm] [--batches 100] [--rounds R]

Every solver is called from Python on one core, with batches of 200 instances: Lockstep and EAIK
once a batch, and PoseLib once an instance. The solvers take turns, and the times are the CPU's.
"""

import argparse
import sys
import time
import warnings
from pathlib import Path

import lockstep
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(ROOT / "tests" / "e2e"), str(ROOT / "examples" / "ransac")]
import arms  # noqa: E402
import cameras  # noqa: E402
import poses  # noqa: E402

BATCH = 200
FOUND = 1e-6  # the largest error of a true solution that counts as found, in radians
ROUGHLY = 1e-3  # which tells PoseLib's lost digits from its lost poses


def timed(times, name, function, *arguments):
    began = time.process_time()
    result = function(*arguments)
    times.setdefault(name, []).append(time.process_time() - began)
    return result


def warm(system, rows, rounds):
    """A solver as it is in a long loop: compiled, and past its first batches."""
    solver = system.solver(device="cpu", threads=1, rounds=rounds, disable=["interpreter"])
    for _ in range(16):
        solver.solve(rows)
    return solver


def print_row(title, times, shares):
    cells = [
        title,
        *(f"{1e6 * np.mean(each) / BATCH:.1f}" if each else "" for each in times.values()),
    ]
    cells += [f"{100 * np.mean(each):.3f}%" if each else "" for each in shares]
    print(f"| {' | '.join(cells)} |", flush=True)


def print_heading(*columns):
    print(f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")


def found(sample, rotation, translation, true_r, true_t):
    errors = cameras.pose_errors(rotation, translation, true_r[sample], true_t[sample])
    return [np.isin(np.arange(BATCH), sample[errors < within]) for within in (FOUND, ROUGHLY)]


def found_by_poselib(lists, true_r, true_t, has_scale):
    sample = np.repeat(np.arange(BATCH), [len(each) for each in lists])
    r, t = (np.array([getattr(pose, part) for each in lists for pose in each]) for part in "Rt")
    return found(sample, r, t if has_scale else cameras.unit(t), true_r, true_t)


def bench_cameras(name, batches, rounds):
    import poselib

    is_p3p = name == "p3p"
    scenes = cameras.P3P_SCENES if is_p3p else cameras.FIVE_POINT_SCENES
    draw = cameras.p3p if is_p3p else cameras.five_point
    prepare = poses.p3p_parameters if is_p3p else poses.five_point_parameters
    whole = poses.p3p if is_p3p else poses.five_point
    theirs = poselib.p3p if is_p3p else poselib.relpose_5pt
    rng = np.random.default_rng(1)
    solver = warm(lockstep.System(name), prepare(*draw(scenes[0], BATCH, rng)[:2]), rounds)
    columns = "Complete", "Found", "PoseLib found", "To 10⁻³"
    print_heading(f"`{name}`", "Solve, µs", "With poses, µs", "PoseLib, µs", *columns)
    for scene in scenes:
        times, shares = {}, ([], [], [], [])
        for _ in range(batches):
            a, b, r, t = draw(scene, BATCH, rng)
            roots = timed(times, "solve", solver.solve, prepare(a, b))
            ours = timed(times, "whole", whole, solver, a, b)
            lists = timed(times, "peer", list, map(theirs, list(a), list(b)))
            shares[0].append(roots.failed == 0)
            shares[1].append(found(*ours[:3], r, t)[0])
            closely, roughly = found_by_poselib(lists, r, t, is_p3p)
            shares[2].append(closely)
            shares[3].append(roughly)
        print_row(scene.capitalize(), times, shares)


def eaik_solver(table):
    """None if it has no closed form for the arm."""
    from eaik.IK_DH import DhRobot

    robot = DhRobot(np.radians(table["alpha"]), np.array(table["a"]), np.array(table["d"]))
    return robot if robot.hasKnownDecomposition() else None


def bench_arms(batches, rounds):
    rng = np.random.default_rng(1)
    print_heading("`arm`", "Solve, µs", "EAIK, µs", "Complete", "Found", "EAIK found")
    for name, posture in arms.BENCHMARK:
        table = arms.TABLES[name]
        peer = eaik_solver(table)
        first = arms.poses(arms.hand(table, arms.postures(name, posture, BATCH, rng)))
        solver = warm(lockstep.System("arm").fix(**table), first, rounds)
        times, shares = {"solve": [], "peer": []}, ([], [], [])
        for _ in range(batches):
            angles = arms.postures(name, posture, BATCH, rng)
            frames = arms.hand(table, angles)
            roots = timed(times, "solve", solver.solve, arms.poses(frames))
            gaps = np.where(roots.real, arms.gaps(roots.values.real, angles[:, None]), np.inf)
            shares[0].append(roots.failed == 0)
            shares[1].append(gaps.min(axis=1) < FOUND)
            if not peer:
                continue
            answers = timed(times, "peer", peer.IK_batched, frames, 1)
            for answer, true in zip(answers, angles + table["offset"], strict=True):
                gaps = arms.gaps(np.degrees(answer.Q).reshape(-1, 6), true)
                shares[2].append((gaps < FOUND).any())
        print_row(f"{name}, {posture}", times, shares)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", default=["p3p", "five-point", "arm"])
    parser.add_argument("--batches", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=0)
    options = parser.parse_args()
    warnings.simplefilter("ignore", lockstep.LockstepWarning)
    for name in options.problems:
        if name == "arm":
            bench_arms(options.batches, options.rounds)
        else:
            bench_cameras(name, options.batches, options.rounds)


if __name__ == "__main__":
    main()
