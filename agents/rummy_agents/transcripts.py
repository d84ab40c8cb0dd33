"""What an agent that plays in words was asked, and what it answered."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from rummy_env.agent import Agent
from rummy_env.sim import MatchId


class Exchange(NamedTuple):
    """One call of a text agent's function."""

    seat: int
    deal: int  # counting from 1, as does the turn
    turn: int
    prompt: str
    answer: str
    move: str | None  # or several, with commas
    refusal: str | None  # why the answer held no legal move


class Speaker(Agent):
    """What the arena needs to know of `TextAgent`."""

    _transcript: list[tuple[MatchId, Exchange]] | None = None


@contextmanager
def transcribed(bot: object) -> Iterator[list[tuple[MatchId, Exchange]]]:
    """The calls that a text agent makes within the block; for other agents, none."""
    if not isinstance(bot, Speaker):
        yield []
        return
    bot._transcript = []
    try:
        yield bot._transcript
    finally:
        bot._transcript = None
