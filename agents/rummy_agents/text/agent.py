"""An agent from any function of text, such as a language model."""

import copy
import functools
import inspect
import itertools
import threading
import time
from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from rummy_agents import clock
from rummy_agents.text.batching import Batched
from rummy_agents.text.conversation import Conversation, moves_in
from rummy_agents.text.prompts import prompt_for
from rummy_agents.transcripts import Exchange, Speaker
from rummy_env import IllegalMove, InputError, Move, View, Views, legal_move
from rummy_env.agent import ServiceFailure, check_to_move
from rummy_env.errors import describe_failure, quoted
from rummy_env.inputs import boolean, integer
from rummy_env.sim import MatchId

MAX_CONCURRENCY = 256
_FIRST_WAIT, _WAIT_GROWTH, _LONGEST_WAIT = 0.2, 4, 60  # seconds, before a failed call is repeated
_counting = threading.Lock()


class TextAgent(Speaker):
    """An agent that plays by asking a function from text to text, such as a language model.

    The prompt has the rules and the position. A forced move is played without asking.

    Args:
        legal_moves: Whether the prompt lists the legal moves.
        retries: How often an answer with no legal move is sent back with the reason. After that
            the agent fails, which in the arena is a forfeit.
        service_retries: How often a call that raises is repeated, after ever longer waits. After
            that play stops, and no match is lost.
        concurrency: The most calls that run at once, in threads.
        chat: Play each deal as one conversation, as in `TextGame`. The function is then given the
            list of messages so far, and may answer with a whole turn.
        batch_size: Above 0, the function is given a list of up to that many prompts or
            conversations, and returns a list of answers. That suits a local model.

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
        reply: Callable[[Any], Any],
        *,
        legal_moves: bool = True,
        retries: int = 2,
        service_retries: int = 4,
        concurrency: int = 1,
        chat: bool = False,
        batch_size: int = 0,
    ) -> None:
        if not callable(reply):
            raise InputError(f"give a function from a prompt to an answer, not {quoted(reply)}")
        if inspect.iscoroutinefunction(reply):
            raise InputError(
                "give a plain function, not an async one: wrap it as lambda prompt: "
                "asyncio.run(model(prompt)), and set concurrency for calls that overlap"
            )
        batch_size = integer("batch_size", batch_size, 0, MAX_CONCURRENCY)
        self._reply = Batched(reply, batch_size) if batch_size else reply
        self._chats = boolean("chat", chat)
        self._lists_moves = boolean("legal_moves", legal_moves)
        self._retries = integer("retries", retries, 0, 100)
        self._service_retries = integer("service_retries", service_retries, 0, 100)
        self.concurrency = max(integer("concurrency", concurrency, 1, MAX_CONCURRENCY), batch_size)
        self.answers = self.illegal_answers = 0

    @property
    def illegal_rate(self) -> float:
        """The share of its `answers` so far that held no legal move, retries included."""
        return self.illegal_answers / max(self.answers, 1)

    def prompt(self, view: View) -> str:
        """The first question about a view, except under `chat`. Override it to word your own."""
        return prompt_for(view, self._lists_moves)

    def choose(self, view: View) -> Move:
        """The legal move that the function names."""
        check_to_move(Views.of([view]))
        if len(legal := view.legal_moves()) == 1:
            return legal[0]
        return self._choose_in_chat(view) if self._chats else self._choose_alone(view)

    def answer(self, prompt: str) -> str:
        """What the function says to one prompt, such as a puzzle's."""
        return self._answer_to([{"role": "user", "content": prompt}] if self._chats else prompt)

    def _choose_alone(self, view: View) -> Move:
        def only_move_in(answer: str) -> list[Move]:
            first, *others = moves_in(answer)
            if others:
                raise IllegalMove("it names several moves, and one is asked for")
            return [legal_move(view, first)]

        prompt = self.prompt(view)
        for _ in range(1 + self._retries):
            answer = self._answer_to(prompt)
            if isinstance(outcome := self._judge(view, prompt, answer, only_move_in), Move):
                return outcome
            prompt += f"\n\nYou answered: {answer[-500:]}\nThat is refused: {outcome}. Try again."
        raise self._given_up(outcome)

    def _choose_in_chat(self, view: View) -> Move:
        with _counting:
            by_seat = self._conversations.setdefault(view.match_id, {})
        chat = by_seat.get(view.seat)
        if chat and (move := chat.next_chosen(view)):
            return move
        if not (chat and chat.view and chat.view.deals == view.deals and chat.view != view):
            chat = by_seat[view.seat] = Conversation(self._lists_moves)
        prompt = chat.ask(view)
        for _ in range(1 + self._retries):
            answer = self._answer_to(copy.deepcopy(chat.messages))
            if isinstance(outcome := self._judge(view, prompt, answer, chat.hear), Move):
                return outcome
            prompt = chat.say(f"That is refused: {outcome}. Try again.")
        raise self._given_up(outcome)

    def _given_up(self, reason: object) -> IllegalMove:
        return IllegalMove(f"no legal move in {1 + self._retries} answers; the last: {reason}")

    def _answer_to(self, prompt: Any) -> str:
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

    def _judge(
        self, view: View, prompt: str, answer: str, read: Callable[[str], list[Move]]
    ) -> Move | str:
        """Its first move, or why it is refused. Either way it is counted and transcribed."""
        try:
            moves, refusal = read(answer), ""
        except IllegalMove as error:
            moves, refusal = [], str(error)
        with _counting:
            self.answers += 1
            self.illegal_answers += not moves
        if self._transcript is not None:
            moment, named = (view.seat, view.deals + 1, view.turns + 1), ", ".join(map(str, moves))
            exchange = Exchange(*moment, prompt, answer, named or None, refusal or None)
            self._transcript.append((view.match_id, exchange))
        return moves[0] if moves else refusal

    @functools.cached_property
    def _conversations(self) -> "WeakKeyDictionary[MatchId, dict[int, Conversation]]":
        return WeakKeyDictionary()

    def __getstate__(self) -> dict[str, Any]:
        """A copy counts from 0. So having played does not make it another tournament entrant."""
        state = {name: value for name, value in vars(self).items() if name != "_conversations"}
        return state | {"answers": 0, "illegal_answers": 0, "_transcript": None}
