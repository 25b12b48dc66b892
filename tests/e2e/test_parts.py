"""A design's parts: their holes, slots, scale and solids, and what the drawings show of them."""

import cmath
import math
from xml.etree import ElementTree

import ezdxf
import jobs
import numpy as np
import pytest
from ezdxf.math import area
from solids import overlapping, read_stl
from test_exports import SVG, every_job, exported, lengths_of, read_parts, rebuild
from test_layers import planted
from test_linkages import joint, meet, turned

FUNCTION = ["synth", "fourbar-function", jobs.ROOT / "problems" / "fourbar-function.csv"]


def cylinder(lockstep):
    lockstep.write("cylinder.poly", jobs.lever())
    lockstep.write(
        "cylinder.csv",
        "travel (mm),output,travel_tol (mm),output_tol\n"
        "0,0,0,0\n100,24,0,3\n200,47,0,3\n300,75,0,1\n",
    )
    return ["synth", "cylinder.poly", "cylinder.csv", "--tasks", 300]


def solids_of(lockstep, *command):
    _, design = exported(lockstep, *command, "--stl", "a.stl")
    return design, read_stl((lockstep.folder / "a.stl").read_text())


def places_of(design):
    return {j["name"]: complex(j["x"], j["y"]) for j in design["joints"]}


@pytest.mark.parametrize(
    "job", [*jobs.JOBS, pytest.param(cylinder, marks=pytest.mark.quick)], ids=lambda j: j.__name__
)
def test_solids_are_the_parts_in_their_layers(lockstep, job):
    design, solids = solids_of(lockstep, *job(lockstep), "--thickness", 0.25)
    _, parts = read_parts(lockstep.folder / "a.dxf")
    layers = {link["name"]: link["layer"] for link in design["links"]}
    assert list(solids)[: len(layers)] == list(layers) and not overlapping(solids)
    for (name, solid), part in zip(solids.items(), parts, strict=True):
        solid.check_closed()
        holes = sum(math.pi * hole.radius**2 for hole in part["holes"].values())
        is_block = len(solid.facets[solid.normals[:, 2] == 0]) in (8, 8 + 128)
        outline = area(part["outline"]) * (0.98**2 if is_block else 1)
        face = outline - holes - sum(map(area, part["slots"]))
        low, high = solid.heights
        # The solids' circles have 64 sides, which leave out 0.16% of their area.
        assert solid.volume == pytest.approx(face * (high - low), rel=1.7e-3)
        if layers.get(name) is not None:
            assert [low, high] == pytest.approx(np.array([0, 0.25]) + 0.275 * layers[name])


def test_a_lever_and_a_cylinder_can_be_cut_and_moved(lockstep):
    command = [*cylinder(lockstep), "--link-width", 30, "--hole-diameter", 10, "--stl", "a.stl"]
    stderr = lockstep(*command, "--dxf", "a.dxf", "--min-link", 100).stderr
    assert "cannot be cut" not in stderr and "layers" not in stderr
    design, solids = solids_of(lockstep, *command[:-2], "--min-link", 100)
    _, (_, _, barrel, _, block) = read_parts(lockstep.folder / "a.dxf")
    (slot,), pivot = barrel["slots"], barrel["holes"]["C"].center
    # The slot takes the stroke of 300 and a block of 60, and starts 0.6 widths from the pin.
    xs, ys = zip(*(corner - pivot.vec2 for corner in slot), strict=True)
    assert [min(xs), max(xs), min(ys), max(ys)] == pytest.approx([18, 378, -15, 15])
    assert area(block["outline"]) == pytest.approx(60 * 30)
    assert design["parts"]["block_shifts"] == pytest.approx({"S": 48})
    # The block joins the barrel's layer to the rod's.
    spans = [solids[name].heights for name in ["C-S", "S-A", "block S"]]
    assert spans[2][0] <= spans[0][0] and spans[2][1] >= spans[0][1]
    assert spans[2][1] == spans[1][0] or spans[2][0] == spans[1][1]

    def poses(degrees):
        first = places_of(design)
        eye = first["A"] * turned(degrees)
        turn = turned(math.degrees(cmath.phase((eye - first["C"]) / (first["A"] - first["C"]))))
        rod = (turn, eye - turn * first["A"])
        barrel = (turn, first["C"] * (1 - turn))
        return {"O-A": (turned(degrees), 0), "C-S": barrel, "S-A": rod, "block S": rod}

    stroke = design["task"]["positions"][-1]["output"]
    assert not any(overlapping(solids, poses(t)) for t in np.linspace(0, stroke, 7))
    assert ("C-S", "block S") in overlapping(solids, poses(stroke + 10))


