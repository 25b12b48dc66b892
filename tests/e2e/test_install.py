"""The installed program and libraries, the Debian package and the wheel, away from the checkout."""

import csv
import os
import re
import shutil
import subprocess
import sys

import pytest
from bare_root import BareRoot
from conftest import PROGRAM, ROOT

EXAMPLE = ROOT / "examples" / "library"
CIRCLES = {
    f"instance {instance}: x = {sign * x}, y = {sign * y}"
    for instance, legs in enumerate([(3, 4), (5, 12)])
    for x, y in (legs, legs[::-1])
    for sign in (1, -1)
} | {"12 roots in all"}
UNSET = dict.fromkeys(["LOCKSTEP_PREFIX", "PYTHONPATH", "LD_LIBRARY_PATH"], "")


def check_main_job(installed, program, folder, **env):
    env = {**UNSET, "LOCKSTEP_CACHE": str(folder / "cache"), **env}
    installed.run(program, "example", "textbook.csv", "-o", "task.csv", cwd=folder, env=env)
    done = installed.run(
        program, "synth", "fourbar", "task.csv", "--tasks", 500, "--top", 1, cwd=folder, env=env
    )
    header, row = done.stdout.splitlines()
    assert header.startswith("task,driver,defect,O_x") and ",none," in row
    return done


def test_the_moved_program_synthesises_with_no_compiler(installed, tmp_path):
    bare = {"PATH": "", "CC": "", "LOCKSTEP_CC": "", "CUDA_VISIBLE_DEVICES": ""}
    done = check_main_job(installed, installed.prefix / "bin" / "lockstep", tmp_path, **bare)
    assert "interpreted" in done.stderr and "slower" in done.stderr


def test_geos_is_not_linked(installed):
    """It and the C++ runtime would slow every start, and break the link lines of static users."""
    for path in installed.prefix / "bin" / "lockstep", installed.libraries / "liblockstep.so":
        needed = installed.run("readelf", "-d", path, cwd="/").stdout
        assert "libmpc" in needed and "geos" not in needed and "stdc++" not in needed


def test_nothing_installed_points_into_the_checkout(installed):
    for path in installed.prefix.rglob("*"):
        if path.suffix in (".cmake", ".pc", ".h"):
            assert str(ROOT) not in path.read_text() and "first" not in path.parts
        elif path.is_file() and path.read_bytes()[:4] == b"\x7fELF":
            assert str(ROOT) not in installed.run("readelf", "-d", path, cwd="/").stdout
    plugin = "lockstep-mpi.so"
    assert (installed.prefix / "lib/lockstep" / plugin).exists() == (
        PROGRAM.parent / plugin
    ).exists()


@pytest.mark.parametrize("library, table", [("liblockstep.so", "-D"), ("liblockstep.a", "-g")])
def test_libraries_export_the_header_and_nothing_else(installed, library, table):
    header = (installed.prefix / "include" / "lockstep.h").read_text()
    declared = set(re.findall(r"^LOCKSTEP_API[^(]*?(\w+)\(", header, re.M))
    listing = installed.run("nm", table, "--defined-only", library, cwd=installed.libraries).stdout
    assert set(re.findall(r"^[0-9a-f]+ \w (\S+)", listing, re.M)) == declared


def test_the_example_builds_with_cmake(installed, tmp_path):
    installed.run("cmake", "-S", EXAMPLE, "-B", tmp_path, cwd=tmp_path)
    installed.run("cmake", "--build", tmp_path, cwd=tmp_path)
    for program in ("./circles", "./circles_static"):
        assert set(installed.run(program, cwd=tmp_path, env=UNSET).stdout.splitlines()) == CIRCLES


CPP_PROGRAM = """#include "twin.h"
#include <cmath>
#include <iostream>
#include <lockstep.h>
int main() {
    twin_complex a = {9, 0}, x[TWIN_SLOTS];
    twin_outcome outcome;
    twin_root roots[TWIN_SLOTS];
    twin_batch batch = {};
    batch.count = 1, batch.parameters = &a, batch.outcomes = &outcome;
    batch.roots = roots, batch.values = x;
    twin_solver *solver;
    if (twin_create(&solver, nullptr) || twin_solve(solver, &batch))
        return 1;
    std::cout << std::abs(x[0].re) << ' ' << std::abs(x[1].re) << ' ' << lockstep_version();
}"""


