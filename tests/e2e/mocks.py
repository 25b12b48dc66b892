"""Builds the stand-ins of tests/faults for hardware that this machine may lack."""

import subprocess

from conftest import ROOT


def build_mock(name, library, *options):
    source = ROOT / "tests" / "faults" / f"{name}.c"
    library.parent.mkdir(parents=True, exist_ok=True)
    command = ["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", source, "-o", library, "-ldl"]
    subprocess.run([*command, *options], check=True)
    return library


def emulated_gpu(folder):
    """The environment of a machine that has the GPU of emulated_gpu.c, and its compiler."""
    driver = build_mock("emulated_gpu", folder / "driver" / "libcuda.so.1")
    (folder / "libnvrtc.so.12").symlink_to(driver)
    places = {"LOCKSTEP_NVRTC": folder, "GPU_CUBINS": folder, "LOCKSTEP_CACHE": folder / "cache"}
    return {"LD_LIBRARY_PATH": driver.parent, "LOCKSTEP_TEAM": 1, **places}
