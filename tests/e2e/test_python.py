"""The Python package, over the built library."""

import cmath
import ctypes
import importlib
import io
import json
import math
import os
import pickle
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import curves
import numpy as np
import pytest
from conftest import PROGRAM, ROOT

CIRCLE = "variables x, y; parameters r, k; equation x^2 + y^2 = r^2, x*y = k;"


@pytest.fixture(scope="module")
def ls(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    (prefix / "lib").symlink_to(PROGRAM.parent)
    (prefix / "include").symlink_to(ROOT / "runtime" / "include")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "python")
        patch.setenv("LOCKSTEP_PREFIX", str(prefix))
        patch.setenv("LOCKSTEP_CACHE", str(PROGRAM.parent / "cache"))
        yield importlib.import_module("lockstep")


@pytest.fixture(scope="module")
def circle(ls):
    return ls.System(CIRCLE)


def assert_circle_roots(found, r, k):
    total, gap = cmath.sqrt(r * r + 2 * k), cmath.sqrt(r * r - 2 * k)
    exact = [[(s + d) / 2, (s - d) / 2] for s in (total, -total) for d in (gap, -gap)]
    assert found.shape == (4, 2)
    assert abs(found[:, None] - exact).max(axis=2).min(axis=0).max() < 1e-11


def test_structures_match_the_compilers(ls, installed, tmp_path):
    checks = ["#include <lockstep.h>"]
    for name, kind in vars(ls._library.c).items():
        if isinstance(kind, int):
            checks.append(f'_Static_assert(LOCKSTEP_{name} == {kind}, "");')
        elif isinstance(kind, type) and issubclass(kind, ctypes.Structure):
            facts = [f"sizeof(lockstep_{name}) == {ctypes.sizeof(kind)}"] + [
                f"offsetof(lockstep_{name}, {field}) == {getattr(kind, field).offset}"
                for field, _ in kind._fields_
            ]
            checks += [f'_Static_assert({fact}, "");' for fact in facts]
    assert len(checks) > 150
    command = ["cc", "-fsyntax-only", "-I", installed.prefix / "include", "-xc", "-"]
    installed.run(*command, input="\n".join(checks), cwd=tmp_path)


def test_a_batch_has_the_closed_form_roots(ls, circle, device):
    rows = np.random.default_rng(1).normal(size=(50, 2))
    roots = circle.solve(rows, device=device)
    for found, (r, k) in zip(roots, rows, strict=True):
        assert_circle_roots(found, r, k)
    assert (roots.real_count == 4 * (rows[:, 0] ** 2 > 2 * abs(rows[:, 1]))).all()
    assert (roots.real.sum(axis=1) == roots.real_count).all() and roots.real.dtype == bool
    assert (roots.kind == ls.Kind.REGULAR).all() and (roots.multiplicity == 1).all()
    assert (roots.count == 4).all() and not roots.failed.any() and roots.residual.max() < 1e-14
    assert (roots.summary.device, roots.summary.roots) == (device, 200)
    assert circle.solve(rows[::-1], device=device, out=roots) is roots
    assert_circle_roots(roots[0], *rows[-1])


def test_forms_of_parameters(ls, circle):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"k_re": [1], "k_im": [2], "r": [3]})
    for given in ([3, 1 + 2j], {"k": 1 + 2j, "r": [3, 4]}, frame, "r=3, k=1+2*I"):
        assert_circle_roots(circle.solve(given)[0], 3, 1 + 2j)
    assert circle.solve(np.zeros((0, 2))).values.shape == (0, 4, 2)
    double = ls.System("variables x; equation (x - 1)^2 * (x + 2);").solve()
    assert sorted(double.multiplicity[double.kind != 0]) == [1, 2]
    sharp = ls.System("variables x; parameters a; equation x^2 = a;").solve("a=2", digits=40)
    assert sharp.digits[0, 0, 0, 0].lstrip("-").startswith("1.4142135623730950488016887242096980")


@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_arrays_stay_on_the_gpu(circle, has_gpu, library):
    if not has_gpu:
        pytest.skip("no GPU")
    module = pytest.importorskip(library)
    rows = np.random.default_rng(2).normal(size=(5000, 2))
    stream = module.cuda.Stream()
    with stream if library == "cupy" else module.cuda.stream(stream):
        given = module.asarray(rows) if library == "cupy" else module.tensor(rows, device="cuda")
        roots = circle.solve(given * (1 + 0j))
    assert type(roots.values) is type(given) and roots.values.device == given.device
    assert int(roots.count.sum()) == 20000 and int(roots.real.sum()) == int(roots.real_count.sum())
    for i in (0, 4999):
        assert_circle_roots(np.array(roots[i].tolist()), *rows[i])


