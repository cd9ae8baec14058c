"""The manual's examples run as they are written."""

import doctest
import re
import runpy
import shlex
from pathlib import Path

import numpy as np
import pytest

import rankedcucb as rc
from rankedcucb.campaign.example import write_example
from rankedcucb.campaign.example_park import write_park

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    return re.findall(r"```(sh|python)\n(.*?)```", page.read_text("utf-8"), re.S)


@pytest.mark.parametrize("page", [p for p in PAGES if examples(p)], ids=lambda page: page.name)
def test_examples(page, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with write_example(Path("demo")):
        names = {}
    if "demo/park" in page.read_text("utf-8"):
        write_park(Path("demo/park"))
    for language, text in examples(page):
        if language == "python":
            exec(text, names)
            continue
        for program, *words in map(shlex.split, text.replace("\\\n", "").splitlines()):
            if program == "python":
                runpy.run_path(ROOT / words[0])
            elif program != "make":
                done = run(*words)
                assert (program, done.status) == ("rankedcucb", 0), done.err
    if page.name == "gps.md":
        assert Path("plan-west.gpx").read_text().count("<wpt") >= 8


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, _, heading in (
        link.partition("#") for link in re.findall(r"\]\((.*?)\)", page.read_text("utf-8"))
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if heading:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert heading in [
                re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings
            ], heading


@pytest.mark.parametrize("name", rc.__all__)
def test_each_public_name_has_an_example_that_runs(name, campaign, tmp_path, monkeypatch):
    (folder := tmp_path / "examples").mkdir()
    monkeypatch.chdir(folder)
    names = {"rc": rc, "np": np, "Path": Path, "campaign": campaign}
    example = doctest.DocTestParser().get_doctest(getattr(rc, name).__doc__, names, name, None, 0)
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried and not failed
