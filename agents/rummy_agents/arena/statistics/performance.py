"""The rating of one agent, from its matches against rivals whose ratings are fixed."""

from collections.abc import Sequence

import numpy as np

from rummy_agents.arena.statistics.intervals import Interval
from rummy_agents.arena.statistics.ratings import ELO
from rummy_agents.arena.statistics.scores import AgentScore

_REACH = 5000  # beyond any rating that half a win leads to


def performance_rating(
    scores: Sequence[AgentScore], rivals: Sequence[float], matches: int
) -> tuple[float, Interval]:
    """The rating that would win as many of `matches` against each rival, and its 95% interval.

    The rivals must be met on different deals, so that the errors add up as squares.
    """
    from scipy.optimize import brentq
    from scipy.special import expit

    def rating_for(wins: float) -> float:
        wins = min(max(wins, 0.5), len(rivals) * matches - 0.5)  # to lose all has no rating
        return brentq(
            lambda rating: matches * expit((rating - np.array(rivals)) / ELO).sum() - wins,
            min(rivals) - _REACH,
            max(rivals) + _REACH,
        )

    wins = sum(score.wins for score in scores)
    reaches = [np.subtract(score.win_rate_ci, score.win_rate) for score in scores]
    below, above = matches * np.linalg.norm(reaches, axis=0)
    return rating_for(wins), (rating_for(wins - below), rating_for(wins + above))
