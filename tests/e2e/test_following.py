"""Following a root, and numbering the branches of a sweep, against closed forms."""

import warnings
from xml.etree import ElementTree

import numpy as np
import pytest
from test_python import CIRCLE, ls  # noqa: F401

# ruff: noqa: F811
CUBIC = "variables x; parameters a; equation x^3 - x = a;"
FOLD = 2 / 27**0.5  # of the cubic, at x = -+1 / sqrt(3)
ARM = """angle variables s, t; parameters x, y;
equation 3*cos(radians(s)) + 2*cos(radians(s + t)) = x;
equation 3*sin(radians(s)) + 2*sin(radians(s + t)) = y;"""
SVG = "{http://www.w3.org/2000/svg}"


def one(ls, equation):
    return ls.System(f"variables x; parameters a; equation {equation};")


def stopped(ls, system, path, root):
    with pytest.warns(ls.LockstepWarning, match="the later rows have none"):
        return system.follow(path, root)


@pytest.mark.parametrize("disable", ["compiler", "interpreter"])
def test_a_root_keeps_to_its_closed_form(ls, disable):
    t = np.linspace(0, 20, 9000)  # longer than one launch
    r, k = 5 + np.sin(t), 11 * np.cos(1.7 * t) * (1 + np.sin(t) / 5) ** 2
    total, gap = np.sqrt(r * r + 2 * k), np.sqrt(r * r - 2 * k)
    exact = np.stack([total + gap, total - gap], axis=1) / 2
    solver = ls.System(CIRCLE).solver(disable=disable)
    for every in 1, 25:
        roots = solver.follow({"r": r[::every], "k": k[::every]}, exact[0].round(1))
        assert roots.values.shape == (len(exact[::every]), 1, 2)
        assert abs(roots.values[:, 0] - exact[::every]).max() < 1e-13
        assert roots.real.all() and roots.residual.max() < 1e-14 and roots.stop is None
        assert (roots.count == 1).all() and (roots.real_count == 1).all() and not roots.failed.any()
    assert roots.summary.complete_instances == len(roots)
    assert roots.summary.interpreted == (disable == "compiler")


@pytest.mark.parametrize("gap", [1e-1, 1e-3, 1e-6])
@pytest.mark.parametrize("rows", [2, 3, 10, 101])
def test_a_near_crossing_does_not_change_the_branch(ls, gap, rows):
    a = np.linspace(-1, 1, rows)
    roots = one(ls, f"x^2 = a^2 + {gap}^2").follow(a, 1)
    assert roots["x"][:, 0] == pytest.approx(np.hypot(a, gap), rel=1e-12)


def test_a_loop_round_a_branch_point_changes_the_sheet(ls):
    turn = np.exp(2j * np.pi * np.arange(7) / 3)
    roots = one(ls, "x^2 = a").follow(turn, 1)
    assert roots["x"][:, 0] == pytest.approx(np.exp(1j * np.pi * np.arange(7) / 3))


