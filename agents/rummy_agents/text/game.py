"""A deal or a match as a conversation, to train a language model in."""

from typing import Any

import numpy as np

import rummy_env
from rummy_agents.loading.names import load
from rummy_agents.text.conversation import Conversation, Message
from rummy_agents.text.prompts import told
from rummy_env import Deal, IllegalMove, RulesLike, View, Views
from rummy_env.agent import Adapter, moved_illegally
from rummy_env.inputs import boolean, checked_seed, choice, integer
from rummy_env.records import why_it_ended

_FORFEIT = {"win": -1.0, "points": -5.0}  # so that giving up is no better than any loss


class TextGame:
    """An environment whose observations and actions are text. The model has one seat.

    Args:
        opponent: The agent in every other seat, in any form that `rummy_agents.load` takes.
        episode: `deal` or `match`.
        reward: `win` pays 1 or -1 at the end. `points` pays a hundredth of each deal's lead.
        legal_moves: Whether each message lists the legal moves.
        retries: How many answers in a row are sent back for holding no legal move. The next such
            answer ends the episode, and is paid -1, or -5 under `points`.

    Examples:
        >>> game = TextGame("greedy")
        >>> opening = game.reset(seed=0)
        >>> message, reward, is_over = game.step("Move: draw")
        >>> message.splitlines()[-1], reward, is_over
        ('You have drawn: meld, lay off or discard.', 0.0, False)
    """

    def __init__(
        self,
        opponent: Any = "expert",
        rules: RulesLike = "classic",
        *,
        episode: str = "deal",
        reward: str = "win",
        legal_moves: bool = False,
        retries: int = 2,
    ) -> None:
        self._forfeit = _FORFEIT[reward := choice("reward", reward, list(_FORFEIT))]
        self._env = rummy_env.env(rules, episode=episode, reward=reward)
        self._opponent = Adapter.of(load(opponent))
        self._opponent.check_rules(self._env.rules)
        self._lists_moves = boolean("legal_moves", legal_moves)
        self._retries = integer("retries", retries, 0, 100)
        self._conversation, self._is_under_way = Conversation(legal_moves), False

    @property
    def messages(self) -> list[Message]:
        """The conversation so far, each message with its `role` and its `content`."""
        return self._conversation.messages

    @property
    def view(self) -> View:
        """What the model's seat knows, so that any agent can play it."""
        return self._env.game.view(self._seat)

    def reset(self, seed: int | None = None) -> str:
        """The first message. The seed decides the cards, the seat and an opponent's luck."""
        seed = checked_seed(seed)
        self._env.reset(seed)
        self._seat, self._keys = seed % self._env.rules.players, np.random.default_rng(seed)
        self._conversation, self._is_under_way = Conversation(self._lists_moves), True
        self._refused, self._unpaid, self._deals_told = 0, 0.0, 0
        return self._play_on()

    def step(self, text: str) -> tuple[str, float, bool]:
        """Play an answer. Give the next message, the reward, and whether the episode is over."""
        if not self._is_under_way:
            raise RuntimeError("no game is under way: call reset() first")
        if not isinstance(text, str):
            raise rummy_env.InputError(f"give the answer as a str, not {type(text).__name__}")
        if self._has_ended:  # an opponent went out before the model's first move
            message = self.messages[-1]["content"]
        else:
            try:
                moves = self._conversation.hear(text)
            except IllegalMove as error:
                return self._refuse(str(error))
            for move in moves:
                self._play(move)
            message = self._play_on()
        reward, self._unpaid, self._refused = self._unpaid, 0.0, 0
        self._is_under_way = not self._has_ended
        return message, reward, self._has_ended

    @property
    def _has_ended(self) -> bool:
        return any(self._env.terminations.values()) or any(self._env.truncations.values())

    def _refuse(self, reason: str) -> tuple[str, float, bool]:
        self._refused += 1
        if self._refused <= self._retries:
            return self._conversation.say(f"That is refused: {reason}. Try again."), 0.0, False
        self._is_under_way = False
        return (
            self._conversation.say(f"That is refused: {reason}. You forfeit."),
            self._forfeit,
            True,
        )

    def _play(self, move: Any) -> None:
        self._env.step(move)
        self._unpaid += self._env.rewards[self._env.possible_agents[self._seat]]

    def _play_on(self) -> str:
        """To the model's next choice, or to the end."""
        game = self._env.game
        while not self._has_ended:
            view = game.view(game.to_move)
            if view.seat != self._seat:
                self._play_opponent(view)
            elif len(legal := view.legal_moves()) == 1:
                self._play(legal[0])
            else:
                return self._conversation.ask(view, self._endings())
        result = "The match is over." if game.over else ""
        if game.winners:
            result = f"You {'win' if self._seat in game.winners else 'lose'} the match."
        return self._conversation.say((self._endings() + result).strip())

    def _play_opponent(self, view: View) -> None:
        key = self._keys.integers(2**64, size=1, dtype=np.uint64)
        (action,) = self._opponent.ask(Views.of([view]), key)
        try:
            self._play(action)
        except IllegalMove as error:
            raise moved_illegally(self._opponent.name, error) from None

    def _endings(self) -> str:
        """Of the deals that have ended since the last message."""
        game, first = self._env.game, self._deals_told
        self._deals_told = len(game.deal_scores)
        ended = game.played_deals[first : self._deals_told] if self._deals_told > first else []
        return "".join(self._ending(deal, is_known=not at) for at, deal in enumerate(ended))

    def _ending(self, deal: Deal, is_known: bool) -> str:
        events = self._conversation.untold(deal.history) if is_known else deal.history
        scores = ", ".join(f"seat {seat} {score:+}" for seat, score in enumerate(deal.scores))
        news = f"Since then: {told(events)}.\n" if events else ""
        return f"{news}{why_it_ended(deal, 'Seat {}'.format)} The deal's scores: {scores}.\n"
