"""The JSON, SVG and DXF of a design, read back by other means than wrote them."""

import cmath
import csv
import json
import math
from itertools import combinations
from xml.etree import ElementTree

import ezdxf
import ezdxf.path
import jobs
import pytest
from ezdxf.math import Vec2, is_point_in_polygon_2d
from test_linkages import joint, meet, turned

SVG = "{http://www.w3.org/2000/svg}"
every_job = pytest.mark.parametrize("job", jobs.JOBS, ids=lambda job: job.__name__)


def exported(lockstep, *arguments):
    """The rows of the list, and the JSON."""
    rows = lockstep(*arguments, "--json", "a.json", "--svg", "a.svg", "--dxf", "a.dxf").rows
    return rows, json.loads((lockstep.folder / "a.json").read_text())


def lengths_of(design):
    spans = (span for link in design["links"] for span in link["lengths"] if "length" in span)
    return {frozenset([span["from"], span["to"]]): span["length"] for span in spans}


def rebuild(design, turn):
    """The joints at an input, from the ground, the lengths and the assembly alone."""
    lengths, driver = lengths_of(design), design["driver"]
    at = {j["name"]: complex(j["x"], j["y"]) for j in design["joints"] if j["ground"]}
    crank = lengths[frozenset([driver["joint"], driver["towards"]])]
    at[driver["towards"]] = at[driver["joint"]] + crank * turned(driver["start"] + turn)
    (elbow,) = (elbow for elbow in design["assembly"] if elbow["joint"] not in at)
    name, first = elbow["joint"], elbow["from"]
    reach = lengths[frozenset([name, first])]
    if "along" in elbow:
        (slider,) = (j for j in design["joints"] if j["name"] == elbow["along"])
        along = turned(slider["direction"])
        local = (at[first] - at[slider["name"]]) / along
        ahead = math.sqrt(reach**2 - local.imag**2) * {"ahead": 1, "behind": -1}[elbow["side"]]
        at[name] = at[slider["name"]] + (local.real + ahead) * along
    else:
        other = (at[elbow["to"]], lengths[frozenset([name, elbow["to"]])])
        circles = [(at[first], reach), other][:: {"left": 1, "right": -1}[elbow["side"]]]
        at[name] = meet(*circles[0], *circles[1])
    return at


@pytest.mark.quick
@pytest.mark.parametrize("rank", [1, 5])
def test_json_rebuilds_a_fourbar_that_reaches_its_task(lockstep, rank):
    command = [*jobs.fourbar(lockstep), "--design", rank, "--save-tasks", "tasks.csv"]
    rows, design = exported(lockstep, *command)
    row, poses = rows[rank - 1], design["task"]["positions"]
    assert [design["design"], design["driver"]["joint"]] == [rank, row["driver"]]
    assert design["measures"]["transmission"] == float(row["transmission"])
    assert design["driver"]["range"] == pytest.approx([0, float(row["stroke"])])
    with open(lockstep.folder / "tasks.csv") as file:
        saved = [line for line in csv.DictReader(file) if line["task"] == row["task"]]
    assert poses == [{name: float(line[name]) for name in ["angle", "x", "y"]} for line in saved]

    start = rebuild(design, 0)
    assert start == pytest.approx({name: joint(row, name) for name in "OABC"}, abs=1e-8)
    for pose, position in zip(poses, design["positions"], strict=True):
        at = rebuild(design, position["input"])
        turn = (at["B"] - at["A"]) / (start["B"] - start["A"])
        point = at["A"] + turn * (complex(poses[0]["x"], poses[0]["y"]) - start["A"])
        assert point == pytest.approx(complex(pose["x"], pose["y"]), abs=1e-5)
        assert turn == pytest.approx(turned(pose["angle"] - poses[0]["angle"]), abs=1e-8)

    # The linkage can be put together just inside the driver's limits, and not just outside.
    for limit, inwards in zip(design["driver"]["limits"] or [], [1e-4, -1e-4], strict=False):
        rebuild(design, limit + inwards)
        with pytest.raises(ValueError):
            rebuild(design, limit - inwards)


def test_json_rebuilds_a_slider_crank(lockstep):
    command = [*jobs.slider_crank(lockstep), "--list", "effective"]
    rows = lockstep(*command).rows
    rank = 1 + [(row["driver"], round(float(row["O_x"]))) for row in rows].index(("O", 100))
    _, design = exported(lockstep, *command, "--design", rank)
    assert design["driver"]["turns_fully"] and design["driver"]["limits"] is None
    assert sorted(lengths_of(design).values()) == pytest.approx([10, 30])
    for wanted in design["task"]["positions"]:
        assert rebuild(design, wanted["input"] + 40)["B"] == pytest.approx(wanted["travel"])


def read_parts(path):
    """Each part's outline, and its holes by name: a hole's name is the text that follows it."""
    document = ezdxf.readfile(path)
    assert not document.audit().has_errors
    parts, entities = [], list(document.modelspace())
    for entity, following in zip(entities, entities[1:], strict=False):
        if entity.dxf.layer == "OUTLINE":
            outline = Vec2.list(ezdxf.path.make_path(entity).flattening(1e-5, 64))
            parts.append({"outline": outline, "holes": {}, "slots": []})
        elif entity.dxf.layer == "HOLES" and entity.dxftype() == "CIRCLE":
            parts[-1]["holes"][following.dxf.text] = entity.dxf
        elif entity.dxf.layer == "HOLES":
            parts[-1]["slots"].append(Vec2.list(entity.points()))
    return document, parts


