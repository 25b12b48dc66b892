"""Tables as people bring them. --save-params and --save-tasks show exactly what was read."""

import io
import math
import os

import numpy as np
import pytest

pytestmark = pytest.mark.quick

POSES = [
    (43.9, -325, 1511),
    (20, -432, 1562),
    (0, -559, 1588),
    (-12, -660, 1575),
    (-26, -762, 1549),
]
CLEAN = "angle,x,y\n" + "".join(f"{a},{x},{y}\n" for a, x, y in POSES)


def each_pose(header, row):
    return "\n".join([header, *(row(*pose) for pose in POSES)])


def tasks(lockstep, content, *options, status=0):
    path = lockstep.write("task.csv", content)
    options = ["--save-tasks", "-", "-o", "/dev/null", *options]
    return lockstep("synth", "fourbar", path, *options, status=status)


def numbers(result):
    return np.loadtxt(io.StringIO(result.stdout), delimiter=",", skiprows=1, ndmin=2)


def parameters(lockstep, content, *options, names=("a", "b"), status=0):
    system = f"variables x; parameters {', '.join(names)}; equation x - {' - '.join(names)};"
    arguments = [lockstep.write("sum.poly", system), "--params", lockstep.write("p.csv", content)]
    options = ["--save-params", "-", "-o", "/dev/null", "--counts", "--rounds", 1, *options]
    return lockstep("solve", *arguments, *options, status=status)


def values(result):
    return numbers(result)[:, 1:].copy().view(complex).tolist()


def saved(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


SAME_TASK = {
    "bom": "\ufeff" + CLEAN,
    "utf-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "cr": CLEAN.replace("\n", "\r"),
    "decimal commas": "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("43.9", '"43,9"'),
    "quotes and spaces": each_pose('"angle", "x" , y', lambda a, x, y: f' "{a}" , {x},"{y} "'),
    "blanks": each_pose("# angle  x y", lambda a, x, y: f"  {a:e}  {x:e} {y:e}"),
    "empty rows": "\n,,\n" + CLEAN.replace("\n", ",\n\n,,,\n"),
    "titles": 'Task angle x y\n"5 poses\nangle,x,y of the knuckle\n2024\n\n' + CLEAN,
    "order and case": each_pose("Y,note,Theta,X", lambda a, x, y: f'{y},"x,\n""y""",{a},{x}'),
    "units": CLEAN.replace("angle,x,y", 'θ (°),"x\n[mm]",y / mm'),
    "row of units": CLEAN.replace("y\n", "y\ndeg,mm,mm\n"),
    "units twice": CLEAN.replace("angle,x,y\n", "angle (deg),x (mm),y\n-,mm,mm\n"),
    "full width": CLEAN.replace("43.9", "４３．９")
    .replace("-432", "－４３２")
    .replace("x", "x（mm）"),
    "radians": each_pose("angle (rad),x,y", lambda a, x, y: f"{math.radians(a)},{x},{y}"),
    "mixed lengths": each_pose("angle,x (mm),y (m)", lambda a, x, y: f"{a},{x},{y / 1000}"),
    "typography": each_pose("angle,x,y", lambda a, x, y: f"{a}°,\u2212{-x},1\u202f{y - 1000}"),
    "empty zones": each_pose("angle,x,y,x_tol", lambda a, x, y: f"{a},{x},{y},"),
}


@pytest.mark.parametrize("kind", SAME_TASK)
def test_same_task(lockstep, kind):
    assert numbers(tasks(lockstep, SAME_TASK[kind]))[:, 1:] == pytest.approx(np.array(POSES), 1e-15)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("-432", ""), ":3: column 2 (x): the cell is missing"),
        (CLEAN.replace(",1562", ""), ":3: column 3 (y): the cell is missing"),
        ("Title\n\n" + CLEAN.replace("-432", "NaN"), ":5: column 2 (x): 'NaN' is not a finite"),
        (
            CLEAN.replace("-432", "1e999999999999"),
            ":3: column 2 (x): '1e999999999999' is not a fin",
        ),
        (CLEAN.replace("43.9", "#N/A"), ":2: column 1 (angle): '#N/A'"),
        (CLEAN.replace("-432", "2024-01-02"), "not a number"),
        (CLEAN.replace("-432", "(432)"), "negative"),
        (CLEAN.replace("-432", "1+2i"), "not a real number"),
        (CLEAN.replace("-432", '"-432'), ":3: a quotation mark"),
        (CLEAN.replace("43.9", "43,9"), ":2: the row has 4 cells"),
        (CLEAN.replace("1511", '"1,511"'), "--decimal"),
        (CLEAN.replace("43.9", "44").replace("1511", '"1,511"'), ":2: column 3 (y): '1,511' could"),
        (CLEAN.replace("43.9", "4.125").replace(",", ";"), "'4.125' could"),
        (CLEAN.replace("angle", "turn"), "no column angle among: turn, x, y"),
        (CLEAN.replace("angle,x,y\n", ""), "no header"),
        (CLEAN.replace("x,y\n", "x (mm),y\ndeg,in,in\n"), ":2: column 1 (angle): 'deg' is not"),
        (CLEAN.replace("angle", "angle (gon)"), "not a unit of angle"),
        (CLEAN.replace("angle", "angle (rad)").replace("43.9", "44°"), "in degrees"),
        (CLEAN.replace("43.9", "44°").encode("cp1252"), "UTF-8"),
        (CLEAN.encode("utf-16")[:-1], "cut short"),
        (each_pose("angle,x,y,x", lambda a, x, y: f"{a},{x},{y},0"), "column 4 (x) could be x"),
        (each_pose("angle,x,y,x_tol", lambda a, x, y: f"{a},{x},{y},{a}"), ":5: column 4 (x_tol)"),
        (each_pose("angle (rad),x,y,angle_tol", lambda *p: "1,2,3,4"), "needs its unit"),
        ("task,angle,x,y\n1,0,0,0\n1,1,1,1\n2,0,0,0\n", ":4: task 2 has 1 position"),
        ("angle,x,y\n", "no rows"),
        ("", "is empty"),
        (b"PK\x03\x04\x00", "Save the table as CSV"),
    ],
    ids=lambda value: value[-24:] if isinstance(value, str) else "bytes",
)
def test_refused_task(lockstep, content, message):
    assert message in tasks(lockstep, content, status=2).stderr


