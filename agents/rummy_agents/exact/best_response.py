"""How much the best possible opponent wins from an agent."""

from dataclasses import dataclass
from typing import Any

from rummy_agents.exact.passes import best_response_values, reach_of
from rummy_agents.exact.policies import policy_of
from rummy_agents.exact.tree import tree_of
from rummy_agents.loading.names import load
from rummy_env import Rules, RulesLike
from rummy_env.errors import printable


@dataclass(frozen=True)
class Exploitability:
    """The exact result of the best responses to an agent, in points a deal."""

    agent: str
    rules: Rules
    best_responses: tuple[float, float]
    """The lead that the best response earns as seat 0, which moves first, and as seat 1."""

    @property
    def exploitability(self) -> float:
        """The mean of `best_responses`. It is 0 for an equilibrium, and above 0 for all else."""
        return sum(self.best_responses) / 2

    def to_dict(self) -> dict[str, Any]:
        """The result as plain JSON."""
        return {
            "agent": self.agent,
            "rules": self.rules.to_dict(),
            "exact": True,
            "exploitability": self.exploitability,
            "best_responses": list(self.best_responses),
        }

    def __str__(self) -> str:
        first, second = self.best_responses
        return (
            f"{printable(self.agent)} ({self.rules}) is exploitable by exactly "
            f"{self.exploitability:.4f} points a deal.\n"
            f"The best response leads by {first:+.4f} when it moves first, and by {second:+.4f} "
            "when it moves second."
        )


def exploitability(agent: Any, rules: RulesLike = "mini") -> Exploitability:
    """The exact best responses to an agent as it really plays, in the first deal of a match.

    Raises:
        Unsolvable: If the game is too large, or not for two players.
        UnknownChances: If the agent keeps state, or draws its own lots.

    Examples:
        >>> round(exploitability("random", "mini:suits=2").exploitability, 3)
        3.475
    """
    agent, tree = load(agent), tree_of(Rules.load(rules))
    reach = reach_of(tree, policy_of(agent, tree))
    return Exploitability(agent.name, tree.rules, best_response_values(tree, reach))