def test_a_slot_that_would_reach_a_pivot_is_moved_clear(lockstep):
    """The piston comes within 20 of the crank's pivot, so a block 32 long cannot be on its pin."""
    command = [*jobs.slider_crank(lockstep), "--joint-in", "O:circle 100,-5,1"]
    for width, names in [(4, []), (16, ["block S"])]:
        design, solids = solids_of(lockstep, *command, "--link-width", width)
        assert list(solids)[4:] == names and not overlapping(solids)
        _, (ground, *_) = read_parts(lockstep.folder / "a.dxf")
        (slot,), pivot = ground["slots"], ground["holes"]["O"].center
        ends = [min(p.x for p in slot) - pivot.x, max(p.x for p in slot) - pivot.x]
        shift = design["parts"]["block_shifts"]["S"]
        nearest, farthest = math.sqrt(20**2 - 25), math.sqrt(40**2 - 25)
        assert ends[0] == pytest.approx(max(nearest - width, 0.6 * width), abs=0.01)
        assert ends[0] <= nearest + shift - width and ends[1] >= farthest + shift + width
        assert (design["links"][3]["layer"] == 0) == (not names)


TRAMMEL = """
task 3 positions (angle, x, y);
linkage {
  slider S; slider T;
  ground S, T; link S, A; link A, B carries task; link B, T;
  drivers S;
}
"""


@pytest.mark.parametrize("width", [22, 25])
def test_the_blocks_of_a_trammel_may_meet_where_its_slots_cross(lockstep, width):
    """A rod of 50 between two axes has its ends 35.4 out at 45 degrees. The blocks' corners are
    1.5 widths nearer in, so they meet from a width of 23.6."""
    ends = [(50 * turned(angle).real, 50j * turned(angle).imag) for angle in [10, 70, 130]]
    points = [(cmath.phase(b - a), a + (b - a) * (0.5 + 0.4j)) for a, b in ends]
    rows = [(math.degrees(angle), z.real, z.imag) for angle, z in points]
    command = jobs.own_job(lockstep, TRAMMEL, ["angle", "x", "y"], rows)
    command += ["--given", "S_direction=0,T_direction=90", "--link-width", width]
    assert "the slots of S and T run into each other" in lockstep(*command, "--dxf", "a").stderr
    design, solids = solids_of(lockstep, *command)
    solids["ground"].check_closed()
    causes = [(c["part"], c["hits"], c["name"]) for c in design["layers"]["collisions"]]
    assert causes == ([("S-A", "block", "T")] if width > 23.6 else [])
    assert [link["layer"] for link in design["links"]] == ([None] * 4 if causes else [0, 0, 1, 0])


def test_a_function_generators_parts_take_the_size_asked_for(lockstep):
    command = [*FUNCTION, "--tasks", 50]
    rows, small = exported(lockstep, *command)
    for option, factor in [("--scale", 25.4), ("--ground-length", 120)]:
        same, design = exported(lockstep, *command, option, factor, "--hole-diameter", 3)
        assert same == rows and design["scale"] == pytest.approx(factor)
        assert design["parts"]["hole_diameter"] == 3
        lengths = {ends: factor * length for ends, length in lengths_of(small).items()}
        assert lengths_of(design) == pytest.approx(lengths)
        for part in read_parts(lockstep.folder / "a.dxf")[1]:
            one, other = part["holes"].values()
            assert one.center.distance(other.center) == pytest.approx(
                lengths[frozenset(part["holes"])]
            )
            assert one.radius == other.radius == 1.5
        start, wanted = rebuild(design, 0), design["task"]["positions"]
        for position in wanted:
            at = rebuild(design, position["input"] - wanted[0]["input"])
            turn = (at["B"] - at["C"]) / (start["B"] - start["C"])
            assert turn == pytest.approx(turned(position["output"] - wanted[0]["output"]))
        assert f">{factor:g}<" in (lockstep.folder / "a.svg").read_text()


