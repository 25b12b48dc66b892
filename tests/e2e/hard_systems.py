"""Small systems of the kinds that lose or mislabel roots, with counts worked out by algebra."""

import json
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Case:
    name: str
    variables: str
    equations: str  # separated by semicolons
    counts: tuple  # isolated roots: distinct, regular, real, and with multiplicity
    values: str = ""  # of the parameters, as --set takes them
    curve: bool = False  # there are solutions that are not isolated
    roots: list | None = None

    @property
    def source(self):
        names = [assignment.split("=")[0] for assignment in self.values.split(",")]
        lines = [f"variables {self.variables};"]
        lines += [f"parameters {', '.join(names)};"] if self.values else []
        lines += [f"equation {equation};" for equation in self.equations.split(";")]
        return "\n".join(lines) + "\n"


def reference_case(entry):
    expected = entry["expected"]
    distinct = expected["finite_distinct"]
    multiple = expected.get("with_multiplicity", distinct)
    return Case(
        entry["id"],
        ", ".join(entry["variables"]),
        ";".join(entry["equations"]),
        (distinct, expected["nonsingular"], expected["real"], multiple),
        ",".join(f"{k}={re}+{im}*I" for k, (re, im) in entry["parameter_values"].items()),
        expected["dimension"] > 0,
        [[complex(*part) for part in root] for root in expected["roots"]],
    )


REFERENCE = [
    reference_case(entry)
    for entry in json.loads(Path(__file__).with_name("hard-cases.json").read_text())
]

WILKINSON = "*".join(f"(x - {k})" for k in range(1, 21))
CYCLIC_4 = "a+b+c+d; a*b+b*c+c*d+d*a; a*b*c+b*c*d+c*d*a+d*a*b; a*b*c*d-1"
QUADRATIC = "a*x^2 + b*x + c"

LARGE_AND_SMALL = [
    Case("tiny_leading_term", "x", "1e-20*x^2 + x - 1", (2, 2, 2, 2)),
    Case("roots_far_apart", "x", "x^2 + 1e30*x + 1", (2, 2, 2, 2)),
    Case("three_scales", "x", "(x - 1e-12)*(x - 1)*(x - 1e12)", (3, 3, 3, 3)),
    Case("nearly_parallel", "x, y", "x + y - 1; x + (1 + 1e-20)*y - 2", (1, 1, 1, 1)),
    Case("parallel", "x, y", "x + y - 1; x + y - 2", (0, 0, 0, 0)),
    Case("far_crossing", "x, y", "x*y - 1; y - 1e-14*x - 1", (2, 2, 2, 2)),
    Case("asymptote", "x, y", "x*y - 1; x*y + y - 1", (0, 0, 0, 0)),
    Case("concentric", "x, y", "x^2 + y^2 - 1; x^2 + y^2 - 4", (0, 0, 0, 0)),
    Case("nearly_concentric", "x, y", "x^2 + y^2 - 1; (x - 1e-9)^2 + y^2 - 4", (2, 2, 0, 2)),
    Case(
        "repeated_squares",
        "a, b, c, d, e, f",
        "a - 3; b - a^2 - 1; c - b^2 - 1; d - c^2 - 1; e - d^2 - 1; f - e^2 - 1",
        (1, 1, 1, 1),
    ),
    Case(
        "farther_real_root",
        "p, q, r",
        "p*q + r^2; q - 500*p*r + r^2 + 2; p^3 + q^2 + r - 1",
        (10, 10, 4, 10),
    ),
    Case("extreme_units", "x, y", "1e-200*x^2 + 1e200*y^2 - 5; x*y - 2", (4, 4, 4, 4)),
    Case(
        "far_along_a_valley",
        "x, y",
        "2*x^3*(y + 5*x) - (1 + x - 2*y) + 1e-8*(5*x*y - 2*y); x*(y + 5*x)*(1 + x - 2*y)",
        (7, 7, 5, 7),
    ),
    Case(
        "paths_that_differ_in_small_parts",
        "x, y, z",
        "(1 + y + 3*z)*y; 2*z + 1; 5*(3*x*y - 1) + 1e-8*(z*y - 1)",
        (1, 1, 1, 1),
    ),
    Case("wilkinson", "x", WILKINSON, (20, 20, 20, 20)),
    Case("high_degree", "x", "x^100 - 2", (100, 100, 2, 100)),
    Case("leading_zero", "x", QUADRATIC, (1, 1, 1, 1), "a=0,b=2,c=1"),
    Case("leading_tiny", "x", QUADRATIC, (2, 2, 2, 2), "a=1e-18,b=2,c=1"),
    Case("constant_member", "x", QUADRATIC, (0, 0, 0, 0), "a=0,b=0,c=1"),
    Case("huge_member", "x", QUADRATIC, (2, 2, 2, 2), "a=1,b=1e25,c=1e30"),
    Case("tiny_member", "x", QUADRATIC, (2, 2, 2, 2), "a=1e-30,b=-3e-30,c=2e-30"),
    Case("tiny_power", "x", "x - a^10", (1, 1, 1, 1), "a=1e-10"),
    Case("slow_divergence", "x", "a*x^9 + x - 1", (1, 1, 1, 1), "a=0"),
    Case("slowly_far", "x", "a*x^9 + x - 1", (9, 9, 1, 9), "a=1e-24"),
    Case(
        "member_of_different_scale",
        "u, v",
        "a*u^2 + b*v^2 - 5; c*u*v + d*u - 2",
        (4, 4, 2, 4),
        "a=2e-18,b=3e14,c=0.01,d=1e-9",
    ),
    Case(
        "nearly_parallel_member", "x, y", "x + y - 1; x + k*y - 2", (1, 1, 1, 1), "k=1.000000000001"
    ),
]