@pytest.mark.parametrize(
    ("equation", "path", "root", "place", "value"),
    [
        ("x^2 = a", [1, -1], 1, 0, 0),
        ("x^2 = a", [1, 0, 1], 1, 0, 0),  # a row lies on the fold
        ("x^2 = a - 1", [2, 1, 2], 1, 1, 0),
        ("x^2 = a", [-4, 1], 2j, 0, 0),  # a complex pair becomes real
        ("x^3 - x = a", [-6, 6], -2, FOLD, -(3**-0.5)),  # a root lies beyond, on another branch
        ("x^3 - 1e-4*x = a", [-1000, 1000], -10, 1e-6 * FOLD, -0.01 * 3**-0.5),
        ("x^2 = a^2 - 1e-8", [-1, 1], 1, -1e-4, 0),  # a narrow gap
        ("x^2 = a^2", [-1, 2], 1, 0, 0),  # a crossing
        ("x*(x - a^2 + 1e-6) = 0", [-0.191, 0.809], 0, -1e-3, 0),  # two, and the root never moves
        ("x^2 = 1 - 25*a^2*(1 - a)^2", [0, 1], 1, 0.5 - 0.05**0.5, 0),  # at rest at both ends
        ("x^2 = 1 - 25*(a - 999)^2*(1000 - a)^2", [999, 1000], 1, 999.5 - 0.05**0.5, 0),
        ("x^2 = 1 - 125*((a - 999)*(1000 - a))^3", [999, 1000], 1, 999.5 - 0.05**0.5, 0),
        ("x^2 = 1 - 2*(1 - a^2)^200", [-1, 1], 1, -((1 - 0.5**0.005) ** 0.5), 0),  # a narrow bump
        ("x^2 = 1 - 2/(1 + (1000*a)^2)", [-1, 1], 1, -1e-3, 0),  # a narrow resonance
        ("x^2 = 0.9 + cos(a)", [0, 2 * np.pi], 1.4, np.arccos(-0.9), 0),  # a whole period
        ("(x - 5e6)^2 = a", [4, -4], 5e6 + 2, 0, 5e6),
        ("1e-20*x^2 = 1e10*a + 1", [1e-9, -1e-9], 3.3e10, -1e-10, 0),
    ],
)
def test_a_fold_is_located_and_never_passed(ls, equation, path, root, place, value):
    roots = stopped(ls, one(ls, equation), path, root)
    stop = roots.stop
    assert (stop.ending, stop.row, roots.folds) == ("fold", 0, [stop])
    assert abs(stop.parameters[0] - place) <= 1e-12 * max(map(abs, path))
    assert abs(stop.values[0] - value) <= 1e-9 * max(abs(root), 1e-3)
    assert roots.kind[0, 0] and not roots.kind[1:].any() and np.isnan(roots.values[1:]).all()
    assert roots.failed.tolist() == [0] + [1] * (len(path) - 1) and not len(roots[1])


def test_random_cubics_stop_just_where_their_discriminant_vanishes(ls):
    system = ls.System("variables x; parameters p, q; equation x^3 + p*x + q;")
    rng, folds = np.random.default_rng(3), 0
    for _ in range(400):
        unit = 10.0 ** rng.uniform(-6, 6)
        path = rng.normal(size=(2, 2)) * [2, 2] - [1.5, 0]
        p, q = (np.poly1d([end - begin, begin]) for begin, end in path.T)
        real = sorted(x.real for x in np.roots([1, 0, *path[0]]) if x.imag == 0)
        index = rng.integers(len(real))
        start, expected = real[index], None
        # Real roots keep their order, but for the pair that comes or goes at each zero.
        many = len(real) == 3
        for t in sorted(t.real for t in (4 * p**3 + 27 * q**2).roots if not t.imag and 0 < t < 1):
            double = -1.5 * q(t) / p(t)
            lone = 0 if double > 0 else 2
            if many and index != lone:
                expected = t, double
                break
            index, many = 0 if many else lone, not many
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ls.LockstepWarning)
            roots = system.follow(path * [unit**2, unit**3], start * unit)
        if expected:
            folds += 1
            assert roots.stop.ending == "fold" and roots.stop.real
            assert (roots.stop.share, roots.stop.values[0] / unit) == pytest.approx(expected, 1e-8)
        else:
            ends = sorted(x.real for x in np.roots([1, 0, *path[1]]) if x.imag == 0)
            assert roots.real_roots(1)[0, 0] / unit == pytest.approx(ends[index], 1e-10)
    assert 100 < folds < 300


@pytest.mark.parametrize("equation", ["a*x = 1", "x = 1/a", "a*x^2 + x = 1e-3"])
def test_a_root_that_escapes_is_not_taken_round_infinity(ls, equation):
    stop = stopped(ls, one(ls, equation), [1, 0.5, -1], 1 if "^" not in equation else -1).stop
    assert (stop.ending, stop.row) == ("escaped", 1) and abs(stop.parameters[0]) < 1e-12


def test_an_ill_conditioned_root_is_followed_in_few_steps(ls):
    """Beside the base the angles are complex, and their cosines and sines all but cancel."""
    arm, path = ls.System(ARM), [[0.5, 1e-3], [-0.5, 1e-3], [-2, 1e-3]]
    roots = stopped(ls, arm, path, arm.solve(path[0])[0][0])
    assert (roots.stop.ending, roots.stop.row) == ("fold", 1)
    assert abs(arm.solve(path[1]).nearest(roots[1], 0) - roots[1]).max() < 1e-8


def test_a_root_may_shrink_by_many_orders(ls):
    a = np.array([1, 1e-12, 1e-40, 1e20])
    assert one(ls, "x^2 = a").follow(a, 1)["x"][:, 0] == pytest.approx(a**0.5, rel=1e-14, abs=0)


