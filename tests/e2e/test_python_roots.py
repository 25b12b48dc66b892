"""Reading roots in Python, the limits for measured data, and pickling."""

import copy
import multiprocessing
import pickle
import signal
import warnings
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import pytest
from test_following import ARM
from test_python import CIRCLE, assert_circle_roots, ls  # noqa: F401

# ruff: noqa: F811
LINEAR = """variables x[1..2]; parameters A[1..2, 1..2], b[1..2], s;
for i in 1..2 { equation sum(A[i, j]*x[j] for j in 1..2) = s*b[i]; }"""


def test_roots_by_name_and_real_roots(ls):
    roots = ls.System(CIRCLE).solve([[5, 12], [1, 2]])
    assert (roots["y"] == roots.values[..., 1]).all() and (roots[0, "x"] == roots[0][:, 0]).all()
    real = roots.real_roots(0)
    assert real.dtype == float and sorted(real.round(9).tolist())[-1] == [4, 3] and len(real) == 4
    assert roots.real_roots(1).shape == roots.real_roots(-1).shape == (0, 2)
    assert ls.System(CIRCLE).solve([5, 12]).real_roots().shape == (4, 2)
    with pytest.raises(ls.InputError, match="say which"):
        roots.real_roots()
    with pytest.raises(ls.InputError, match="there is no unknown 'z'; there are x, y"):
        roots["z"]


def test_the_nearest_root(ls):
    roots = ls.System(CIRCLE).solve([[5, 12], [1, 2], [13, 60]])
    nearest = roots.nearest([4.2, 2.5])
    np.testing.assert_allclose(nearest, [[4, 3], [np.nan, np.nan], [12, 5]])
    assert nearest.dtype == float
    assert roots.nearest({"y": -9, "x": -1}, 2) == pytest.approx([-5, -12])
    np.testing.assert_allclose(roots.nearest(roots.values[:, 2] + 0.01), roots.values[:, 2])
    assert roots.nearest([[4, 3], [0, 0], [-11, -6]], 2) == pytest.approx([-12, -5])
    assert np.isfinite(roots.nearest([1, 1], 1, real=False)).all()
    with pytest.raises(ls.InputError, match="2 points for 3 instances"):
        roots.nearest(np.ones((2, 2)))
    assert np.isnan(ls.System("variables x; equation 1/x = 0;").solve().nearest([1])).all()
    tip = 3 * np.exp(1j * np.radians(181)) + 2 * np.exp(1j * np.radians(186))
    assert ls.System(ARM).solve([tip.real, tip.imag]).nearest([179, 3], 0) == pytest.approx(
        [181, 5]
    )


def test_vector_and_matrix_parameters(ls):
    pandas = pytest.importorskip("pandas")
    system, rng = ls.System(LINEAR), np.random.default_rng(1)
    matrices, b = rng.normal(size=(5, 2, 2)), rng.normal(size=2)
    exact = 3 * np.linalg.solve(matrices, b)
    frame = pandas.DataFrame({"A": [*matrices], "b": [b] * 5, "s": 3})
    for given in (
        {"A": matrices, "b": b, "s": 3},
        frame,
        {"A": matrices, "b": [9, b[1]], "b[1]": b[0], "s": 3},
    ):
        np.testing.assert_allclose(system.solve(given)["x"][:, 0], exact)
    with pytest.raises(ls.InputError, match=r"b has the shape \(3,\), and takes \(2,\)"):
        system.solve({"A": matrices, "b": [1, 2, 3], "s": 1})
    with pytest.raises(ls.InputError, match="differ in length"):
        system.solve({"A": matrices, "b": b, "s": [1, 2]})


def test_fixing_reads_an_array_as_solving_does(ls):
    system = ls.System(
        "variables x; parameters v[2], v[1], A[1..2, 1..3], c;"
        "equation x = c + 10*v[1] + 100*v[2] + 1000*A[1, 3] + 10000*A[2, 1];"
    )
    given = {"v": [2, 3], "A": [[0, 0, 4], [5, 0, 0]]}
    assert system.fix(given).solve([1])[0] == system.solve({**given, "c": 1})[0] == 54321
    with pytest.raises(ls.InputError, match=r"shape \(3, 2\), and takes \(2, 3\)"):
        system.fix(A=np.transpose(given["A"]))
    planar = ls.System(
        "planar variables z; planar parameters w[1..2]; real parameters c;"
        "planar equation z = w[1] + c*w[2];"
    )
    assert planar.fix(w=[1j, 2j]).solve([2])[0].tolist() == [[5j, -5j]]


