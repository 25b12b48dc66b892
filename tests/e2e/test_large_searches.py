"""Searches that stop by statistics, estimates, and start roots in the binary form."""

import hashlib
import re
import signal
import struct

import numpy as np
import pytest
from test_long_runs import EAGER, interrupt, mpirun, output
from test_start import block, ring

MONODROMY = ["--method", "monodromy", "--disable", "exact-count"]
QUICK = ["--method", "monodromy", "--disable", "exact-count,compiler", "--threads", 1]
HEAD_BYTES = 320


def coupled(unknowns, degree, more=""):
    """No root is at infinity, so there are degree^unknowns. An odd degree has x -> -x too."""
    last = "c[i]" if degree % 2 == 0 else f"c[i]*x[i]^{degree - 1}*x[mod(i+2, {unknowns})]/9"
    return f"""variables x[0..{unknowns - 1}]; parameters a[0..{unknowns - 1}],
    b[0..{unknowns - 1}], c[0..{unknowns - 1}]; {more}
    for i in 0..{unknowns - 1} {{ equation x[i]^{degree} + a[i]*x[mod(i+1, {unknowns})]
      + b[i]*x[mod(i+3, {unknowns})] = {last}; }}"""


LARGE = coupled(7, 4)  # 16384 roots


def checksum(data):
    _, unknowns, parameters, _ = struct.unpack_from("<4I", data, 16)
    first, page = HEAD_BYTES + 16 * parameters, 16 * unknowns * 8192
    pages = [hashlib.sha256(data[k : k + page]).digest() for k in range(first, len(data), page)]
    return hashlib.sha256(data[:first] + b"".join(pages)).digest()


def binary(parameters, roots, version=1):
    """The layout of docs/files.md."""
    data = b"\x89lockstep start\n" + struct.pack(
        "<4I", version, roots.shape[1], len(parameters), len(roots)
    )
    data = data.ljust(HEAD_BYTES, b"\0") + np.r_[parameters, roots.ravel()].astype("<c16").tobytes()
    return data + checksum(data)


def contents(data):
    assert checksum(data[:-32]) == data[-32:]
    _, unknowns, parameters, _ = struct.unpack_from("<4I", data, 16)
    numbers = np.frombuffer(data[HEAD_BYTES:-32], "<c16")
    return numbers[:parameters], numbers[parameters:].reshape(-1, unknowns)


def cold(lockstep, name):
    """A cache without start roots. It keeps its compiled kernels from one run to the next."""
    folder = lockstep.folder / name
    folder.mkdir(mode=0o700, exist_ok=True)
    for entry in folder.glob("*.start"):
        entry.unlink()
    return {"LOCKSTEP_CACHE": str(folder)}


def distinct(roots):
    return len(np.unique(roots.round(6) + 0, axis=0))


# ---- The search ----


def test_a_large_search_finds_every_root_and_says_what_it_rests_on(lockstep, device):
    command = ["start", lockstep.write("a.poly", LARGE), *MONODROMY, "--device", device]
    result = lockstep(*command, "--binary", summary=True, env=cold(lockstep, "cache"))
    given, x = contents(result.data)
    a, b, c = given.reshape(3, 7)
    assert np.abs(x**4 + a * np.roll(x, -1, 1) + b * np.roll(x, -3, 1) - c).max() < 1e-12
    assert distinct(x) == result.summary["roots"] == 4**7
    estimate = dict(roots=4**7, least=4**7, most=4**7, sampled=True, missing_share=0)
    assert result.summary["estimate"] == estimate
    assert re.search(r"estimated at \d+ \(95% .*; finding them should take about", result.stderr)
    assert "which is no proof" in result.stderr and "warning" not in result.stderr

    (entry,) = (lockstep.folder / "cache").glob("*.start")
    assert entry.read_bytes() == result.data
    again = lockstep(*command, env={"LOCKSTEP_CACHE": entry.parent})
    assert "from the cache" in again.stderr
    assert np.array_equal([list(root.values()) for root in block(again)[1]], x)