def test_angles_go_on_past_a_whole_turn_and_stop_at_a_straight_elbow(ls):
    arm, s = ls.System(ARM), np.arange(0.0, 1000, 7)
    tips = 3 * np.exp(1j * np.radians(s)) + 2 * np.exp(1j * np.radians(s + 60))
    roots = arm.follow({"x": tips.real, "y": tips.imag}, {"s": 1, "t": 59})
    assert abs(roots["s"][:, 0] - s).max() < 1e-11 and abs(roots["t"] - 60).max() < 1e-11
    stop = stopped(ls, arm, [[0, 13**0.5], [0, 6]], [56, 90]).stop
    assert stop.ending == "fold" and stop.parameters == pytest.approx([0, 5])
    assert stop.values == pytest.approx([90, 0], abs=1e-9)


@pytest.mark.parametrize("disable", ["compiler", "interpreter"])
@pytest.mark.parametrize("way", [1, -1])
def test_an_angle_far_from_real_keeps_its_digits(ls, way, disable):
    system = ls.System("angle variables t; parameters a; equation cosd(t - 30) = a;")
    a = np.array([2, 1e3, 1e6 + 1e5j, 1e9, 1e15])
    exact = 30 + way * 1j * np.arccosh(a) * 180 / np.pi
    roots = system.follow(a, exact[0].round(), disable=disable)
    assert roots.stop is None and roots["t"][:, 0] == pytest.approx(exact, rel=1e-13)


@pytest.mark.parametrize("rows", [2, 21, 200, 20001])
def test_a_path_that_only_touches_a_fold_stops_there(ls, rows):
    """The arm is folded flat at x = 0, and either elbow could come out."""
    arm, path = ls.System(ARM), {"x": np.linspace(-0.5, 0.5, rows), "y": 1}
    sweep = arm.solve(path, branches=True) if rows < 1000 else arm.solve([-0.5, 1])
    assert len(sweep.folds) == (rows < 1000)
    for root in sweep[0]:
        stop = stopped(ls, arm, path, root).stop
        assert stop.ending == "fold" and abs(stop.parameters[0]) < 1e-6
        assert abs(stop.values) == pytest.approx([90, 180], abs=1e-4)


def test_an_overdetermined_root_is_lost_where_the_equations_part(ls):
    system = ls.System("variables x; parameters a, b; equation x^2 = a, x^3 = b;")
    roots = stopped(ls, system, [[1, 1], [1.21, 1.331], [1.44, 1.728], [1.69, 2.2]], 1)
    assert roots["x"][:3, 0] == pytest.approx([1, 1.1, 1.2]) and roots.real[:3].all()
    assert (roots.stop.ending, roots.stop.row) == ("lost", 2)


@pytest.mark.parametrize(
    ("path", "root", "message"),
    [
        ([4, 5], 0.1, "not close to one regular root"),
        ([0, 1], 0, "not close to one regular root"),
        ([0, 1], 1e-9, "not close to one regular root"),
        ([4, 5], np.nan, "not close to one regular root"),
        ([4, 5, np.nan], 2, r"row 2 of the path \(counting from 0\): a is not a finite"),
        ([], 2, "one root and some rows"),
        ([4, 5], [[2, 3]], "the unknowns have the shape"),
    ],
)
def test_a_bad_path_or_root_is_refused(ls, path, root, message):
    with pytest.raises(ls.InputError, match=message):
        one(ls, "x^2 = a").follow(path, root)


# ---- Branches ----


def test_the_branches_of_a_cubic_end_at_its_folds(ls, device):
    a = np.linspace(-1, 1, 41)
    roots = ls.System(CUBIC).solve(a, branches=True, device=device)
    x, branch = roots["x"], roots.branch
    pieces = np.digitize(x.real, [-(3**-0.5), 3**-0.5])
    numbers = [set(branch[roots.real & (pieces == piece)]) for piece in range(3)]
    assert [*map(len, numbers)] == [1, 1, 1] and len(set.union(*numbers)) == 3
    assert branch.max() == 7 and all(len(set(row)) == 3 for row in branch)
    assert [(f.row, f.real) for f in roots.folds] == [(12, True), (27, True)]
    found = [(f.parameters[0], f.values[0]) for f in roots.folds]
    assert np.array(found) == pytest.approx(np.array([[-1], [1]]) * [FOLD, -(3**-0.5)], 1e-10)


