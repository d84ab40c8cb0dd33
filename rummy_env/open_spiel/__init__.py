"""One deal as an OpenSpiel game. Importing this module registers it as `rummy500`."""

import importlib.util

if importlib.util.find_spec("pyspiel") is None:
    raise ModuleNotFoundError(
        'this needs the open-spiel extra: in the checkout, run pip install ".[open-spiel]"',
        name="pyspiel",
    )

from rummy_env.open_spiel.agents import as_agent
from rummy_env.open_spiel.game import RummyGame, RummyState, load_game
from rummy_env.open_spiel.policies import as_policy

__all__ = ["RummyGame", "RummyState", "as_agent", "as_policy", "load_game"]
