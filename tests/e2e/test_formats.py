"""Other solvers' files, and files past the limits, through the program."""

import cmath
import csv
import resource
import subprocess

import pytest

FAMILY = """CONFIG ParameterHomotopy: 2; END;
INPUT variable_group x; parameter s; function f; f = x^2 - s; END;
"""


def values(result, name):
    found = [complex(float(row[f"{name}_re"]), float(row[f"{name}_im"])) for row in result.rows]
    return sorted(found, key=lambda z: (round(z.real, 6), z.imag))


@pytest.fixture
def family(lockstep):
    """A parameter homotopy with its side files, in a folder that is not the working one."""
    (lockstep.folder / "job").mkdir()
    lockstep.write("job/input", FAMILY)
    lockstep.write("job/start_parameters", "1\r\n\r\n0.0e0 +2E+00;")
    lockstep.write("job/start", "2   \n\n1 1\n\n-0.1e1 -1;\n\nnotes")
    lockstep.write("job/final_parameters", "1\n18/2 0 % the target\n")
    return lockstep


@pytest.mark.quick
def test_a_parameter_homotopy_reads_the_files_beside_it(family):
    assert values(family("solve", "job/input"), "x") == pytest.approx([-3, 3])
    assert values(family("solve", "job/input", "--set", "s=-4"), "x") == pytest.approx([-2j, 2j])
    assert "root x = -1 - 1*I;" in family("convert", "job/input").stdout


def test_bertini_start_points_serve_a_poly_file(family):
    family.write("square.poly", "variable x; parameter s; equation x^2 = s;")
    result = family("solve", "square.poly", "--start", "job/start", "--set", "s=3+4j")
    assert values(result, "x") == pytest.approx([-2 - 1j, 2 + 1j])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("start", "2\n1 1\n1 0\n", "job/start:3:1: this is not a root"),
        ("start", "3\n1.0 1.0\n-1 -1\n", "is the count on its first line right?"),
        ("final_parameters", "2\n1 0\n2 0\n", "counts 2 parameters, but the system has 1"),
        ("final_parameters", "1\n9.0\n", "job/final_parameters:2:4: expected an imaginary part"),
    ],
)
def test_a_wrong_side_file_is_named(family, name, content, message):
    family.write(f"job/{name}", content)
    assert message in family("solve", "job/input", status=2).stderr


def test_a_projective_group_includes_its_points_at_infinity(lockstep):
    lockstep.write("input", "hom_variable_group u, v; function f; f = v*(u^2 - 4*v^2);")
    result = lockstep("solve", "input")
    points = [
        [complex(float(r[f"{n}_re"]), float(r[f"{n}_im"])) for n in "uv"] for r in result.rows
    ]
    assert sorted((v / u).real for u, v in points) == pytest.approx([-0.5, 0, 0.5])
    assert [row["real"] for row in result.rows] == ["1"] * 3


def test_a_start_file_is_sought_beside_its_system(family):
    family.write("job/cube.poly", 'variable x; parameter s; equation x^3 = s; start from "roots";')
    roots = [cmath.exp(1j * (1 + 2 * cmath.pi * k) / 3) for k in range(3)]
    lines = "".join(f"root x = {z.real:.6f} {z.imag:+.6f}*I;\n" for z in roots)
    family.write("job/roots", f"start {{ parameters s = exp(I);\n{lines}}}")
    family("convert", "job/cube.poly", "-o", "alone.poly")
    for system in "job/cube.poly", "alone.poly":
        cubes = [z**3 for z in values(family("solve", system, "--set", "s=8"), "x")]
        assert cubes == pytest.approx([8] * 3)


@pytest.mark.parametrize("solver", ["bertini", "phc"])
@pytest.mark.parametrize("converted", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_every_sample_gives_the_counts_of_its_index(lockstep, shared, solver, converted):
    folder = shared / "formats" / solver
    with (folder / "index.tsv").open() as index:
        entries = list(csv.DictReader(index, delimiter="\t"))
    expected, found = {}, {}
    for entry in entries:
        system, options = folder / entry["file"], []
        if converted:
            text = lockstep("convert", system).stdout
            system = lockstep.write("converted.poly", text)
            instance = text.partition("came with it:")[2].partition(";")[0]
            options = ["--set", instance] if instance else []
        rows = lockstep("solve", system, *options).rows
        isolated = [row for row in rows if row["kind"] != "nonisolated"]
        found[entry["file"]] = (
            sum(column.endswith("_re") for column in rows[0]),
            len(isolated),
            sum(row["real"] == "1" for row in isolated),
        )
        expected[entry["file"]] = tuple(
            int(entry[key]) for key in ("unknowns", "distinct_finite_roots", "real_roots")
        )
    assert found
    assert found == expected


def doubling(first, step):
    return first + "".join(step.format(i + 1, i) for i in range(60))


EXCESSES = {
    "degree": "equation x^99999999999;",
    "tower": "equation x - 9^9^9^9;",
    "exponent": "equation x - 1e999999999999;",
    "brackets": "equation " + "(" * 300_000,
    "fractions": "equation x - sum(1/j for j in 1..900000);",
    "vectors": doubling("let v0 = (x, x);", "let v{0} = (v{1}, v{1});"),
    "functions": doubling("let f0(t) = t;", "let f{0}(t) = f{1}(f{1}(t));") + "equation f60(x);",
    "length": "equation x" + "+x" * 3_000_000,
}


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))


@pytest.mark.parametrize("excess", EXCESSES)
def test_an_excess_is_refused_with_its_place_in_bounded_memory(lockstep, excess):
    path = lockstep.write("big.poly", "variables x;\n" + EXCESSES[excess])
    done = subprocess.run(
        lockstep.command("check", path),
        capture_output=True,
        text=True,
        env=lockstep.environment,
        preexec_fn=capped,
        timeout=60,
    )
    assert done.returncode == 2
    assert "big.poly:2:" in done.stderr
    assert "the limit of" in done.stderr
    assert len(done.stderr) < 1000


def test_an_oversized_file_is_refused_unread(lockstep):
    with lockstep.write("big.poly", "").open("wb") as file:
        file.truncate(5 << 30)
    assert "larger than the limit of 256 MiB" in lockstep("check", "big.poly", status=2).stderr