def test_a_large_search_keeps_whole_orbits_and_leaves_out_what_is_excluded(lockstep):
    more = "symmetry x[i] -> -x[i] for i in 0..8; exclude x[0] = 0;"
    path = lockstep.write("a.poly", coupled(9, 3, more))
    result = lockstep("start", path, *MONODROMY, "--binary", summary=True)
    x = contents(result.data)[1]
    assert distinct(np.r_[x, -x]) == len(x) == 3**9 - 1 == 2 * result.summary["orbits"]
    assert result.summary["estimate"]["sampled"] and "warning" not in result.stderr


def test_an_exclusion_may_cut_the_orbits_of_a_large_search(lockstep):
    """The symmetry takes y = 1 to y = I, which it takes to an excluded root."""
    more = "variables y; equation y^4 = 1; symmetry y -> I*y; exclude y = -1 or y = -I;"
    result = lockstep(
        "start", lockstep.write("a.poly", coupled(7, 4, more)), *MONODROMY, "--binary"
    )
    x = contents(result.data)[1]
    assert distinct(x) == len(x) == 2 * 4**7


@pytest.mark.parametrize("expected", [4**7, 4**7 + 6])
def test_a_large_search_heeds_a_declared_count(lockstep, expected):
    path = lockstep.write("a.poly", LARGE)
    result = lockstep("start", path, *MONODROMY, "--expect", expected, "--binary", summary=True)
    assert (result.summary["roots"], result.summary["estimate"]["roots"]) == (4**7, expected)
    assert ("fewer than" if expected > 4**7 else "at the expected count") in result.stderr


def test_roots_beyond_double_precision_are_found_and_certified(lockstep):
    """The last two equations give z = x[0], with a condition number of 1/w."""
    more = (
        "variables y, z; let w = (x[1] - x[2])^5; equation y + z = 1, y + (1 + w)*z = 1 + w*x[0];"
    )
    path = lockstep.write("a.poly", coupled(7, 4, more))
    result = lockstep("start", path, *MONODROMY, "--binary", "--certify", summary=True)
    x = contents(result.data)[1]
    assert "beyond double precision" in result.stderr
    assert result.summary["certified"] == len(x) == 4**7
    assert x[:, 8] == pytest.approx(x[:, 0], rel=1e-8)


def test_roots_on_components_that_no_loop_joins_are_reported(lockstep):
    """Each choice of factors is a component, of which first roots meet only some."""
    more = "variables y[0..5]; parameters d[0..5]; "
    more += "equation (y[i] - d[i]) * (y[i] - y[mod(i + 1, 6)]/2 - 1) for i in 0..5;"
    path = lockstep.write("a.poly", coupled(5, 4, more))
    result = lockstep("start", path, *MONODROMY, "--binary", "-o", "found", summary=True)
    assert 8192 < result.summary["roots"] < 4**5 * 2**6
    assert re.search("warning: .*(other components|sets that monodromy's loops)", result.stderr)
    values = ",".join(f"{name}[{i}]={1 + i / 7}" for name in "abc" for i in range(5))
    values += "".join(f",d[{i}]={i + 3}" for i in range(6))
    solved = lockstep("solve", path, "--start", "found", "--set", values, "--counts", "--rounds", 1)
    assert "the start roots are incomplete" in solved.stderr and "0 complete" in solved.stderr


def with_far_roots(size):
    """A quarter of the 4^7 roots have x[0] near -1/size, where the usual loops do not lead."""
    return f"""variables x[0..6]; parameters a[0..6], b[0..6], c[0..6];
    equation {size}*x[0]^4 + x[0]^3 + x[0]^2 + x[0] + a[0]*x[1] + b[0]*x[3] = c[0];
    equation x[i]^4 + a[i]*x[mod(i+1, 7)] + b[i]*x[mod(i+3, 7)] = c[i] for i in 1..6;"""


@pytest.mark.parametrize("size", [1e-3, 1e-14])
def test_roots_that_a_small_coefficient_sets_apart_are_found(lockstep, size):
    result = lockstep("start", lockstep.write("a.poly", with_far_roots(size)), "--binary")
    x = contents(result.data)[1]
    assert len(x) == 4**7 and np.sum(np.abs(x[:, 0] * size + 1) < 0.1) == 4**6
    assert "no proof" not in result.stderr and "warning" not in result.stderr


def test_monodromy_alone_meets_such_roots_in_its_second_draw(lockstep):
    path = lockstep.write("a.poly", with_far_roots(1e-3))
    result = lockstep("start", path, *MONODROMY, "--binary", summary=True)
    assert result.summary["roots"] == 4**7 or "may well be missing" in result.stderr