def test_decimal_option_settles_doubt(lockstep):
    american = CLEAN.replace("1511", '"1,511.0"')
    german = CLEAN.replace(",", ";").replace(".", ",").replace("1511", "1.511")
    for content, mark in (american, "point"), (german, "comma"):
        assert numbers(tasks(lockstep, content, "--decimal", mark))[0].tolist() == [1, *POSES[0]]
    assert values(parameters(lockstep, "a\n1,5\n", "--decimal", "comma", names="a")) == [[1.5]]


def test_zones_follow_their_columns(lockstep):
    zones = each_pose("theta,x,y,Theta tol (rad),±y", lambda a, x, y: f"{a},{x},{y},0.01,2")
    drawn = numbers(tasks(lockstep, zones, "--tasks", 60))[:, 1:].reshape(60, 5, 3)
    spread = np.abs(drawn - POSES).max(axis=(0, 1))
    assert spread == pytest.approx([math.degrees(0.01), 0, 2], rel=0.05)


def test_a_list_keeps_its_numbers_and_survives_degenerate_tasks(lockstep):
    repeated = [*POSES[:4], (POSES[1][0] + 360, *POSES[1][1:])]
    translation = [(5, x, y) for _, x, y in POSES]
    listed = {7: repeated, 3: POSES, 12: translation}
    lines = [f"{k},{a},{x},{y}" for k, poses in listed.items() for a, x, y in poses]
    path = lockstep.write("list.csv", "\n".join(["task,angle,x,y", *lines]))
    result = lockstep("synth", "fourbar", path, "--list", "physical")
    assert ":2: task 7 is degenerate: position 5 repeats position 2" in result.stderr
    assert ":12: task 12 is degenerate: every position has the same angle" in result.stderr
    alone = lockstep("synth", "fourbar", lockstep.write("one.csv", CLEAN), "--list", "physical")
    assert alone.rows
    assert [row["task"] for row in result.rows] == ["3"] * len(alone.rows)
    assert sorted(float(row["O_x"]) + float(row["C_x"]) for row in result.rows) == pytest.approx(
        sorted(float(row["O_x"]) + float(row["C_x"]) for row in alone.rows)
    )