def test_sympy(ls):
    sympy = pytest.importorskip("sympy")
    x, y, r, k = sympy.symbols("x_{1} I r k")
    equations = [sympy.Eq(x**2 + y**2, r**2), 0.5 * x * y / sympy.sqrt(2) - k * sympy.I / 2]
    system = ls.System(equations, [x, y], [r, k])
    assert (system.unknowns, system.parameters) == (("x_1", "I_"), ("r", "k"))
    assert_circle_roots(system.solve([2, 1])[0], 2, 2**0.5 * 1j)
    assert ls.System(sympy.Matrix([x - r, y - k]), [x, y]).parameters == ("k", "r")
    with pytest.raises(ls.InputError, match="cannot read the expression Abs"):
        ls.System(abs(x) - 1)
    with pytest.raises(ls.InputError, match="k is neither"):
        ls.System(equations, [x, y], [r])


def test_mistakes_are_exceptions(ls, circle):
    with pytest.raises(ls.InputError, match=r"<text>:1:\d+.*'z'"):
        ls.System("variables x; equation x = z;")
    with pytest.raises(ValueError, match="did you mean 'fourbar'"):
        ls.System("forbar")
    for arguments, options, message in [
        ([[1, 2, 3]], {}, r"shape \(3,\)"),
        ([[1, np.nan]], {}, "k is not a finite number"),
        ([{"r": 1}], {}, "no value for the parameter k"),
        ([], {}, "no values"),
        ([[1, 2]], {"threads": 2**32 + 1}, "threads must be"),
        ([[1, 2]], {"disable": ["speed"]}, "disable takes"),
        ([[[1, 2]] * 2], {"out": circle.solve([3, 1])}, "same system, size"),
    ]:
        with pytest.raises(ls.InputError, match=message):
            circle.solve(*arguments, **options)
    with pytest.raises(TypeError, match="thread"):
        circle.solver(thread=1)
    with pytest.raises(ls.InputError, match="no task"):
        circle.synth("textbook.csv")


def test_incomplete_instances_warn(ls, circle):
    with pytest.warns(ls.LockstepWarning, match="1 of 1 instances") as caught:
        assert circle.solve([2, 2], rounds=1).failed[0] > 0
    assert caught[0].filename == __file__


@pytest.mark.parametrize("listing", ["best", "physical"])
@pytest.mark.filterwarnings("ignore:.*float_precision")
def test_synth_gives_the_commands_table(ls, lockstep, listing):
    pandas = pytest.importorskip("pandas")
    task = lockstep.write("task.csv", ls.shipped()["textbook.csv"])
    lockstep("synth", "fourbar", task, "--tasks", 300, "--list", listing, "-o", "designs.csv")
    expected = pandas.read_csv(task.with_name("designs.csv"), float_precision="round_trip")
    assert len(expected) > 0
    for form in (task, pandas.read_csv(task)):
        designs = ls.System("fourbar").synth(form, tasks=300, list=listing)
        pandas.testing.assert_frame_equal(
            pandas.DataFrame(designs), expected, check_dtype=False, check_exact=True
        )


def test_a_design_moves_through_its_task_and_draws_itself(ls):
    system = ls.System("fourbar")
    design = system.synth("textbook.csv", tasks=300)[0]
    motion = design.motion(3000)
    assert abs(motion.pose[motion.positions, :2] - design.task[:, 1:]).max() < 0.05
    drawing = ElementTree.fromstring(design._repr_svg_())
    assert set("OABC12345") <= {element.text for element in drawing.iter()}
    listed = system.synth([design.task + 1, design.task], list="physical")
    assert abs(listed["O_x"][listed["task"] == 2] - design["O_x"]).min() < 1e-8


