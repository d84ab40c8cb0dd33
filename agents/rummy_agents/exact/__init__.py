"""Ground truth for one two-player deal of a small game: best responses, and an equilibrium."""

from rummy_agents.exact.best_response import Exploitability, exploitability
from rummy_agents.exact.policies import UnknownChances
from rummy_agents.exact.solver import Solution, solve
from rummy_agents.exact.tree import Unsolvable, is_solvable

__all__ = [
    "Exploitability",
    "Solution",
    "UnknownChances",
    "Unsolvable",
    "exploitability",
    "is_solvable",
    "solve",
]