def test_complex_numbers_as_programs_print_them(lockstep):
    cells = {
        "(1+2j)": 1 + 2j,
        " (1.5e+00+-2.5e-01j)": 1.5 - 0.25j,
        "np.complex128(-0-1j)": -1j,
        "1.0000 - 2.0000i": 1 - 2j,
        "1.0 + 2.0e-3im": 1 + 0.002j,
        "1//2 + 3//4*im": 0.5 + 0.75j,
        "1. + 2.*I": 1 + 2j,
        "1.5*^-3 - 2. I": 0.0015 - 2j,
        "1/4 + (3*I)/8": 0.25 + 0.375j,
        "-I/2": -0.5j,
        "(1 + I)/2": 0.5 + 0.5j,
        "1.25`20.*^2": 125,
        '"Complex[1, -2]"': 1 - 2j,
        "2i + 1": 1 + 2j,
        "i": 1j,
        "1.5D2": 150,
        "1.5 × 10^−3": 0.0015,
    }
    read = values(parameters(lockstep, "\n".join(["a", *cells]), names="a"))
    assert dict(zip(cells, (row[0] for row in read), strict=True)) == cells


def test_columns_are_found_by_name(lockstep):
    assert values(parameters(lockstep, "B_im,extra,A,b_re\n1,x,2,3\n")) == [[2, 3 + 1j]]
    assert values(parameters(lockstep, "A,a\n1,2\n", names="aA")) == [[2, 1]]
    assert values(parameters(lockstep, "Ω,α\n1,2\n", names="αω")) == [[2, 1]]
    assert "no column b_im" in parameters(lockstep, "a,b_re\n1,2\n", status=2).stderr
    assert "both" in parameters(lockstep, "a,b\n1,2\n", "--set", "a=1", status=2).stderr
    assert "could be" in parameters(lockstep, "ab,AB\n1,2\n", names=["Ab"], status=2).stderr


@pytest.mark.parametrize(
    "array",
    [
        np.array([[1, 2j], [3, -4], [5, 6]]),
        np.array([[1, 2j], [3, -4], [5, 6]], ">c8", order="F"),
        np.array([[1.5, 2], [3, -4]], "f4"),
        np.array([[1, 2], [3, -4]], ">i2"),
        np.array([1.0, 2.0]),
    ],
    ids=lambda array: f"{array.dtype.str}{array.shape}",
)
def test_npy_arrays(lockstep, array):
    assert values(parameters(lockstep, saved(array))) == np.atleast_2d(array).tolist()


def test_npy_records_and_faults(lockstep):
    fields = [("b_im", "f8"), ("label", "U3"), ("b_re", "i8"), ("a", "c16")]
    assert values(parameters(lockstep, saved(np.array([(1, "x", 2, 3j)], fields)))) == [
        [3j, 2 + 1j]
    ]
    for content, message in [
        (saved(np.ones((4, 3))), "shape (4, 3)"),
        (saved(np.ones((4, 2)))[:-1], "cut short"),
        (saved(np.ones((2, 2, 2))), "more than two dimensions"),
        (saved(np.ones((4, 2), "f2")), "f2 is not read"),
        (saved(np.array([[1, 2], [3, np.nan]])), "row 2, column 2"),
        (saved(np.array([[1, None]])), "Python objects"),
    ]:
        assert message in parameters(lockstep, content, status=2).stderr


def test_numbers_print_shortest_and_read_back(lockstep):
    """Python's repr is the shortest too. The file outgrows memory, so it is spooled."""
    random = np.random.default_rng(1)
    doubles = np.concatenate(
        [
            2.0 ** np.arange(-1074, 1024),
            [float(f"1e{k}") for k in range(-323, 309)],
            np.arange(1, 1001) * 5e-324,
            random.normal(size=100_000) * 10.0 ** random.integers(-8, 20, 100_000),
            random.integers(0, 2**63 - 2**52, 196_270, dtype=np.uint64).view(float),
        ]
    )
    table = np.asfortranarray(doubles.reshape(-1, 50))
    names = [f"p{k}" for k in range(50)]
    text = parameters(lockstep, saved(table), names=names).stdout
    cells = [cell for line in text.splitlines()[1:] for cell in line.split(",")[1::2]]
    assert cells == [repr(number).removesuffix(".0") for number in doubles.tolist()]
    assert parameters(lockstep, text, names=names).stdout == text