def test_roots_that_reach_an_upper_bound_are_all(lockstep):
    result = lockstep("start", lockstep.write("a.poly", LARGE), "--binary", summary=True)
    assert result.summary["roots"] == 4**7
    assert re.search(r"by monodromy \(\d+ paths\).*; they reach an upper bound", result.stderr)


@pytest.mark.slow
@pytest.mark.parametrize(("unknowns", "degree"), [(9, 3), (14, 2)])
def test_a_large_search_finds_roots_beyond_distant_branch_points(lockstep, unknowns, degree):
    """Loops near the base point do not mix these roots, so no upper limit is claimed at first."""
    path = lockstep.write("a.poly", ring(unknowns, degree))
    result = lockstep("start", path, *MONODROMY, "--binary", summary=True, env=cold(lockstep, "c"))
    assert result.summary["roots"] == degree**unknowns
    assert "or more; finding them should take at least" in result.stderr


def test_a_large_search_resumes_is_shared_and_saves_little(lockstep, inject):
    command = ["start", lockstep.write("a.poly", LARGE), *MONODROMY, "--binary"]
    plain = lockstep(*command, "--threads", 1, summary=True, env=cold(lockstep, "cache"))
    journal, sizes = lockstep.folder / "out.checkpoint" / "lockstep.batches", []
    while len(sizes) < 40:
        faults = inject(SIGNAL_AT_SAVE=f"8:{int(signal.SIGKILL)}", **cold(lockstep, "cache"))
        result = lockstep(*command, *EAGER, "--resume", "--threads", 2, env=faults, status=None)
        if result.status == 0:
            break
        sizes.append(journal.stat().st_size)
    assert "Resuming" in result.stderr and "begins again" not in result.stderr
    assert output(lockstep) == plain.data
    # The graph's batches hold a dozen ends for each of the roots that it hands on.
    assert sizes[-1] < 8 * len(plain.data) < plain.summary["monodromy"]["paths"] * 7 * 16 / 3

    done = mpirun(lockstep, 2, *command, "-o", "out", env=cold(lockstep, "cache"))
    assert done.returncode == 0 and output(lockstep) == plain.data


def test_ranks_share_the_paths_of_one_large_instance(lockstep, inject):
    values = ",".join(f"{name}[{i}]={1 + i / 7}" for name in "abc" for i in range(7))
    command = ["solve", lockstep.write("a.poly", LARGE), *MONODROMY, "--set", values]
    plain = lockstep(*command, summary=True)
    assert (plain.summary["roots"], plain.summary["complete_instances"]) == (4**7, 1)
    done = mpirun(lockstep, 3, *command, "-o", "out")
    assert done.returncode == 0 and output(lockstep) == plain.data

    # The ends that the ranks exchange are in the checkpoint, so a lone process can take them up.
    (lockstep.folder / "out").unlink()
    faults = inject(SIGNAL_AT_SAVE=f"3:{int(signal.SIGKILL)}")
    faults["OMPI_MCA_mca_base_env_list"] = f"LD_PRELOAD={faults.pop('LD_PRELOAD')}"
    mpirun(lockstep, 2, *command, *EAGER, env=faults)
    assert (lockstep.folder / "out.checkpoint" / "lockstep.batches").stat().st_size > 4**6 * 7 * 16
    lockstep(*command, *EAGER, "--resume")
    assert output(lockstep) == plain.data


def test_a_large_instance_shows_that_a_start_root_is_missing(lockstep):
    """One root then lacks its conjugate."""
    path = lockstep.write("a.poly", LARGE)
    data = bytearray(lockstep("start", path, *MONODROMY, "--binary").data[: -32 - 7 * 16])
    data[28:32] = struct.pack("<I", 4**7 - 1)
    values = ",".join(f"{name}[{i}]={1 + i / 7}" for name in "abc" for i in range(7))
    start = lockstep.write("short", bytes(data) + checksum(bytes(data)))
    result = lockstep("solve", path, "--start", start, "--set", values, "--counts", "--rounds", 4)
    assert "0 complete" in result.stderr


