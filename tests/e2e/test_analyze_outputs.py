"""An analysis from Python, and its report in a browser."""

import json
import re

import numpy as np
import pytest
from conftest import ROOT
from test_analyze import FIRST, SIDES, analyze, columns, fourbar, task_of
from test_python import ls  # noqa: F401
from test_report import browser  # noqa: F401


def test_python_gives_what_the_command_does(ls, lockstep):  # noqa: F811
    options = ["--load", "D:1,50", "--torque", "C-B:7", "--range", "10,80", "--speed", 3]
    result, table = analyze(lockstep, "toggle-press", *options, "--samples", 15, "--dxf", "a.dxf")
    found = ls.analyze(
        "toggle-press",
        loads={"D": (1, 50)},
        torques={"C-B": 7},
        range=(10, 80),
        speed=3,
        samples=15,
    )
    assert found.summary == result.summary and str(found) in result.stderr
    assert list(found.motion) == list(table)
    assert all(np.array_equal(found.motion[name], table[name]) for name in table)
    assert found.dxf(unit="in", hole_diameter=3) != found.dxf()
    assert found.dxf() == (lockstep.folder / "a.dxf").read_text()
    assert (found.mobility, found.range, found.dead_points) == (1, (0, 360), {})
    assert len(found.assemblies["D_y"]) == 4 and found.report().startswith("<!doctype html>")


def test_python_takes_text_designs_and_columns(ls):  # noqa: F811
    source = fourbar(*SIDES, FIRST).poly()
    found = ls.analyze(source, task=columns(task_of("input,x,y", [0, 40, 170])))
    assert found.errors["input"] == pytest.approx([0, 40, 170]) and found.max_error < 1e-9
    assert ls.analyze(json.loads(found.json())).grashof == found.grashof == "crank-rocker"
    design = ls.System("fourbar").synth(ROOT / "problems/steering.csv", tasks=100)[0]
    assert ls.analyze(design).max_error < 1e-6 < ls.analyze(design, round=1).max_error
    with pytest.raises(ls.InputError, match="has no joint 'Z'"):
        ls.analyze(source, loads={"Z": (0, 1)})
    with pytest.raises(ls.InputError, match="there is no task"):
        print(ls.analyze(source).errors)
    with pytest.warns(ls.LockstepWarning, match="2 change points"):
        ls.analyze(fourbar(5, 2, 5, 2, 40).poly())


@pytest.mark.parametrize(
    ("job", "cards"),
    [
        ("jansen", []),
        ("toggle-press --load D:0,100", ["Driver's torque"]),
        ("bar.poly --task task.csv", ["Positions"]),
    ],
)
def test_the_report_shows_the_findings(browser, lockstep, job, cards):  # noqa: F811
    lockstep.write("bar.poly", fourbar(*SIDES, FIRST).poly())
    lockstep.write("task.csv", task_of("angle,x,y", [0, 50, 120], (40, 12, 35.5, 29.5)))
    result = lockstep("analyze", *job.split(), "--report", "report.html")
    browser.open(lockstep.folder / "report.html")
    browser.press("ArrowRight", "j", "f", "2")
    assert browser.texts("#findings p") == [line.strip() for line in result.stdout.splitlines()]
    shown = set(filter(None, browser.each("h2", "node.offsetParent && node.textContent")))
    usual = {"The linkage", "Findings", "Transmission angle", "Dimensions", "Reproduce"}
    assert shown == usual | set(cards)
    assert browser.texts("#command") == [f"lockstep analyze {job}"]
    assert browser.problems == []
    assert not re.search("NaN|undefined|Infinity|null", browser.each("main", "node.innerHTML")[0])