def test_constraints_are_the_commands(ls, lockstep):
    lockstep("example", "textbook.csv", "-o", "task.csv")
    system, count = ls.System("fourbar"), 2000
    everything = system.synth("textbook.csv", tasks=count, list="effective")
    x, y = np.median(everything["O_x"]), np.median(everything["O_y"])
    for keyword, value, text in [
        ("ground_out", ls.box(x, y, 99, 99), f"box {x},{y},99,99"),
        ("moving_in", [ls.circle(0, 0, 4)], "circle 0,0,4"),
        ("moving_out", ls.circle(0, 0, 1), "circle 0,0,1"),
        (
            "avoid",
            ls.polygon([(x, y), (x + 1, y), (x, y + 1)]),
            f"polygon {x},{y},{x + 1},{y},{x},{y + 1}",
        ),
        ("envelope", ls.circle(0, 0, 7), "circle 0,0,7"),
        ("max_link", 5, 5),
    ]:
        flags = "--tasks", count, "--list", "effective", "--" + keyword.replace("_", "-"), text
        rows = lockstep("synth", "fourbar", "task.csv", *flags).rows
        designs = system.synth("textbook.csv", tasks=count, list="effective", **{keyword: value})
        assert designs["task"].tolist() == [int(row["task"]) for row in rows]
    near = system.synth(
        "textbook.csv", tasks=count, list="effective", joint_in={"O": ls.circle(x, y, 1)}
    )
    assert 0 < near.rows == (np.hypot(everything["O_x"] - x, everything["O_y"] - y) <= 1).sum()
    none = system.synth("textbook.csv", tasks=count, max_link=0.01)
    assert none.rows == 0 and "max_link" in none.explain()


def test_givens_have_their_defaults(ls, lockstep):
    text = ls.shipped()["fourbar.poly"].replace(
        "let size = ", "given zoom = 3;\nlet size = zoom * "
    )
    path = lockstep.write("zoomed.poly", text)
    task = lockstep.write("task.csv", ls.shipped()["textbook.csv"])
    for zoom, given, flags in [(3, {}, []), (2, {"zoom": 2}, ["--given", "zoom=2"])]:
        design = ls.System(path).synth(task, tasks=1, list="physical", given=given)[0]
        saved = lockstep.folder / "saved.csv"
        lockstep("synth", path, task, "--tasks", 1, "--save-tasks", saved, *flags)
        assert design.givens == {"zoom": zoom}
        assert (np.genfromtxt(saved, delimiter=",", names=True)["zoom"] == zoom).all()


POSES = [(0, 0, 0), (10, 1.5, 0.8), (20, 1.6, 1.5), (60, 2, 3), (90, 2.3, 3.5)]


def task_text(header, row=lambda k: ""):
    return "\n".join([header, *(f"{a},{x},{y}{row(k)}" for k, (a, x, y) in enumerate(POSES))])


def drawn_spread(designs):
    """How far the tasks of the designs are from the poses, at most: [positions, columns]."""
    tasks = np.array([designs[row].task for row in range(0, designs.rows, 2)])
    assert len(tasks) > 100
    return abs(tasks - POSES).max(axis=0)


@pytest.mark.parametrize(
    ("header", "cell", "zone"),
    [
        ("angle,x (mm),y (mm),x_tol (mm)", 0.1, [0, 0.1, 0]),
        ("angle,x,y,x_tol [mm]", 0.1, [0, 0.1, 0]),
        ("angle,x (cm),y (cm),Y tolerance / mm", 1, [0, 0, 0.1]),
        ("theta,X,Y,±x", 0.1, [0, 0.1, 0]),
        ("angle,x,y,tol_y", 0.1, [0, 0, 0.1]),
        ("angle,x,y,angle_tol (rad)", 0.01, [math.degrees(0.01), 0, 0]),
    ],
)
def test_zones_are_found_under_any_heading(ls, lockstep, header, cell, zone):
    pandas = pytest.importorskip("pandas")
    text = task_text(header, lambda _: f",{cell}")
    for form in lockstep.write("task.csv", text), pandas.read_csv(io.StringIO(text)):
        spread = drawn_spread(ls.System("fourbar").synth(form, tasks=200, list="physical"))
        assert spread == pytest.approx(np.tile(zone, (5, 1)), rel=0.1)


def test_a_zone_that_is_not_understood_warns(ls, lockstep):
    path = lockstep.write("task.csv", task_text("angle,x,y,z_tol", lambda _: ",1"))
    with pytest.warns(ls.LockstepWarning, match="not used: z_tol"):
        assert ls.System("fourbar").synth(path).summary.instances == 1


def test_a_short_row_with_a_spreadsheets_error_warns(ls, lockstep):
    text = task_text("angle,x,y,note", lambda _: ",a") + "\n#REF!,1.5,0.8"
    with pytest.warns(ls.LockstepWarning, match="#REF!"):
        ls.System("fourbar").synth(lockstep.write("task.csv", text))


