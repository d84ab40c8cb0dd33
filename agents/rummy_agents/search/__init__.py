"""Looking ahead in re-deals of the unseen cards."""

from rummy_agents.search.clues import hand_clues, table_clues, with_joker
from rummy_agents.search.match_value import match_values
from rummy_agents.search.rounds import Judge, Rivals, plausible_moves, value_after_a_round

__all__ = [
    "Judge",
    "Rivals",
    "hand_clues",
    "match_values",
    "plausible_moves",
    "table_clues",
    "value_after_a_round",
    "with_joker",
]
