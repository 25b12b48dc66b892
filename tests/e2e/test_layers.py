"""The layers of a design, against a simulation and an exhaustive search of our own."""

import json
import math
import warnings
from itertools import combinations, product

import jobs
import numpy as np
import pytest
from solids import overlapping, read_stl
from test_linkages import meet, table, turned
from test_python import ls  # noqa: F401

FOURBAR = {"O-A": "OA", "C-B": "CB", "A-B": "ABP"}


def fourbar_at(first, turn):
    """The joints, and the point P of the coupler, once the crank has turned so many degrees."""
    o, a, b, c, p = (first[name] for name in "OABCP")
    tip = o + (a - o) * np.exp(1j * np.radians(turn))
    reach, side = c - tip, np.sign(((b - a) / (c - a)).imag)
    along = (abs(reach) ** 2 + abs(b - a) ** 2 - abs(b - c) ** 2) / (2 * abs(reach))
    elbow = tip + (along + 1j * side * np.sqrt(abs(b - a) ** 2 - along**2)) * reach / abs(reach)
    point = tip + (p - a) * (elbow - tip) / (b - a)
    return {"O": o + 0 * tip, "A": tip, "B": elbow, "C": c + 0 * tip, "P": point}


def poses_of(first, stroke):
    at = fourbar_at(first, np.linspace(0, stroke, 5))
    angles = np.degrees(np.angle(at["B"] - at["A"]))
    return np.column_stack([angles, at["P"].real, at["P"].imag])


def design_of(ls, system, first, stroke):  # noqa: F811
    """The row that synthesis would list for this four-bar."""
    count = ls._library.c.design_columns(system._handle)
    columns = [ls._library.c.design_column(system._handle, k).decode() for k in range(count)]
    cells = dict.fromkeys(columns, 0.0) | {"driver": "O"}
    for name in "OABC":
        cells |= {f"{name}_x": first[name].real, f"{name}_y": first[name].imag}
    return ls.Design(cells, system, columns, 5, poses_of(first, stroke).ravel())


def least_gap(one, other):
    """Between the hulls of two lists of at most three moving points, over all samples."""

    def left(a, b, p):
        return ((p - a) * (b - a).conj()).imag

    least = math.inf
    for body, rest in ((one, other), (other, one)):
        for (a, b), p in product(combinations(body, 2), rest):
            least = min(least, abs(p - a - ((p - a) / (b - a)).real.clip(0, 1) * (b - a)).min())
        for p in rest if len(body) == 3 else []:
            if (abs(sum(np.sign(left(body[k - 1], body[k], p)) for k in range(3))) == 3).any():
                return 0
    for (a, b), (c, d) in product(combinations(one, 2), combinations(other, 2)):
        if ((left(a, b, c) * left(a, b, d) < 0) & (left(c, d, a) * left(c, d, b) < 0)).any():
            return 0
    return least


def collisions_of(at, links, ground, width, hole):
    """The pairs of links that meet, and each link with the pins of others that it meets."""
    bodies = {name: [at[joint] for joint in joints] for name, joints in links.items()}
    holders = {j: [n for n, own in (links | {"ground": ground}).items() if j in own] for j in at}
    pairs = [p for p in combinations(links, 2) if least_gap(*map(bodies.get, p)) < width]
    pins = {
        (name, pin): on
        for name, (pin, on) in product(links, holders.items())
        if len(on) > 1 and name not in on
        if least_gap(bodies[name], [at[pin]]) < (width + hole) / 2
    }
    return pairs, pins


def is_clear(layers, pairs, pins):
    return all(layers[a] != layers[b] for a, b in pairs) and not any(
        min(map(layers.get, on)) <= layers[name] <= max(map(layers.get, on))
        for (name, _), on in pins.items()
    )


def fewest_layers(links, pairs, pins):
    for top in range(1, len(links) + 1):
        for chosen in product(range(1, top + 1), repeat=len(links)):
            if is_clear(dict(zip(links, chosen, strict=True), ground=0), pairs, pins):
                return top + 1
    return None


def check_layers(design, at, links, ground):
    """Returns the number of layers, or None if there is no order."""
    sizes, verdict = design["parts"], design["layers"]
    pairs, pins = collisions_of(at, links, ground, sizes["link_width"], sizes["hole_diameter"])
    assert verdict["count"] == fewest_layers(links, pairs, pins)
    layers = {link["name"]: link["layer"] for link in design["links"]}
    if verdict["count"]:
        assert verdict["order"] == "found" and verdict["fewest"] and not verdict["collisions"]
        assert is_clear(layers, pairs, pins) and max(layers.values()) == verdict["count"] - 1
        return verdict["count"]
    # The collisions that it names are real, they forbid every order, and none can be spared.
    assert verdict["order"] == "none" and set(layers.values()) == {None}
    named = {(c["part"], c["name"]): pins[c["part"], c["name"]] for c in verdict["collisions"]}
    apart = list(combinations(links, 2))
    assert fewest_layers(links, apart, named) is None
    for spared in named:
        assert fewest_layers(links, apart, {k: v for k, v in named.items() if k != spared})
    return None


