"""The tree keeps the structure that docs/architecture.md describes."""

import re
import shutil
import subprocess
from collections import defaultdict

import pytest
from conftest import ROOT

# A folder may include only itself and those before it.
LAYERS = """
    support grammar
    compiler/algebra compiler/codegen compiler/front compiler/homotopy compiler/count
    compiler/linkage compiler/topology
    runtime/numeric runtime/device
    runtime/kernels/lane runtime/kernels/track runtime/kernels/linkage runtime/kernels/design
    runtime/kernels/certify
    runtime/track runtime/polyhedral runtime/adaptive runtime/start runtime/job
    runtime/certify runtime/solve runtime/synth runtime/export runtime/analyze
    runtime/design runtime/ahead runtime/api
""".split()
PUBLIC = ROOT / "runtime/include/lockstep.h"
# Generated solvers define stand-ins for these two types of the library, to compile its rounds.
STAND_INS = {"kernel", "stream"}


def sources(*folders):
    """The C of each file in these folders, without its comments."""
    paths = [p for folder in folders for p in sorted((ROOT / folder).rglob("*.[chly]"))]
    assert paths
    return {
        str(path.relative_to(ROOT)): re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.S)
        for path in paths
        if path != PUBLIC
    }


def includes(code):
    return re.findall(r'^\s*#\s*include "(.+/.+)"', code, flags=re.M)


def layer_of(path):
    places = [k for k, layer in enumerate(LAYERS) if path.startswith(layer + "/")]
    assert places, f"{path} is in no layer"
    return places[0]


def test_folders_include_one_way():
    upward = [
        (path, included)
        for path, code in sources("support", "grammar", "compiler", "runtime").items()
        for included in includes(code)
        if layer_of(included) > layer_of(path)
    ]
    assert not upward


def test_the_command_uses_only_the_public_header():
    inner = [
        (path, included)
        for path, code in sources("cli").items()
        for included in includes(code)
        if not included.startswith("cli/")
    ]
    assert not inner


def test_the_manual_lists_the_folders_in_order():
    manual = (ROOT / "docs/architecture.md").read_text()
    rows = re.findall(r"^\| `([\w/]+)/` \|", manual, flags=re.M)
    assert rows[: len(LAYERS)] == LAYERS


def type_names(code):
    tagged = re.findall(r"\b(?:struct|union|enum) (?:ALIGNED\(\d+\) )?(\w+) \{", code)
    closed = re.findall(r"^\} (\w+);", code, flags=re.M)
    plain = re.findall(
        r"^typedef (?!struct \w+ \w+;)[\w *]+?(\w+)(?:;|\(| __attr)", code, flags=re.M
    )
    return {*tagged, *closed, *plain} - {"ALIGNED"}


def test_no_type_name_means_two_things():
    homes = defaultdict(set)
    for path, code in sources("support", "grammar", "compiler", "runtime", "cli").items():
        for name in type_names(code) - (STAND_INS if "/templates/" in path else set()):
            # A type has one definition for the CPU and one for CUDA, in files named so.
            homes[name].add(re.sub(r"_(cpu|cuda)\.h$", "", path))
    assert {"homotopy", "path_status", "stream", "kernel_function"} <= homes.keys()
    assert not {name: paths for name, paths in homes.items() if len(paths) > 1}


def test_the_runtime_builds_no_graphs():
    algebra = "graph.h derive.h polynomial.h denominators.h".split()
    headers = [f"algebra/{name}" for name in algebra] + ["codegen/schedule.h"]
    declared = " ".join((ROOT / "compiler" / header).read_text() for header in headers)
    builders = set(re.findall(r"^\w[\w ]*[ *](\w+)\(", declared, flags=re.M))
    builders |= {"program_build", "program_build_in_order"}
    builders -= {"graph_reach"}  # which only reads
    assert {"graph_create", "graph_import", "derive_jacobian", "schedule"} <= builders
    calls = [
        (path, name)
        for path, code in sources("runtime").items()
        for name in builders & set(re.findall(r"\b(\w+)\(", re.sub("#pragma.*", "", code)))
    ]
    assert not calls


def test_public_calls_are_defined_in_the_api_folder():
    public = set(re.findall(r"LOCKSTEP_API[^;(]*?(\w+)\(", PUBLIC.read_text())) - {"__attribute__"}
    defined = {
        name
        for code in sources("runtime/api").values()
        for name in re.findall(r"^\w[\w ]*[ *](lockstep_\w+)\(", code, flags=re.M)
    }
    assert "lockstep_solve" in public and defined == public


@pytest.mark.skipif(not shutil.which("nvcc"), reason="no nvcc")
def test_the_host_and_a_gpu_give_shared_structures_the_same_size(tmp_path):
    files = sources("runtime/kernels")

    def has_lanes(path):
        inner = [name for name in includes(files[path]) if name in files]
        return "lane_" in path or path.endswith("/lane.h") or any(map(has_lanes, inner))

    shared = [
        path
        for path, code in files.items()
        if "typedef struct" in code and "DEVICE " not in code and not has_lanes(path)
    ]
    names = [name for path in shared for name in re.findall(r"typedef struct (\w+) {", files[path])]
    assert {"track_arguments", "packed_corner"} <= set(names)
    lines = [f'#include "{path}"' for path in shared] + ["#include <stdio.h>", "int main(void) {"]
    lines += [f'printf("{name} %zu\\n", sizeof({name}));' for name in names] + ["}"]
    sizes = []
    for compiler, source in ("cc", "sizes.c"), ("nvcc", "sizes.cu"):
        (tmp_path / source).write_text("\n".join(lines))
        subprocess.run([compiler, f"-I{ROOT}", source, "-o", "sizes"], cwd=tmp_path, check=True)
        sizes.append(subprocess.check_output([tmp_path / "sizes"], text=True).splitlines())
    assert sizes[0] == sizes[1]
