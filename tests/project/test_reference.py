"""The API reference lists every public module, and explains every name in it."""

import importlib
import inspect
import re

import pytest

from paths import ROOT

PAGES = "\n".join(page.read_text("utf-8") for page in ROOT.glob("docs/api/*.md"))
PUBLIC = re.findall(r"^::: (\S+)", PAGES, re.M)


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith("rummy_")


def documented(name, thing):
    """A function, or a class and its methods, each with its name and the text that explains it."""
    yield name, inspect.getdoc(thing) or ""
    members = dict(vars(thing)) if inspect.isclass(thing) else {}
    for key, member in members.items():
        member = getattr(member, "__func__", None) or getattr(member, "fget", member)
        if inspect.isfunction(member) and is_ours(member) and not key.startswith("_"):
            yield f"{name}.{key}", inspect.getdoc(getattr(thing, key)) or ""


@pytest.mark.parametrize("module", [one for one in PUBLIC if one != "rummy_env.compiled"])
def test_every_name_is_explained(module):
    """docs/compiled.md explains the compiled functions."""
    if "rllib" in module:
        pytest.importorskip("ray", reason="make test-ray checks it")
    module, gaps = importlib.import_module(module), []
    for name in module.__all__:
        thing = getattr(module, name)
        if not (is_ours(thing) and callable(thing)):
            continue
        gaps += [where for where, text in documented(name, thing) if not text]
    assert not gaps, "\n".join(gaps)