def test_a_root_next_to_an_exclusion_is_kept(lockstep):
    """Double precision cannot tell x[0] + y from x[0] where x[1] is near x[2]."""
    more = "variables y; equation y = (x[1] - x[2])^6; exclude (x[0] + y)^2 = x[0]^2;"
    path = lockstep.write("a.poly", coupled(7, 4, more))
    result = lockstep("start", path, *MONODROMY, "--binary", "--certify", summary=True)
    x = contents(result.data)[1]
    assert result.summary["certified"] == len(x) == 4**7
    assert np.min(np.abs(x[:, 7] / x[:, 0])) < 1e-12


def test_the_progress_bar_has_the_interval_and_the_time_left(lockstep):
    command = ["start", lockstep.write("a.poly", LARGE), *QUICK, "--binary"]
    shown = lockstep.on_terminal(*command, until=b"no proof", env=cold(lockstep, "cache"))
    assert re.search(rb"start roots \[#+\.*\] [\d,]+ of 16,\d+ to 16,\d+, \d+ s left", shown)


# ---- Estimates ----


def covered(lockstep, system, count, seeds):
    """How many of the seeds' intervals hold the count."""
    hits = 0
    for seed in range(seeds):
        result = lockstep("start", system, "--estimate", "--seed", seed, *QUICK, summary=True)
        estimate = result.summary["estimate"]
        assert estimate["sampled"] and estimate["most"] - estimate["least"] < 0.25 * count
        assert f"about {estimate['roots']}\n95% interval: {estimate['least']} to" in result.stdout
        hits += estimate["least"] <= count <= estimate["most"]
    return hits


def test_the_interval_covers_a_known_count(lockstep):
    """A true 95% interval fails this test once in 400 times."""
    assert covered(lockstep, lockstep.write("a.poly", coupled(6, 4)), 4**6, 20) >= 16


@pytest.mark.slow
@pytest.mark.parametrize(
    ("problem", "count"), [("stephenson3-function7", 1286), ("watt2-function7", 2197)]
)
def test_the_interval_covers_the_counts_of_linkages(lockstep, problem, count):
    assert covered(lockstep, problem, count, 20) >= 16


def test_an_estimate_meets_a_small_share_of_many_roots(lockstep):
    path = lockstep.write("a.poly", coupled(10, 4))
    summary = lockstep("start", path, "--estimate", *MONODROMY, summary=True).summary
    assert summary["estimate"]["roots"] == pytest.approx(4**10, rel=0.15)
    assert summary["roots"] < 4**10 / 8 and summary["monodromy"]["seconds_left"] > 0


def test_few_roots_are_found_and_not_estimated(lockstep):
    result = lockstep("start", "fourbar", "--estimate", summary=True)
    assert result.stdout.startswith("start roots: 12\n")
    assert not result.summary["estimate"]["sampled"]


def test_loops_that_do_not_mix_give_only_a_lower_bound(lockstep):
    result = lockstep("start", "-", "--estimate", *QUICK, input=ring(7, 3), summary=True)
    assert result.stdout.startswith("start roots: at least")
    assert result.summary["estimate"]["most"] is None
    assert result.summary["estimate"]["least"] <= 3**7


SLOWLY_MIXED = {
    8**5: coupled(5, 8),
    3**9: """variables x[0..8]; parameters c[0..4];
    equation x[i]^3 + 0.1*x[mod(i + 1, 9)] = c[mod(i, 5)] for i in 0..8;""",
}


@pytest.mark.parametrize("count", SLOWLY_MIXED)
def test_an_estimate_allows_for_loops_that_mix_slowly(lockstep, count):
    """Loops of nine sides near the base point give a quarter too few."""
    path, hits = lockstep.write("a.poly", SLOWLY_MIXED[count]), 0
    for seed in range(4):
        result = lockstep("start", path, "--estimate", "--seed", seed, *MONODROMY, summary=True)
        estimate = result.summary["estimate"]
        hits += estimate["least"] <= count <= (estimate["most"] or np.inf)
    assert hits >= 3


@pytest.mark.parametrize("option", ["--binary", "--certify", "--method=polyhedral"])
def test_what_an_estimate_does_not_go_with(lockstep, option):
    assert "estimate" in lockstep("start", "fourbar", "--estimate", option, status=2).stderr