def test_other_columns_do_not_take_the_place_of_a_tasks_own(ls, lockstep):
    text = task_text("angle,X,Y,x_tol,x_mm,y_mm,Task (id)", lambda k: f",0.1,{k},{-k},7")
    path = lockstep.write("task.csv", text)
    spread = drawn_spread(ls.System("fourbar").synth(path, tasks=200, list="physical"))
    assert spread == pytest.approx(np.tile([0, 0.1, 0], (5, 1)), rel=0.1)


def test_zones_in_a_list_warn(ls, lockstep):
    path = lockstep.write("task.csv", task_text("angle,x,y,x_tol,task", lambda _: ",1,1"))
    with pytest.warns(ls.LockstepWarning, match="not used: x_tol"):
        ls.System("fourbar").synth(path)


def test_a_given_beside_a_file_is_a_column(ls, lockstep):
    system = ls.System("fourbar-pivots-path")
    rows = [f"{task},{10 * x + 30},{10 * y + 60}" for task in (4, 9) for _, x, y in POSES]
    path = lockstep.write("list.csv", "\n".join(["task,x,y", *rows]))
    given = {"O_x": 0, "O_y": 0, "C_x": np.repeat([100, 90], 5), "C_y": 0}
    designs = system.synth(path, given=given, list="physical")
    assert {(designs[k]["task"], designs[k].givens["C_x"]) for k in range(designs.rows)} == {
        (4, 100),
        (9, 90),
    }
    path = lockstep.write("task.csv", "\n".join(["number,x,y", *rows[:5]]))
    with pytest.raises(ls.InputError, match="C_x.*not a finite number"):
        system.synth(path, given={**given, "C_x": np.nan})


def test_edited_designs_still_draw_and_regions_may_be_any_sequence(ls):
    pandas = pytest.importorskip("pandas")
    regions = pandas.Series([ls.circle(0, 0, 1e4)])
    designs = ls.System("fourbar").synth(POSES, list="physical", ground_in=regions)
    drawing = designs[0].svg()
    designs["task"] = np.array(["first"] * designs.rows)
    design = designs[0]
    del design["defect"]
    assert design.svg() == drawing


def test_tables_as_programs_write_them(ls, lockstep):
    """The command refuses each of these forms, and Python takes them."""
    system = ls.System("fourbar")
    cells = ["", "nan", "1_0e-2", "0.1", "NaN"]
    text = task_text("angle,x,y,x_tol,x_tol", lambda k: f",9,{cells[k]}")
    path = lockstep.write("task.csv", text.replace("\n", "\n# angle, x, y\n#note\n", 1))
    with pytest.warns(ls.LockstepWarning, match="not used: x_tol"):  # the first of the two
        spread = drawn_spread(system.synth(path, tasks=200, list="physical"))
    assert spread[:, 1] == pytest.approx([0, 0, 0.1, 0.1, 0], rel=0.1)

    rows = [f"{k},{a},{x},{y}" for k in (-3, 5) for a, x, y in POSES]
    rows[1], rows[7] = rows[1].replace("-3", "-3.0"), "5,20,,1.5"
    with pytest.warns(ls.LockstepWarning):
        listed = system.synth(
            lockstep.write("list.csv", "\n".join(["task,angle,x,y", *rows])), list="physical"
        )
    assert set(listed["task"]) == {-3} and listed.incomplete.tolist() == [5]

    table = {
        **dict(zip(system.task_columns, np.array(POSES).T)),
        "y_tol": 0.1,
        "note": ["a"],
        2: 1j,
    }
    assert drawn_spread(system.synth(table, tasks=200, list="physical"))[:, 2] == pytest.approx(
        0.1, rel=0.1
    )
    with pytest.raises(ls.InputError, match=r"\(x\): it must hold real numbers"):
        system.synth({**table, "x": ["a"] * 5})
    with pytest.raises(FileNotFoundError):
        system.synth("absent.csv")


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({"top": 3}, ["--top", 3]),
        (
            {"list": "effective", "constraints": "rules.txt"},
            ["--list", "effective", "--constraints", "rules.txt"],
        ),
        ({"constraints": "none.txt"}, ["--constraints", "none.txt"]),
    ],
    ids=["best", "effective", "misses"],
)
def test_exports_are_the_commands(ls, lockstep, monkeypatch, keywords, flags):
    monkeypatch.chdir(lockstep.folder)
    lockstep("example", "textbook.csv", "-o", "task.csv")
    lockstep.write("rules.txt", "max-link 30\n")
    lockstep.write("none.txt", "max-link 0.01\n")
    designs = ls.System("fourbar").synth("task.csv", tasks=300, **keywords)
    forms = ["json", "svg", "dxf"] if designs.rows else []
    outputs = [word for form in ["report", *forms] for word in (f"--{form}", form)]
    sizes = "--unit", "mm", "--hole-diameter", 0.25, "--design", 2 if forms else 1
    lockstep("synth", "fourbar", "task.csv", "--tasks", 300, *flags, *outputs, *sizes)
    settings = {"unit": "mm", "hole_diameter": 0.25}
    for form in forms:
        assert getattr(designs[1], form)(**settings) == (lockstep.folder / form).read_text()

    def run_of(page):
        run, _ = json.JSONDecoder().raw_decode(page, page.index('{"version"'))
        return run.pop("command"), run

    code, run = run_of(designs.report(1 if forms else 0, **settings))
    assert run == run_of((lockstep.folder / "report").read_text())[1] and run["designs"]
    assert eval(code, {"lockstep": ls})["task"].tolist() == designs["task"].tolist()


