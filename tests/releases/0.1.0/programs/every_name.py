"""A program written against 0.1.0, which uses every public name, method and keyword of its package.

It checks the answers against closed forms, and runs in a folder with the files of ../inputs.
"""

import cmath
import contextlib
import math
import pickle
import warnings
from xml.etree import ElementTree

import lockstep
import numpy as np
import pandas
import sympy

CIRCLE = "variables x, y; parameters r, k; equation x^2 + y^2 = r^2, x*y = k;"
ON_CPU: lockstep.Options = {"device": "cpu", "threads": 1}
CRANKS = [20, 70, 130, 190, 260]


@contextlib.contextmanager
def raises(kind):
    try:
        yield
    except kind:
        return
    raise AssertionError(f"no {kind.__name__}")


def check_circle(found, r, k):
    total, gap = cmath.sqrt(r * r + 2 * k), cmath.sqrt(r * r - 2 * k)
    assert found.shape == (4, 2)
    for s in total, -total:
        for d in gap, -gap:
            assert np.abs(found - [(s + d) / 2, (s - d) / 2]).max(axis=1).min() < 1e-9


def systems():
    x, y, r, k = sympy.symbols("x y r k")
    symbolic = [x**2 + y**2 - r**2, sympy.Eq(x * y, k)]
    for system in [
        lockstep.System(source=CIRCLE),
        lockstep.System("circle.bundle"),
        lockstep.System("circle.poly", start="circle.start"),
        lockstep.System(symbolic, variables=[x, y], parameters=[r, k]),
        lockstep.System(lockstep.System("bertini/input").to_poly()),
        pickle.loads(pickle.dumps(lockstep.System(CIRCLE))),
    ]:
        assert (system.unknowns, system.parameters, system.positions) == (("x", "y"), ("r", "k"), 0)
        check_circle(system.solve([5, 12], **ON_CPU)[0], 5, 12)
    check_circle(lockstep.System("bertini/input").solve(**ON_CPU)[0], 5, 12)
    with raises(lockstep.InputError):
        lockstep.System("variables x; equation;")
    assert issubclass(lockstep.InputError, lockstep.Error)
    assert issubclass(lockstep.InputError, ValueError)
    assert lockstep.shipped()["textbook.csv"].startswith("angle,x,y")
    assert "cpu" in lockstep.devices()
    assert tuple(map(int, lockstep.__version__.split("."))) >= (0, 1, 0)


def roots():
    system, rows = lockstep.System(CIRCLE), np.array([[5, 12], [1, 3 + 1j]])
    found = system.solve(parameters=rows, **ON_CPU)
    assert isinstance(found, lockstep.Roots) and len(found) == 2 and found.unknowns == ("x", "y")
    for own, row in zip(found, rows):
        check_circle(own, *row)
    assert found.values.shape == (2, 4, 2) and found.digits is None
    assert (found.kind == lockstep.Kind.REGULAR).all() and (found.multiplicity == 1).all()
    assert found.real.sum(axis=1).tolist() == found.real_count.tolist() == [4, 0]
    assert found.count.tolist() == [4, 4] and found.residual.max() < 1e-12
    assert not found.diverged.any() and not found.failed.any()

    s = found.summary
    assert isinstance(s, lockstep.Summary) and s.device == "cpu" and s.device_name
    assert (s.instances, s.complete_instances, s.roots, s.diverged, s.failed) == (2, 2, 8, 0, 0)
    assert 0 < s.paths <= 8 and s.retries >= 0 and s.physical == s.effective == 0
    assert min(s.start_seconds, s.compile_seconds, s.solve_seconds) >= 0
    assert s.interpreted in (True, False)

    assert system.solve({"r": [13, 2], "k": [60, 1]}, out=found, **ON_CPU) is found
    check_circle(found[0], 13, 60)
    check_circle(system.solve(pandas.DataFrame({"k": [1], "r": [2]}), **ON_CPU)[0], 2, 1)
    digits = system.solve("r=4/2, k=1", digits=40, **ON_CPU).digits[0, :, 0, 0]
    assert sum(text.startswith("1.931851652578136573499486399457") for text in digits) == 1

    # The hyperbola touches the circle at two points.
    touching = system.solve([2, 2], **ON_CPU)
    kinds = lockstep.Kind
    assert sorted(touching.kind[0]) == [kinds.NONE] * 2 + [kinds.SINGULAR] * 2
    assert touching.multiplicity.max() == 2 and kinds.NONISOLATED == 3


def solvers():
    system, stages = lockstep.System(CIRCLE), []
    solver = system.solver(
        device="cpu",
        gpus=[],
        threads=2,
        seed=3,
        steps=50,
        corrections=2,
        rounds=5,
        chunk=1,
        method="monodromy",
        expect=4,
        disable=["single", "sparse-lu"],
        cache="cache",
        progress=lambda stage, done, total: stages.append(stage),
    )
    assert isinstance(solver, lockstep.Solver) and solver.system.unknowns == ("x", "y")
    first = solver.solve(parameters=[5, 12], digits=0, out=None)
    check_circle(first[0], 5, 12)
    assert solver.slots == 4 and stages
    assert solver.start().count("root x =") == 4 and "r, k" in solver.check(arch=None)
    files = lockstep.Solver(system=system, **ON_CPU).compile(name="ring", bundle=True, arch=())
    sources = {"ring.c", "ring.cu", "ring.h", "example.c", "CMakeLists.txt"}
    assert set(files) >= sources | {"ring.bundle"}
    check_circle(lockstep.System(files["ring.bundle"]).solve([5, 12], **ON_CPU)[0], 5, 12)
    with raises(lockstep.Cancelled):
        system.solve([5, 12], progress=lambda *_: False, **ON_CPU)


