"""What to play in a position, and what each decision of a match cost."""

from rummy_agents.review.advice import Advice, Option, advise
from rummy_agents.review.positions import position_of, read_position, view_of
from rummy_agents.review.results import Decision, Loss, Review, Reviews
from rummy_agents.review.reviewing import review, review_each, review_games
from rummy_agents.review.sources import files_of_games, list_games, read_games

__all__ = [
    "Advice",
    "Decision",
    "Loss",
    "Option",
    "Review",
    "Reviews",
    "advise",
    "files_of_games",
    "list_games",
    "position_of",
    "read_games",
    "read_position",
    "review",
    "review_each",
    "review_games",
    "view_of",
]
