"""The systems that are drawn: everyday models, in their users' units and with their degeneracies.

Each function takes a random generator, with which it may choose the family's shape.
"""

from decimal import Decimal
from itertools import combinations, combinations_with_replacement, product

from systems import Family

KINDS = {}  # "kind.name": the function that makes the family
BLOCK_SIZES = {}  # how many instances share one shape; few, where there are many shapes to try


def kind(name, block_size=100):
    def register(make):
        KINDS[f"{name}.{make.__name__}"] = make
        BLOCK_SIZES[f"{name}.{make.__name__}"] = block_size
        return make

    return register


# ---- Numbers ----


def between(r, low, high, places=3):
    return Decimal(r.randint(round(low * 10**places), round(high * 10**places))).scaleb(-places)


def decades(r, hard, low, high):
    """Three digits times a power of ten, from 10^low to 10^high. In an easy instance, about 1."""
    if not hard:
        return between(r, 0.5, 2)
    return Decimal(r.randint(100, 999)).scaleb(r.randrange(low, high) - 2)


def signed(r, value):
    return r.choice([-1, 1]) * value


def gap(r, hard, deepest=30):
    """The distance from a degeneracy: tiny, or at times none at all."""
    return 0 if hard and r.random() < 0.25 else signed(r, decades(r, hard, -deepest, -1))


def each(names, draw):
    return {name: draw() for name in (names.split() if isinstance(names, str) else names)}


# ---- Steady states of mass-action networks, with conservation laws ----


@kind("network")
def futile_cycle(_):
    def draw(r, hard):
        return (
            each("a1 a2", lambda: decades(r, hard, 3, 9))
            | each("d1 d2 k1 k2", lambda: decades(r, hard, -3, 3))
            | each("Et Ft St", lambda: decades(r, hard, -10, -4))
        )

    equations = ["a1*S*E - (d1 + k1)*C", "a2*P*F - (d2 + k2)*D", "k1*C - k2*D"]
    totals = ["E + C - Et", "F + D - Ft", "S + P + C + D - St"]
    return Family("S P E F C D".split(), equations + totals, draw)


@kind("network")
def two_site_kinase(_):
    def draw(r, hard):
        return (
            each("a1 a2 a3 a4", lambda: decades(r, hard, 5, 9))
            | each("d1 d2 d3 d4 k1 k2 k3 k4", lambda: decades(r, hard, -2, 2))
            | each("Et Ft St", lambda: decades(r, hard, -8, -5))
        )

    binding = ["a1*S0*E - (d1 + k1)*C0", "a2*S1*E - (d2 + k2)*C1"]
    binding += ["a3*S2*F - (d3 + k3)*D2", "a4*S1*F - (d4 + k4)*D1"]
    fluxes = ["k1*C0 - k4*D1", "k2*C1 - k3*D2"]
    totals = ["E + C0 + C1 - Et", "F + D1 + D2 - Ft", "S0 + S1 + S2 + C0 + C1 + D1 + D2 - St"]
    return Family("S0 S1 S2 E F C0 C1 D1 D2".split(), binding + fluxes + totals, draw)


@kind("network", 25)
def assembly(shape):
    """Two monomers bind into complexes, and up to two further reactions run one way only."""
    content, reactions = [(1, 0), (0, 1)], []

    def content_of(species):
        return tuple(sum(content[s][m] for s in species) for m in range(2))

    for new in range(2, shape.randint(4, 5)):
        pair = (shape.randrange(2), shape.randrange(new))
        content.append(content_of(pair))
        reactions += [(pair, (new,)), ((new,), pair)]
    species = range(len(content))
    sides = [side for size in (1, 2) for side in combinations_with_replacement(species, size)]
    balanced = [(a, b) for a, b in product(sides, sides) if content_of(a) == content_of(b)]
    reactions += shape.sample([(a, b) for a, b in balanced if a != b], 2)

    def change(s):
        return " + ".join(
            f"({made.count(s) - used.count(s)})*k{k}*" + "*".join(f"x{u}" for u in used)
            for k, (used, made) in enumerate(reactions)
            if made.count(s) != used.count(s)
        )

    def draw(r, hard):
        rates = each([f"k{k}" for k in range(len(reactions))], lambda: decades(r, hard, -3, 4))
        return rates | each("T0 T1", lambda: decades(r, hard, -4, 2))

    totals = [" + ".join(f"{content[s][m]}*x{s}" for s in species) + f" - T{m}" for m in range(2)]
    return Family([f"x{s}" for s in species], [*map(change, species[2:]), *totals], draw)