def known_joints(crank):
    """A crank of length 1 turns about 0. The coupler is 3.5 long, and the rocker 3, about 4."""
    a = cmath.rect(1, math.radians(crank))
    span = abs(4 - a)
    along = (3.5**2 - 3**2 + span**2) / (2 * span)
    return [0, a, a + complex(along, math.sqrt(3.5**2 - along**2)) * (4 - a) / span, 4]


def known_pose(crank):
    _, a, b, _ = known_joints(crank)
    point = a + (b - a) * (0.4 + 0.5j)
    return [math.degrees(cmath.phase(b - a)), point.real, point.imag]


def joints_of(design):
    return [complex(design[f"{joint}_x"], design[f"{joint}_y"]) for joint in "OABC"]


def the_known_fourbar():
    system, task = lockstep.System("fourbar"), [known_pose(crank) for crank in CRANKS]
    assert (system.task_columns, system.givens) == (("angle", "x", "y"), ())
    assert (system.joints, system.drivers, system.positions) == (tuple("OABC"), ("O", "C"), 5)
    far = lockstep.circle(x=50, y=50, radius=1)
    assert isinstance(far, lockstep.Region) and far.numbers == (50, 50, 1)
    assert far.shape != lockstep.box(0, 0, 1, 1).shape
    designs = system.solver(**ON_CPU).synth(
        task=np.array(task),
        list="best",
        min_transmission=10,
        min_link=0.9,
        max_link=4.1,
        max_link_ratio=4.1,
        full_turn=True,
        ground_in=[lockstep.circle(0, 0, 0.5), lockstep.box(x0=3.5, y0=-1, x1=4.5, y1=1)],
        ground_out=far,
        moving_in=lockstep.polygon(corners=[(-9, -9), (9, -9), (0, 20)]),
        moving_out=far,
        joint_in={"A": lockstep.circle(0, 0, 1.1)},
        joint_out={"B": far},
        envelope=lockstep.box(-9, -9, 9, 9),
        avoid=far,
    )
    assert isinstance(designs, lockstep.Designs) and designs.rows == 1
    assert designs.summary.physical == 6 and not len(designs.incomplete)
    assert list(pandas.DataFrame(designs))[:5] == ["task", "driver", "defect", "O_x", "O_y"]
    design = designs.design(row=0)
    assert isinstance(design, lockstep.Design) and design == designs[0]
    assert (design["task"], design["driver"], design["defect"]) == (1, "O", "none")
    assert np.allclose(joints_of(design), known_joints(20)) and np.isclose(design["link_ratio"], 4)
    assert np.allclose(design.task, task) and design.givens == {}
    assert pickle.loads(pickle.dumps(design)) == dict(design)
    for drawing in design.svg(), design._repr_svg_():
        assert {*"OABC"} <= {text.strip() for text in ElementTree.fromstring(drawing).itertext()}

    m = design.motion(samples=60)
    assert isinstance(m, lockstep.Motion) and m.closed and len(m.input) >= 60
    assert np.allclose(m.places @ [1, 1j], [known_joints(20 + turn) for turn in m.input])
    assert np.allclose(m.pose[m.positions, :2], np.array(task)[:, 1:])
    assert not m.dead.any() and not m.directions.any()
    # The least transmission angle is where the crank points at the rocker's pivot.
    assert 0 <= m.transmission.min() - math.degrees(math.acos(3.5 / 6)) + 1e-9 < 0.5

    none = system.synth(task="exact.csv", max_link=3.75, full_turn=True, **ON_CPU)
    assert none.rows == 0 and "max_link" in none.explain()


def tasks():
    system = lockstep.System("fourbar")
    settings = {"top": 3, "rank": "link-ratio", "distinct": 0, "machining_tolerance": 0.1}
    best = system.synth("textbook.csv", tasks=800, refine=True, **settings, **ON_CPU)
    assert best.rows == 3 and best.summary.instances == 800
    assert list(best["link_ratio"]) == sorted(best["link_ratio"])
    zones = pandas.read_csv("zones.csv")
    assert (np.abs(best[0].task - zones.values[:, :3]) <= zones.values[:, 3:] + 1e-12).all()
    again = system.synth(zones, tasks=800, refine=True, **settings, **ON_CPU)
    assert again[0] == best[0]

    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        listed = system.synth("list.csv", list="physical", **ON_CPU)
    assert listed.incomplete.tolist() == [20, 70]
    assert heard and all(warning.category is lockstep.LockstepWarning for warning in heard)
    assert set(listed["task"]) == {10, 30, 40, 50, 60, 80}

    points = np.array([known_pose(crank)[1:] for crank in CRANKS])
    pivots = {"O_x": 0, "O_y": 0, "C_x": 4, "C_y": 0}
    task = {"x": points[:, 0], "y": points[:, 1]}
    found = lockstep.System("fourbar-pivots-path").synth(task, given=pivots, **ON_CPU)
    assert any(np.allclose(joints_of(found[i]), known_joints(20)) for i in range(found.rows))
    assert found[0].givens == pivots


for part in systems, roots, solvers, the_known_fourbar, tasks:
    part()
print("all is well")
