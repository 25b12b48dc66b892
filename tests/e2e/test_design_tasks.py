"""`lockstep design` reads formulas and drawings, and searches the topologies that it is given."""

import json
import re

import curves
import numpy as np
import pytest
from test_design_search import foot

QUICK = ["--links", 4, "--sliders", 0, "--effort", 0.02, "--top", 1, "--min-transmission", 10]


def target_of(lockstep, *arguments):
    """The page's data, and the positions that were searched for, as x, y and the output."""
    lockstep("design", *arguments, *QUICK, "--report", "r.html")
    page = (lockstep.folder / "r.html").read_text()
    data = json.loads(re.search(r'id="data" type="application/json">(.*?)</script>', page)[1])
    return data, np.array(data["search"]["target"], float)[:, :3].T


@pytest.mark.parametrize(
    "formula, ends, function",
    [
        ("y = log10(x)", "1,2", np.log10),
        ("x^1.5 - atan(x) / e", "1,4", lambda x: x**1.5 - np.arctan(x) / np.e),
        ("asin(x) + tanh(x)", "-1/2,sin(pi/2)", lambda x: np.arcsin(x) + np.tanh(x)),
    ],
)
def test_a_formula_is_sampled_over_its_range(lockstep, formula, ends, function):
    options = ["--formula", formula, "--range", ends, "--swings", "60,-45", "--positions", 9]
    data, (_, _, outputs) = target_of(lockstep, *options)
    y = function(np.linspace(*(eval(end, vars(np)) for end in ends.split(",")), 9))
    assert outputs == pytest.approx(-45 * (y - y[0]) / np.ptp(y), abs=1e-6)
    assert data["search"]["found"][0]["stroke"] == pytest.approx(60)


def svg(content, size='width="200mm" height="100mm" viewBox="0 0 400 200"'):
    return (
        f'<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg" {size}>\n{content}\n</svg>'
    )


def dxf(entities, header="9 $INSUNITS 70 4"):
    words = f"0 SECTION 2 HEADER {header} 0 ENDSEC 0 SECTION 2 ENTITIES {entities} 0 ENDSEC 0 EOF"
    return "".join(f"  {word}\r\n" for word in words.split())


# Each is the half disc of radius 30 mm above the x axis, from (30, 0) with its flat side first.
HALF_DISCS = {
    "arc.svg": svg(
        '<defs><path d="M0 0H1"/></defs><path d="M60,0 h-120 a60 60 0 0160-60 A60,60 0 0 1 60 0z"/>'
    ),
    "moved.svg": svg(
        '<g transform="translate(10) rotate(90, 5, 5)"><path transform="scale(2 -1)" '
        'd="m0 40 0-120 a30 60 0 0 0 0 120"/></g><path style="display:none" d="M0 0"/>'
    ),
    "rounded.svg": svg(
        '<g visibility="hidden"><path d="M0 0"/>'
        '<path style="text-transform:none;visibility : visible" '
        'transform="none" d="M60,0 h-120 a60 60 0 0160-60 a60,60 0 0 1 60 59.9999"/></g>'
        '<path style="fill: red; display: none;" d="M0 0"/>'
    ),
    "sheet.dxf": dxf(
        "0 POLYLINE 67 1 70 64 0 VERTEX 10 9 20 9 0 SEQEND 0 LINE 60 1 "
        "0 LWPOLYLINE 67 0 70 1 10 30 20 0 10 -30 20 0 42 -1 0 LWPOLYLINE 67 1 70 0 10 7 20 7"
    ),
    "light.dxf": dxf("0 LWPOLYLINE 90 2 70 1 10 30 20 0 10 -30 20 0 42 -1 0 TEXT 10 5 20 5"),
    "mirrored.dxf": dxf(
        "0 POLYLINE 10 0 20 0 70 1 230 -1 0 VERTEX 10 -30 20 0 0 VERTEX 10 30 20 0 42 1 0 SEQEND"
    ),
}


@pytest.mark.parametrize("name", HALF_DISCS)
def test_a_drawing_is_sampled_at_even_steps(lockstep, name):
    data, (x, y, _) = target_of(lockstep, lockstep.write(name, HALF_DISCS[name]), "--positions", 16)
    along = np.arange(16) / 16 * 30 * (2 + np.pi)
    expected = np.where(along < 60, 30 - along, -30 * np.exp(-1j * (along - 60) / 30))
    assert x + 1j * y == pytest.approx(expected, abs=1e-3)
    assert data["search"]["closed"] and data["problem"]["unit"] == "mm"