def test_a_series_is_a_column_or_a_row_by_name(ls):
    series = pytest.importorskip("pandas").Series
    system = ls.System("variables x; parameters a; equation 2*x = a;")
    assert system.solve(series([2, 4], index=[7, 8]))["x"].tolist() == [[1], [2]]
    assert system.solve(series({"b": 2, "a": 4}))["x"].tolist() == [[2]]


def test_a_table_for_pandas_and_for_notebooks(ls):
    system = ls.System("variables kind, y; parameters a; equation kind^2 = a, y = 1;")
    roots = system.solve([4, -1, 0, *range(1, 40)])
    table = roots.table()
    assert [*table] == "instance kind multiplicity real residual kind_ y".split()
    assert table["instance"][:5].tolist() == [0, 0, 1, 1, 2] and table["kind"][4] == "singular"
    assert table["kind_"][:5] ** 2 == pytest.approx([4, 4, -1, -1, 0])
    page = ElementTree.fromstring(roots._repr_html_())
    assert page.find("caption").text == "83 roots in 42 instances; the first 24 rows"
    cells = [[cell.text for cell in row] for row in page.iter("tr")]
    assert cells[0] == [*table] and len(cells) == 25 and {cells[1][5], cells[2][5]} == {"2", "-2"}
    assert "0 roots in 0 instances" in system.solve(np.zeros((0, 1)))._repr_html_()


def solve_elsewhere(solver):
    return solver.solve([[5, 12], [1, 2]], branches=True)


def test_solvers_and_roots_pickle(ls, monkeypatch):
    solver = ls.System(CIRCLE).solver(device="cpu", seed=5, progress=lambda *_: True)
    here = solve_elsewhere(solver)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        there = pool.submit(solve_elsewhere, solver).result()
    assert (there.values == here.values).all() and (there.real == here.real).all()
    assert there.summary.roots == 8 and there.plot() == here.plot()
    solver.solve([[1, 2], [5, 12]], out=there)
    assert there.real_count.tolist() == [0, 4]
    fixed = copy.deepcopy(ls.System(CIRCLE).fix(r=5).solver())
    assert_circle_roots(pickle.loads(pickle.dumps(fixed)).solve([12])[0], 5, 12)


def test_shipped_problems_by_name(ls):
    files = ls.shipped()
    assert files["sixr"] == files.get("sixr") == files["sixr.poly"] and "sixr" in files
    assert "sixr" not in [*files] and files.get("seven") is None


def test_errors_count_instances_from_0(ls):
    with pytest.raises(ls.InputError, match=r"instance 1 \(counting from 0\): k .*skip_nonfinite"):
        ls.System(CIRCLE).solve([[5, 12], [1, np.nan]])


def test_ctrl_c_stops_a_loop_of_brief_calls(ls):
    """They run on the main thread, where the signal may arrive inside the library."""
    solver = ls.System(CIRCLE).solver(threads=1)
    rows = np.random.default_rng(1).normal(size=(50, 2))
    solver.solve(rows)
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        for _ in range(30):
            with pytest.raises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_VIRTUAL, 0.001)
                for _ in range(10000):
                    solver.solve(rows)
    finally:
        signal.signal(signal.SIGVTALRM, before)
    assert_circle_roots(solver.solve([5, 12])[0], 5, 12)


# ---- Limits ----