def check_cpp_project(installed, folder, env):
    """It has no C among its languages, and uses both a generated solver and the library."""
    (folder / "CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.20)
        project(user CXX)
        find_package(lockstep REQUIRED)
        lockstep_add_solver(twin SYSTEM twin.poly)
        add_executable(user user.cpp)
        target_link_libraries(user PRIVATE twin lockstep::lockstep)""")
    (folder / "twin.poly").write_text("variables x; parameters a; equation x^2 = a;")
    (folder / "user.cpp").write_text(CPP_PROGRAM)
    installed.run("cmake", "-S", ".", "-B", "build", cwd=folder, env=env)
    installed.run("cmake", "--build", "build", cwd=folder, env=env)
    assert installed.run("build/user", cwd=folder, env=env).stdout.split()[:2] == ["3", "3"]


def test_a_project_of_cpp_alone_gets_a_solver(installed, tmp_path):
    check_cpp_project(installed, tmp_path, UNSET)


@pytest.mark.parametrize(("wanted", "status"), [("0.1", 0), ("0.1.0", 0), ("0.2", 0), ("1.0", 1)])
def test_cmake_takes_this_release_for_an_earlier_one(installed, tmp_path, wanted, status):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(user NONE)\n"
        f"find_package(lockstep {wanted} REQUIRED)\n"
    )
    installed.run("cmake", "-S", ".", "-B", "build", cwd=tmp_path, status=status)


def test_every_part_has_one_version(installed):
    version = installed.run("pkg-config", "--modversion", "lockstep", cwd="/").stdout.strip()
    assert installed.run("lockstep", "--version", cwd="/").stdout == f"lockstep {version}\n"
    script = "import lockstep; print(lockstep.__version__)"
    assert installed.run(sys.executable, "-c", script, cwd="/").stdout == f"{version}\n"
    assert (installed.libraries / "liblockstep.so.0.1").resolve().name.endswith(version)


def test_the_example_links_statically_by_pkg_config(installed, tmp_path):
    flags = installed.run("pkg-config", "--static", "--cflags", "--libs", "lockstep", cwd=tmp_path)
    words = flags.stdout.replace("-llockstep", "-l:liblockstep.a").split()
    installed.run("cc", EXAMPLE / "circles.c", *words, cwd=tmp_path)
    assert set(installed.run("./a.out", cwd=tmp_path, env=UNSET).stdout.splitlines()) == CIRCLES


def test_the_header_is_strict_c_and_cpp(installed):
    header = installed.prefix / "include" / "lockstep.h"
    for compiler, language, standard in [("cc", "c", "c99"), ("c++", "c++", "c++11")]:
        flags = f"-std={standard} -Wall -Wextra -pedantic -Werror -fsyntax-only -x {language}"
        installed.run(compiler, *flags.split(), header, cwd="/")


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="no dpkg-dev")
def test_the_debian_package_runs(installed, tmp_path):
    installed.run(
        "cpack", "--config", PROGRAM.parent / "CPackConfig.cmake", cwd=tmp_path, env=UNSET
    )
    (package,) = tmp_path.glob("lockstep_*.deb")
    depends = installed.run("dpkg-deb", "-f", package, "Depends", cwd=tmp_path).stdout
    assert "libmpc3" in depends and "libgeos" in depends
    assert "mpi" not in depends and "gomp" not in depends
    installed.run("dpkg-deb", "-x", package, "root", cwd=tmp_path)
    assert "MIT License" in (tmp_path / "root/usr/share/doc/lockstep/copyright").read_text()
    plugin = "lockstep-mpi.so"
    assert (tmp_path / "root/usr/lib/lockstep" / plugin).exists() == (
        PROGRAM.parent / plugin
    ).exists()
    check_main_job(installed, tmp_path / "root/usr/bin/lockstep", tmp_path)


def make_environment(installed, folder, source):
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    installed.run(folder / "bin/python", "-m", "pip", "install", source, cwd=folder, env=UNSET)
    return folder


@pytest.mark.slow
def test_pip_installs_from_git(installed, tmp_path):
    environment = make_environment(installed, tmp_path / "env", f"git+file://{ROOT}")
    check_main_job(installed, environment / "bin/lockstep", tmp_path)


@pytest.fixture(scope="module")
def wheel_environment(installed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT]
    installed.run(*build, cwd=folder, env=UNSET, timeout=3600)
    (wheel,) = folder.glob("lockstep-*-py3-none-manylinux*.whl")
    return make_environment(installed, folder / "env", wheel)


@pytest.mark.slow
def test_the_wheel_works_in_a_bare_root(wheel_environment, tmp_path):
    root = BareRoot(tmp_path, wheel_environment)
    root.run("lockstep", "example", "textbook.csv", "-o", "task.csv")
    exports = ["--stl", "a.stl", "--report", "a.html"]
    done = root.run("lockstep", "synth", "fourbar", "task.csv", "--tasks", 500, *exports)
    assert ",none," in done.stdout and "no C compiler" in done.stderr
    assert (root.work / "a.stl").stat().st_size > 1000
    (root.work / "a.poly").write_text("variables x; equation x^3 = 2;", encoding="utf-16")
    rows = root.run("lockstep", "solve", "a.poly", "--certify").stdout.splitlines()
    assert [row["certified"] for row in csv.DictReader(rows)] == ["1"] * 3
    script = """import lockstep
designs = lockstep.System("fourbar").synth("task.csv", tasks=500, top=2)
print(designs.rows, len(designs[0].stl()) > 1000)"""
    assert root.run("python", "-c", script).stdout == "2 True\n"


@pytest.mark.slow
def test_the_wheel_has_its_licence_and_cmake_finds_it(installed, wheel_environment, tmp_path):
    (metadata,) = wheel_environment.rglob("lockstep-*.dist-info")
    assert "License-Expression: MIT" in (metadata / "METADATA").read_text()
    assert (metadata / "licenses" / "LICENSE").exists()
    active = {"CMAKE_PREFIX_PATH": "", "PATH": f"{wheel_environment}/bin:{os.environ['PATH']}"}
    check_cpp_project(installed, tmp_path, UNSET | active)
    assert (
        str(wheel_environment) in installed.run("ldd", "build/user", cwd=tmp_path, env=UNSET).stdout
    )
