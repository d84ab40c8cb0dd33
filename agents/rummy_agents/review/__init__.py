"""What to play in a position, and what each decision of a match cost."""

from rummy_agents.review.advice import Advice, Option, advise
from rummy_agents.review.positions import position_of, read_position, view_of
from rummy_agents.review.results import Decision, Loss, Review, Reviews
from rummy_agents.review.reviewing import review, review_each, review_games
from rummy_agents.review.sources import read_games

__all__ = [
    "Advice",
    "Decision",
    "Loss",
    "Option",
    "Review",
    "Reviews",
    "advise",
    "position_of",
    "read_games",
    "read_position",
    "review",
    "review_each",
    "review_games",
    "view_of",
]

# TEMPORARY, until rummy_app has moved.
WORST, games_in = 5, lambda p, n=None, f=False: read_games(p, n, only_forfeits=f)
known_position_keys = read_position_file = read_position
spaced_games_in, Adviser = lambda p, n: read_games(p, most=n), lambda *both: both


def each_review(records, adviser, seat, workers, advance):  # type: ignore[no-untyped-def]
    return review_each(records, adviser[0], seat=seat, seed=adviser[1], workers=workers)
