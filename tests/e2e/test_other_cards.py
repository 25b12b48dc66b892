"""Old, busy, small and display GPUs, and machines with only a driver, all on mock drivers."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT
from mocks import build_mock, emulated_gpu

# This takes the GPU if there is one, however small the job.
SOLVE = ["solve", "circle.poly", "--set", "r=5,k=12", "--disable", "interpreter,compiler"]
SWEEP = ["solve", "circle.poly", "--grid", "r=5:6:40,k=1:2:50"]


@pytest.fixture(autouse=True)
def circle(lockstep):
    text = "variables x, y; parameters r, k; equation x^2 + y^2 = r^2; equation x*y = k;"
    lockstep.write("circle.poly", text)


@pytest.fixture(scope="module")
def card(tmp_path_factory):
    return emulated_gpu(tmp_path_factory.mktemp("card"))


@pytest.fixture(scope="module")
def nvrtc12():
    """The folder of NVIDIA's wheel, which requirements-dev.txt installs."""
    for folder in map(Path, sys.path):
        if (folder / "nvidia/cuda_nvrtc/lib/libnvrtc.so.12").exists():
            return folder / "nvidia/cuda_nvrtc/lib"
    pytest.skip("no wheel of NVRTC 12")


def solve(lockstep, env):
    """Returns the device that found the circle's roots, and what was said."""
    result = lockstep(*SOLVE, env=env, summary=True)
    assert sorted(float(row["x_re"]) for row in result.rows) == pytest.approx([-4, -3, 3, 4])
    return result.summary["device"], result.stderr


def launches(lockstep, job, env):
    """The output, and each launch as (kernel, arithmetic, blocks, threads, first item)."""
    log = lockstep.write("log", "")
    data = lockstep(*job, "--device", "gpu", "--strict", env={**env, "GPU_LOG": log}).data
    lines = map(str.split, log.read_text().splitlines())
    return data, [(name, kind, *map(int, numbers)) for name, kind, *numbers in lines]


def test_a_free_card_is_used(lockstep, card):
    assert solve(lockstep, card)[0] == "gpu"


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"GPU_RETAIN_ERROR": 46}, "Emulated GPU is busy"),
        ({"GPU_RETAIN_ERROR": 2}, "Emulated GPU is full"),
        ({"GPU_RETAIN_ERROR": 214}, "Emulated GPU does not start"),
        ({"GPU_FREE_MIB": 20, "GPU_QUOTA_MIB": 0}, "it has 20 MiB of memory free"),
        ({"GPU_QUOTA_MIB": 0}, "gives no memory"),
        ({"GPU_SM": 35}, "sm_35 is too old"),
        ({"GPU_DRIVER": 11080}, "driver is too old"),
    ],
)
def test_an_unfit_card_gives_way_with_the_reason(lockstep, card, fault, reason):
    device, said = solve(lockstep, card | fault)
    assert device == "cpu" and said.count(reason) == 1
    lockstep(*SOLVE, "--device", "gpu", env=card | fault, status=1)


def test_every_multiprocessor_works_however_small_the_cache(lockstep, card):
    small = {"GPU_MULTIPROCESSORS": 82, "GPU_STACK": 4000}
    tracked = [x for x in launches(lockstep, SWEEP, card | small)[1] if x[0] == "track_entry"]
    assert max(blocks * threads for _, _, blocks, threads, _ in tracked) == 82 * 32


@pytest.mark.parametrize(
    "job",
    [SWEEP, ["synth", "fourbar", ROOT / "problems/textbook.csv", "--tasks", 700]],
    ids=["solve", "synth"],
)
def test_a_watchdog_slices_launches_and_changes_no_result(lockstep, card, job):
    geforce = card | {"GPU_SLOWNESS": 64}
    expected, whole = launches(lockstep, job, geforce)
    data, sliced = launches(lockstep, job, geforce | {"GPU_WATCHDOG": 1})
    assert data == expected
    assert not any(first for *_, first in whole)
    assert {"track_entry", "polish_entry"} <= {name for name, *_, first in sliced if first}
    # Each begins with a warp for each of the two multiprocessors, or four in single precision.
    for _, arithmetic, blocks, threads, first in sliced:
        assert first or blocks * threads <= (256 if arithmetic == "single" else 128)
    listed = lockstep("list", "--devices", env=geforce | {"GPU_WATCHDOG": 1}).stdout
    assert "FP64 at 1/64 of FP32, a display's watchdog" in listed