def test_a_missing_conjugate_is_filled_in(lockstep):
    path = lockstep.write("planar.poly", "variables x; planar parameters z; equation x - z*z';")
    for table, product in ("z\n3+4i\n", 25), ("z,z'\n3,2\n", 6), (saved(np.array([[2j]])), 4):
        (row,) = lockstep("solve", path, "--params", lockstep.write("p", table)).rows
        assert float(row["x_re"]) == pytest.approx(product)


@pytest.mark.parametrize(
    "content",
    [
        "case,a,b\nx,1.25,20\ny,2.5,-30\nTotal,3.75,-10\n",
        "case;a;b\nx;1,25;20\ny;2,5;-30\nTOTAL:;3,76;\n",
        "a,b\n1.25,20\n2.5,-30\nSum,-10\n",
        "n,a,b\nx,1.25,20\nSubtotal,1.25,20\ny,2.5,-30\nSubtotal,2.5,-30\nGrand total,3.75,-10\n",
    ],
)
def test_a_row_of_totals_is_passed_over(lockstep, content):
    result = parameters(lockstep, content)
    assert values(result) == [[1.25, 20], [2.5, -30]]
    assert f"p.csv:{content.count(chr(10))}: the row" in result.stderr
    assert "adds up those above, and is passed over" in result.stderr


@pytest.mark.parametrize("label", ["Total", "mean"])
def test_a_case_with_the_name_of_a_total_is_kept(lockstep, label):
    result = parameters(lockstep, f"case,a,b\nx,1,2\ny,3,4\n{label},2,3\n")
    assert values(result) == [[1, 2], [3, 4], [2, 3]]
    assert f"p.csv:4: the row '{label}' is read as data" in result.stderr


def test_a_task_loses_its_totals_too(lockstep):
    content = CLEAN.replace("\n", ",\n") + ",".join(map(str, np.sum(POSES, axis=0))) + ",Total\n"
    assert numbers(tasks(lockstep, content))[:, 1:].tolist() == np.array(POSES).tolist()


def test_the_limits_of_a_table_are_named(lockstep):
    def wide(columns):
        return "a,b" + ",c" * (columns - 2) + "\n1,2\n"

    assert values(parameters(lockstep, wide(100_000))) == [[1, 2]]
    refusal = parameters(lockstep, wide(100_001), status=2).stderr
    assert "p.csv:1: the line has more than the limit of 100000 columns" in refusal
    assert values(parameters(lockstep, "title\n" * 1000 + "a,b\n1,2\n")) == [[1, 2]]
    for titles in ("title\n" * 1001, ("t" * 600_000 + "\n") * 2):
        refusal = parameters(lockstep, titles + "a,b\n1,2\n", status=2).stderr
        assert "above the header has a limit of 1000 lines, or 1 MiB" in refusal
    assert "a limit" not in parameters(lockstep, "title\na,c\n1,2\n", status=2).stderr


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_an_npz_archive_is_told_to_be_npy(lockstep, save):
    file = io.BytesIO()
    save(file, a=[1, 2], b=[3, 4])
    refusal = parameters(lockstep, file.getvalue(), status=2).stderr
    assert ".npz archive" in refusal and "numpy.save" in refusal and "CSV" not in refusal


def test_what_a_killed_run_left_is_removed(lockstep, inject):
    """Each run is killed a write later than the last, until one finishes."""
    lockstep.write("line.poly", "variable x; parameter k; equation x = k;")
    job = ["solve", "line.poly", "--grid", "k=1:2:3", "--save-params", "saved.csv", "--resume"]
    job += ["-o", "roots.csv"]
    running = lockstep.write(f".saved.csv.lockstep-{os.getpid()}-0", "")
    left = set()
    for write in range(1, 50):
        if lockstep(*job, env=inject(KILL_AT_WRITE=write), status=None).status == 0:
            break
        left |= set(lockstep.folder.glob(".*"))
    assert len(left) > 1
    assert list(lockstep.folder.glob(".*")) == [running]