@pytest.mark.parametrize(
    "job, options, message",
    [
        (jobs.fourbar, ["--scale", 2, "--dxf", "a"], "column x is a length"),
        (cylinder, ["--ground-length", 200, "--stl", "a"], "column travel is a length"),
        (jobs.quick_return, ["--scale", 2, "--ground-length", 3, "--dxf", "a"], "not both"),
        (jobs.quick_return, ["--scale", 0, "--dxf", "a"], "--scale"),
        (jobs.quick_return, ["--scale", 2], "not the list"),
        (jobs.quick_return, ["--thickness", -1, "--stl", "a"], "--thickness"),
        (
            jobs.quick_return,
            ["--scale", 99, "--link-width", 8, "--avoid", "circle 9,9,1", "--dxf", "a"],
            "two units",
        ),
    ],
)
def test_bad_sizes_are_refused_before_the_work(lockstep, job, options, message):
    result = lockstep(*job(lockstep), *options, status=2)
    assert message in result.stderr and not result.stdout


TIP = 30 * turned(60)
ROCKER = {"O": 0j, "A": TIP, "B": meet(TIP, 90, 100, 70), "C": 100 + 0j, "P": 40 + 90j}


def test_the_tasks_point_is_dimensioned_and_drilled(lockstep):
    _, design = exported(lockstep, *planted(lockstep, ROCKER, 120))
    a, b, p = (ROCKER[name] for name in "ABP")
    own, found = (p - a) * abs(b - a) / (b - a), design["task_point"]
    assert [found["link"], found["from"], found["to"]] == ["A-B", "A", "B"]
    numbers = [found[key] for key in ["x", "y", "along", "offset", "angle"]]
    assert numbers == pytest.approx([p.real, p.imag, own.real, own.imag, 0], abs=1e-6)
    lengths = {span["from"]: span["length"] for span in found["lengths"]}
    assert lengths == pytest.approx({"A": abs(p - a), "B": abs(p - b)})
    texts = {t.text for t in ElementTree.parse(lockstep.folder / "a.svg").iter(f"{SVG}text")}
    assert {f"{x:.6g}" for x in [*lengths.values(), found["along"], found["offset"]]} <= texts
    holes = read_parts(lockstep.folder / "a.dxf")[1][3]["holes"]
    a, b, p = (complex(*holes[name].center.vec2) for name in ["A", "B", "task"])
    assert (p - a) * abs(b - a) / (b - a) == pytest.approx(own)


@every_job
def test_the_assembly_is_beside_the_parts_at_the_first_position(lockstep, job):
    _, design = exported(lockstep, *job(lockstep))
    document, parts = read_parts(lockstep.folder / "a.dxf")
    drawn = list(document.modelspace().query('*[layer=="ASSEMBLY"]'))
    holes = {
        label.dxf.text: complex(*circle.dxf.center.vec2)
        for circle, label in zip(drawn, drawn[1:], strict=False)
        if circle.dxftype() == "CIRCLE" and label.dxftype() == "TEXT"
    }
    true = {
        j["name"]: places_of(design)[j["name"]] for j in design["joints"] if j["kind"] == "revolute"
    }
    if design["task_point"]:
        true["task"] = complex(design["task_point"]["x"], design["task_point"]["y"])
    shift = holes["O"] - true["O"]
    assert holes == pytest.approx({name: place + shift for name, place in true.items()})
    loops = [e for e in drawn if e.dxftype() == "POLYLINE"]
    assert len(loops) == sum(1 + len(part["slots"]) for part in parts)
    right = max(p.x for part in parts for p in part["outline"])
    assert min(p.x for loop in loops for p in ezdxf.path.make_path(loop).flattening(1)) > right


def test_an_outline_is_half_a_width_from_the_hull(lockstep):
    exported(lockstep, *planted(lockstep, ROCKER, 120), "--link-width", 14)
    document, parts = read_parts(lockstep.folder / "a.dxf")
    corners = [hole.center.vec2 for hole in parts[3]["holes"].values()]
    perimeter = sum(corners[k - 1].distance(corners[k]) for k in range(3))
    steiner = area(corners) + 7 * perimeter + math.pi * 7**2
    assert area(parts[3]["outline"]) == pytest.approx(steiner, rel=1e-5)
    assert [len(e) for e in document.modelspace().query('*[layer=="OUTLINE"]')] == [4, 4, 4, 6]


def test_parts_that_cannot_be_cut_are_warned_of(lockstep):
    first = ROCKER | {"P": ROCKER["B"] + 3j}
    command = [*planted(lockstep, first, 120), "--dxf", "a.dxf", "--stl", "a.stl"]
    assert "warning" not in lockstep(*command).stderr
    stderr = lockstep(*command, "--hole-diameter", 4).stderr
    assert stderr.count("cannot be cut") == 1
    assert "part A-B cannot be cut: its holes at B and the task's point run into" in stderr
    for solid in read_stl((lockstep.folder / "a.stl").read_text()).values():
        solid.check_closed()