def exported(design, form, **settings):
    """The file, and the warnings."""
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        return getattr(design, form)(**settings), [str(w.message) for w in heard]


def random_fourbars(seed, count):
    """Each with a stroke that stays clear of dead points, in millimetres far off or in inches."""
    rng = np.random.default_rng(seed)
    while count:
        size, origin = [(100, 25000 - 9000j), (1, 0), (4, 3 + 3j)][count % 3]
        places = origin + size * (rng.normal(size=5) + 1j * rng.normal(size=5))
        first, stroke = dict(zip("OABCP", places, strict=True)), rng.uniform(-330, 330)
        with np.errstate(invalid="ignore"):
            at = fourbar_at(first, np.linspace(0, stroke, 4000))
            sound = (abs(np.sin(np.angle((at["B"] - at["A"]) / (at["B"] - at["C"])))) > 0.1).all()
        if sound:
            count -= 1
            yield first, stroke, at, size * rng.uniform(0.05, 0.5)


def test_random_fourbars_take_the_fewest_layers(ls):  # noqa: F811
    system, counts = ls.System("fourbar"), set()
    for first, stroke, at, width in random_fourbars(1, 90):
        text, heard = exported(design_of(ls, system, first, stroke), "json", link_width=width)
        count = check_layers(json.loads(text), at, FOURBAR, "OC")
        assert [("no order of layers" in line) for line in heard] == ([] if count else [True])
        counts.add(count)
    assert counts == {3, 4, None}


def test_random_solids_are_closed_and_apart(ls):  # noqa: F811
    system = ls.System("fourbar")
    for first, stroke, _, width in random_fourbars(2, 12):
        text, _ = exported(design_of(ls, system, first, stroke), "stl", link_width=width)
        solids = read_stl(text)
        assert list(solids) == ["ground", *FOURBAR] and not overlapping(solids)
        for solid in solids.values():
            solid.check_closed()


def test_holes_that_just_touch_leave_a_closed_solid(ls):  # noqa: F811
    first = {"O": 0j, "A": 2j, "B": 4 + 3j, "C": 4 + 0j, "P": 4 + 3j}
    design = design_of(ls, ls.System("fourbar"), first, -20)
    text, heard = exported(design, "stl", hole_diameter=2, link_width=2.5)
    # The task's point is at B, whose hole it shares.
    (flaw,) = (line for line in heard if "cannot be cut" in line)
    assert "part O-A cannot be cut: its holes at O and A run into each other" in flaw
    for solid in read_stl(text).values():
        solid.check_closed()


def test_six_bars_take_the_fewest_layers(ls):  # noqa: F811
    task = jobs.ROOT / "problems" / "watt2-function5.csv"
    designs, counts = ls.System("watt2-function5").synth(task, tasks=4, top=12, distinct=0), set()
    for row, share in product(range(designs.rows), [0.05, 0.4]):
        motion = designs[row].motion(20000)
        places = motion.places[: motion.positions.max() + 1] @ [1, 1j]
        width = share * abs(places[0] - places[0, 0]).max()
        design = json.loads(exported(designs[row], "json", link_width=width)[0])
        at = {joint["name"]: places[:, k] for k, joint in enumerate(design["joints"])}
        links = {link["name"]: link["joints"] for link in design["links"]}
        ground = links.pop("ground")
        counts.add(check_layers(design, at, links, ground))
    assert len(counts) > 1


def test_a_graze_between_samples_is_not_missed(ls):  # noqa: F811
    """The crank's tip passes the rocker so closely that no sample need show them touching."""
    system = ls.System("fourbar")
    for start in range(-60, -20, 5):
        tip = turned(start)
        first = {"O": 0j, "A": tip, "B": meet(tip, 3.5, 2.6, 3), "C": 2.6 + 0j}
        first["P"] = (first["A"] + first["B"]) / 2 + 0.01j
        at = fourbar_at(first, np.linspace(0, 100, 200000))
        gap = least_gap([at["O"], at["A"]], [at["C"], at["B"]])

        def layers(width, first=first):
            design = design_of(ls, system, first, 100)
            text, _ = exported(design, "json", link_width=width, hole_diameter=0.01)
            found = json.loads(text)
            return [link["layer"] for link in found["links"]], found["layers"]["fewest"]

        (_, crank, rocker, _), _ = layers(gap * (1 + 1e-9))
        assert crank != rocker
        (_, crank, rocker, _), fewest = layers(gap * (1 - 1e-3))
        assert crank == rocker and fewest


