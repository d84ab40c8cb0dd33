"""Several agents, in any form that `load` takes, as one."""

from collections.abc import Mapping
from typing import Any

from rummy_agents.bots.mixed import MixedAgent
from rummy_agents.loading.names import load
from rummy_env import InputError
from rummy_env.errors import quoted
from rummy_env.inputs import real


class Mixture(MixedAgent):
    """An agent that draws one of its members for each match, and lets it play the whole match.

    Where it plays several sides of one table, it draws a member for each of them.

    Args:
        members: Each member's weight. A member is a name, a function or an object. The weights need
            not sum to 1.
        seed: Decides the draws, and the members' own random choices.

    Examples:
        >>> Mixture({"expert": 0.7, "greedy": 0.3})
        <agent expert 70% + greedy 30%>
    """

    def __init__(self, members: Mapping[Any, float], seed: int | None = 0) -> None:
        if not isinstance(members, Mapping):
            raise InputError(
                "a mixture is a dict of agents and their weights, such as "
                f"{{'expert': 0.7, 'greedy': 0.3}}, not {quoted(members)}"
            )
        weights = {
            member: weight
            for member, given in members.items()
            if (weight := real(f"the weight of {quoted(member)}", given, 0, 1e6))
        }
        if not weights:
            raise InputError("a mixture needs at least one agent with a weight above 0")
        super().__init__("", [load(one, seed) for one in weights], list(weights.values()), seed)
        shares = zip(self.members, self.weights, strict=True)
        self.name = " + ".join(f"{member.name} {share:.0%}" for member, share in shares)
