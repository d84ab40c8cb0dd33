"""Programs keep working: every released name, parameter, flag and route is still there."""

import json

import pytest

import surface
from paths import DATA

RELEASES = [json.loads(path.read_text()) for path in sorted(DATA.glob("surface-*.json"))]
POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")
# The changelog has the upgrade steps for these.
NEW_DEFAULTS = {
    "rummy_env.GymEnv": ["on_illegal"],
    "rummy_env.GymVectorEnv": ["on_illegal"],
    "rummy_agents.arena.tournament": [
        "matches",
        "rules",
        "seed",
        "against_field",
        "seconds_per_move",
    ],
}


def assert_takes_every_old_call(old, new, where):
    by_name = {one["name"]: one for one in new}
    for place, one in enumerate(old):
        if one["kind"].startswith("VAR"):
            # Keywords that were passed on may now be spelled out.
            assert {one["kind"], "KEYWORD_ONLY"} & {other["kind"] for other in new}, where
            continue
        now = by_name[one["name"]]
        assert now["kind"] in (one["kind"], "POSITIONAL_OR_KEYWORD"), where
        assert one["kind"] not in POSITIONAL or new.index(now) == place, where
        if "default" in one and one["name"] not in NEW_DEFAULTS.get(where, ()):
            assert now["default"] == one["default"], where
        assert "optional" not in one or {"default", "optional"} & set(now), where
    added = set(by_name) - {one["name"] for one in old}
    for one in map(by_name.get, added):
        assert {"default", "optional"} & set(one) or one["kind"].startswith("VAR"), where


def assert_compatible(old, new, where):
    assert old.get("value") == new.get("value"), where
    if "parameters" in old:
        assert_takes_every_old_call(old["parameters"], new["parameters"], where)
    for name, member in old.get("members", {}).items():
        assert_compatible(member, new["members"][name], f"{where}.{name}")


@pytest.mark.parametrize("released", RELEASES)
def test_names_and_parameters(released):
    now = surface.names()
    for name, old in released["names"].items():
        assert_compatible(old, now[name], name)


@pytest.mark.parametrize("released", RELEASES)
def test_flags_and_routes(released):
    now = surface.flags()
    assert {flag: now.get(flag) for flag in released["flags"]} == released["flags"]
    assert set(released["routes"]) <= set(surface.routes())


@pytest.mark.parametrize(
    "changed",
    [lambda b, a=1: 0, lambda a, b=2: 0, lambda a, b: 0, lambda a, *, b=1: 0, lambda a, c, b=1: 0],
)
def test_a_break_would_be_noticed(changed):
    with pytest.raises((AssertionError, KeyError)):
        assert_compatible(surface.describe(lambda a, b=1: 0), surface.describe(changed), "")