def test_a_tolerance_finds_the_straight_elbow(ls, device):
    tips = 5 * np.exp(1j * np.linspace(0.1, 3, 100))
    arm, rows = ls.System(ARM), {"x": tips.real, "y": tips.imag}
    exact = arm.solve(rows, device=device)
    roots = arm.solve(rows, real_tolerance=1e-4, device=device)
    assert (exact.real_count == 0).sum() > 5 and (roots.real_count > 0).all()
    assert roots.left_out.nearly_real == roots.real.sum() - exact.real.sum()
    assert abs(roots.nearest([0, 0])[:, 0] - np.degrees(np.angle(tips))).max() < 1e-4
    assert not arm.solve([5.00001, 0], real_tolerance=1e-4, device=device).real.any()


@pytest.mark.parametrize("more", [{}, {"digits": 20}, {"certify": True}], ids=str)
@pytest.mark.parametrize(
    ("limits", "keeps"),
    [
        ({"real_only": True}, lambda x, y, real: real),
        ({"positive": True}, lambda x, y, real: real & (x.real > 0) & (y.real > 0)),
        ({"positive": "y"}, lambda x, y, real: real & (y.real > 0)),
        (
            {"bounds": {"x": (-1, 2), "y": (None, 0.5)}},
            lambda x, y, real: real & (abs(x - 0.5) < 1.5) & (y.real < 0.5),
        ),
        (
            {"bounds": np.array([[-1, 2], [-np.inf, np.inf]]), "positive": np.array(["y"])},
            lambda x, y, real: real & (abs(x - 0.5) < 1.5) & (y.real > 0),
        ),
        ({"largest": 1.5}, lambda x, y, real: np.maximum(abs(x), abs(y)) < 1.5),
    ],
)
def test_what_bounds_leave_out_is_counted(ls, device, limits, keeps, more):
    circle, rows = ls.System(CIRCLE), np.random.default_rng(1).normal(size=(60, 2)) * [2, 1]
    roots = circle.solve(rows, device=device, **limits, **more)
    every = circle.solve(rows, device=device, **more)
    kept = keeps(every["x"], every["y"], every.real)
    assert 10 < kept.sum() < 230 and ((roots.kind != 0) == kept).all()
    assert (roots.values == every.values * kept[..., None]).all()
    if "digits" in more:
        assert (roots.digits == np.where(kept[..., None, None], every.digits, "")).all()
    assert (roots.count == kept.sum(1)).all() and (roots.real_count == roots.real.sum(1)).all()
    assert (roots.left_out_count == 4 - roots.count).all() and not every.left_out_count.any()
    left = roots.left_out
    assert left.not_real == (0 if "largest" in limits else (~every.real).sum())
    assert roots.summary.roots == kept.sum() == 240 - left.not_real - left.out_of_bounds
    assert roots.summary.complete_instances == 60
    assert roots.summary.certified == (kept.sum() if "certify" in more else 0)


def test_the_ends_of_bounds_are_included_and_zero_is_not_positive(ls):
    system = ls.System("variables x; parameters a; equation x*(x - 0.3)*(3*x - a);")
    assert system.solve([2.1], bounds={"x": (0.3, 0.7)}).count[0] == 2
    assert system.solve([2.1], bounds={"x": (0, None)}).count[0] == 3
    assert system.solve([2.1], bounds=((0.1, None),)).count[0] == 2
    assert system.solve([2.1], positive=True).count[0] == 2
    assert ls.System("variables x; equation x^4 = 1;").solve(positive=True).real_roots() == [[1]]


@pytest.mark.parametrize("more", [{}, {"digits": 18}], ids=str)
@pytest.mark.parametrize("constant", [False, True])
def test_rows_that_are_not_finite_are_skipped(ls, device, more, constant):
    rows = np.random.default_rng(1).normal(size=(600, 2))
    rows[:, 0] = 3 if constant else rows[:, 0]
    rows[0, 0], rows[300:310, 1], rows[599] = np.nan, np.inf, -np.inf
    bad, before = ~np.isfinite(rows).all(1), rows.copy()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        roots = ls.System(CIRCLE).solve(rows, skip_nonfinite=True, device=device, **more)
    assert (
        (roots.skipped == bad).all() and (roots.failed == bad).all() and not roots.kind[bad].any()
    )
    for i in np.flatnonzero(~bad):
        assert_circle_roots(roots[i], *rows[i])
    s = roots.summary
    assert (roots.left_out.skipped, s.failed, s.complete_instances, s.roots) == (12, 12, 588, 2352)
    assert s.basis.bound == 588 and np.array_equal(rows, before, equal_nan=True)