def test_the_programs_locale_changes_nothing(installed, tmp_path):
    """The locale has nothing but a decimal comma."""
    (tmp_path / "comma.def").write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n'
    )
    ascii_only = "".join(f"<U{code:04X}> \\x{code:02x}\n" for code in range(128))
    (tmp_path / "map").write_text(
        f"<code_set_name> ANSI_X3.4-1968\nCHARMAP\n{ascii_only}END CHARMAP\n"
    )
    subprocess.run(
        ["localedef", "-c", "--quiet", "-f", "./map", "-i", "./comma.def", "./comma"], cwd=tmp_path
    )
    script = """
import locale, lockstep
def everything():
    system = lockstep.System("fourbar")
    designs = system.synth("textbook.csv", tasks=200, top=2, max_link=50.5)
    best, none = designs[0], system.synth("textbook.csv", tasks=200, max_link=0.5)
    return best.json(), best.svg(), best.dxf(hole_diameter=0.25), designs.report(), none.report()
plain = everything()
locale.setlocale(locale.LC_NUMERIC, "comma")
assert everything() == plain and locale.str(0.5) == "0,5"
"""
    installed.run("python", "-c", script, cwd=tmp_path, env={"LOCPATH": str(tmp_path)})


def test_compile_gives_the_commands_files(ls):
    files = ls.System("fourbar").solver().compile(bundle=True)
    assert b"fourbar_solve" in files["fourbar.h"]
    assert ls.System(files["fourbar.bundle"]).joints == ("O", "A", "B", "C")


def test_ctrl_c_stops_a_call_and_leaves_the_solver_usable(ls):
    working = threading.Event()
    solver = ls.System("fourbar").solver(
        disable=["compiler"], progress=lambda stage, done, total: working.set() if done else None
    )
    # This thread can only send the signal if the call has let go of the GIL.
    threading.Thread(target=lambda: working.wait() and os.kill(os.getpid(), signal.SIGINT)).start()
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            solver.synth("textbook.csv", tasks=10**12)
    finally:
        signal.signal(signal.SIGINT, before)
    assert solver.synth("textbook.csv", tasks=10).summary.instances == 10


def test_a_solver_compiles_once_its_calls_together_repay_it(circle):
    solver = circle.solver(device="cpu")
    batch = np.random.default_rng(0).normal(size=(20_000, 2))
    interpreted = []
    while len(interpreted) < 20 and all(interpreted):
        interpreted.append(solver.solve(batch).summary.interpreted)
    assert interpreted[0] and not interpreted[-1]
    roots = solver.solve([2, 1])
    assert not roots.summary.interpreted
    assert_circle_roots(roots.values[0], 2, 1)


def test_a_solver_compiles_after_compile(circle):
    solver = circle.solver(device="cpu")
    assert solver.solve([2, 1]).summary.interpreted
    solver.compile()
    assert not solver.solve([2, 1]).summary.interpreted


def test_progress_can_stop_or_raise(ls, circle):
    with pytest.raises(ls.Cancelled):
        circle.solve([2, 1], progress=lambda *_: False)
    with pytest.raises(ZeroDivisionError):
        circle.solve([2, 1], progress=lambda *_: 1 / 0)


def test_threads_share_a_system_and_it_pickles(ls):
    system = pickle.loads(pickle.dumps(ls.System(CIRCLE)))
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda i: system.solve([5, i], seed=i % 6)[0], range(1, 12)))
    for k, roots in enumerate(found, 1):
        assert_circle_roots(roots, 5, k)