def test_a_part_that_falls_to_pieces_is_warned_of(lockstep):
    """The constraints' width is less than the holes, and the middle one of three cuts the link."""
    lockstep.write("rules.txt", "link-width 4\n")
    first = ROCKER | {"P": (ROCKER["A"] + ROCKER["B"]) / 2 + 0.1j}
    command = [*planted(lockstep, first, 120), "--constraints", "rules.txt", "--hole-diameter", 6]
    stderr = lockstep(*command, "--stl", "a.stl").stderr
    assert "part O-A cannot be cut: its hole at A runs into its outline" in stderr
    assert "part A-B cannot be cut: it falls into 2 pieces" in stderr
    assert stderr.count("pieces") == 1
    for solid in read_stl((lockstep.folder / "a.stl").read_text()).values():
        solid.check_closed()


def test_svg_carries_an_outline_with_the_task(lockstep):
    p = ROCKER["P"]
    door = ["--outline", f"circle {p.real},{p.imag},7", "--avoid", "circle 900,900,1"]
    exported(lockstep, *planted(lockstep, ROCKER, 120), *door)
    circles = list(ElementTree.parse(lockstep.folder / "a.svg").iter(f"{SVG}circle"))

    def centres(key, colour):
        return sorted(
            (float(c.get("cx")), float(c.get("cy"))) for c in circles if c.get(key) == colour
        )

    positions = centres("fill", "#0f8a6c")
    assert len(positions) == 5 and np.allclose(centres("stroke", "#7a4bc2"), positions, atol=0.02)


def test_svg_shows_the_regions_where_they_are(lockstep):
    regions = ["--ground-in", "box -20,-30,130,10", "--avoid", "circle 150,90,12"]
    regions += ["--moving-out", "polygon -30,40,-10,40,-20,70"]
    rows, _ = exported(lockstep, *planted(lockstep, ROCKER, 120)[:3], *regions)
    drawing = ElementTree.parse(lockstep.folder / "a.svg")
    circles = [c for c in drawing.iter(f"{SVG}circle") if c.get("fill") == "white"]
    o, c = (complex(float(circles[k].get("cx")), -float(circles[k].get("cy"))) for k in (0, 3))
    scale = abs(c - o) / abs(joint(rows[0], "C") - joint(rows[0], "O"))

    def true(x, y):
        assert 0 < float(x) < 760 and 0 < float(y) < 640
        z = joint(rows[0], "O") + (complex(float(x), -float(y)) - o) / scale
        return round(z.real), round(z.imag)

    shown = set()
    for shape in drawing.iterfind(".//*[@class='region']"):
        if shape.get("d"):
            shown.add(tuple(true(*xy.split()) for xy in shape.get("d")[1:-1].split("L")))
        else:
            shown.add(
                (true(shape.get("cx"), shape.get("cy")), round(float(shape.get("r")) / scale))
            )
    box = ((-20, -30), (130, -30), (130, 10), (-20, 10))
    assert shown == {box, ((150, 90), 12), ((-30, 40), (-10, 40), (-20, 70))}


def test_without_geos_only_the_exports_fail(lockstep):
    missing = {"LOCKSTEP_GEOS": lockstep.folder / "absent.so"}
    assert lockstep(*jobs.fourbar(lockstep), env=missing).rows
    result = lockstep(*jobs.fourbar(lockstep), "--dxf", "a.dxf", env=missing, status=1)
    assert "need GEOS" in result.stderr and not result.stdout


def test_geos_running_out_of_memory_is_an_error(lockstep, inject):
    """Most of an export's allocations are GEOS's own, as it makes the triangles."""
    command = [*planted(lockstep, ROCKER, 120), "--threads", 1, "--device", "cpu", "--stl", "a.stl"]
    lockstep(*command)
    lockstep(*command, env=inject(COUNT_ALLOCATIONS="count"))
    count, whole = (int((lockstep.folder / "count").read_text()), lockstep.folder / "a.stl")
    plain, failures = read_stl(whole.read_text()), 0
    for k in range(count // 2, count, count // 40):
        result = lockstep(*command, env=inject(FAIL_ALLOCATION=k), status=None)
        assert result.status == 0 or (result.status == 1 and "out of memory" in result.stderr)
        # GEOS answers some failures with another algorithm, whose triangles differ.
        solids = read_stl(whole.read_text())
        assert list(solids) == list(plain)
        for name, solid in solids.items():
            solid.check_closed()
            assert solid.volume == pytest.approx(plain[name].volume, rel=1e-9)
        failures += result.status
    assert failures > 10
