"""The stretch of ratings that the chart shows."""

import statistics
from collections.abc import Sequence
from typing import NamedTuple

from rummy_agents.arena.statistics.results import Standing

_LEAST_GAP = 300  # Elo: the weaker side of it wins one match in seven


class Axis(NamedTuple):
    least: float
    most: float

    @classmethod
    def of(cls, agents: Sequence[Standing]) -> "Axis":
        """For agents in order of strength. A hopeless tail is left off, so as not to squash the
        rest: fewer than half of the field, further behind the others than those are apart."""
        ratings = [agent.rating for agent in agents]
        for shown in range(max(len(agents) // 2 + 1, 2), len(agents)):
            if ratings[shown - 1] - ratings[shown] > max(
                ratings[0] - ratings[shown - 1], _LEAST_GAP
            ):
                agents = agents[:shown]
                break
        lows, highs = zip(*(agent.rating_ci for agent in agents), strict=True)
        # One that won or lost everything has an interval without end, which is cut short too.
        usual = statistics.median_high(high - low for low, high in zip(lows, highs, strict=True))
        return cls(max(min(lows), agents[-1].rating - usual), min(max(highs), ratings[0] + usual))

    def across(self, rating: float) -> str:
        share = (rating - self.least) / max(self.most - self.least, 1)
        return f"{2 + 96 * min(max(share, 0), 1):.2f}%"