@pytest.mark.parametrize(("sine", "turn"), [("sind", 360), ("sin", 2 * np.pi)])
@pytest.mark.parametrize("more", [{}, {"digits": 18}], ids=str)
def test_an_angle_is_within_its_bounds_in_any_turn(ls, device, sine, turn, more):
    system = ls.System(
        f"angle variables t; variables x; parameters a; equation {sine}(3*t) = a, x = 200;"
    )
    for bounds, kept in [
        ((0, 360), [0, 60, 120, 180, 240, 300]),
        ((90, 270), [120, 180, 240]),
        ((-225, 45), [0, 180, 240, 300]),
        ((-180, -120), [180, 240]),
        ((700, 730), [0]),
        ((-np.inf, -1), [240, 300]),
    ]:
        limits = {"t": tuple(np.multiply(bounds, turn / 360)), "x": (199, 201)}
        roots = system.solve([0], bounds=limits, device=device, **more)
        assert sorted((roots[0, "t"].real * 360 / turn).round(9) % 360) == kept
    assert not system.solve([0], bounds={"x": (-170, -150)}).count[0]


def test_masked_cells_are_gaps(ls):
    rows = np.ma.masked_equal([[5, 12], [5, -999]], -999)
    for given in rows, {"r": 5, "k": rows[:, 1]}:
        roots = ls.System(CIRCLE).solve(given, skip_nonfinite=True)
        assert roots.skipped.tolist() == [False, True] and roots.count.tolist() == [4, 0]
        with pytest.warns(ls.LockstepWarning, match="masked cells are solved"):
            ls.System(CIRCLE).solve(given)
        with pytest.raises(ls.InputError, match="row 1 of the path"):
            ls.System(CIRCLE).follow(given, [4, 3])


def test_a_budget_bounds_the_work_and_loses_nothing_in_silence(ls, device):
    solver = ls.System(CIRCLE).solver(device=device)
    rows = np.random.default_rng(1).normal(size=(200, 2))
    rows[7] = 2, 2  # two double roots, which only the host settles
    complete = []
    for budget in 4, 60, 400, 10**6:
        with pytest.warns(ls.LockstepWarning, match="within the budget"):
            roots = solver.solve(rows, budget=budget)
        short = roots.failed > 0
        assert roots.left_out.over_budget == short.sum() and short[7]
        assert (roots.count + roots.failed >= 4).all()
        for i in np.flatnonzero(~short):
            assert_circle_roots(roots[i], *rows[i])
        complete.append(roots.summary.complete_instances)
    assert complete == sorted(complete) and complete[0] == 0 < complete[1] < 190 < complete[2]
    assert not solver.solve(rows).failed.any()


def test_threads_keep_their_own_limits(ls):
    solver = ls.System(CIRCLE).solver()
    with ThreadPoolExecutor(4) as pool:
        counts = pool.map(lambda k: solver.solve([5, 12], positive=k % 2 == 1).count[0], range(200))
    assert [*counts] == [4, 2] * 100


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"real_tolerance": -1}, "from 0 up"),
        ({"real_tolerance": "small"}, "must be a real number"),
        ({"largest": np.nan}, "must be positive"),
        ({"bounds": {"x": (2, 1)}}, "no number is within the bounds of x"),
        ({"bounds": {"x": 2}}, r"must be \(least, most\)"),
        ({"bounds": [(0, 1)]}, "a dictionary by name, or 2 pairs"),
        ({"bounds": (0, 1)}, r"the bounds of x must be \(least, most\)"),
        ({"positive": ["r"]}, "there is no unknown 'r'"),
        ({"largest": 0}, "must be positive"),
        ({"budget": 0}, "must be positive"),
        ({"budget": -1}, "whole number"),
        ({"budget": 100, "steps": 10}, "equal steps"),
    ],
)
def test_bad_limits_are_refused(ls, limits, message):
    with pytest.raises(ls.InputError, match=message):
        ls.System(CIRCLE).solve([5, 12], **limits)
