"""Runs every example of the README and docs/, against the installed package.

A page's blocks run in order in one empty folder, and its Python blocks share their variables. A
block with title="name" is written to that file and not run. One marked `text` is only shown.

One marked `text output` is compared with what the block before it printed, on either stream. It
may leave out lines at the start and the end. Elsewhere `...` stands for what it leaves out: any
text, or by itself any lines. Numbers must agree to the digits shown.
"""

import json
import re
import subprocess
import sys
import textwrap
from decimal import Decimal

import pytest
from conftest import ROOT

PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/**/*.md")])
FENCE = re.compile(r"^( *)```(\w*)([^\n]*)\n(.*?)^\1```", re.M | re.S)
NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
INTERPRETER = """
import contextlib, io, json, os, sys
replies = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
names = {"__name__": "__main__"}
for line in sys.stdin:
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(compile(*json.loads(line), "exec"), names)
    print(json.dumps(printed.getvalue()), file=replies, flush=True)
"""


def same_number(shown, printed):
    """Whole numbers are exact and fractions are rounded, but a double's last digits may differ."""
    value = Decimal(shown)
    _, digits, exponent = value.as_tuple()
    rounding = Decimal(10) ** exponent / 2 if "." in shown else 0
    noise = Decimal("1e-12") * max(1, abs(value)) if len(digits) <= 17 else 0
    return abs(value - Decimal(printed)) <= rounding + noise


def same_line(shown, printed):
    parts = re.split(f"({NUMBER})", " ".join(shown.split()))
    words = [".*".join(map(re.escape, part.split("..."))) for part in parts[::2]]
    found = re.fullmatch(rf"(?<!\d)({NUMBER})(?!\d)".join(words), " ".join(printed.split()))
    return bool(found) and all(map(same_number, parts[1::2], found.groups()))


def is_excerpt(shown, printed):
    lines = printed.splitlines()
    for passage in re.split(r"^ *\.\.\.\n", shown, flags=re.M):
        wanted = passage.splitlines()
        for first in range(len(lines) - len(wanted) + 1):
            if all(map(same_line, wanted, lines[first:])):
                lines = lines[first + len(wanted) :]
                break
        else:
            return False
    return True


def table(page, *headings):
    """The rows of the page's table that has these headings, without their backticks."""
    for text in re.findall(r"(?:^\|.*\n)+", (ROOT / "docs" / page).read_text(), re.M):
        names, _, *rows = (
            [cell.strip() for cell in line.replace("`", "").split("|")[1:-1]]
            for line in text.splitlines()
        )
        if set(headings) <= set(names):
            return [tuple(row[names.index(name)] for name in headings) for row in rows]
    raise LookupError(f"{page} has no table with {headings}")


class Reader:
    """Someone who follows a page. Each method takes a block of its language, and returns
    what that printed."""

    def __init__(self, installed, folder):
        self.installed, self.folder, self.interpreter = installed, folder, None

    def run(self, *command, **settings):
        return self.installed.run(*command, cwd=self.folder, **settings)

    def sh(self, code, place):
        return self.run("bash", "-euo", "pipefail", "-c", f"exec 2>&1; {code}", place).stdout

    def poly(self, code, place):
        self.run("lockstep", "convert", "-", input=code)

    def c(self, code, place):
        (self.folder / "block.c").write_text(code)
        flags = self.run("pkg-config", "--cflags", "--libs", "lockstep").stdout.split()
        self.run("cc", "-Wall", "-Werror", "block.c", *flags, "-lm", "-o", "block")
        done = self.run("./block")
        return done.stdout + done.stderr

    def python(self, code, place):
        self.interpreter = self.interpreter or subprocess.Popen(
            [sys.executable, "-c", INTERPRETER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=self.folder,
            env=self.installed.environment,
        )
        print(json.dumps([code, place]), file=self.interpreter.stdin, flush=True)
        reply = self.interpreter.stdout.readline()
        assert reply, f"{place} failed"
        return json.loads(reply)

    def text(self, code, place):
        pass


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, installed, tmp_path):
    text, reader = page.read_text(), Reader(installed, tmp_path)
    printed = None
    try:
        for block in FENCE.finditer(text):
            _, language, attributes, code = block.groups()
            code, line = textwrap.dedent(code), text[: block.start()].count("\n") + 1
            place = f"{page.name}:{line}"
            if title := re.search(r'title="([^"]+)"', attributes):
                (tmp_path / title[1]).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / title[1]).write_text(code)
                printed = None
            elif attributes.strip():
                assert (language, attributes.strip()) == ("text", "output"), f"{place} is unknown"
                assert printed is not None, f"{place} follows nothing that was run"
                assert code.strip(". \n"), f"{place} shows nothing"
                assert is_excerpt(code, printed), f"{place} shows\n{code}\nbut got\n{printed}"
            else:
                assert language in ("sh", "python", "c", "poly", "text"), f"{place} cannot be run"
                printed = getattr(reader, language)(code, place)
    finally:
        if reader.interpreter:
            reader.interpreter.communicate(timeout=60)


@pytest.mark.parametrize(
    ("shown", "printed", "same"),
    [
        ("b\nc\n", "a\n  b\nc\nd\n", True),
        ("a\nc\n", "a\nb\nc\n", False),
        ("a\n...\nc\n", "a\nb\nc\n", True),
        ("c\n...\na\n", "a\nb\nc\n", False),
        ("a\nb\n", "a\n", False),
        ("4 roots\n", "4 roots lost\n", False),
        ("4 roots...\n", "4 roots lost\n", True),
        ("4 roots\n", "5 roots\n", False),
        ("...4 roots\n", "14 roots\n", False),
        ("4...\n", "41 roots\n", False),
        ("0,-4\n", "1.1e-16,-3.9999999999999996\n", True),
        ("4\n", "4.1\n", False),
        ("38.48\n", "38.4812\n", True),
        ("38.48\n", "38.49\n", False),
        ("1.00000000000000000001\n", "1.00000000000000000002\n", False),
    ],
)
def test_the_comparison_of_output(shown, printed, same):
    assert is_excerpt(shown, printed) == same


@pytest.mark.parametrize(
    ("problem", "example", "roots", "real"),
    table("problems.md", "Problem", "Example table", "Roots", "Its real roots"),
)
def test_the_table_of_real_roots(lockstep, problem, example, roots, real):
    parameters = lockstep("example", example).data
    rows = lockstep("solve", problem, "--params", "-", "--counts", input=parameters).rows
    real, roots = [*re.findall(r"\d+", real), roots][:2]  # a special example gives its own count
    assert {(row["roots"], row["real"]) for row in rows} == {(roots, real)}


@pytest.mark.parametrize(
    ("problem", "roots", "paths", "unknowns"),
    [
        pytest.param(*row, marks=[pytest.mark.slow] if int(row[1]) > 1000 else [])
        for row in table("start-roots.md", "Problem", "Start roots", "Paths", "Unknowns in a path")
    ],
)
def test_the_table_of_fewer_paths(lockstep, problem, roots, paths, unknowns):
    command = problem.split()
    if "not in the file" in lockstep("check", *command, "--quick").stdout:
        lockstep("start", *command, "-o", "found.start")
        command += ["--start", "found.start"]
    report = lockstep("check", *command).stdout
    assert f"paths for each instance: {paths}, for {roots} roots\n" in report
    assert f"block 1: {unknowns} unknowns" in report


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(
        r"\]\(([^):#]*)(?:#([^)]*))?\)", FENCE.sub("", page.read_text())
    ):
        path = page.parent / target if target else page
        assert path.exists(), f"{target} does not exist"
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