@pytest.mark.parametrize(
    ("equation", "path", "folds"),
    [
        ("x^2 = a^2 - 1e-8", [-1, 1], [(-1e-4, 0), (1e-4, 0)]),
        (
            "(x - 5e6)^3 - (x - 5e6) = a",
            [-1e3, 0, 1e3],
            [(-FOLD, 5e6 + 3**-0.5), (FOLD, 5e6 - 3**-0.5)],
        ),
        ("((x - 1e4)^2 - 1)^2 = a", [0.5, -0.5], [(0, 9999), (0, 10001)]),
        ("x^2 = a^2", [-1, 2], [(0, 0)]),
        ("x^2 = a^6", [-1, 2], [(0, 0)]),
        ("x^2 - 2*x + 1 = (a - 3)^2", [2.99, 3.02], [(3, 1)]),
        ("x^3 - 3*x^2 + 3*x = a", [0, 3], [(1, 1)]),
        ("x^5 = a", [-1, 0, 2], [(0, 0)]),
    ],
)
def test_each_fold_is_listed_once_however_near_another(ls, equation, path, folds):
    found = [
        (f.parameters[0], f.values[0]) for f in one(ls, equation).solve(path, branches=True).folds
    ]
    assert len(found) == len(folds)
    assert (abs(np.array(found)[:, None] - folds) < [1e-6, 1e-4]).all(2).any(0).all()


def test_a_sweep_may_land_on_a_fold_skip_rows_and_leave_roots_out(ls):
    system = one(ls, "x^2 = a")
    roots = system.solve(
        [-1, 0, 1, 4, np.nan, 9], branches=True, positive=True, skip_nonfinite=True
    )
    assert roots.branch.sum(1).tolist() == [0, 0, 1, 1, 0, 2]
    assert [f.row + f.share for f in roots.folds] == pytest.approx([1])
    whole = system.solve([-1, 0, 1], branches=True)
    assert len(whole.folds) == 1 and whole.folds[0].real and not whole.branch[1].any()


def test_a_branch_passes_from_one_end_of_an_angles_range_to_the_other(ls):
    tips = 4 * np.exp(1j * np.linspace(0, 7, 60))
    roots = ls.System(ARM).solve({"x": tips.real, "y": tips.imag}, branches=True)
    assert roots.branch.max() == 2 and len(set(roots.branch[roots["t"].real > 0])) == 1


def lines_of(panel):
    return [
        np.array([point.split() for point in path.get("d")[1:].split("L")], float)
        for path in panel.iter(SVG + "path")
        if path.get("class") == "branch"
    ]


def test_the_plot_draws_the_curve(ls):
    roots = ls.System(CUBIC).solve(np.linspace(-1, 1, 201), branches=True)
    picture = ElementTree.fromstring(roots.plot()._repr_svg_())
    frame = next(r for r in picture.iter(SVG + "rect") if r.get("class") == "frame")
    width, height = float(frame.get("width")), float(frame.get("height"))
    lines, top = lines_of(picture), 1.1 * roots["x"].real[roots.real].max()
    points = np.concatenate(lines)
    a, x = 2 * points[:, 0] / width - 1, top * (1 - 2 * points[:, 1] / height)
    assert len(lines) == 3 and len(points) > 250 and abs(x**3 - x - a).max() < 1e-3
    folds = {(float(c.get("cx")), float(c.get("cy"))) for c in picture.iter(SVG + "circle")}
    ends = [tuple(line[k]) for line in lines for k in (0, -1)]
    assert len(folds) == 2 and all(ends.count(fold) == 2 for fold in folds)
    assert {"a", "x", "0", "-1", "0.5"} <= {text.text for text in picture.iter(SVG + "text")}


def test_a_followed_root_is_plotted_by_choice(ls):
    circle = ls.System(CIRCLE)
    roots = stopped(ls, circle, {"r": 5, "k": np.linspace(0, 14, 30)}, [5, 0])
    picture = ElementTree.fromstring(roots.plot("k", "y"))
    assert len(lines_of(picture)) == len([*picture.iter(SVG + "circle")]) == 1
    with pytest.raises(ls.InputError, match="there is no parameter 'x'"):
        roots.plot("x")
    with pytest.raises(ls.InputError, match="branches=True"):
        circle.solve([5, 12]).plot()
