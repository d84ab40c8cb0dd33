"""Telling matches apart without giving anything away: a seed would show every hidden card."""

import numpy as np

from rummy_env.engine.state import Array


class MatchId:
    """Views of one match share one. What is weakly keyed by it goes when the match does."""

    __slots__ = ("__weakref__",)

    def __reduce__(self) -> tuple[type["MatchId"], tuple[()]]:
        return MatchId, ()


UNKNOWN_MATCH = MatchId()  # of views that have come from no running game


def new_match_ids(count: int) -> Array:
    return np.fromiter((MatchId() for _ in range(count)), object, count)
