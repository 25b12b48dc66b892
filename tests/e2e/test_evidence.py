"""The summary says what completeness rests on: in words, in JSON and in Python alike."""

import dataclasses
import re
import signal
import warnings

import pytest
import test_long_runs as long_runs
import test_python

ls = test_python.ls
CIRCLE = test_python.CIRCLE

FAR = "variables x, y; equation x*y = 1, x*y + x = 3;"  # one root, of a Bézout number of 4
FAR_FAMILY = "variables x, y; parameters a, b; equation x*y = a, x*y + x = b;"
POLE = "variables x; equation (x - 1)*(x - 2)*(x - 3); exclude x = 1;"
SQUARE = "variables x; parameters a; equation x^2 = a;"
HALF = SQUARE + "start { parameters a = 2*I; root x = 1 + I; }"
WHOLE = SQUARE + "start { parameters a = 2*I; root x = 1 + I; root x = -1 - I; }"
QUADRATIC = "variables x; parameters a; equation a*x^2 + x = 1;"  # one root diverges at a = 0

TOTAL_DEGREE = {"method": "total-degree"}
MONODROMY = {"method": "monodromy"}
UNCOUNTED = {"disable": "exact-count"}

BY_COUNT = "the roots agree with an exact count"
BY_PATHS = "each path was shown to end at a root, to diverge or to be excluded"
AS_MANY = "the roots are as many as the start roots. The start roots "


def basis(reason, method, start_roots, start=None):
    """Of one instance. It was solved ab initio unless `start` says what its start roots rest on."""
    counts = {name: int(name == reason) for name in ("bound", "exact_count", "paths")}
    origin = {"method": method, "start_roots": start_roots, "start": start or "bound"}
    return counts | origin | {"ab_initio": not start}


# The system, its values and the options; then some counts, the basis, and the reason in words.
CASES = {
    "total-degree-bound": (
        ("variables x, y; equation x^2 + y^2 = 25, x*y = 12;", None, TOTAL_DEGREE),
        {"roots": 4, "diverged": 0},
        basis("bound", "total-degree", 4),
        "the roots reach the total-degree bound",
    ),
    "multihomogeneous-bound": (
        (
            "variables x, y; equation x*y + y = 1, x*y + x = 3;",
            None,
            {"method": "multihomogeneous"},
        ),
        {"roots": 2, "diverged": 0},
        basis("bound", "multihomogeneous", 2),
        "the roots reach the multihomogeneous bound",
    ),
    "polyhedral-bound": (
        (FAR, None, {"method": "polyhedral"}),
        {"roots": 1, "diverged": 0},
        basis("bound", "polyhedral", 1),
        "the roots reach the polyhedral bound",
    ),
    "exact-count": (
        (FAR, None, TOTAL_DEGREE),
        {"roots": 1, "diverged": 3},
        basis("exact_count", "total-degree", 4),
        BY_COUNT,
    ),
    "a-double-root-is-no-bound": (
        ("variables x; equation (x - 1)^2;", None, TOTAL_DEGREE),
        {"roots": 1, "diverged": 0},
        basis("exact_count", "total-degree", 2),
        BY_COUNT,
    ),
    "diverged": (
        (FAR, None, TOTAL_DEGREE | UNCOUNTED),
        {"roots": 1, "diverged": 3, "excluded": 0},
        basis("paths", "total-degree", 4),
        BY_PATHS,
    ),
    "excluded": (
        (POLE, None, TOTAL_DEGREE | UNCOUNTED),
        {"roots": 2, "diverged": 0, "excluded": 1},
        basis("paths", "total-degree", 3),
        BY_PATHS,
    ),
    "start-at-bound": (
        (CIRCLE, "r=5,k=12", TOTAL_DEGREE),
        {"roots": 4},
        basis("bound", "total-degree", 4, "bound"),
        AS_MANY + "reach an upper bound",
    ),
    "start-counted": (
        (FAR_FAMILY, "a=1,b=3", TOTAL_DEGREE),
        {"roots": 1},
        basis("bound", "total-degree", 1, "exact_count"),
        AS_MANY + "agree with an exact count",
    ),
    "start-by-paths": (
        (FAR_FAMILY, "a=1,b=3", TOTAL_DEGREE | UNCOUNTED),
        {"roots": 1},
        basis("bound", "total-degree", 1, "paths"),
        AS_MANY + "are what is left after paths that were shown to diverge, or to be excluded",
    ),
    "monodromy-counted": (
        (CIRCLE, "r=5,k=12", MONODROMY),
        {"roots": 4},
        basis("bound", "monodromy", 4, "exact_count"),
        AS_MANY + "agree with an exact count",
    ),
    "monodromy": (
        (CIRCLE, "r=5,k=12", MONODROMY | UNCOUNTED),
        {"roots": 4},
        basis("bound", "monodromy", 4, "monodromy"),
        AS_MANY + "came from monodromy, and are not proved to be all",
    ),
    "an-expected-count-is-no-proof": (
        (CIRCLE, "r=5,k=12", MONODROMY | UNCOUNTED | {"expect": 4}),
        {"roots": 4},
        basis("bound", "monodromy", 4, "monodromy"),
        AS_MANY + "came from monodromy, and are not proved to be all",
    ),
    "block-counted": (
        (WHOLE, "a=4", {}),
        {"roots": 2},
        basis("bound", "start block", 2, "exact_count"),
        AS_MANY + "agree with an exact count",
    ),
    "block": (
        (WHOLE, "a=4", UNCOUNTED),
        {"roots": 2},
        basis("bound", "start block", 2, "start_block"),
        AS_MANY + "came from the start block, and are not proved to be all",
    ),
    "short-block": (
        (HALF, "a=4", {}),
        {"roots": 1, "failed": 1},
        basis(None, "start block", 1, "incomplete"),
        None,
    ),
}


