"""lockstep compile: the generated solvers, built and run without Lockstep, and bundles."""

import csv
import hashlib
import io
import re
import shutil
import struct
import subprocess

import numpy as np
import pytest
from conftest import ROOT

GENERATED = ROOT / "generated"
SYSTEMS = {"fourbar": "fourbar", "p3p": ROOT / "examples/embedded/p3p.poly"}
STRICT = ["-Wall", "-Wextra", "-Werror"]
needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="no nvcc")

# Two parts, one of them with a copy, and names that CSV must quote and C must escape.
BLOCKS = """variables u[1, 2], θ, z; parameters a, b;
equation u[1, 2]^2 = a, θ^2 = a, b*z^3 + z^2 = a + 3;"""

# Prints each instance's counts and statuses, for chunks and workers that do not divide the batch.
TWO_PROBLEMS = r"""
#include "blocks.h"
#include "p3p.h"
#include <stdio.h>
int main(void) {
    static const blocks_complex given[5][2] = {
        {{1, 0}, {1, 0}}, {{2, 0}, {0, 0}}, {{0, 0}, {1, 0}}, {{3, 0}, {1, 1}}, {{4, 0}, {2, 0}}};
    static const p3p_complex sides[6] = {{3, 0}, {4, 0}, {3, 0}, {.8, 0}, {.6, 0}, {.5, 0}};
    blocks_outcome outcomes[5];
    p3p_outcome outcome;
    uint8_t statuses[5][BLOCKS_PATHS];
    blocks_solver *first;
    p3p_solver *second;
    blocks_batch batch = {1, false, *given, outcomes, NULL, NULL, *statuses};
    if (blocks_create(&first, &(blocks_options){2, 2}) || p3p_create(&second, NULL) ||
        blocks_solve(first, &batch) || (batch.count = 5, blocks_solve(first, &batch)) ||
        p3p_solve(second, &(p3p_batch){.count = 1, .parameters = sides, .outcomes = &outcome}) ||
        !p3p_solve(second, &(p3p_batch){.count = 1}))
        return 1;
    for (int i = 0; i < 5; i++) {
        printf("%u %u %u ", outcomes[i].roots, outcomes[i].diverged, outcomes[i].failed);
        for (int k = 0; k < BLOCKS_PATHS; k++)
            putchar("FRDS..G"[statuses[i][k]]);
        putchar('\n');
    }
    printf("%u\n", outcome.roots);
    blocks_free(first);
    p3p_free(second);
}
"""


def run(*command, input="", status=0):
    done = subprocess.run(list(map(str, command)), input=input, capture_output=True, text=True)
    assert done.returncode == status, done.stderr[-3000:]
    return done


def build(folder, name, program, device, *flags):
    if device == "gpu":
        run("nvcc", "-arch=native", folder / "example.c", folder / f"{name}.cu", "-o", program)
    else:
        sources = folder / "example.c", folder / f"{name}.c"
        run("cc", "-O1", *STRICT, *flags, *sources, "-lm", "-pthread", "-o", program)
    return program


def root_sets(text):
    header, *rows = csv.reader(io.StringIO(text))
    sets = {}
    for row in rows:
        sets.setdefault(tuple(row[:4]), []).append(np.array(row[5:], float).view(complex))
    return header, {key: np.array(roots) for key, roots in sets.items()}


def assert_same_roots(lockstep, system, program, width, instances=60):
    targets = np.random.default_rng(5).normal(size=(instances, width, 2))
    targets[::2, :, 1] = 0
    np.save(lockstep.folder / "targets.npy", targets.view(complex)[..., 0])
    lines = "\n".join(" ".join(map(repr, row.ravel().tolist())) for row in targets)
    done = run(program, input=lines)
    header, found = root_sets(done.stdout)
    columns, expected = root_sets(lockstep("solve", system, "--params", "targets.npy").stdout)
    assert (header, found.keys(), done.stderr) == (columns, expected.keys(), "")
    for key, roots in expected.items():
        gaps = (abs(found[key][:, None] - roots) / (1 + abs(roots))).max(axis=2)
        assert found[key].shape == roots.shape and gaps.min(axis=0).max() < 1e-8


@pytest.mark.quick
@pytest.mark.parametrize("name", SYSTEMS)
def test_generated_is_current(lockstep, name):
    lockstep("compile", SYSTEMS[name], "-o", "new/folder")
    made = {path.name: path.read_bytes() for path in (lockstep.folder / "new/folder").iterdir()}
    kept = {path.name: path.read_bytes() for path in (GENERATED / name).iterdir()}
    stale = [file for file in {*made, *kept} if made.get(file) != kept.get(file)]
    assert not stale, "run ./run generate"


def test_fourbar_finds_the_run_time_roots(lockstep, device):
    program = build(
        GENERATED / "fourbar", "fourbar", lockstep.folder / "a", device, "-march=native"
    )
    assert_same_roots(lockstep, "fourbar", program, 12)