# ---- Chemical equilibria, with constants over twenty decades ----


@kind("equilibrium")
def triprotic_buffer(_):
    def draw(r, hard):
        constants = each("K1 K2 K3", lambda: decades(r, hard, -14, 0))
        water = {"Kw": "1e-14" if hard else decades(r, hard, 0, 0)}
        return constants | water | each("At Na", lambda: decades(r, hard, -6, 0))

    laws = ["H*OH - Kw", "H*A1 - K1*A0", "H*A2 - K2*A1", "H*A3 - K3*A2"]
    balances = ["A0 + A1 + A2 + A3 - At", "H + Na - OH - A1 - 2*A2 - 3*A3"]
    return Family("H OH A0 A1 A2 A3".split(), laws + balances, draw)


@kind("equilibrium")
def shared_ligand(shape):
    sites = range(shape.randint(2, 5))

    def draw(r, hard):
        constants = each([f"K{k}" for k in sites], lambda: decades(r, hard, -2, 18))
        return constants | each(["Lt", *(f"T{k}" for k in sites)], lambda: decades(r, hard, -9, -1))

    receptors = [f"R{k} + K{k}*R{k}*L - T{k}" for k in sites]
    ligand = "L - Lt" + "".join(f" + K{k}*R{k}*L" for k in sites)
    return Family(["L", *(f"R{k}" for k in sites)], [*receptors, ligand], draw)


@kind("equilibrium")
def oligomer(shape):
    n = shape.randint(2, 6)

    def draw(r, hard):
        constants = {"Km": decades(r, hard, 0, 20), "Kc": decades(r, hard, 2, 10)}
        return constants | each("St Pt", lambda: decades(r, hard, -8, -2))

    equations = [f"M - Km*S^{n}", "C - Kc*M*P", f"S + {n}*M + {n}*C - St", "P + C - Pt"]
    return Family("S M P C".split(), equations, draw)


@kind("equilibrium")
def steam_dissociation(_):
    def draw(r, hard):
        constants = each("K1 K2 K3", lambda: decades(r, hard, -20, 0))
        return constants | each("Ht Ot", lambda: decades(r, hard, -1, 1))

    laws = ["H2^2*O2 - K1*W^2", "H^2 - K2*H2", "OH*H - K3*W"]
    atoms = ["2*W + 2*H2 + H + OH - Ht", "W + 2*O2 + OH - Ot"]
    return Family("W H2 O2 H OH".split(), laws + atoms, draw)


# ---- Coupled oscillators ----


@kind("oscillators")
def kuramoto(shape):
    """Phase-locked states. The last oscillator has phase 0. Identical ones are a common choice."""
    last = shape.choice([2, 2, 3])
    pairs = list(combinations(range(last + 1), 2))

    def pull(a, b):
        sine = f"s{a}" if b == last else f"(s{a}*c{b} - c{a}*s{b})"
        return f"K{min(a, b)}{max(a, b)}*{sine}"

    def draw(r, hard):
        couplings = each([f"K{a}{b}" for a, b in pairs], lambda: between(r, 0.3, 1.5, 2))
        frequencies = each([f"w{a}" for a in range(last)], lambda: between(r, -1, 1, 2))
        if hard and r.random() < 0.3:
            couplings = dict.fromkeys(couplings, 1)
        if hard and r.random() < 0.2:
            frequencies = dict.fromkeys(frequencies, 0)
        if hard and r.random() < 0.3:
            couplings["K01"] = abs(gap(r, hard, 6))
        return couplings | frequencies

    equations = [f"s{a}^2 + c{a}^2 - 1" for a in range(last)]
    for a in range(last):
        equations.append(" + ".join(pull(a, b) for b in range(last + 1) if b != a) + f" - w{a}")
    return Family([f"{x}{a}" for a in range(last) for x in "sc"], equations, draw)


def duffing_balance(u, v, drive_u, drive_v):
    """The first harmonic of x'' + g x' + x + a x^3 = drive, with x = u cos wt + v sin wt."""
    stiffness = f"(4 - 4*w^2 + 3*a*({u}^2 + {v}^2))"
    return [
        f"{stiffness}*{u} + 4*g*w*{v} - 4*({drive_u})",
        f"{stiffness}*{v} - 4*g*w*{u} - 4*({drive_v})",
    ]


