"""The report of a search, in Chromium."""

import json
import re

import curves
import numpy as np
import pytest
from test_design_limits import HOOD
from test_design_search import foot
from test_report import browser, drawn, number, show  # noqa: F401

QUICK = ["--links", 4, "--effort", 0.1, "--top", 6]
JOBS = {
    "leg": (curves.as_csv(foot(36)), ["--closed"]),
    "hinge": (HOOD, ["--ground-in", "box -60,-180,360,-40"]),
    "function": (
        "input,output\n" + "".join(f"{3 * i},{20 * np.log1p(i)}\n" for i in range(21)),
        [],
    ),
}


@pytest.mark.parametrize("job", JOBS)
def test_the_chart_picks_a_design_and_shows_its_errors(lockstep, show, browser, job):  # noqa: F811
    task, options = JOBS[job]
    path, count = lockstep.write("t.csv", task), task.count("\n") - 1
    rows = show("design", path, *QUICK, *options, "--design", 2, "--json", "d.json").rows
    assert len(browser.texts("#choices [role=option]")) == len(rows) > 2
    assert browser.texts("#design-name")[0] == f"Design 2 {rows[1]['topology']}"
    assert json.loads(browser("state.design.files.json")) == json.loads(
        (lockstep.folder / "d.json").read_text()
    )
    for row in rows:
        browser(f"document.querySelector('#designs tbody').children[{rows.index(row)}].click()")
        shown = [number(text.split()[0]) for text in browser.texts("#totals dd")]
        columns = ["rms_error", "max_error", "transmission", "link_ratio"]
        assert shown == pytest.approx([float(row[name]) for name in columns], rel=0.05)
        assert set(browser.texts("#stage .name")) == set(curves.joints_of(row))
        assert (
            len(browser.texts("#fit .target")) == len(browser.texts("#errors .curve.knot")) == count
        )
        assert len(browser.texts("#positions tbody tr")) == count
        if job != "function":
            name = drawn(browser, "#stage .name")[browser.texts("#stage .name").index("P")]
            assert abs(name - drawn(browser, "#stage .number")[0]) > 12
    # The best design is drawn on top of any that are near it.
    browser.drag(*[browser.centres("#choices [role=option] circle")[-2]] * 2)
    assert re.match(r"Design [1-5] ", browser.texts("#design-name")[0])
    tops = browser.each("#viewer, #fit, #counts", "node.getBoundingClientRect().top")
    assert tops == sorted(tops) and tops[-1] > 900


def test_the_nearest_miss_is_shown_with_what_to_loosen(lockstep, show, browser):  # noqa: F811
    options = ["--sliders", 0, "--ground-in", "box 0,-10,10,0", "--min-link", 30]
    assert not show("design", lockstep.write("t.csv", HOOD), *QUICK, *options).rows
    assert "This is the nearest" in browser.texts("#notice")[0]
    assert any(
        text.startswith("min-link 30: lower it to") for text in browser.texts("#explanation p")
    )
    assert len(browser.texts("#stage .pin")) == 5