def test_the_host_takes_the_longest_paths_from_a_display_s_card(lockstep, card):
    lockstep.write("wide.poly", "variables x; parameters a, b; equation a*x^2 + x = b;")
    job = ["solve", "wide.poly", "--grid", "a=1e-40:2e-40:20,b=1:2:10", "--threads", 1]
    expected, whole = launches(lockstep, job, card)
    data, sliced = launches(lockstep, job, card | {"GPU_WATCHDOG": 1})
    assert data == expected
    assert ("track_entry", "wide") in {x[:2] for x in whole} - {x[:2] for x in sliced}


@pytest.mark.parametrize(
    ("name", "architecture", "options"),
    [
        ("circle.poly", "sm_52", []),
        pytest.param("fourbar", "sm_52", [], marks=pytest.mark.slow),
        pytest.param("ninepoint", "sm_61", ["--quick"], marks=pytest.mark.slow),
    ],
)
def test_kernels_compile_for_maxwell_and_pascal(lockstep, nvrtc12, name, architecture, options):
    env = {"LOCKSTEP_NVRTC": nvrtc12}
    report = lockstep("check", name, "--arch", architecture, *options, env=env).stdout
    assert re.search(r"^  track: [1-9]\d* registers", report, re.M)
    assert " 0 registers" not in report


REAL_JOBS = {
    "fourbar": ["synth", "fourbar", ROOT / "problems/textbook.csv", "--tasks", 300000],
    "ninepoint": ["synth", "ninepoint", ROOT / "problems/ninepoint.csv", "--tasks", 100],
}


@pytest.mark.parametrize("job", ["fourbar", pytest.param("ninepoint", marks=pytest.mark.slow)])
def test_a_real_gpu_gives_the_same_in_slices(lockstep, has_gpu, job):
    if not has_gpu:
        pytest.skip("no GPU")
    link = ["-Wl,--no-as-needed", "-l:libcuda.so.1"]
    link += [f"-L{x}" for x in os.environ.get("LD_LIBRARY_PATH", "").split(":") if x]
    display = {"LD_PRELOAD": build_mock("display_card", lockstep.folder / "display.so", *link)}
    command = [*REAL_JOBS[job], "--device", "gpu", "--list", "physical"]
    sliced = lockstep(
        *command, env=display | {"ASAN_OPTIONS": "verify_asan_link_order=0:protect_shadow_gap=0"}
    )
    assert re.search(r"display: [1-9]\d+ launches", sliced.stderr)
    assert sliced.data == lockstep(*command).data


def test_a_real_gpu_runs_the_source_for_old_cards(lockstep, has_gpu):
    if not has_gpu:
        pytest.skip("no GPU")
    command = [*REAL_JOBS["fourbar"], "--device", "gpu", "--list", "physical"]
    expected = lockstep(*command, summary=True).summary
    test = b"__CUDA_ARCH__ < 700"
    assert test in lockstep.program.read_bytes()
    older = lockstep.program.read_bytes().replace(test, b"__CUDA_ARCH__ > 000")
    lockstep.program = lockstep.write("older", older)
    lockstep.program.chmod(0o755)
    found = lockstep(*command, summary=True).summary
    for key in "complete_instances", "roots", "physical", "effective":
        assert found[key] == expected[key]


def test_registers_are_not_reported_for_an_unknown_architecture(lockstep, nvrtc12):
    arguments = ["check", "circle.poly", "--quick", "--arch", "sm_130"]
    result = lockstep(*arguments, env={"LOCKSTEP_NVRTC": nvrtc12}, status=2)
    assert "has no architecture sm_130" in result.stderr and "registers" not in result.stdout


@pytest.mark.parametrize(
    ("alias", "advised"),
    [
        ("pci:v000010DEd00002204sv000010DEsd00001454bc03sc00i00", True),
        ("pci:v000010DEd00001AEFsv000010DEsd00001454bc04sc03i00", False),  # its sound
        ("pci:v00008086d00009A49sv000010DEsd00001454bc03sc00i00", False),
    ],
)
def test_a_driver_is_advised_only_for_a_card(lockstep, alias, advised):
    (lockstep.folder / "pci/0").mkdir(parents=True)
    lockstep.write("pci/0/modalias", alias + "\n")
    env = {"LD_PRELOAD": build_mock("cards", lockstep.folder / "cards.so"), "PCI_DEVICES": "pci"}
    env["ASAN_OPTIONS"] = "verify_asan_link_order=0"
    device, said = solve(lockstep, env)
    assert device == "cpu" and ("GPU" in said) == ("install version 525" in said) == advised
    assert ("525" in lockstep("list", "--devices", env=env).stdout) == advised