def duffing_constants(r, hard):
    small = {"g": decades(r, hard, -5, 0), "F": decades(r, hard, -4, 1)}
    return small | {"w": between(r, 0.8, 1.6), "a": signed(r, decades(r, hard, -4, 2))}


@kind("oscillators")
def duffing(_):
    return Family(["u", "v"], duffing_balance("u", "v", "F", "0"), duffing_constants)


@kind("oscillators")
def duffing_pair(_):
    def draw(r, hard):
        return duffing_constants(r, hard) | {"J": decades(r, hard, -3, 0)}

    equations = duffing_balance("u", "v", "F + J*p", "J*q") + duffing_balance(
        "p", "q", "J*u", "J*v"
    )
    return Family("u v p q".split(), equations, draw)


# ---- Power flow ----


@kind("power", 25)
def grid(shape):
    """Bus 0 is the slack, at voltage 1. The others are at x + iy, and one may hold its size."""
    buses = shape.choice([3, 3, 4])
    lines = [(shape.randrange(b), b) for b in range(1, buses)]
    if buses == 3 and shape.random() < 0.7:
        lines = list(combinations(range(3), 2))
    generator = shape.randrange(buses)

    def drop(part, a, b):
        return f"({part}{a} - {f'{part}{b}' if b else int(part == 'x')})"

    equations = []
    for a in range(1, buses):
        ends = [(k, sum(line) - a) for k, line in enumerate(lines) if a in line]
        re = " + ".join(f"G{k}*{drop('x', a, b)} + B{k}*{drop('y', a, b)}" for k, b in ends)
        im = " + ".join(f"G{k}*{drop('y', a, b)} - B{k}*{drop('x', a, b)}" for k, b in ends)
        equations.append(f"x{a}*({re}) + y{a}*({im}) + P{a}")
        reactive = f"y{a}*({re}) - x{a}*({im}) + Q{a}"
        equations.append(f"x{a}^2 + y{a}^2 - 1" if a == generator else reactive)

    def draw(r, hard):
        lossless, values = hard and r.random() < 0.3, {}
        for k in range(len(lines)):
            values[f"B{k}"] = decades(r, hard, 0, 3)
            values[f"G{k}"] = 0 if lossless else decades(r, hard, -1, 2)
        for a in range(1, buses):
            idle = hard and r.random() < 0.2
            loads = [f"P{a}"] if a == generator else [f"P{a}", f"Q{a}"]
            values |= {name: 0 if idle else signed(r, decades(r, hard, -3, 1)) for name in loads}
        return values

    return Family([f"{x}{a}" for a in range(1, buses) for x in "xy"], equations, draw)


@kind("power")
def voltage_collapse(_):
    """One load on a lossless line, in volts and watts, at or near the most that it carries."""

    def draw(r, hard):
        ratings = {"V": decades(r, hard, 2, 6), "X": decades(r, hard, -2, 2)}
        return ratings | {"p": between(r, 0, 0.5), "margin": gap(r, hard, 16)}

    reactive = "4*(x^2 + y^2 - V*x) + V^2*(1 - 4*p^2 - margin)"
    return Family(["x", "y", "P"], ["V*y + X*P", "X*P - p*V^2", reactive], draw)


# ---- Sparse systems, whose roots have zero coordinates ----


def coefficients(names):
    """Small integers, among which coincidences are common, or else numbers of many sizes."""

    def draw(r, hard):
        whole = hard and r.random() < 0.5
        return each(names, lambda: signed(r, r.randint(1, 3) if whole else decades(r, hard, -4, 4)))

    return draw


@kind("sparse", 25)
def lotka_volterra(shape):
    species = range(shape.randint(2, 4))
    meets = [(a, b) for a, b in product(species, species) if a == b or shape.random() < 0.6]
    equations = [
        f"x{a}*(r{a}" + "".join(f" - m{a}{b}*x{b}" for b in species if (a, b) in meets) + ")"
        for a in species
    ]
    names = [f"r{a}" for a in species] + [f"m{a}{b}" for a, b in meets]
    return Family([f"x{a}" for a in species], equations, coefficients(names))


@kind("sparse", 10)
def few_terms(shape):
    """Equation k has a power of unknown k and two other monomials, which are seldom constants."""
    n = shape.randint(2, 3)
    unknowns = [f"x{k}" for k in range(n)]
    monomials = [m for d in range(6 - n) for m in combinations_with_replacement(unknowns, d)]
    equations = []
    for k, x in enumerate(unknowns):
        power = (x,) * shape.randint(1, 3)
        terms = [power, *shape.sample([m for m in monomials if m != power], 2)]
        equations.append(" + ".join("*".join([f"c{k}{t}", *m]) for t, m in enumerate(terms)))
    names = [f"c{k}{t}" for k in range(n) for t in range(3)]
    return Family(unknowns, equations, coefficients(names))


