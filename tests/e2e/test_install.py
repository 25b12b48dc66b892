"""The installed program and libraries, the Debian package and the wheel, away from the checkout."""

import re
import shutil
import subprocess
import sys

import pytest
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
    installed.run("dpkg-deb", "-x", package, "root", cwd=tmp_path)
    assert "MIT License" in (tmp_path / "root/usr/share/doc/lockstep/copyright").read_text()
    check_main_job(installed, tmp_path / "root/usr/bin/lockstep", tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_pip_installs_the_package_and_the_command(installed, tmp_path, route):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    python = tmp_path / "env/bin/python"
    source = f"git+file://{ROOT}"
    if route == "wheel":
        installed.run(python, "-m", "pip", "wheel", "--no-deps", ROOT, cwd=tmp_path, env=UNSET)
        (source,) = tmp_path.glob("lockstep-*-py3-none-linux_*.whl")
    installed.run(python, "-m", "pip", "install", source, cwd=tmp_path, env=UNSET)
    check_main_job(installed, python.with_name("lockstep"), tmp_path)
    (metadata,) = (tmp_path / "env").rglob("lockstep-*.dist-info")
    assert "License-Expression: MIT" in (metadata / "METADATA").read_text()
    assert (metadata / "licenses" / "LICENSE").exists()
    script = "import lockstep; print(lockstep.System('fourbar').synth('task.csv', top=2).rows)"
    assert installed.run(python, "-c", script, cwd=tmp_path, env=UNSET).stdout == "2\n"
    # Both take GEOS from the wheel, and not from the system.
    script = "import lockstep; lockstep.System('fourbar').synth('task.csv', tasks=99)[0].stl()"
    export = ["synth", "fourbar", "task.csv", "--tasks", 99, "--stl", "a.stl"]
    for command in [python, "-c", script], [python.with_name("lockstep"), *export]:
        log = installed.run(*command, cwd=tmp_path, env={**UNSET, "LD_DEBUG": "files"}).stderr
        opened = re.findall(r"calling init: (.*geos.*)", log)
        assert len(opened) == 2 and all("lockstep_native" in path for path in opened)
