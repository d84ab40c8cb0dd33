"""An agent from any function of text, such as a language model."""

import inspect
import itertools
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from rummy_agents import clock
from rummy_agents.text.answers import legal_move_in
from rummy_agents.text.prompts import prompt_for
from rummy_env import IllegalMove, InputError, Move, View, Views
from rummy_env.agent import Agent, ServiceFailure, check_to_move
from rummy_env.errors import describe_failure, quoted
from rummy_env.inputs import boolean, integer
from rummy_env.sim import MatchId

MAX_CONCURRENCY = 256
_FIRST_WAIT, _WAIT_GROWTH, _LONGEST_WAIT = 0.2, 4, 60  # seconds, before a failed call is repeated
_counting = threading.Lock()


class Exchange(NamedTuple):
    """One call of a text agent's function."""

    seat: int
    deal: int  # counting from 1, as does the turn
    turn: int
    prompt: str
    answer: str
    move: str | None
    refusal: str | None  # why the answer held no legal move


class TextAgent(Agent):
    """An agent that plays by asking a function from text to text, such as a language model.

    The prompt has the rules and the position. A forced move is played without asking.

    Args:
        reply: The function, which is given a prompt and returns the answer.
        legal_moves: Whether the prompt lists the legal moves.
        retries: How often an answer with no legal move is sent back with the reason. After that
            the agent fails, which in the arena is a forfeit.
        service_retries: How often a call that raises is repeated, after ever longer waits. After
            that play stops, and no match is lost.
        concurrency: The most calls that run at once, in threads.

    Attributes:
        answers (int): The number of answers so far.

    Examples:
        >>> from rummy_env import Game
        >>> agent = TextAgent(lambda prompt: "Tempting, but no. I will **draw**.")
        >>> agent.choose(Game(seed=0).view(0)), agent.illegal_rate
        (Move('draw'), 0.0)
    """

    def __init__(
        self,
        reply: Callable[[str], str],
        *,
        legal_moves: bool = True,
        retries: int = 2,
        service_retries: int = 4,
        concurrency: int = 1,
    ) -> None:
        if not callable(reply):
            raise InputError(f"give a function from a prompt to an answer, not {quoted(reply)}")
        if inspect.iscoroutinefunction(reply):
            raise InputError(
                "give a plain function, not an async one: wrap it as lambda prompt: "
                "asyncio.run(model(prompt)), and set concurrency for calls that overlap"
            )
        self._reply = reply
        self._lists_moves = boolean("legal_moves", legal_moves)
        self._retries = integer("retries", retries, 0, 100)
        self._service_retries = integer("service_retries", service_retries, 0, 100)
        self.concurrency = integer("concurrency", concurrency, 1, MAX_CONCURRENCY)
        self.answers = self.illegal_answers = 0
        self._transcript: list[tuple[MatchId, Exchange]] | None = None

    @property
    def illegal_rate(self) -> float:
        """The share of its `answers` so far that held no legal move, retries included."""
        return self.illegal_answers / max(self.answers, 1)

    def prompt(self, view: View) -> str:
        """The first question about a view. Override it to word your own.

        Args:
            view: The view of the seat to move.
        """
        return prompt_for(view, self._lists_moves)

    def choose(self, view: View) -> Move:
        """The legal move that the function names.

        Args:
            view: The view of the seat to move.
        """
        check_to_move(Views.of([view]))
        if len(legal := view.legal_moves()) == 1:
            return legal[0]
        prompt = self.prompt(view)
        for _ in range(1 + self._retries):
            answer = self._answer_to(prompt)
            try:
                move = legal_move_in(answer, view)
            except IllegalMove as error:
                reason = str(error)
                self._note(view, prompt, answer, None, reason)
                prompt += (
                    f"\n\nYou answered: {answer[-500:]}\nThat is refused: {reason}. Try again."
                )
            else:
                self._note(view, prompt, answer, str(move), None)
                return move
        raise IllegalMove(f"no legal move in {1 + self._retries} answers; the last: {reason}")

    def _answer_to(self, prompt: str) -> str:
        for failures in itertools.count():
            began = time.perf_counter()
            try:
                answer = self._reply(prompt)
                break
            except Exception as error:  # each service's client has errors of its own
                if failures == self._service_retries:
                    raise ServiceFailure(
                        f"its service failed {failures + 1} times in a row, last with "
                        f"{describe_failure(error)}. That is no forfeit: mend it, and run "
                        "the same command again"
                    ) from error
            with clock.stopped(refund=time.perf_counter() - began):
                time.sleep(min(_FIRST_WAIT * _WAIT_GROWTH**failures, _LONGEST_WAIT))
        if not isinstance(answer, str):
            if inspect.iscoroutine(answer):
                answer.close()
            raise ServiceFailure(
                f"its function returned {type(answer).__name__}, not the answer's text as a str. "
                "That is no forfeit: mend it, and run the same command again"
            )
        return answer

    def _note(
        self, view: View, prompt: str, answer: str, move: str | None, refusal: str | None
    ) -> None:
        with _counting:
            self.answers += 1
            if refusal:
                self.illegal_answers += 1
        if self._transcript is not None:
            moment = view.seat, view.deals + 1, view.turns + 1
            exchange = Exchange(*moment, prompt, answer, move, refusal)
            self._transcript.append((view.match_id, exchange))

    def __getstate__(self) -> dict[str, Any]:
        """A copy counts from 0. So having played does not make it another tournament entrant."""
        return vars(self) | {"answers": 0, "illegal_answers": 0, "_transcript": None}


@contextmanager
def transcribed(bot: object) -> Iterator[list[tuple[MatchId, Exchange]]]:
    """The calls that a text agent makes within the block; for other agents, none."""
    if not isinstance(bot, TextAgent):
        yield []
        return
    bot._transcript = []
    try:
        yield bot._transcript
    finally:
        bot._transcript = None