# ---- More equations than unknowns ----


@kind("overdetermined")
def trilateration(_):
    """Squared ranges to three beacons, which may be in line, or nearly. One range may be off."""

    def draw(r, hard):
        size = Decimal(10) ** (r.randint(-4, 6) if hard else 0)
        x, y = between(r, -5, 5, 2), r.choice([0, 1, 1, 1]) * between(r, -5, 5, 2)
        height = signed(r, r.choice([0, 1]) * Decimal(10) ** -r.randint(0, 5))
        beacons = [(between(r, k, k + 0.9, 2), 0) for k in range(3)]
        beacons[2] = (beacons[2][0], height if hard else between(r, 1, 3, 2))
        values = {"miss": gap(r, hard, 12) * size**2 if hard and r.random() < 0.3 else 0}
        for k, (a, b) in enumerate(beacons):
            values |= {f"a{k}": a * size, f"b{k}": b * size}
            values[f"d{k}"] = ((x - a) ** 2 + (y - b) ** 2) * size**2
        return values

    equations = [f"(x - a{k})^2 + (y - b{k})^2 - d{k}" for k in range(3)]
    return Family(["x", "y"], [*equations[:2], equations[2] + " - miss"], draw)


@kind("overdetermined")
def common_factor(_):
    """Two cubics share a quadratic factor, and nearly or quite share their third root."""

    def draw(r, hard):
        return each("p q a", lambda: signed(r, decades(r, hard, -6, 6))) | {"d": gap(r, hard, 20)}

    return Family(["x"], ["(x^2 + p*x + q)*(x - a)", "(x^2 + p*x + q)*(x - a - a*d)"], draw)


@kind("overdetermined")
def redundant_balance(_):
    """Binding, with the rate of every species written out, though one rate implies the others."""

    def draw(r, hard):
        rates = {"on": decades(r, hard, 2, 9), "off": decades(r, hard, -5, 3)}
        return rates | each("At Bt", lambda: decades(r, hard, -10, -2))

    rates = ["off*C - on*A*B", "on*A*B - off*C"]
    totals = ["A + C - At", "B + C - Bt", "A - B - At + Bt"]
    return Family(["A", "B", "C"], rates + totals, draw)


# ---- Rational equations, with poles near roots ----


@kind("poles")
def weak_acid(_):
    def draw(r, hard):
        return {"K": decades(r, hard, -12, 8), "C": decades(r, hard, -10, 1)}

    return Family(["h"], [[("h^2", "C - h"), ("-K", "1")]], draw)


@kind("poles")
def secular_equation(shape):
    """The eigenvalues of a diagonal matrix after an update of rank one, with small weights."""
    terms = range(shape.randint(2, 5))

    def draw(r, hard):
        poles = {f"d{k}": between(r, k, k + 0.9) for k in terms}
        weights = {}
        while not any(weights.values()):  # without a weight, the equation has no unknown
            weights = each([f"z{k}" for k in terms], lambda: gap(r, hard, 20))
        return poles | weights

    return Family(["x"], [[("1", "1"), *((f"z{k}", f"d{k} - x") for k in terms)]], draw)


@kind("poles")
def flash(_):
    """The Rachford-Rice equation for the vapour fraction, with components in traces."""

    def draw(r, hard):
        ratios = each("K0 K1 K2 K3", lambda: decades(r, hard, -6, 4))
        return (
            ratios
            | {"z0": decades(r, hard, -1, 0)}
            | each("z1 z2 z3", lambda: decades(r, hard, -14, 0))
        )

    return Family(["V"], [[(f"z{k}*(K{k} - 1)", f"1 + V*(K{k} - 1)") for k in range(4)]], draw)


@kind("poles")
def saturating_enzymes(_):
    """Two Michaelis-Menten steps in a row, with inflow and leaks."""

    def draw(r, hard):
        constants = each("K1 K2", lambda: decades(r, hard, -12, -2))
        return (
            constants
            | each("V1 V2 J", lambda: decades(r, hard, -9, 0))
            | {"k": decades(r, hard, -4, 2)}
        )

    first = [("J - k*x", "1"), ("-V1*x", "K1 + x")]
    second = [("V1*x", "K1 + x"), ("-V2*y", "K2 + y"), ("-k*y", "1")]
    return Family(["x", "y"], [first, second], draw)


