"""`lockstep topologies` against the published counts, and against Burnside's lemma."""

import csv
import itertools
import re
from collections import Counter

import pytest

CHAINS = {
    4: ["01 12 23 03"],
    6: ["01 12 23 03 04 45 15", "01 12 23 03 04 45 25"],  # Watt's and Stephenson's
}


def listed(lockstep, *options):
    return lockstep("topologies", *options).rows


def joints_of(name):
    links = name.split("-")
    pairs = itertools.combinations(range(len(links)), 2)
    return [(i, j) for i, j in pairs if set(links[i]) & set(links[j])]


def walks(name):
    """The numbers of walks from each link to every other, which tell these small graphs apart."""
    count, joints = name.count("-") + 1, joints_of(name)
    near = [[i + j - k for i, j in joints if k in (i, j)] for k in range(count)]
    marks = []
    for start in range(count):
        steps = [[int(k == start) for k in range(count)]]
        for _ in range(count):
            steps.append([sum(steps[-1][n] for n in near[k]) for k in range(count)])
        marks.append(tuple(sorted(zip(*steps, strict=True))))
    return marks


def test_the_published_counts(lockstep):
    names = [row["topology"] for row in listed(lockstep, "--links", 8, "--sliders", 0)]
    assert len(set(names)) == len(names)
    marks = [walks(name) for name in names]
    chains = {tuple(sorted(m)) for m in marks}
    grounded = {(m[0], *sorted(m[1:])) for m in marks}
    assert Counter(map(len, chains)) == {4: 1, 6: 2, 8: 16}
    assert Counter(map(len, grounded)) == {4: 1, 6: 5, 8: 71}
    assert Counter(map(len, marks)) == {4: 1, 6: 9, 8: 153}


def orbits(chain, links, sliders):
    """The choices of sliders, ground and driven link, by the mean number that a symmetry fixes."""
    joints = {frozenset(map(int, pair)) for pair in chain.split()}
    fixed = []
    for image in itertools.permutations(range(links)):
        moved = {joint: frozenset(image[k] for k in joint) for joint in joints}
        if set(moved.values()) == joints:
            drivers = 2 * sum(all(image[k] == k for k in joint) for joint in joints)
            sets = itertools.combinations(joints, sliders)
            fixed.append(drivers * sum({moved[j] for j in s} == set(s) for s in sets))
    return sum(fixed) / len(fixed)


def test_the_counts_with_sliders(lockstep):
    rows = listed(lockstep, "--sliders", 2)
    assert Counter((int(row["links"]), int(row["sliders"])) for row in rows) == {
        (links, sliders): sum(orbits(chain, links, sliders) for chain in chains)
        for links, chains in CHAINS.items()
        for sliders in range(3)
    }


# The most positions of each family in which no link is idle. Stephenson II and III are alike.
@pytest.mark.parametrize(
    "kind, most",
    [
        ("function", {"four-bar": 5, "Watt II": 9, "Stephenson II": 11, "Stephenson III": 11}),
        ("poses", {"four-bar": 5, "Watt I": 8, "Stephenson I": 5, "Stephenson III": 5}),
        ("timed-path", {"four-bar": 5, "Watt I": 8, "Watt II": 7, "Stephenson III": 8}),
        ("path", {"four-bar": 9, "Watt I": 15, "Watt II": 9, "Stephenson I": 15}),
    ],
)
def test_the_most_positions(lockstep, kind, most):
    found = Counter()
    for row in listed(lockstep, "--for", kind, "--sliders", 0):
        text = lockstep("topologies", row["topology"], "--for", kind).stdout
        positions = int(re.search(r"task (\d+) positions", text)[1])
        found[row["family"]] = max(found[row["family"]], positions)
    assert {family: found[family] for family in most} == most


def test_a_listed_four_bar_gives_the_shipped_problem_s_designs(lockstep):
    lockstep("topologies", "OC-OA-BC-ABP", "--for", "poses", "-o", "listed.poly")
    lockstep("example", "steering.csv", "-o", "task.csv")

    def pivots(problem):
        text = lockstep("synth", problem, "task.csv", "--tasks", 1, "--list", "physical").stdout
        rows = csv.DictReader(text.splitlines())
        return {
            (round(float(r[j + "_x"]), 4), round(float(r[j + "_y"]), 4)) for r in rows for j in "OC"
        }

    assert pivots("listed.poly") == pivots("fourbar") != set()


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("--links 5", "the most links must be 4, 6 or 8, not 5"),
        ("--sliders 3", "--sliders must be at most 2"),
        ("OC-OA-BC-ABP", "say what OC-OA-BC-ABP is for"),
        ("OC-OA-BC-ABP --for function", "is no topology for this kind of task"),
        ("OC-OA-BC-ABP --for path --positions 33", "from 2 to 32 positions"),
        ("--positions 3", "goes with the name of a topology"),
    ],
)
def test_refusals(lockstep, arguments, message):
    assert message in lockstep("topologies", *arguments.split(), status=2).stderr