def test_a_block_that_lacks_roots_has_its_share_estimated(lockstep):
    path = lockstep.write("a.poly", coupled(5, 4))
    lines = lockstep("start", path, *QUICK).stdout.splitlines()
    lockstep.write("short.start", "\n".join([*lines[:-257], "}"]))
    values = ",".join(f"{name}[{i}]={1 + i / 7}" for name in "abc" for i in range(5))
    options = ["--set", values, "--counts", "--disable", "exact-count", "--rounds", 1]
    result = lockstep("solve", path, "--start", "short.start", *options, summary=True)
    assert result.summary["complete_instances"] == 0
    assert result.summary["estimate"]["missing_share"] == pytest.approx(0.25, abs=0.06)
    assert re.search(r"each instance lacks an estimated 2\d\.?\d?% of its roots", result.stderr)


# ---- The binary form ----

CIRCLE = "variables x, y; parameters r, k; equation x^2 + y^2 = r, x*y = k;"
ROOTS = np.array([[3, 4], [4, 3], [-3, -4], [-4, -3]])
SOLVE = ["solve", "a.poly", "--set", "r=5,k=2", "--strict"]


@pytest.mark.quick
def test_both_forms_give_the_same_roots(lockstep):
    lockstep.write("a.poly", CIRCLE)
    lockstep("start", "a.poly", "--binary", "-o", "own")
    lockstep("start", "a.poly", "-o", "text")
    own = lockstep(*SOLVE, "--start", "own")
    assert own.data == lockstep(*SOLVE, "--start", "text").data
    assert "from the start file" in own.stderr and "reach an upper bound" in own.stderr
    lockstep.write("foreign", binary([25, 12], ROOTS + 1e-5))
    rows = lockstep(*SOLVE, "--start", "foreign").rows
    assert sorted(float(row["x_re"]) for row in rows) == pytest.approx([-2, -1, 1, 2])


def test_roots_are_verified_for_any_other_equations(lockstep):
    lockstep("start", lockstep.write("a.poly", CIRCLE), "--binary", "-o", "own")
    lockstep.write("a.poly", CIRCLE.replace("x*y", "2*x*y"))
    assert "not a root" in lockstep(*SOLVE, "--start", "own", status=2).stderr
    lockstep.write("a.poly", CIRCLE.replace("x*y = k", "k = x*y"))
    assert len(lockstep(*SOLVE, "--start", "own").rows) == 4


GOOD = binary([25, 12], ROOTS)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (GOOD[:40], "cut short"),
        (GOOD[:-1], "cut short"),
        (GOOD + b"\0", "checksum"),
        (GOOD[:-40] + b"\1" + GOOD[-39:], "checksum"),
        (binary([25, 12], ROOTS, version=2), "later format"),
        (binary([25, 12], ROOTS * np.nan), "out of range"),
        (binary([25], ROOTS), "another system"),
        (binary([25, 12], ROOTS[:0]), "no start roots"),
    ],
    ids=["head", "end", "longer", "changed", "version", "nan", "shape", "empty"],
)
def test_a_bad_file_is_refused(lockstep, data, cause):
    lockstep.write("a.poly", CIRCLE)
    error = lockstep(*SOLVE, "--start", lockstep.write("bad", data), status=2).stderr
    assert cause in error and "bad'" in error


def test_a_million_roots_load(lockstep):
    lockstep.write("a.poly", "variables x, y; parameters a, b; equation x^1024 = a, y^1024 = b;")
    circle = np.exp(2j * np.pi * np.arange(1024) / 1024)
    roots = np.stack(np.meshgrid(circle, circle), -1).reshape(-1, 2)
    lockstep.write("many", binary([1, 1], roots))
    report = lockstep("check", "a.poly", "--start", "many", "--quick").stdout
    assert "1048576 start roots" in report


def test_another_start_file_makes_another_job(lockstep, inject):
    lockstep.write("a.poly", CIRCLE)
    command = ["solve", "a.poly", "--grid", "r=5:6:30,k=1:2:20", "--chunk", 64, "--start", "s"]
    lockstep.write("s", GOOD)
    interrupt(lockstep, inject, [*command, *EAGER])
    lockstep.write("s", binary([25, 12], ROOTS[::-1]))
    lockstep(*command, *EAGER, "--resume", status=2)
    lockstep.write("s", GOOD)
    assert "Resuming" in lockstep(*command, *EAGER, "--resume").stderr