def planted(lockstep, first, stroke):
    """The command that lists this four-bar alone, with either driver."""
    lockstep.write("task.csv", table(["angle", "x", "y"], poses_of(first, stroke).tolist()))
    spots = (f"{name}:circle {first[name].real},{first[name].imag},0.01" for name in "OC")
    return ["synth", "fourbar", "task.csv", *(w for spot in spots for w in ("--joint-in", spot))]


@pytest.mark.quick
def test_a_drag_link_has_layers_for_its_stroke_and_none_for_a_turn(lockstep):
    tip = 60 * turned(100)
    first = {"O": 0j, "A": tip, "B": meet(tip, 55, 20, 70), "C": 20 + 0j, "P": tip + 20 + 25j}
    files = ["--json", "a.json", "--svg", "a.svg", "--dxf", "a.dxf", "--stl", "a.stl"]
    command = [*planted(lockstep, first, 50), *files, "--link-width", 6]

    def run(*options):
        stderr = lockstep(*command, *options).stderr
        texts = [(lockstep.folder / name).read_text() for name in files[1::2]]
        return stderr, json.loads(texts[0]), *texts[1:]

    stderr, design, svg, dxf, _ = run()
    assert check_layers(design, fourbar_at(first, np.linspace(0, 50, 500)), FOURBAR, "OC") == 3
    assert "warning" not in stderr and design["layers"]["sweep"] == "stroke"
    for link in design["links"]:
        assert f">layer {link['layer']}<" in svg.split(f">{link['name']}<")[-1].splitlines()[1]
        assert dxf.split(f"\n{link['name']}\n")[0].split("\nlayer ")[-1][0] == str(link["layer"])

    stderr, design, svg, dxf, stl = run("--full-turn")
    turn = fourbar_at(first, np.linspace(0, 360, 2000))
    assert check_layers(design, turn, FOURBAR, "OC") is None
    assert stderr.count("no order of layers keeps the parts clear over the whole turn") == 1
    for c in design["layers"]["collisions"]:
        words = f"{c['part']} hits the {c['hits']} {c['name']}"
        assert words in stderr and words in svg and c["certain"]
    assert "\nno layer\n" in dxf and not overlapping(read_stl(stl))


FOLDED = """
task 3 positions (input, output);
planar variables a;
let b = -1.8 + 0.1*I;
for j in 2..3 {
  rotation parameter Q[j] = exp(I*radians(input[j] - input[1]));
  rotation parameter S[j] = exp(I*radians(output[j] - output[1]));
  equation norm(1 + S[j]*b - Q[j]*a) = norm(1 + b - a);
}
linkage {
  joints O = 0, A = a, B = 1 + b, C = 1;
  ground O, C;
  link O, A carries input;
  link C, B carries output;
  link A, B;
  drivers O, A;
  for j in 2..3 { move A at j to Q[j]*a; move B at j to 1 + S[j]*b; }
}
"""


def test_a_moving_drivers_shaft_runs_to_the_top(ls):  # noqa: F811
    """The rocker covers O and A. So it is over the crank, and in the way of a shaft from A."""
    first = {"O": 0j, "A": -0.3 - 0.25j, "B": -0.8 + 0.1j, "C": 1 + 0j, "P": 0j}
    inputs = np.array([0, 8, 16])
    outputs = np.degrees(np.angle(1 - fourbar_at(first, inputs)["B"]))
    designs = ls.System(FOLDED).synth({"input": inputs, "output": outputs}, list="physical")
    found = {
        row["driver"]: json.loads(exported(row, "json", link_width=0.8, hole_diameter=0.01)[0])
        for row in map(designs.design, range(designs.rows))
    }
    assert [link["layer"] for link in found["O"]["links"]] == [0, 1, 3, 2]
    causes = {(c["part"], c["hits"], c["name"]) for c in found["A"]["layers"]["collisions"]}
    assert causes == {("C-B", "shaft", "A"), ("C-B", "pin", "O")}


def test_python_exports_know_the_constraints_and_the_scale(ls):  # noqa: F811
    task = jobs.ROOT / "problems" / "fourbar-function.csv"
    rules = {"link_width": 0.1, "avoid": ls.circle(1, -2, 0.1)}
    design = ls.System("fourbar-function").synth(task, tasks=200, **rules)[0]
    found = json.loads(exported(design, "json", ground_length=80, thickness=3)[0])
    assert [found["parts"][key] for key in ["link_width", "thickness"]] == pytest.approx([8, 3])
    assert exported(design, "svg")[0].count('class="region"') == 1
    with pytest.raises(ls.InputError, match="fixes its size"):
        ls.System("fourbar").synth(jobs.STEERING, tasks=50)[0].dxf(scale=2)
