"""The report, used in headless Chromium as a person would use it."""

import json
import os
import re
import shlex
import shutil
from xml.etree import ElementTree

import ezdxf
import jobs
import pytest
from browser import Browser
from test_linkages import joint
from test_long_runs import EAGER, interrupt, mpirun


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not shutil.which("chromium"):
        pytest.skip("no chromium")
    browser = Browser("chromium", tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def show(browser, lockstep):
    """Runs a job and opens its report, which must fetch nothing and raise nothing."""
    path = lockstep.folder / "report.html"

    def show(*arguments):
        result = lockstep(*arguments, "--report", path, summary=True)
        browser.open(path)
        return result

    yield show
    assert browser.problems == []
    assert [url for url in browser.requests if not url.startswith("data:")] == [path.as_uri()]
    assert not re.search("NaN|undefined|Infinity|null", browser.each("main", "node.innerHTML")[0])


def number(text):
    return float(re.sub("[°,]", "", text).replace("−", "-"))


def column(browser, title):
    index = browser.texts("#designs th").index(title)
    return browser.texts(f"#designs td:nth-child({index + 1})")


def chosen(browser):
    (name,) = browser.texts("#design-name")
    assert browser.texts("#designs [aria-selected=true] td:first-child") == name.split()[-1:]
    assert browser.texts("#map [aria-selected=true] title") == [name]
    return int(name.split()[-1])


def drawn(browser, selector):
    """Centres on the screen as complex numbers, with y upwards."""
    return [complex(x, -y) for x, y in browser.centres(selector)]


def losses(browser):
    rows = browser.each("#losses tr", "[...node.cells].map(cell => cell.textContent)")
    return {name: number(count) for name, count, *_ in rows}


@pytest.mark.parametrize("job", jobs.JOBS, ids=lambda job: job.__name__)
def test_the_animation_goes_through_every_position(browser, lockstep, show, job):
    rows = show(*job(lockstep), "--json", "a.json").rows
    design = json.loads((lockstep.folder / "a.json").read_text())
    assert column(browser, "Driver") == [row["driver"] for row in rows]
    assert [number(text) for text in column(browser, "Transmission")] == pytest.approx(
        [float(row["transmission"]) for row in rows], abs=0.051
    )
    assert len(browser.texts("#stage .dead")) == float(rows[0]["dead_points"])

    names = [j["name"] for j in design["joints"] if j["kind"] != "prismatic"]
    pins, true = drawn(browser, "#stage .pin"), [joint(rows[0], name) for name in names]
    scale = abs(pins[1] - pins[0]) / abs(true[1] - true[0])
    for index, position in enumerate(design["positions"]):
        browser.press(str(index + 1))
        places = [complex(*position["joints"][name]) for name in names]
        expected = [pins[0] + (z - true[0]) * scale for z in places]
        assert drawn(browser, "#stage .pin") == pytest.approx(expected, abs=0.2)
        for drawing in ["#stage", "#transmission", "#function"]:
            for cursor in drawn(browser, f"{drawing} .cursor"):
                assert cursor == pytest.approx(drawn(browser, f"{drawing} .spot")[index], abs=0.2)
        reading = number(browser.texts("#readout dd")[1])
        assert reading == pytest.approx(position["transmission"], abs=0.051)


def test_everything_works_by_keyboard(browser, lockstep, show):
    rows = show(*jobs.fourbar(lockstep), "--design", 2).rows

    def tab_to(selector):
        for _ in range(40):
            browser.press("Tab")
            if browser.texts(f"{selector}:focus"):
                return
        pytest.fail(f"Tab never reaches {selector}")

    def place():
        return int(browser.each("#scrubber", "node.value")[0])

    assert chosen(browser) == 2
    browser.press("j", "j", "k", "ArrowRight", "ArrowRight")
    assert [chosen(browser), place()] == [3, 2]
    tab_to("#play")
    browser.press("Enter")
    while place() == 2:
        browser.settle()
    tab_to("#scrubber")
    browser.press("End")
    assert browser.texts("#play") == ["Play"]
    stroke = place()
    assert number(browser.texts("#readout dd")[0]) == round(float(rows[2]["stroke"]), 1)
    tab_to("[data-span=circuit]")
    browser.press("Enter", "ArrowRight")
    assert place() == stroke + 1

    tab_to(f"#designs th:nth-child({browser.texts('#designs th').index('Stroke') + 1}) button")
    by_stroke = sorted(range(1, 7), key=lambda rank: float(rows[rank - 1]["stroke"]))
    for order in [by_stroke, by_stroke[::-1]]:
        browser.press("Enter")
        assert [int(text) for text in column(browser, "#")] == order
    tab_to("#designs tr")
    browser.press("Home", "ArrowDown")
    assert chosen(browser) == by_stroke[-2] and browser.texts("#designs [aria-selected=true]:focus")
    tab_to("#map")
    browser.press("End", " ")
    assert chosen(browser) == by_stroke[0] and browser.texts("#play") == ["Pause"]


def test_the_map_picks_a_design_and_gives_a_box(browser, lockstep, show):
    rows = show(*jobs.fourbar(lockstep)).rows
    assert browser.each("#map .cloud", "node.getAttribute('d').split('M').length")[0] > 50
    browser.click("#pivots-6 .pivot")
    assert chosen(browser) == 6
    x, y = browser.centres("#pivots-6 circle")[0]
    ((left, top),) = browser.each("#map", "(b => [b.x, b.y])(node.getBoundingClientRect())")
    pivots = [joint(rows[5], name) for name in "OC"]
    browser.drag((left + 2, top + 2), (x + 3, y + 3))
    (flag,) = browser.texts("#map-hint")
    box = [float(text) for text in re.fullmatch("--ground-in 'box (.*)'", flag)[1].split(",")]
    assert any(box[0] < z.real < box[2] and box[1] < z.imag < box[3] for z in pivots)


def test_the_buttons_save_what_the_flags_export(browser, lockstep, show):
    show(*jobs.fourbar(lockstep))
    saved = lockstep.folder / "saved"
    browser.call("Page.setDownloadBehavior", behavior="allow", downloadPath=str(saved))
    browser.press("j")
    lockstep(*shlex.split(" ".join(browser.texts("#command, #export-flags")))[1:])
    for kind in ["json", "svg", "dxf"]:
        browser.click(f"#save-{kind}")
        name = f"design-2.{kind}"
        for _ in range(3000):
            if (saved / name).exists() and (saved / name).stat().st_size:
                break
            browser.settle()
        assert (saved / name).read_bytes() == (lockstep.folder / name).read_bytes()


def test_a_far_pivot_leaves_the_task_readable(browser, lockstep, show):
    command = ["synth", "fourbar", jobs.TEXTBOOK, "--tasks", 3000]
    rows = lockstep(*command).rows
    joints = [sorted((abs(joint(row, name)), name) for name in "OABC") for row in rows]
    ratio, rank, name = max((j[3][0] / j[2][0], rank, j[3][1]) for rank, j in enumerate(joints, 1))
    assert ratio > 10
    show(*command, "--design", rank)

    def task_pixels():
        spots = drawn(browser, "#stage .spot")
        return abs(spots[-1] - spots[0])

    assert task_pixels() > 200
    assert [text.split(":")[0] for text in browser.texts("#stage .far")] == [name]
    browser.click("[data-fit=all]")
    assert sorted(browser.texts("#stage .name")) == list("ABCO")
    assert len(browser.texts("#stage .inset")) == 1 and task_pixels() > 100


def test_the_losses_are_those_of_the_full_list(browser, lockstep, show):
    rows = lockstep(*jobs.fourbar(lockstep), "--list", "physical").rows
    show(*jobs.fourbar(lockstep), "--min-transmission", 20, "--seed", 0)
    sound = [float(row["transmission"]) for row in rows if row["defect"] == "none"]
    shown = losses(browser)
    assert shown["Rows: each linkage with each driver"] == len(rows)
    for defect in ["circuit", "branch", "order"]:
        assert shown[f"{defect} defect"] == sum(row["defect"] == defect for row in rows)
    assert shown["--min-transmission 20"] == sum(angle < 20 for angle in sound) > 0
    assert shown["Kept"] == sum(angle >= 20 for angle in sound) > 0


def test_an_empty_list_shows_the_nearest_misses(browser, lockstep, show):
    best = float(lockstep(*jobs.fourbar(lockstep)).rows[0]["transmission"])
    assert show(*jobs.fourbar(lockstep), "--min-transmission", 80).rows == []
    assert browser.texts("#design-name") == ["Near miss 1"] and losses(browser)["Kept"] == 0
    assert column(browser, "Fails") == [f"--min-transmission 80, by {80 - best:.1f}"]
    assert "lower it to" in browser.texts("#explanation")[0]
    assert len(browser.texts("#stage .pin")) == 4


def test_only_defects_shows_the_positions_out_of_reach(browser, show):
    show("synth", "fourbar", jobs.TEXTBOOK, "--tasks", 1)
    assert column(browser, "Fails") == ["circuit defect"] * 2
    assert browser.texts("#stage .missed") == ["2", "3", "4", "5"]


def test_no_linkage_at_all_still_shows_the_task(browser, lockstep, show):
    lockstep.write("task.csv", "angle,x,y\n" + "".join(f"0,{j},{j * j}\n" for j in range(5)))
    show("synth", "fourbar", "task.csv")
    assert len(browser.texts("#stage .spot")) == 5 and losses(browser)["degenerate"] == 1
    assert browser.each("#play", "node.checkVisibility()") == [False]


@pytest.mark.parametrize("source", ["refined", "listed"])
def test_each_design_reaches_its_own_task(browser, lockstep, show, source):
    if source == "refined":
        rows = show("synth", "fourbar", jobs.STEERING, "--tasks", 2000, "--refine").rows
    else:
        lockstep(*jobs.fourbar(lockstep), "--save-tasks", "list.csv")
        rows = show("synth", "fourbar", "list.csv", "--list", "effective").rows[:100]
    records = browser("designs.map(design => design.record)")
    assert [record["task"]["number"] for record in records] == [int(row["task"]) for row in rows]
    assert all(None not in record["positions"] for record in records)


def test_names_stay_text(browser, lockstep, show):
    name = os.fsdecode('<img src=x> <!--<script> "it\'s" &amp; {{data}} θ\n'.encode() + b"\xff")
    (lockstep.folder / "<").mkdir()
    task = f"</script>{name}"
    lockstep.write(task, jobs.STEERING.read_text())
    problem = jobs.QUICK_RETURN.replace("C", "Ω").replace("A", "__proto__")
    lockstep.write("odd.poly", problem)

    show("synth", "fourbar", task, "--tasks", 20, "--svg", "a.svg", "--json", "a.json")
    shown = os.fsencode(task).decode(errors="replace")
    assert browser.texts("#task-file") == [shown[2:]] and not browser.texts("img")
    assert shlex.split(browser.texts("#command")[0])[3] == shown
    assert json.loads((lockstep.folder / "a.json").read_text())["task"]["file"] == shown
    title = ElementTree.parse(lockstep.folder / "a.svg").find("{*}title").text
    assert title == "fourbar for " + shown.replace("\n", "\ufffd")

    show("synth", "odd.poly", jobs.quick_return(lockstep)[2], "--dxf", "a.dxf")
    assert browser.texts("#stage .name") == ["O", "__proto__", "Ω", "L", "S"]
    texts = ezdxf.readfile(lockstep.folder / "a.dxf").modelspace().query("TEXT")
    assert "Ω-S-L" in [ezdxf.decode_dxf_unicode(text.dxf.text) for text in texts]


@pytest.mark.quick
@pytest.mark.parametrize("listing", ["best", "effective"])
def test_the_report_is_the_same_however_the_work_is_split(lockstep, listing):
    command = [*jobs.fourbar(lockstep), "--list", listing]
    lockstep(*command, "--report", "a.html", "--threads", 1)
    lockstep(*command, "--report=b.html", "--threads=3", "--chunk", 17, "-o", "b.csv", "-q")
    assert (lockstep.folder / "a.html").read_bytes() == (lockstep.folder / "b.html").read_bytes()


def test_ranks_write_the_same_report(lockstep):
    command = [*jobs.fourbar(lockstep), "--list", "effective", "--device", "cpu"]
    lockstep(*command, "--report", "a.html")
    done = mpirun(lockstep, 2, *command, "--chunk", 10, "--report", "b.html", "-o", "b.csv")
    assert done.returncode == 0, done.stderr
    assert (lockstep.folder / "a.html").read_bytes() == (lockstep.folder / "b.html").read_bytes()


@pytest.mark.parametrize("listing", ["effective", "physical"])
def test_a_resumed_run_writes_the_same_report(lockstep, inject, listing):
    command = [*jobs.fourbar(lockstep), "--list", listing, "--chunk", 10, "--report", "a.html"]
    lockstep(*command)
    unbroken = (lockstep.folder / "a.html").rename(lockstep.folder / "b.html").read_bytes()
    interrupt(lockstep, inject, [*command, *EAGER], save=3)
    assert lockstep(*command, *EAGER, "--resume", summary=True).summary["resumed_instances"]
    assert (lockstep.folder / "a.html").read_bytes() == unbroken