@pytest.mark.quick
@every_job
def test_dxf_holds_each_link_at_true_scale(lockstep, job):
    rows, design = exported(lockstep, *job(lockstep))
    _, parts = read_parts(lockstep.folder / "a.dxf")
    pins = {j["name"] for j in design["joints"] if j["kind"] == "revolute"}
    for link, part in zip(design["links"], parts, strict=True):
        assert bool(part["holes"].pop("task", None)) == ("task" in link["carries"])
        assert set(part["holes"]) == pins & set(link["joints"])
        centres = {name: complex(*hole.center.vec2) for name, hole in part["holes"].items()}
        # One rotation takes the link onto the part, so the part is neither scaled nor mirrored.
        turns = [
            (centres[a] - centres[b]) / (joint(rows[0], a) - joint(rows[0], b))
            for a, b in combinations(centres, 2)
        ]
        for turn in turns:
            assert turn == pytest.approx(turns[0] / abs(turns[0]), abs=1e-12)
        for hole in part["holes"].values():
            rim = (hole.center.vec2 + Vec2.from_angle(k, 2 * hole.radius) for k in range(19))
            assert all(is_point_in_polygon_2d(p, part["outline"]) == 1 for p in rim)
        for slot in part["slots"]:
            assert all(is_point_in_polygon_2d(p, part["outline"]) == 1 for p in slot)
    for below, above in zip(parts, parts[1:], strict=False):
        assert max(p.y for p in below["outline"]) < min(p.y for p in above["outline"])


def test_dxf_takes_its_sizes_and_unit(lockstep):
    header = "angle,x (millimetres),y (mm),angle_tol,x_tol,y_tol\n"
    lockstep.write("task.csv", header + jobs.STEERING.read_text().split("\n", 1)[1])
    command = ["synth", "fourbar", "task.csv", "--tasks", 50]
    rows, design = exported(lockstep, *command, "--hole-diameter", 8, "--link-width", 30)
    document, parts = read_parts(lockstep.folder / "a.dxf")
    assert design["unit"] == "mm" and document.header["$INSUNITS"] == ezdxf.units.MM
    assert {hole.radius for part in parts for hole in part["holes"].values()} == {4}
    xs, ys = zip(*parts[1]["outline"], strict=True)
    crank = abs(joint(rows[0], "A") - joint(rows[0], "O"))
    assert [max(xs) - min(xs), max(ys) - min(ys)] == pytest.approx([crank + 30, 30], abs=1e-2)
    assert "says mm" in lockstep(*command, "--dxf", "a.dxf", "--unit", "in", status=2).stderr
    crowded = lockstep(*command, "--dxf", "a.dxf", "--hole-diameter", 5000)
    assert "run into each other" in crowded.stderr


def test_dxf_slot_takes_the_whole_travel(lockstep):
    exported(lockstep, *jobs.quick_return(lockstep), "--link-width", 0.1, "--unit", "m")
    document, parts = read_parts(lockstep.folder / "a.dxf")
    assert document.header["$INSUNITS"] == ezdxf.units.M
    (slot,), pivot = parts[2]["slots"], parts[2]["holes"]["C"].center
    # The pin is from 0.6 to 1.4 away from the lever's pivot, in a block 0.2 long.
    xs, ys = zip(*(corner - pivot.vec2 for corner in slot), strict=True)
    assert [min(xs), max(xs), min(ys), max(ys)] == pytest.approx([0.5, 1.5, -0.05, 0.05], abs=1e-3)


@every_job
def test_svg_draws_the_joints_in_proportion(lockstep, job):
    rows, design = exported(lockstep, *job(lockstep))
    drawing = ElementTree.parse(lockstep.folder / "a.svg")
    circles = (c for c in drawing.iter(f"{SVG}circle") if c.get("fill") == "white")
    drawn = [complex(float(c.get("cx")), -float(c.get("cy"))) for c in circles]
    true = [joint(rows[0], j["name"]) for j in design["joints"] if j["kind"] != "prismatic"]
    scale = (drawn[1] - drawn[0]) / (true[1] - true[0])
    assert cmath.phase(scale) == pytest.approx(0, abs=1e-3)
    assert drawn == pytest.approx([drawn[0] + (z - true[0]) * scale for z in true], abs=0.2)
    texts = {text.text for text in drawing.iter(f"{SVG}text")}
    assert {f"{length:.6g}" for length in lengths_of(design).values()} <= texts


@pytest.mark.parametrize(
    "options, message",
    [
        (["--design", 2], "Add one of them"),
        (["--design", 7, "--dxf", "a.dxf"], "Raise --top"),
        (["--dxf", "a.dxf", "--hole-diameter", 5, "--link-width", 5], "must be more than"),
        (["--dxf", "a", "--svg", "a"], "both name a"),
    ],
)
def test_bad_options_are_refused(lockstep, options, message):
    assert message in lockstep(*jobs.fourbar(lockstep), *options, status=2).stderr


def test_nothing_to_export_fails_and_keeps_the_earlier_file(lockstep):
    earlier = lockstep.write("a.dxf", "earlier")
    command = [*jobs.fourbar(lockstep), "--min-transmission", 89, "--report", "a.html"]
    assert "no design 1 to export" in lockstep(*command, "--dxf", "a.dxf", status=1).stderr
    assert earlier.read_text() == "earlier" and (lockstep.folder / "a.html").exists()