def test_nvrtc_is_found_in_nvidias_wheel(installed, tmp_path):
    """The folder holds a stand-in that does nothing but give a version."""
    folder = tmp_path / "site/nvidia/cu13/lib"
    folder.mkdir(parents=True)
    idle = "CreateProgram DestroyProgram CompileProgram GetProgramLogSize GetProgramLog"
    idle += " GetCUBINSize GetCUBIN GetPTXSize GetPTX"
    source = (
        "".join(f"int nvrtc{name}(void) {{ return 1; }}" for name in idle.split())
        + """
        int nvrtcVersion(int *major, int *minor) { *major = 13; *minor = 77; return 0; }
        int nvrtcGetNumSupportedArchs(int *count) { *count = 1; return 0; }
        int nvrtcGetSupportedArchs(int *list) { *list = 50; return 0; }"""
    )
    name = "libnvrtc.so.13"
    installed.run(
        "cc", "-shared", f"-Wl,-soname,{name}", "-xc", "-", "-o", name, input=source, cwd=folder
    )
    env = {"PYTHONPATH": f"{ROOT}/python:{tmp_path}/site", "LOCKSTEP_NVRTC": ""}
    script = "import lockstep; print(lockstep.devices())"
    assert "NVRTC 13.77" in installed.run("python", "-c", script, cwd=tmp_path, env=env).stdout


def test_the_process_is_left_as_it_was(installed, tmp_path):
    script = f"""
import os, signal, numpy
state = lambda: (dict(os.environ), signal.getsignal(signal.SIGINT), numpy.float64(5e-324) * 2 > 0)
before = state()
import lockstep
lockstep.System({CIRCLE!r}).solve([2, 1])
assert state() == before
"""
    done = installed.run("python", "-c", script, cwd=tmp_path)
    assert done.stdout + done.stderr == ""
    version = installed.run("python", "-m", "lockstep", "--version", cwd=tmp_path).stdout
    assert version.startswith("lockstep ")


def test_design_gives_the_same_linkage_interpreted_and_compiled(ls):
    joints, points = curves.random_four_bar(np.random.default_rng(5), 12)
    task, size = {"x": points.real, "y": points.imag}, curves.size_and_centre(points)[0]
    for back_end in "compiler", "interpreter":
        found = ls.design(task, closed=True, links=4, sliders=0, top=2, disable=[back_end])
        row = {name: repr(float(column[0])) for name, column in found.columns.items()}
        row["topology"] = found.topologies[0]
        assert len(found) == 2 and curves.distance_from_cognates(row, joints) < 1e-6 * size
    assert found.analyze().max_error < 1e-6 * size
    assert ls.analyze(found.linkage(-1)).turns_fully
    with pytest.raises(ls.InputError, match="links must be 4, 6 or 8"):
        ls.design(task, links=5)


def test_design_says_what_it_does_not_take(ls):
    task = {"x": [0, 1, 2, 3], "y": [0, 1, -999, 2]}
    quick = {"links": 4, "sliders": 0, "effort": 0.02, "top": 1}
    with pytest.raises(ls.InputError, match="3: column 2 .y.: the cell is missing"):
        ls.design(task | {"y": np.ma.masked_equal(task["y"], -999)}, **quick)
    with pytest.raises(TypeError, match="lockstep.box"):
        ls.design(task, ground_in=(0, 0, 1, 1), **quick)
    with pytest.warns(ls.LockstepWarning, match="not used: weights"):
        ls.design(task | {"weights": [1, 1, 9, 1]}, **quick)


def test_synth_reads_nothing_under_a_mask(ls):
    task = np.ma.masked_equal([[0, 0, 0], [9, 1, 1], [20, 2, -999], [45, 3, 5], [70, 2, 8]], -999)
    with pytest.raises(ls.InputError, match="3: column 3 .y.: the cell is empty"):
        ls.System("fourbar").synth(task)


def test_design_takes_a_formula(ls):
    found = ls.design(
        formula="log10(x)", range=(1, 2), swings=(60, 60), links=4, sliders=0, top=1, effort=0.3
    )
    j = {k: complex(found.columns[k + "_x"][0], found.columns[k + "_y"][0]) for k in "OABC"}
    x = np.linspace(1, 2, 41)
    arm = curves.four_bar(j | {"P": 0}, np.radians(60 * (x - 1)))[0]["B"] - j["C"]
    errors = np.angle(arm / arm[0], deg=True) - 60 * np.log2(x)
    assert 0.01 > abs(errors).max() == pytest.approx(found.columns["max_error"][0], rel=1e-5)
