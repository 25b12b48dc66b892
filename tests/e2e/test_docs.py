"""Runs every example of the README and docs/, against the installed package.

A page's blocks run in order in one empty folder, and its Python blocks share their variables. A
block with title="name" is written to that file and not run. One marked `text` is only shown.
"""

import json
import re
import subprocess
import sys
import textwrap

import pytest
from conftest import ROOT

PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/**/*.md")])
FENCE = re.compile(r"^( *)```(\w*)([^\n]*)\n(.*?)^\1```", re.M | re.S)
INTERPRETER = """
import json, os, sys
replies = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
names = {"__name__": "__main__"}
for line in sys.stdin:
    exec(compile(*json.loads(line), "exec"), names)
    print("done", file=replies, flush=True)
"""


class Reader:
    """Someone who follows a page. Each method takes a block of its language."""

    def __init__(self, installed, folder):
        self.installed, self.folder, self.interpreter = installed, folder, None

    def run(self, *command, **settings):
        return self.installed.run(*command, cwd=self.folder, **settings)

    def sh(self, code, place):
        self.run("bash", "-euo", "pipefail", "-c", code, place)

    def poly(self, code, place):
        self.run("lockstep", "convert", "-", input=code)

    def c(self, code, place):
        (self.folder / "block.c").write_text(code)
        flags = self.run("pkg-config", "--cflags", "--libs", "lockstep").stdout.split()
        self.run("cc", "-Wall", "-Werror", "block.c", *flags, "-lm", "-o", "block")
        self.run("./block")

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
        assert self.interpreter.stdout.readline() == "done\n", f"{place} failed"

    def text(self, code, place):
        pass


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, installed, tmp_path):
    text, reader = page.read_text(), Reader(installed, tmp_path)
    try:
        for block in FENCE.finditer(text):
            _, language, attributes, code = block.groups()
            code, line = textwrap.dedent(code), text[: block.start()].count("\n") + 1
            place = f"{page.name}:{line}"
            if title := re.search(r'title="([^"]+)"', attributes):
                (tmp_path / title[1]).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / title[1]).write_text(code)
            else:
                assert language in ("sh", "python", "c", "poly", "text"), f"{place} cannot be run"
                getattr(reader, language)(code, place)
    finally:
        if reader.interpreter:
            reader.interpreter.communicate(timeout=60)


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
