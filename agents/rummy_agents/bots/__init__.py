"""The built-in agents: the compiled baselines, and the networks that come with the package."""

from collections.abc import Callable
from functools import partial

from rummy_agents.bots.champion import LEVELS, Champion
from rummy_agents.bots.expert import Expert
from rummy_agents.bots.greedy import Greedy
from rummy_agents.bots.random import Random
from rummy_agents.bots.search import Search
from rummy_agents.bots.weights import STYLES
from rummy_env.agent import Agent

__all__ = ["BUILT_IN", "built_in_names"]

BUILT_IN: dict[str, Callable[..., Agent]] = {
    "random": Random,
    "greedy": Greedy,
    "expert": Expert,
    "search": Search,
    "champion": partial(Champion, "champion"),
    **{name: partial(kind, name) for name, kind in LEVELS.items()},
}
"""For each built-in name, what makes the agent from a `seed` and the name's parameters."""


def built_in_names() -> list[str]:
    """The names of the built-in agents and their main variants, in the order of a menu."""
    networks = ["champion", "champion:search=true", *reversed(LEVELS)]
    styles = [f"expert:style={style}" for style in STYLES if style != "balanced"]
    return [*networks, "search", "expert", "greedy", "random", *styles]