@pytest.mark.parametrize(
    "page, end, unit",
    [
        ('height="100mm"', 50 - 20j, "mm"),
        ('width="400mm " height="10cm"', 50 - 20j, "mm"),
        ('width="4in" height="72pt"', 0.5 - 0.2j, "in"),
        ('width="400mm" height="100mm" preserveAspectRatio="xMinYMin slice"', 100 - 40j, "mm"),
        ('width="400mm" height="100mm" preserveAspectRatio="none"', 100 - 20j, "mm"),
        ('width="800" height="200" preserveAspectRatio="none"', 100 - 20j, None),
        ('width="100%" height="50%"', 100 - 40j, None),
    ],
)
def test_a_view_box_is_fitted_to_its_page(lockstep, page, end, unit):
    drawing = svg('<path d="M0 0Q50 0 100 40"/>', page + ' viewBox="0 0 400 200"')
    data, (x, y, _) = target_of(lockstep, lockstep.write("p.svg", drawing), "--positions", 5)
    assert (x[-1] + 1j * y[-1], data["problem"].get("unit")) == (pytest.approx(end), unit)


@pytest.mark.parametrize(
    "content, shapes",
    [
        (svg('<ellipse rx="5" ry="2"/><path d="M0 0L9 9"/>'), "1 other shape (ellipse)"),
        (dxf("0 LWPOLYLINE 10 0 20 0 10 9 20 9 0 ARC 0 TEXT 0 LINE"), "2 other shapes (ARC, ...)"),
    ],
)
def test_shapes_that_are_left_out_get_a_warning(lockstep, content, shapes):
    said = lockstep("design", "-", *QUICK, "--positions", 4, input=content).stderr
    assert f"warning: <stdin> also has {shapes}" in said


def test_bezier_curves_and_their_smooth_forms(lockstep):
    # Each piece is a part of the parabola y = x^2, whose y axis points down.
    path = "M-3 9Q-2 3-1 1T1 1C1.5 2 2 3.75 2.5 6.25S3.5 12 4 16"
    data, (x, y, _) = target_of(lockstep, lockstep.write("p.svg", svg(f'<path d="{path}"/>', "")))
    assert -y == pytest.approx(x**2, abs=1e-5)
    assert (x[0], x[-1], len(x), data["search"]["closed"]) == (-3, 4, 60, False)


@pytest.mark.parametrize(
    "content, message",
    [
        (svg('<path d="M0 0L1 1"/><polygon points="0,0 1,0 1,1"/>'), "has 2 paths"),
        (svg('<circle r="3"/>'), "Convert its shape to a path"),
        (svg('<path d="M0 0L1 1M2 2L3 3"/>'), "t:3: the path cannot be a task: it is in several"),
        (svg('<path d="M0 0C1 1 2"/>'), "its command 'C' lacks a number"),
        (svg('<path d="M0 0L1 1">'), "t:4: mismatched tag"),
        (svg('<path transform="spin(3)" d="M0 0L1 1"/>'), "the transform 'spin'"),
        (svg('<path transform="matrix(1 0 0 1)" d="M0 0L1 1"/>'), "the transform 'matrix'"),
        (svg('<g style="transform: scale(2)"><path d="M0 0L1 1"/></g>'), "a transform in a style"),
        (svg('<path transform="scale(2)" transform-origin="5 5" d="M0 0L1 1"/>'), "-origin"),
        (svg('<svg viewBox="0 0 1 1"><path d="M0 0L1 1"/></svg>'), "an inner <svg>"),
        (svg('<circle r="3"/><path visibility="hidden" d="M0 0L1 1"/>'), "has 0 paths"),
        (dxf("0 POLYLINE 70 8 0 VERTEX 10 0 20 0 30 0 0 VERTEX 10 1 30 4"), "z changes by 4"),
        (dxf("0 POLYLINE 70 64 0 VERTEX 10 0 20 0 0 VERTEX 10 1 20 4"), "is a mesh"),
        (dxf("0 SPLINE 0 LWPOLYLINE 67 1 10 0 20 0 10 297 20 0"), "has 0 polylines"),
        ("<html></html>", "it is XML, but not SVG"),
        (dxf("0 LINE 10 0 20 0"), "has 0 polylines"),
        (dxf("0 LWPOLYLINE 10 0 20 x"), "'x' is not a number"),
        (dxf("0 LWPOLYLINE 10 0 20 0"), "the curve has no length"),
        (dxf("0 LWPOLYLINE 10 0 20 0 10 1 20 1")[:-12], "is cut short"),
    ],
)
def test_drawings_that_are_refused(lockstep, content, message):
    lockstep.write("t", content)
    assert message in lockstep("design", "t", status=2).stderr


