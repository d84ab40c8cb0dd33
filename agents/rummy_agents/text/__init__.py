"""The game in words: its rules, language models as agents, and ways to train them."""

from rummy_agents.text.agent import TextAgent
from rummy_agents.text.answers import read_moves
from rummy_agents.text.game import TextGame
from rummy_agents.text.puzzles import make_puzzles, puzzle_reward, read_puzzles, write_puzzles
from rummy_agents.text.rules import explain_rules

__all__ = [
    "TextAgent",
    "TextGame",
    "explain_rules",
    "make_puzzles",
    "puzzle_reward",
    "read_moves",
    "read_puzzles",
    "write_puzzles",
]