CLOSE_AND_MULTIPLE = [
    Case("close_real_pair", "x", "(x - 1)^2 - 1e-24", (2, 2, 2, 2)),
    Case("close_complex_pair", "x", "x^2 - 2*x + 1 + 1e-20", (2, 2, 0, 2)),
    Case("close_triple", "x", "(x - 2)^3 - 1e-20*(x - 2)", (3, 3, 3, 3)),
    Case("double_in_a_cluster", "x", "(x - 1)^2*((x - 1)^2 - 1e-12)", (3, 2, 3, 4)),
    Case("mignotte", "x", "x^20 - 2*(10*x - 1)^2", (20, 20, 4, 20)),
    Case("barely_imaginary", "x", "x - 1 - 1e-40*I", (1, 1, 0, 1)),
    Case("complex_equation_real_root", "x", "(x - 1/3)*(x - I)", (2, 2, 1, 2)),
    Case("tenfold", "x", "(x - 1/3)^10", (1, 0, 1, 10)),
    Case("mixed_orders", "x", "(x - 1)^3*(x + 2)^2*(x^2 + 1)^2*(x - 5)", (5, 1, 3, 10)),
    Case("origin", "x, y", "x^3; y^2", (1, 0, 1, 6)),
    Case("irrational_doubles", "x, y", "(x^2 - 2)^2; y - x", (2, 0, 2, 4)),
    Case("tangent_circles", "x, y", "x^2 + y^2 - 1; (x - 3)^2 + y^2 - 4", (1, 0, 1, 2)),
    Case("griewank_osborne", "x, y", "29/16*x^3 - 2*x*y; y - x^2", (1, 0, 1, 3)),
    Case("high_contact", "x, y", "y - x^2; y^5", (1, 0, 1, 10)),
    Case("cusps", "x, y", "x^2 - y^3; x^3 - y^2", (6, 5, 2, 9)),
    Case("ojika", "x, y, z", "x^2 + y + z - 1; x + y^2 + z - 1; x + y + z^2 - 1", (5, 2, 5, 8)),
    Case("cbms", "x, y, z", "x^3 - y*z; y^3 - x*z; z^3 - x*y", (17, 16, 5, 27)),
    Case("large_double", "x, y", "(x - 1e8)^2; x*y - 1", (1, 0, 1, 2)),
    Case("decimal_double", "x", QUADRATIC, (1, 0, 1, 2), "a=1,b=-0.2,c=0.01"),
    Case("nearly_double", "x", QUADRATIC, (2, 2, 2, 2), "a=1,b=-2,c=0.99999999999999"),
    Case("pitchfork", "x", "x^3 - k*x", (1, 0, 1, 3), "k=0"),
    Case("transcritical", "x", "x*(x - k)", (1, 0, 1, 2), "k=0"),
    Case("nearly_transcritical", "x", "x*(x - k)", (2, 2, 2, 2), "k=1e-15"),
    Case("tangent_member", "x, y", "x^2 + y^2 - r^2; x*y - k", (2, 0, 2, 4), "r=2,k=2"),
    Case("singular_family", "x, y", "(x - k)^2; y^2 - x", (2, 0, 2, 4), "k=4"),
    Case("double_and_diverging", "x", "a*x^4 + (x - k)^2", (1, 0, 1, 2), "a=0,k=7"),
]