@pytest.fixture
def only_a_driver(lockstep, card):
    """A Pascal card, which a toolkit of CUDA 13 does not serve, and an empty home."""
    unset = [
        "LOCKSTEP_NVRTC",
        "LOCKSTEP_NVRTC_PATH",
        "XDG_DATA_HOME",
        "CONDA_PREFIX",
        "VIRTUAL_ENV",
    ]
    env = card | dict.fromkeys(unset, "") | {"GPU_SM": 61, "HOME": lockstep.folder / "my home"}
    if "unusable gpu" not in lockstep("list", "--devices", env=env).stdout:
        pytest.skip("this machine has NVRTC 12")
    return env


@pytest.mark.parametrize(
    ("variable", "place"),
    [
        ("CONDA_PREFIX", "lib"),
        ("CONDA_PREFIX", "lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib"),
        ("VIRTUAL_ENV", "lib/python3.10/site-packages/nvidia/cuda_nvrtc/lib"),
        ("HOME", ".local/lib/python3.11/site-packages/nvidia/cuda_nvrtc/lib"),
    ],
)
def test_nvrtc_is_found_where_conda_and_pip_put_it(lockstep, only_a_driver, variable, place):
    build_mock("emulated_gpu", lockstep.folder / "prefix" / place / "libnvrtc.so.12")
    assert solve(lockstep, only_a_driver | {variable: lockstep.folder / "prefix"})[0] == "gpu"


@pytest.fixture
def offline_pip(lockstep, only_a_driver):
    """Lets the real pip find just one wheel: NVIDIA's name and layout, around the mock."""
    wheel = lockstep.folder / "wheel"
    build_mock("emulated_gpu", wheel / "nvidia/cuda_nvrtc/lib/libnvrtc.so.12")
    about = wheel / "nvidia_cuda_nvrtc_cu12-12.0.dist-info"
    about.mkdir()
    name = "Metadata-Version: 2.1\nName: nvidia-cuda-nvrtc-cu12\nVersion: 12.0\n"
    (about / "METADATA").write_text(name)
    (about / "WHEEL").write_text("Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
    (about / "RECORD").touch()
    archive = Path(shutil.make_archive(wheel, "zip", wheel))
    archive.rename(wheel / "nvidia_cuda_nvrtc_cu12-12.0-py3-none-any.whl")
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    env = only_a_driver | {"PIP_NO_INDEX": 1, "PIP_FIND_LINKS": wheel, "PATH": path}
    return lockstep.environment | {name: str(value) for name, value in env.items()}


def test_the_command_in_the_message_gives_the_card(lockstep, offline_pip):
    device, said = solve(lockstep, offline_pip)
    assert device == "cpu"
    subprocess.run(re.search("pip install .*", said)[0], shell=True, env=offline_pip, check=True)
    assert solve(lockstep, offline_pip)[0] == "gpu"


def test_the_set_up_gives_the_card(lockstep, offline_pip):
    """`./run build` in a folder that has the program already, with nothing to install or build."""
    for folder in "build", "tools":
        (lockstep.folder / folder).mkdir()
    (lockstep.folder / "build/lockstep").symlink_to(lockstep.program)
    for tool, answer in ("cmake", ""), ("dpkg-query", "installed"):
        lockstep.write(f"tools/{tool}", f"#!/bin/sh\nprintf '{answer}'\n").chmod(0o755)
    env = offline_pip | {"PATH": f"{lockstep.folder}/tools:{offline_pip['PATH']}"}
    script = shutil.copy(ROOT / "run", lockstep.folder)
    for installs in True, False:
        said = subprocess.run([script, "build"], env=env, capture_output=True, text=True).stderr
        assert "\ngpu 0: Emulated GPU" in said and ("Installing NVIDIA" in said) == installs
    assert solve(lockstep, offline_pip)[0] == "gpu"