@pytest.mark.parametrize(
    "options, message",
    [
        ("", "either a task or a formula"),
        ("--formula x", "needs the range"),
        ("--formula log(x) --range -1,1", "at x = -1: its value is not a finite real number"),
        ("--formula 1/x --range 0,1", "at x = 0: division by zero\n"),
        ("--formula sine(x) --range 1,2", "1: there is no function 'sine'; did you mean 'sin'?\n"),
        ("--formula bessel(x) --range 1,2", "1: there is no function 'bessel'\n"),
        ("--formula x+ --range 1,2", "1: expected an expression at its end\n"),
        ("--formula x) --range 1,2", "1: expected an operator before ')'\n"),
        ("--formula x%2 --range 1,2", "1: unexpected '%'\n"),
        ("--formula x --range 1,top", "range '1,top': 'top' is not declared\n"),
        ("--formula x;x --range 1,2", "it must be one expression"),
        ("--formula 3 --range 1,2", "has one value"),
        ("--formula x --range 1", "two numbers"),
        ("--formula x --range 0,9 --topology Watt-IV", "is no name in the atlas, no family"),
        ("--formula x --range 0,9 --topology OC-OA-BC-ABP", "for this kind of task"),
        ("--formula x --range 0,9 --joint-in Z:0,0,1,1", "it has no joint Z"),
        ("--formula x --range 0,9 --max-detour 1", "a function has none"),
        ("--formula x --range 0,9 --seeding luck", "'luck' is none of"),
    ],
)
def test_requests_that_are_refused(lockstep, options, message):
    assert message in lockstep("design", *options.split(), status=2).stderr


def slider_crank(angles):
    a = 30 * np.exp(1j * angles)
    return a, a.real + np.sqrt(90**2 - (a.imag + 10) ** 2) - 10j


def test_a_sliding_driver_is_found_from_its_travels(lockstep):
    a, b = slider_crank(np.linspace(0.9, 2.1, 9))
    task = curves.as_csv(a + (b - a) * (0.4 + 0.3j), input=b.real)
    options = ["--links", 4, "--effort", 0.3, "--driver", "S", "--json", "d.json"]
    best = lockstep("design", "-", *options, input=task).rows[0]
    assert best["topology"] == "SC-AS-BC-ABP"
    found = curves.joints_of(best)
    assert [found[j] for j in "CBA"] == pytest.approx([0, a[0], b[0]], abs=1e-4)
    assert float(best["stroke"]) == pytest.approx(b[-1].real - b[0].real)


def test_a_function_s_output_may_be_a_travel(lockstep):
    inputs = np.linspace(20, 200, 10)
    travels = slider_crank(np.radians(inputs))[1].real
    task = "input,travel\n" + "".join(f"{i},{t}\n" for i, t in zip(inputs, travels, strict=True))
    options = ["--links", 4, "--effort", 0.3, "--linkage", "d.poly", "--report", "d.html"]
    best = lockstep("design", lockstep.write("t.csv", task), *options).rows[0]
    j = curves.joints_of(best)
    assert (abs(j["A"]), abs(j["B"] - j["A"]), j["B"].imag) == pytest.approx((30, 90, -10))
    assert (
        lockstep("analyze", "d.poly", "--task", "t.csv", summary=True).summary["task"]["max_error"]
        < 1e-6
    )


def test_a_family_narrows_the_search(lockstep):
    options = [
        "--topology",
        "stephenson-i",
        "--sliders",
        0,
        "--effort",
        0.05,
        "--closed",
        "--top",
        2,
    ]
    result = lockstep("design", "-", *options, input=curves.as_csv(foot(12)), summary=True)
    listed = lockstep("topologies", "--for", "path", "--sliders", 0).rows
    assert {row["family"] for row in result.rows} == {"Stephenson I"}
    assert [tier["topologies"] for tier in result.summary["tiers"]] == [
        sum(row["family"] == "Stephenson I" for row in listed)
    ]


def test_a_file_gives_its_topology_its_names_and_the_joints_that_it_places(lockstep):
    joints, points = curves.random_four_bar(np.random.default_rng(3), 12)
    pivot = joints["C"]
    lockstep.write(
        "my, own.poly",
        f"""task 5 positions (x, y);
        linkage {{ joints Hip = {pivot.real!r} + ({pivot.imag!r})*I; ground Hip, Motor;
          link Knee, Pin carries task; link Hip, Knee; link Motor, Pin; drivers Motor; }}""",
    )
    options = ["--topology", "my, own.poly", "--closed", "--effort", 0.5, "--json", "d.json"]
    rows = lockstep("design", "-", *options, input=curves.as_csv(points)).rows
    # One of its cognates has the same hip, and is as good.
    best = min(rows[:2], key=lambda row: abs(float(row["Motor_y"]) - joints["O"].imag))
    assert best["topology"] == "my, own.poly"
    for name, letter in {"Motor": "O", "Pin": "A", "Knee": "B", "Hip": "C", "P": "P"}.items():
        place = complex(float(best[name + "_x"]), float(best[name + "_y"]))
        assert abs(place - joints[letter]) < 1e-6 * curves.size_and_centre(points)[0]