CURVES = [
    Case("line_and_point", "x, y", "(x - y)*(x - 1); (x - y)*(y - 2)", (1, 1, 1, 1), curve=True),
    Case("double_line", "x, y", "(x - y)^2*(x - 1); (x - y)^2*(y - 2)", (1, 1, 1, 1), curve=True),
    Case("embedded_point", "x, y", "x^2; x*y", (0, 0, 0, 0), curve=True),
    Case(
        "circle_and_double",
        "x, y",
        "(x^2 + y^2 - 1)*(x - 2)^2; (x^2 + y^2 - 1)*(y - 3)",
        (1, 0, 1, 2),
        curve=True,
    ),
    Case("point_near_line", "x, y", "y*(x - 1); y*(y - 1e-9)", (1, 1, 1, 1), curve=True),
    Case("same_twice", "x, y", "x^2 + y^2 - 1; 2*x^2 + 2*y^2 - 2", (0, 0, 0, 0), curve=True),
    Case("triple_parabola", "x, y", "(y - x^2)^3; (y - x^2)^3*(x + 1)", (0, 0, 0, 0), curve=True),
    Case("axes", "x, y, z", "x*y; y*z; x*z", (0, 0, 0, 0), curve=True),
    Case("plane_and_point", "x, y, z", "z*(x - 1); z*(y - 2); z*(z - 3)", (1, 1, 1, 1), curve=True),
    Case("twisted_cubic", "x, y, z", "x*z - y^2; y - x^2; z - x*y", (0, 0, 0, 0), curve=True),
    Case("cyclic_4", "a, b, c, d", CYCLIC_4, (0, 0, 0, 0), curve=True),
    Case("vanishing_member", "x, y", "k*(x - 1); x + y", (0, 0, 0, 0), "k=0", curve=True),
    Case(
        "one_circle_twice",
        "x, y",
        "x^2 + y^2 - 1; (x - a)^2 + y^2 - r",
        (0, 0, 0, 0),
        "a=0,r=1",
        curve=True,
    ),
]

EXTRA_EQUATIONS_AND_POLES = [
    Case(
        "three_circles",
        "x, y",
        "x^2 + y^2 - 25; (x - 6)^2 + y^2 - 25; x^2 + (y - 8)^2 - 25",
        (1, 1, 1, 1),
    ),
    Case("common_factor", "x", "x^4 - 1; x^6 - 1", (2, 2, 2, 2)),
    Case("nearly_consistent", "x", "x - 4; x - 4 - 1e-12", (0, 0, 0, 0)),
    Case("unequal_units", "x, y", "1e12*(x - 1); 1e-12*(y - 2); x*y - 2", (1, 1, 1, 1)),
    Case("shared_double", "x", "(x - 1)^2*(x - 2); (x - 1)^3", (1, 0, 1, 2)),
    # With extra equations the multiplicity is Samuel's: that of two generic combinations.
    Case("fat_point", "x, y", "x^2; x*y; y^2", (1, 0, 1, 4)),
    Case("line_thrice", "x, y", "x - y; x^2 - y^2; x^3 - y^3", (0, 0, 0, 0), curve=True),
    Case("consistent_member", "x", "x^2 - a; x - b", (1, 1, 1, 1), "a=0.09,b=0.3"),
    Case("inconsistent_member", "x", "x^2 - a; x - b", (0, 0, 0, 0), "a=0.09,b=0.31"),
    Case("removable", "x", "(x^2 - 1)/(x - 1)", (1, 1, 1, 1)),
    Case("only_a_pole", "x", "x/(x - 1) - 1/(x - 1)", (0, 0, 0, 0)),
    Case("root_beside_pole", "x", "1/(x - 1) - 1e12", (1, 1, 1, 1)),
    Case("reciprocals", "x, y", "1/x + 1/y - 5; 1/x^2 + 1/y^2 - 13", (2, 2, 2, 2)),
    Case("curve_of_poles", "x, y", "(x - y)*(x - 1)/(x - y); (x^2 - y^2)/(x - y)", (1, 1, 1, 1)),
    Case("member_at_pole", "x", "(x - a)*(x - 2)/(x - 1)", (1, 1, 1, 1), "a=1"),
]

FURTHER = LARGE_AND_SMALL + CLOSE_AND_MULTIPLE + CURVES + EXTRA_EQUATIONS_AND_POLES
