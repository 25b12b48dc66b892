"""Every shipped problem compiles for an H100. That needs NVRTC, but no GPU."""

import os
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import ROOT
from known_linkages import LARGE

# A placed linkage has no unknowns, and so no kernels.
NAMES = sorted(
    path.stem
    for path in (ROOT / "problems").glob("*.poly")
    if re.search(r"^task |variables ", path.read_text(), re.M)
)


@pytest.fixture
def kernels(lockstep, nvrtc):
    """Compiles a problem's kernels, and returns their names."""

    def compile(name, *options):
        report = lockstep("check", name, "--arch", "sm_90", *options, timeout=1800).stdout
        return re.findall(r"^  (.*): [1-9]\d* registers", report, re.M)

    return compile


def test_every_tracking_kernel_compiles(kernels):
    with ThreadPoolExecutor(min(os.cpu_count(), 8)) as pool:
        found = dict(zip(NAMES, pool.map(lambda n: kernels(n, "--quick"), NAMES), strict=True))
    assert found == {name: ["track"] for name in NAMES}


# One linkage is judged in closed form, one is traced and has a slider, and one is only solved.
ALWAYS = ("fourbar", "slider-crank-function", "spherical-dyad")
# This compiles after a search for start roots. test_large_problems.py has those that take long.
SEARCHED = [name for name in NAMES if name not in (*LARGE, "rrr")]


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[] if n in ALWAYS else [pytest.mark.slow]) for n in SEARCHED]
)
def test_all_kernels_compile(kernels, name):
    synthesis = "\nlinkage {" in (ROOT / "problems" / f"{name}.poly").read_text()
    wanted = {
        "fixed_step",
        "track",
        "polish",
        "assemble",
        *(["defect_analysis"] if synthesis else []),
    }
    assert wanted <= set(kernels(name))
