"""The API reference lists every public module, and explains every name and parameter in it."""

import dataclasses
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
    yield name, thing, inspect.getdoc(thing) or ""
    members = dict(vars(thing)) if inspect.isclass(thing) else {}
    for key, member in members.items():
        member = getattr(member, "__func__", None) or getattr(member, "fget", member)
        if inspect.isfunction(member) and is_ours(member) and not key.startswith("_"):
            yield f"{name}.{key}", member, inspect.getdoc(getattr(thing, key)) or ""


def parameters(thing):
    """Those that need an entry. The fields of a record are explained where they are declared."""
    if inspect.isclass(thing):
        is_record = dataclasses.is_dataclass(thing) or issubclass(thing, tuple)
        thing = None if is_record else vars(thing).get("__init__")
    names = (
        inspect.signature(thing).parameters if inspect.isfunction(thing) and is_ours(thing) else ()
    )
    return [name for name in names if name not in ("self", "cls")]


@pytest.mark.parametrize("module", [one for one in PUBLIC if one != "rummy_env.compiled"])
def test_every_parameter_is_explained(module):
    """The compiled functions share their few parameters, which docs/compiled.md explains."""
    if "rllib" in module:
        pytest.importorskip("ray", reason="make test-ray checks it")
    module, gaps = importlib.import_module(module), []
    for name in module.__all__:
        thing = getattr(module, name)
        if not (is_ours(thing) and callable(thing)):
            continue
        for where, member, text in documented(name, thing):
            explained = re.findall(r"^ +\**(\w+):", text, re.M)
            lacking = [one for one in parameters(member) if one not in explained]
            if lacking or not text:
                gaps.append(f"{where}({', '.join(lacking)})")
    assert not gaps, "\n".join(gaps)