def test_its_own_cmake_project_builds_the_example(lockstep):
    run("cmake", "-S", GENERATED / "p3p", "-B", lockstep.folder / "build", "-DP3P_CUDA=OFF")
    run("cmake", "--build", lockstep.folder / "build")
    program = lockstep.folder / "build/example"
    assert_same_roots(lockstep, SYSTEMS["p3p"], program, 6)
    assert not re.search("gmp|mpfr|nvrtc|lockstep", run("ldd", program).stdout)
    for line in ("1 2 3", "1 " * 13, "1 " * 11 + "nan", "1 " * 11 + "1x"):
        assert "line 2 must have 12" in run(program, input="\n" + line, status=2).stderr


def test_two_problems_link_into_one_program_and_give_statuses(lockstep, device):
    folder, suffix = lockstep.folder, ".cu" if device == "gpu" else ".c"
    lockstep("compile", lockstep.write("blocks.poly", BLOCKS), "-o", ".")
    compiler = (
        ["nvcc", "-arch=native"] if device == "gpu" else ["cc", "-std=c11", *STRICT, "-pthread"]
    )
    objects = [folder / "blocks.o", folder / "p3p.o"]
    for source, made in zip([folder / "blocks", GENERATED / "p3p/p3p"], objects):
        run(*compiler, "-c", source.with_suffix(suffix), "-o", made)
        symbols = re.findall(r" [A-Z] (\w+)", run("nm", "--defined-only", made).stdout)
        assert device == "gpu" or all(symbol.startswith(made.stem + "_") for symbol in symbols)
    main = lockstep.write("main.c", TWO_PROBLEMS)
    run(*compiler, "-I", GENERATED / "p3p", main, *objects, "-lm", "-o", folder / "both")
    *lines, last = run(folder / "both").stdout.splitlines()
    found = [(line.rsplit(" ", 1)[0], "".join(sorted(line.split()[3]))) for line in lines]
    whole = ("12 0 0", "RRRRR")
    assert found == [whole, ("8 0 1", "GRRRR"), ("0 0 2", "FFRRR"), whole, whole] and last == "8"
    run(*compiler, folder / "example.c", objects[0], "-lm", "-o", folder / "example")
    assert_same_roots(lockstep, "blocks.poly", folder / "example", 2)


@pytest.mark.parametrize("options", ["--params typical.csv", "--steps 20 --disable sparse-lu"])
def test_other_first_rounds(lockstep, options):
    lockstep.write("line.poly", "variables x; parameters a, b; equation x^3 + a*x = b;")
    lockstep.write("typical.csv", "a,b\n" + "".join(f"{40 + k},{7 + k % 3}\n" for k in range(9)))
    lockstep("compile", "line.poly", "-o", ".", *options.split())
    source = (lockstep.folder / "line.c").read_text()
    start = float.fromhex(re.search(r"start_parameters\[\] = \{\s*\{(\S+),", source)[1])
    assert (35 < start < 53, "IN_fixed_step" in source) == (
        "--params" in options,
        "--steps" in options,
    )
    program = build(lockstep.folder, "line", lockstep.folder / "example", "cpu", "-O0")
    assert_same_roots(lockstep, "line.poly", program, 2)


def test_the_cmake_function_compiles_a_poly_file(installed, tmp_path):
    installed.run("cmake", "-S", ROOT / "examples/embedded", "-B", tmp_path, cwd=tmp_path)
    installed.run("cmake", "--build", tmp_path, cwd=tmp_path)
    assert "3.000000 4.000000 5.000000" in run(tmp_path / "camera").stdout


@needs_nvcc
def test_the_cuda_source_compiles(tmp_path):
    flags = ["-arch=sm_90", "-Werror", "all-warnings", "-Xcompiler", ",".join(STRICT)]
    run("nvcc", *flags, "-c", GENERATED / "p3p/p3p.cu", "-o", tmp_path / "p3p.o")


