"""The library inside a program that sets a locale, runs short of threads, or forks."""

import os
import resource
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT
from mocks import emulated_gpu


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    link = [f"-L{PROGRAM.parent}", f"-Wl,-rpath,{PROGRAM.parent}", "-llockstep", "-ldl"]
    build = ["cc", "-D_GNU_SOURCE", f"-I{ROOT}/runtime/include", ROOT / "tests/faults/host.c"]
    subprocess.run([*build, *link, "-o", folder / "host"], check=True)

    def run(mode, **env):
        settings = {"CUDA_VISIBLE_DEVICES": "", "LOCKSTEP_CACHE": folder / "cache", **env}
        environment = os.environ | {name: str(value) for name, value in settings.items()}
        done = subprocess.run(
            [folder / "host", mode], env=environment, capture_output=True, timeout=300
        )
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout, done.stderr.decode()

    return run


@pytest.fixture(scope="module")
def plain(host):
    return host("plain")[0]


def test_a_turkish_locale_changes_nothing(host, plain, tmp_path):
    """It has a decimal comma, letters beyond ASCII, and an I that is not the capital of i."""
    if not Path("/usr/share/i18n/locales/tr_TR").exists():
        pytest.skip("no sources of locales")
    subprocess.run(["localedef", "-i", "tr_TR", "-f", "ISO-8859-9", tmp_path / "tr"], check=True)
    output, said = host("locale", LOCPATH=tmp_path, LC_ALL="tr", LOCKSTEP_CACHE=tmp_path / "cache")
    assert "a half is 0,5" in said
    assert output == plain


@pytest.mark.parametrize("mode", ["starved", "scarce"])
def test_threads_that_do_not_start_change_nothing(host, plain, mode):
    output, said = host(mode)
    assert "refused a thread" in said
    assert output == plain


def test_a_forked_child_solves(host, plain):
    assert host("fork")[0] == plain


def test_a_forked_child_leaves_its_parent_s_card_for_the_cpu(host, tmp_path):
    parent, child = host("fork", **emulated_gpu(tmp_path))[1].split("forked\n")
    assert "on the gpu" in parent and "on the cpu" not in parent
    assert "on the gpu" not in child and child.count("solved on the cpu") == 4
    assert child.count("forked from one that did") == 2


def test_the_command_runs_with_no_room_for_a_thread(lockstep):
    """Each thread's stack would be as large as the limit on stacks, which no machine can map."""
    if resource.getrlimit(resource.RLIMIT_STACK)[1] != resource.RLIM_INFINITY:
        pytest.skip("the limit on stacks cannot be raised")
    lockstep.write("cubic.poly", "variables x; parameters a; equation x^3 = a;")
    job = ["solve", "cubic.poly", "--grid", "a=1:2:20000", "--threads", 3, "--device", "cpu"]
    limited = ["sh", "-c", f'ulimit -s {1 << 37} && exec "$@"', "sh", *lockstep.command(*job)]
    done = subprocess.run(
        limited, cwd=lockstep.folder, env=lockstep.environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout == lockstep(*job).data
