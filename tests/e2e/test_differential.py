"""Everyday systems drawn at random, against exact algebra. tests/differential has the campaign."""

import random
import shutil
import sys
from decimal import Decimal

import pytest
from conftest import ROOT

sys.path.insert(0, str(ROOT / "tests" / "differential"))

import blocks  # noqa: E402
import campaign  # noqa: E402
import oracle  # noqa: E402
from families import KINDS  # noqa: E402
from systems import Family  # noqa: E402

SYSTEMS = 300
MOST_INCOMPLETE = 0.05  # of the solves of any one kind

needs_singular = pytest.mark.skipif(
    not shutil.which("Singular"), reason="Singular is not installed"
)


def test_sturm_counts_planted_real_roots():
    r = random.Random(1)
    for _ in range(200):
        roots = [r.randint(-6, 6) for _ in range(r.randint(0, 6))]
        factors = [[1, -x] for x in roots] + [[1, 0, r.randint(1, 9)]] * r.randint(0, 2)
        product = [r.choice([-3, 1])]
        for factor in factors:
            earlier, product = product, [0] * (len(product) + len(factor) - 1)
            for i, a in enumerate(earlier):
                for j, b in enumerate(factor):
                    product[i + j] += a * b
        assert oracle.real_roots(product) == len(set(roots))


@needs_singular
def test_the_oracle_agrees_with_closed_forms():
    known = [
        (["x^2 - d", "y^2 + x"], [], (4, 2, 0, 0, 4)),
        (["x^2 + d", "y - 1"], [], (2, 0, 0, 0, 2)),
        (["(x^2 + 1)^2*x^3*(x - d)", "y - x"], [], (1, 1, 3, 1, 8)),
        (["x^2", "x*y", "y^2"], [], (0, 0, 1, 1, 3)),
        (["x*(x - 2)", "y*(y - 1)"], [], (4, 4, 0, 0, 4)),  # x + 2y takes one value twice
        (["x*(x - d)", "y*(y - 1)"], [["x", "y"]], (3, 3, 0, 0, 3)),
        ([[("x*(x - d)", "x"), ("y", "1")], "y*(y - d)"], [], (1, 1, 0, 0, 1)),
        (["(x - y)*(x - 1)^2*(x - 2)*(x - 3)", "(x - y)*(y - 2)"], [], (1, 1, 1, 1, 3)),
        (["x - y", "x - y - d"], [], (0, 0, 0, 0, 0)),
    ]
    families = [Family(["x", "y"], equations, None, left_out) for equations, left_out, _ in known]
    questions = [oracle.question(family, {"d": Decimal("1e-40")}) for family in families]
    assert oracle.ask(questions) == [counts for _, _, counts in known]


def test_every_secular_equation_has_a_pole():
    instances = blocks.Block("poles.secular_equation:1:4:100").instances
    weights = [[v for name, v in values.items() if name[0] == "z"] for values in instances]
    assert all(map(any, weights)) and not all(map(all, weights))


def test_a_wrong_label_is_silent_only_if_the_instance_is_complete():
    block = blocks.Block("poles.weak_acid:0:0:1")
    rows = [{"kind": "regular", "multiplicity": "1", "real": real} for real in "10"]
    for real, incomplete, verdict in (1, 0, "right"), (2, 0, "silent"), (2, 1, "incomplete"):
        expected = oracle.Counts(2, real, 0, 0, 2)
        assert block.judge(0, "set", expected, rows, incomplete).verdict == verdict


@needs_singular
@pytest.mark.parametrize("kind", sorted({name.split(".")[0] for name in KINDS}))
def test_no_error_is_silent(lockstep, monkeypatch, kind):
    """`campaign.py --case NAME` solves a listed case again, and keeps its files."""
    monkeypatch.setenv("LOCKSTEP_CACHE", lockstep.environment["LOCKSTEP_CACHE"])
    names = [name for name in campaign.block_names(SYSTEMS, 0) if name.startswith(kind)]
    outcomes = [o for name in names for o in campaign.run_block(name, str(lockstep.program), {})[0]]
    assert len(outcomes) == len(blocks.WAYS) * sum(int(name.split(":")[-1]) for name in names) > 0
    assert not [o for o in outcomes if o.verdict in ("silent", "broken")]
    incomplete = [(o.case, o.way) for o in outcomes if o.verdict == "incomplete"]
    assert len(incomplete) <= MOST_INCOMPLETE * len(outcomes), incomplete


@needs_singular
def test_no_error_is_silent_in_a_smaller_family(lockstep, monkeypatch):
    monkeypatch.setenv("LOCKSTEP_CACHE", lockstep.environment["LOCKSTEP_CACHE"])
    names = campaign.block_names(len(KINDS), 0)
    program = str(lockstep.program)
    outcomes = [o for name in names for o in campaign.run_block(name, program, {}, ["sweep"])[0]]
    assert [o.verdict for o in outcomes] == ["right"] * len(KINDS)