@needs_nvcc
@pytest.mark.slow
def test_two_cuda_solvers_are_parts_of_one_project(installed, tmp_path):
    (tmp_path / "main.c").write_text(
        '#include "fourbar.h"\n#include "p3p.h"\nint main(void) { fourbar_free(0); p3p_free(0); }'
    )
    (tmp_path / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.20)
        set(CMAKE_CUDA_ARCHITECTURES 90)
        project(both LANGUAGES C CUDA)
        find_package(lockstep REQUIRED)
        lockstep_add_solver(fourbar SYSTEM fourbar CUDA)
        add_subdirectory("{GENERATED}/p3p" p3p)
        add_executable(both main.c)
        target_link_libraries(both fourbar p3p_cuda)""")
    installed.run("cmake", "-B", "build", cwd=tmp_path)
    installed.run("cmake", "--build", "build", "--target", "both", cwd=tmp_path)
    run(tmp_path / "build/both")


@pytest.mark.quick
def test_refusals_and_names(lockstep):
    lockstep.write("fixed.poly", "variables x; equation x^2 = 2;")
    own = lockstep.write("CMakeLists.txt", "project(mine)\n")
    for arguments, message in [
        ("fourbar", "-o DIR"),
        ("fixed.poly -o out", "has no parameters"),
        ("fourbar -o out --name 4-bar", "such as system_4_bar"),
        ("fourbar -o out --arch hopper", "no architecture"),
        ("fourbar -o fixed.poly/out", "cannot make the folder"),
        ("fourbar -o .", "left alone"),
    ]:
        assert message in lockstep("compile", *arguments.split(), status=2).stderr
    assert own.read_text() == "project(mine)\n" and len(list(lockstep.folder.iterdir())) == 2
    lockstep.write("math.poly", "variables x; parameters a; equation x^2 = a;")
    lockstep("compile", "math.poly", "-o", "out")
    assert (lockstep.folder / "out/math_system.h").exists()
    lockstep("compile", "fixed.poly", "--bundle", "-o", "out")
    assert len(lockstep("solve", "out/fixed.bundle").rows) == 2


@pytest.mark.quick
def test_a_bundle_stands_for_its_system(lockstep):
    lockstep("compile", "fourbar", "--bundle", "-o", "out")
    lockstep("example", "textbook.csv", "-o", "task.csv")
    job = "task.csv", "--tasks", 100, "--list", "physical"
    assert (
        lockstep("synth", "out/fourbar.bundle", *job).data
        == lockstep("synth", "fourbar", *job).data
    )
    lockstep("compile", lockstep.write("blocks.poly", BLOCKS), "--bundle", "-o", "out")
    assert "from the start block" in lockstep("check", "out/blocks.bundle").stdout


@pytest.mark.quick
def test_old_bundles_load_and_damaged_ones_do_not(lockstep):
    whole = (ROOT / "tests/fuzz/cases/bundle/version-1").read_bytes()
    rows = lockstep("solve", lockstep.write("old.bundle", whole), "--set", "a=9").rows
    assert sorted(float(row["x_re"]) for row in rows) == [-3, 3]
    overlong = whole[:24] + struct.pack("<I", 2**32 - 1) + whole[28:-32]
    for content, message in [
        (whole[:-1], "damaged"),
        (whole[:12], "damaged"),
        (whole.replace(b"x^2", b"x^3"), "damaged"),
        (whole.replace(b"\r\n", b"\n"), "damaged"),
        (overlong + hashlib.sha256(overlong).digest(), "damaged"),
        (whole[:16] + struct.pack("<I", 2) + whole[20:], "version 2"),
    ]:
        assert message in lockstep("check", lockstep.write("bad.bundle", content), status=2).stderr


@pytest.fixture
def no_nvrtc(lockstep, nvrtc):
    """The environment of a machine without NVRTC, on one that has it."""
    return {"LOCKSTEP_NVRTC": lockstep.folder, "LOCKSTEP_CACHE": lockstep.folder / "cache"}


def test_cubins_are_chosen_where_they_fit(lockstep, no_nvrtc):
    driver = ROOT / "tests/faults/idle_driver.c"
    run("cc", "-shared", "-fPIC", driver, "-o", lockstep.folder / "libcuda.so.1")
    lockstep.write("own.poly", "variables x, y; parameters a; equation x^2 = a, y^2 = a;")
    lockstep("compile", "own.poly", "--arch", "sm_80", "-o", ".")

    def solve(architecture, *options):
        env = {**no_nvrtc, "LD_LIBRARY_PATH": lockstep.folder, "IDLE_DRIVER_SM": architecture}
        job = "own.bundle", "--set", "a=4", "--disable", "interpreter", *options
        return lockstep("solve", *job, env=env, summary=True)

    for architecture in (80, 86):
        result = solve(architecture)
        assert result.summary["device"] == "gpu" and "driver: loaded ELF" in result.stderr
    for result in (solve(90), solve(80, "--as-written")):
        assert result.summary["device"] == "cpu" and "no cubins" in result.stderr
        assert len(result.rows) == 4


def test_a_gpu_synthesises_from_a_bundle_without_nvrtc(lockstep, has_gpu, no_nvrtc):
    if not has_gpu:
        pytest.skip("no GPU")
    architecture = re.search(r"sm_\d+", lockstep("list", "--devices").stdout)[0]
    lockstep("compile", "fourbar", "--arch", architecture, "-o", ".")
    lockstep("example", "textbook.csv", "-o", "task.csv")
    job = "task.csv", "--tasks", 20000, "--device", "gpu"
    expected = lockstep("synth", "fourbar", *job).data
    assert lockstep("synth", "fourbar.bundle", *job, env=no_nvrtc).data == expected
    assert "libnvrtc" in lockstep("synth", "fourbar", *job, env=no_nvrtc, status=1).stderr
