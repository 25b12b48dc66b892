"""Mixed volumes and polyhedral starts, against gfan, closed forms and published counts."""

import random
import re
import shutil
import subprocess

import pytest

POLYHEDRAL = ["--method", "polyhedral"]


def cyclic(n):
    return (
        f"variables x[0..{n - 1}];\nequation product(x) = 1;\nfor d in 1..{n - 1} {{\n"
        f"  equation sum(product(x[mod(i + k, {n})] for k in 1..d) for i in 1..{n});\n}}\n"
    )


def sparse_equations(rng, n, exponents, most_terms):
    """Equation i has the unknown i, so that none is missing."""
    equations = []
    for i in range(n):
        points = {
            tuple(rng.choice(exponents) for _ in range(n))
            for _ in range(rng.randint(2, most_terms))
        }
        points.add(tuple(rng.randint(1, 2) * (v == i) for v in range(n)))
        terms = [
            "*".join([str(rng.randint(1, 99)), *(f"x{v}^{e}" for v, e in enumerate(point) if e)])
            for point in sorted(points)
        ]
        equations.append("+".join(terms))
    return equations


def names(n):
    return ",".join(f"x{v}" for v in range(n))


def source(equations):
    return f"variables {names(len(equations))};\nequation {', '.join(equations)};\n"


def isolated_roots(result):
    """The multiplicity of each, by its coordinates to seven digits."""
    return {
        tuple(f"{float(v):.6e}" for k, v in row.items() if k[-3:] in ("_re", "_im")): int(
            row["multiplicity"]
        )
        for row in result.rows
        if row["kind"] != "nonisolated"
    }


@pytest.mark.skipif(not shutil.which("gfan"), reason="gfan is not installed")
@pytest.mark.parametrize("seed", range(30))
def test_the_mixed_volume_is_gfans(lockstep, seed):
    rng = random.Random(seed)
    n = 2 + seed % 6
    equations = sparse_equations(rng, n, [0, 0, 1, 1, 2, 5] if n < 6 else [0, 0, 0, 1], 7)
    ideal = f"Q[{names(n)}]\n{{{','.join(equations)}}}\n"
    peer = subprocess.run(
        ["gfan", "_mixedvolume"], input=ideal, capture_output=True, text=True, check=True
    )
    shown = lockstep("check", "-", input=source(equations)).stdout
    assert re.search(r"^mixed volume: (\d+)$", shown, flags=re.M)[1] == peer.stdout.strip()


def test_check_shows_the_count_with_the_origin_only_where_it_differs(lockstep):
    shown = lockstep("check", "-", input="variables x, y; equation x^2 = y, y^2 = x;").stdout
    assert re.findall(r"^mixed volume.*: (\d+)$", shown, flags=re.M) == ["3", "4"]
    shown = lockstep("check", "-", input=cyclic(5)).stdout
    assert re.findall(r"^mixed volume.*: (\d+)$", shown, flags=re.M) == ["70"]


@pytest.mark.parametrize(
    ("equations", "multiplicities"),
    [
        (["x0^2 - x1", "x1^2 - x0"], [1] * 4),
        (["x0^2 - x0", "x1^2 - x1", "x2^2 - x2"], [1] * 8),
        (["x0^3", "x1^2 - x0"], [6]),
        (["x0*x1", "x0 + x1 - 1"], [1, 1]),
        (["x0*(x1 - 1)", "x0*(x2 - 2)", "x0 + x1 + x2 - 1"], [1]),  # and the line where x0 = 0
        (["x0*x1 - 1", "x0*x1 - 2"], []),  # the mixed volume is 0
        (["x0^7 - 2"], [1] * 7),
    ],
)
def test_small_systems_with_known_roots(lockstep, equations, multiplicities):
    result = lockstep("solve", "-", "--strict", *POLYHEDRAL, input=source(equations))
    assert sorted(isolated_roots(result).values()) == multiplicities


@pytest.mark.parametrize("seed", range(20))
def test_roots_with_zero_coordinates_are_those_of_the_total_degree(lockstep, seed):
    text = source(sparse_equations(random.Random(seed), 2 + seed % 2, [0, 0, 1], 3))
    found = lockstep("solve", "-", "--strict", *POLYHEDRAL, input=text)
    every = lockstep("solve", "-", "--strict", "--method", "total-degree", input=text)
    assert isolated_roots(found) == isolated_roots(every)


def test_auto_tracks_only_the_mixed_volume_of_cyclic_7(lockstep, device):
    result = lockstep("solve", "-", "--strict", "--device", device, input=cyclic(7), summary=True)
    assert "polyhedral start, 924 paths" in result.stderr
    assert (result.summary["paths"], len(isolated_roots(result))) == (924, 924)


def test_auto_keeps_the_total_degree_of_a_dense_system(lockstep):
    text = source(["(x0 + 2*x1 + 1)^5 - x1", "(x0 - x1 + 3)^4 - x0"])
    assert "total-degree start, 20 paths" in lockstep("solve", "-", input=text).stderr


def test_the_threads_do_not_change_the_output(lockstep):
    one, three = (lockstep("solve", "-", "--threads", k, input=cyclic(6)) for k in (1, 3))
    assert one.data == three.data
    assert len(one.rows) == 156


def test_a_familys_start_roots(lockstep):
    text = "parameters a;\n" + cyclic(5).replace("= 1", "= a")
    result = lockstep("solve", "-", "--set", "a=2", "--strict", *POLYHEDRAL, input=text)
    assert "by a polyhedral homotopy (70 paths)" in result.stderr
    assert len(isolated_roots(result)) == 70


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("variables x, y, z; equation x^9000 = y, y^9000 = z, z^9000 = x;", "exponents"),
        ("variables x[1..9]; for i in 1..9 { equation (sum(x) + i)^30 = x[i]; }", "many terms"),
    ],
)
def test_a_start_that_is_out_of_reach_is_refused(lockstep, text, cause):
    message = lockstep("solve", "-", *POLYHEDRAL, input=text, status=2).stderr
    assert "a polyhedral start is out of reach" in message
    assert cause in message