def flags(options):
    return [word for name, value in options.items() for word in (f"--{name}", value)]


def reason_of(result):
    reasons = re.findall(r"^Complete because (.*)", result.stderr, re.M)
    assert len(reasons) <= 1
    return reasons[0] if reasons else None


def assert_same_figures(summary, written):
    """Python's summary against the command's, in all that both have."""
    own = dataclasses.asdict(summary)
    shared = own.keys() & written.keys()
    assert shared >= {"basis", "excluded", "diverged", "failed", "complete_instances"}
    assert {key: own[key] for key in shared} == {key: written[key] for key in shared}


@pytest.mark.parametrize("case", CASES)
def test_each_basis_is_told_apart(lockstep, ls, case):
    (source, values, options), counts, wanted, reason = CASES[case]
    options = options | {"device": "cpu", "threads": 1}
    given = ["--set", values] if values else []
    result = lockstep("solve", "-", *given, *flags(options), input=source, summary=True)
    assert {key: result.summary[key] for key in counts} == counts
    assert result.summary["basis"] == wanted
    assert reason_of(result) == reason
    assert (" excluded, " in result.stderr) == bool(counts.get("excluded"))
    assert ("is incomplete" in result.stderr) == (reason is None)
    assert not re.search("(every|all)( the)?( isolated)? root", result.stderr)
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        roots = ls.System(source).solve(values, **options)
    assert bool(said) == (reason is None)
    assert_same_figures(roots.summary, result.summary)


@pytest.mark.parametrize("command", [[], ["solve"], ["start"]])
def test_the_help_promises_no_more(lockstep, command):
    text = " ".join(lockstep(*command, "--help").stdout.split())
    assert "root" in text and not re.search("(every|all)( the)? isolated root", text)


@pytest.mark.parametrize(
    ("options", "special", "words"),
    [({}, "exact_count", BY_COUNT), (UNCOUNTED, "paths", BY_PATHS)],
    ids=["counted", "uncounted"],
)
def test_a_batch_counts_each_instance_once(lockstep, ls, options, special, words):
    values = [1, 0, 2, 3, 0]
    lockstep.write("p.csv", "\n".join(map(str, ["a", *values])))
    options = options | {"device": "cpu", "threads": 1, "chunk": 2}
    job = ["solve", "-", "--params", "p.csv", *flags(options)]
    result = lockstep(*job, input=QUADRATIC, summary=True)
    counts = {name: result.summary["basis"][name] for name in ("bound", "exact_count", "paths")}
    assert counts == {"bound": 3, "exact_count": 0, "paths": 0} | {special: 2}
    assert reason_of(result) == (
        f"in 3 the roots are as many as the start roots; in 2 {words}. "
        "The start roots reach an upper bound"
    )
    solver = ls.System(QUADRATIC).solver(**options)
    for extra in ({}, {}, {"digits": 20}):  # a call reports its own instances, not the solver's
        assert solver.solve(values, **extra).summary.basis == ls.Basis(**result.summary["basis"])
    assert solver.solve(values[:0]).summary.basis is None


def test_an_incomplete_instance_has_no_basis(lockstep):
    """Only the host can show that a path diverges."""
    job = ["solve", "-", "--grid", "a=0:2:3", "--rounds", 4]
    summary = lockstep(*job, input=QUADRATIC, summary=True).summary
    assert (summary["complete_instances"], summary["diverged"], summary["failed"]) == (2, 0, 1)
    assert [summary["basis"][name] for name in ("bound", "exact_count", "paths")] == [2, 0, 0]


@pytest.mark.parametrize("refine", [False, True], ids=["plain", "refined"])
def test_synthesis_counts_each_task_once(lockstep, ls, refine):
    """The report solves some tasks again, and refining adds rounds of its own."""
    lockstep("example", "textbook.csv", "-o", "task.csv")
    options = {"tasks": 800, "device": "cpu", "threads": 1}
    job = ["synth", "fourbar", "task.csv", *flags(options), "--report", "report.html"]
    written = lockstep(*job, *(["--refine"] if refine else []), summary=True).summary
    assert written["basis"]["bound"] == written["complete_instances"] == 800
    fourbar = ls.System("fourbar")
    fourbar.synth("textbook.csv", **options).report()
    assert_same_figures(fourbar.synth("textbook.csv", refine=refine, **options).summary, written)


SWEEP = ["solve", "s.poly", "--grid", "a=-1:1:5", "--chunk", 2, "--threads", 1]


@pytest.mark.parametrize("save", [1, 2, 3])
def test_a_resumed_run_has_the_same_basis(lockstep, inject, save):
    """After the last save, no instance is left to solve."""
    lockstep.write("s.poly", QUADRATIC.replace("equation", "expect 2 roots; equation"))
    plain = lockstep(*SWEEP, summary=True)
    long_runs.interrupt(lockstep, inject, [*SWEEP, *long_runs.EAGER], signal.SIGKILL, save)
    resumed = lockstep(*SWEEP, *long_runs.EAGER, "--resume", summary=True)
    assert resumed.summary["resumed_instances"] == min(2 * save, 5)
    assert resumed.summary["basis"] == plain.summary["basis"]
    assert reason_of(resumed) == reason_of(plain)


def test_ranks_have_the_same_basis(lockstep):
    lockstep.write("s.poly", QUADRATIC)
    shared = long_runs.mpirun(lockstep, 2, *SWEEP)
    assert shared.returncode == 0 and reason_of(shared) == reason_of(lockstep(*SWEEP)) is not None