# ---- Exclusions near roots ----


@kind("exclusions")
def nontrivial_state(_):
    def draw(r, hard):
        return {"a": gap(r, hard)} | each("b c", lambda: signed(r, decades(r, hard, -6, 6)))

    return Family(["x", "y"], ["(x - a)*(x - b)", "y^2 - c*y - x"], draw, [["x", "y"]])


@kind("exclusions")
def period_two(_):
    """Orbits of the logistic map that are not fixed points. They are born at the rate 3."""
    equations = ["y - (3 + d)*x*(1 - x)", "x - (3 + d)*y*(1 - y)"]
    return Family(["x", "y"], equations, lambda r, hard: {"d": gap(r, hard)}, [["x - y"]])


@kind("exclusions")
def second_intersection(_):
    """A line through a known point of a circle, and nearly tangent there."""

    def draw(r, hard):
        return {"R": decades(r, hard, -6, 6), "m": gap(r, hard, 20)}

    return Family(["x", "y"], ["x^2 + y^2 - R^2", "x - R - m*y"], draw, [["y"]])


# ---- Tight clusters and multiple roots ----


@kind("clusters")
def mignotte(shape):
    """Two or three roots lie very close to 1/a."""
    n, m = shape.randint(5, 12), shape.randint(2, 3)

    def draw(r, hard):
        return {"a": decades(r, hard, 0, 4), "c": signed(r, between(r, 1, 3, 1))}

    return Family(["x"], [f"x^{n} - c*(a*x - 1)^{m}"], draw)


@kind("clusters")
def cusp(_):
    """(x - a)^3 + p (x - a) + q, multiplied out."""

    def draw(r, hard):
        return {"a": signed(r, decades(r, hard, -2, 3))} | each("p q", lambda: gap(r, hard, 40))

    return Family(["x"], ["x^3 - 3*a*x^2 + (3*a^2 + p)*x - a^3 - p*a + q"], draw)


@kind("clusters")
def touching_circles(_):
    def draw(r, hard):
        return each("R S", lambda: decades(r, hard, -2, 3)) | {"d": gap(r, hard, 40)}

    second = "(5*x - 3*(R + S + d))^2 + (5*y - 4*(R + S + d))^2 - 25*S^2"
    return Family(["x", "y"], ["x^2 + y^2 - R^2", second], draw)


@kind("clusters")
def osculating_curves(shape):
    """Two curves with a contact of order n at x = a, moved apart by d, and one plain crossing."""
    n = shape.randint(2, 4)

    def draw(r, hard):
        return each("a b", lambda: between(r, -2, 2, 1)) | {"d": gap(r, hard, 40)}

    return Family(["x", "y"], ["y - x^2", f"y - x^2 + (x - a)^{n}*(y - b) - d"], draw)


# ---- Leading coefficients that vanish ----


@kind("leading")
def polynomial(shape):
    n = shape.randint(2, 5)

    def draw(r, hard):
        values = each([f"c{k}" for k in range(n + 1)], lambda: signed(r, decades(r, hard, -2, 2)))
        return values | each(
            [f"c{k}" for k in range(max(2, n - r.randint(0, 1)), n + 1)], lambda: gap(r, hard)
        )

    return Family(["x"], [" + ".join(f"c{k}*x^{k}" for k in range(n + 1))], draw)


@kind("leading")
def near_circles(_):
    """Two conics that are nearly circles. Two of their four common points are then far away."""

    def draw(r, hard):
        return each("a b c", lambda: between(r, 0.2, 3)) | each("p q", lambda: gap(r, hard, 20))

    second = "(1 + p)*x^2 + q*x*y + y^2 - a*x - b*y + c"
    return Family(["x", "y"], ["x^2 + y^2 - 1", second], draw)


@kind("leading")
def singular_mass(_):
    """The modes of two masses on springs, where the mass matrix is nearly singular."""

    def draw(r, hard):
        return each("k1 k2 m", lambda: decades(r, hard, -1, 4)) | {"d": gap(r, hard, 20)}

    rows = ["(k1 + k2)*x - k2*y - w*m*(x + y)", "k2*(y - x) - w*m*(x + (1 + d)*y)"]
    return Family(["x", "y", "w"], [*rows, "x^2 + y^2 - 1"], draw)
