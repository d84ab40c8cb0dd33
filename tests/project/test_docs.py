"""The examples in the docs, docstrings and scripts run, and the docs' links lead somewhere."""

import doctest
import importlib
import re
import runpy

import pytest

from paths import ROOT
from rummy_env import OPTIONS, compiled, observation_layout

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
WITH_EXAMPLES = [page for page in PAGES if "```python" in page.read_text("utf-8")]
WITH_DOCTESTS = [
    ".".join(path.relative_to(root).with_suffix("").parts)
    for root, package in ((ROOT, "rummy_env"), (ROOT / "agents", "rummy_agents"))
    for path in sorted((root / package).rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples(page, run_examples):
    run_examples(page)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("module", WITH_DOCTESTS)
def test_docstrings(module):
    failed, attempted = doctest.testmod(importlib.import_module(module))
    assert attempted and not failed


def test_every_option_and_field_is_documented():
    rules = (ROOT / "docs/rules.md").read_text("utf-8")
    encoding = (ROOT / "docs/encoding.md").read_text("utf-8")
    assert all(f"| `{option}` |" in rules for option in OPTIONS)
    layout = observation_layout(2, "meld_aware")
    assert all(f"`{name.rstrip('_01')}`" in encoding for name in layout)
    extension = set(observation_layout("pagat")) - set(observation_layout(2))
    assert all(f"`{name}`" in encoding for name in extension)
    assert f"[{observation_layout('pagat')['hand'].start} entries](#the-extension)" in encoding
    features, seats, seat = layout["hand"].start, layout["known_0"].start, layout["known_1"].start
    assert f"{seats - features}, and {seat - seats} for each player" in encoding
    assert f"{features:,} more" in encoding


def test_the_aec_script(capsys):
    runpy.run_path(str(ROOT / "train/scripts/aec_loop.py"), run_name="__main__")
    assert "player_1 wins" in capsys.readouterr().out


def test_every_compiled_name_is_documented():
    page = (ROOT / "docs/compiled.md").read_text("utf-8")
    assert [name for name in compiled.__all__ if not re.search(rf"`@?{name}\b", page)] == []
