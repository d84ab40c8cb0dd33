"""What to play in a position, and what each decision of a match cost."""

from rummy_agents.review.advice import Advice, Option, advise
from rummy_agents.review.adviser import Adviser
from rummy_agents.review.positions import (
    known_position_keys,
    position_of,
    read_position_file,
    view_of,
)
from rummy_agents.review.results import WORST, Decision, Loss, Review, Reviews
from rummy_agents.review.reviewing import each_review, review, review_games
from rummy_agents.review.sources import games_in, spaced_games_in

__all__ = [
    "WORST",
    "Advice",
    "Adviser",
    "Decision",
    "Loss",
    "Option",
    "Review",
    "Reviews",
    "advise",
    "each_review",
    "games_in",
    "known_position_keys",
    "position_of",
    "read_position_file",
    "review",
    "review_games",
    "spaced_games_in",
    "view_of",
]
