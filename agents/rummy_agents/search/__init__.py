"""Finding out what moves are worth by playing them out: `evaluate_moves`, and what is built on it.

An evaluation has three parts. The *worlds* are complete games that the mover cannot tell apart.
The *policy* plays on in each of them. The *horizon* says where it stops and estimates the rest.
"""

from rummy_agents.search.belief import Belief
from rummy_agents.search.evaluator import (
    Horizon,
    Outcomes,
    Rivals,
    Worlds,
    after_rounds,
    evaluate_moves,
)
from rummy_agents.search.network_search import (
    ENDING_ROUNDS,
    ENDING_STOCK,
    NetworkSearch,
    ending_stock,
    plausible_moves,
)
from rummy_agents.search.points import match_values

__all__ = [
    "ENDING_ROUNDS",
    "ENDING_STOCK",
    "Belief",
    "Horizon",
    "NetworkSearch",
    "Outcomes",
    "Rivals",
    "Worlds",
    "after_rounds",
    "ending_stock",
    "evaluate_moves",
    "match_values",
    "plausible_moves",
]