def test_a_known_leg_with_compound_joints_is_fitted_afresh(lockstep, device):
    lockstep("example", "jansen.poly", "-o", "jansen.poly")
    options = ["--topology", "jansen.poly", "--closed", "--effort", 0.05, "--top", 1]
    points = foot(12)
    files = ["--linkage", "leg.poly", "--device", device]
    best = lockstep(
        "design", lockstep.write("t.csv", curves.as_csv(points)), *options, *files
    ).rows[0]
    analysed = lockstep("analyze", "leg.poly", "--task", "t.csv", summary=True).summary
    assert analysed["task"]["rms_error"] == pytest.approx(float(best["rms_error"]), rel=1e-4)
    assert best["links"] == "8" and float(best["rms_error"]) < 2


@pytest.mark.parametrize(
    "header, options, message",
    [
        ("input (s),x,y", [], "'input' is the crank's angle, so it cannot be in s."),
        ("input (mm),output,weight", [], "set the driver to S"),
        ("input (rad),output,weight", ["--driver", "S"], "driver S, so it cannot be in rad"),
        ("input (deg),output (mm),weight", [], "Call a slider's output 'travel'"),
        ("input,travel (deg),weight", [], "'travel' is a length, so it cannot be in deg"),
    ],
)
def test_a_unit_must_suit_its_column(lockstep, header, options, message):
    task = header + "\n1,1,1\n2,3,2\n3,6,4\n"
    assert message in lockstep("design", "-", *options, input=task, status=2).stderr


def test_empty_weights_and_exact_marks_are_the_usual_ones(lockstep):
    def rows(header, usual):
        cells = [f"{i},{i**3 / 200},{ {2: '9,0', 5: '1,1'}.get(i, usual) }\n" for i in range(14)]
        return lockstep("design", "-", *QUICK, input=header + "".join(cells)).rows

    plain = rows("x,y,weight,exact\n", "1,0")
    assert plain and rows("x (mm),y (mm),weight (-),exact\n", ",") == plain


@pytest.mark.parametrize("first, step", [(152.2, 30), (512.2, -30)])
def test_a_whole_turn_may_start_at_any_input(lockstep, first, step):
    assert 512.2 - 152.2 > 360
    task = "".join(f"{first + step * i:.1f},{20 * np.sin(i * np.pi / 6)}\n" for i in range(13))
    best = lockstep("design", "-", *QUICK, "--closed", input="input,output\n" + task).rows[0]
    assert float(best["stroke"]) == 12 * step and float(best["max_error"]) < 2


@pytest.mark.parametrize(
    "formula, ends, advice",
    [
        ("sin(x)", "0,90", "take radians"),
        ("1/x", "-1,2", "without a pole"),
        ("sin(x*pi/180)", "0,360", None),
        ("sqrt(x)", "0,1", None),
    ],
)
def test_a_formula_that_its_samples_miss_gets_a_warning(lockstep, formula, ends, advice):
    options = ["--formula", formula, "--range", ends, "--swings", "90,60"]
    said = lockstep("design", *options, *QUICK).stderr
    assert advice in said if advice else "too fast" not in said


@pytest.mark.parametrize("options", [[], ["--closed"]])
def test_a_loop_that_is_taken_as_open_gets_a_warning(lockstep, options):
    task = curves.as_csv(np.resize(foot(8), 9))
    said = lockstep("design", "-", *QUICK, *options, input=task).stderr
    assert ("taken as open" in said) == (not options)


@pytest.mark.parametrize(
    "places, freed",
    [
        ("slider S = 100*I along 1;", "S"),
        ("joints P = 0, O = 150*I; slider S;", "P"),
        ("joints O = x[1] + 50; slider S;", "O"),
        ("joints B = 100*I; slider S = B along 1;", None),
        ("slider S along 1;", None),
    ],
)
def test_a_place_that_is_not_held_gets_a_warning(lockstep, places, freed):
    links = "ground O, S; link O, A; link S, B; link A, B, P carries task; drivers O;"
    lockstep.write("own.poly", f"task 5 positions (x, y); linkage {{ {places} {links} }}")
    options = ["--topology", "own.poly", "--effort", 0.02, "--top", 1]
    said = lockstep("design", "-", *options, input=curves.as_csv(foot(8))).stderr
    assert re.findall(r"own.poly places (.*), which", said) == ([freed] if freed else [])
