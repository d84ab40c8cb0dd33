"""An OpenSpiel policy or bot as one of our agents."""

import hashlib
from random import Random
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from rummy_env.agent import Agent, check_to_move
from rummy_env.engine.state import Array
from rummy_env.errors import InputError, printable
from rummy_env.game.match_ids import UNKNOWN_MATCH, MatchId
from rummy_env.game.rules import Rules
from rummy_env.game.view import View
from rummy_env.game.views import Views
from rummy_env.inputs.validate import checked_seed
from rummy_env.open_spiel.choosers import Chooser, chooser_of
from rummy_env.open_spiel.game import RummyGame, RummyState, check_game, load_game, state_after
from rummy_env.open_spiel.resampling import sample_history


def as_agent(
    player: Any, game: RummyGame | None = None, *, name: str = "", seed: int | None = 0
) -> Agent:
    """An OpenSpiel policy or bot as an agent for our matches, tournaments and environments.

    It plays each deal as a game of its own, in which the seat that opens is player 0. The state
    that it is given has its true information state, and hidden cards that are drawn at random.

    Args:
        player: A policy; a bot that is written in Python; or a function `(game, player, seed)`
            that makes a bot, which is called for each decision.
        game: The only game that it can play. By default that is the policy's or the bot's own
            game, and one that has none plays under any rules.
        name: What results call it; by default, the name of its class or function.
        seed: The seed of its random choices. With None, a fresh one is drawn.
    """
    chooser = chooser_of(player)
    game = game or getattr(player, "game", None) or getattr(player, "_game", None)
    if game is not None:
        check_game(game)
    name = name or str(getattr(player, "__name__", type(player).__name__))
    return _OpenSpielAgent(chooser, game, name, checked_seed(seed))


class _Memory(NamedTuple):
    """What a view lacks, as a seat knew it at one of its decisions."""

    deal: int
    moves: int  # played in the deal by then
    upcard: int
    own_cards: tuple[int, ...]  # dealt, and then drawn


class _OpenSpielAgent(Agent):
    """It keeps its own memory of each match, since a `one_per_game` agent is given no keys: every
    copy of it would draw the same lots."""

    def __init__(self, chooser: Chooser, game: RummyGame | None, name: str, seed: int) -> None:
        self.name = name
        self._chooser, self._game, self._seed = chooser, game, seed
        self._generator = np.random.default_rng(seed)
        self._games: dict[Rules, RummyGame] = {}
        self._memories = WeakKeyDictionary[MatchId, dict[int, list[_Memory]]]()

    def check_rules(self, rules: Rules) -> None:
        self._game_under(rules)

    def act(self, views: Views) -> Array:
        if not len(views):
            return np.zeros(0, np.int64)
        views = Views.of(views)
        check_to_move(views)
        keys = self._generator.integers(2**64, size=len(views), dtype=np.uint64)
        return self._act_with_keys(views, keys)

    def _act_with_keys(self, views: Views, keys: Array) -> Array:
        """A key belongs to the match, so no move depends on batches or workers."""
        actions = [self._decide(view, key) for view, key in zip(views, keys.tolist(), strict=True)]
        return np.array(actions, np.int64)

    def _decide(self, view: View, key: int) -> int:
        # The key would give the match's seed away, and its hash does not.
        random = Random(hashlib.sha256(f"{self._seed}/{key}".encode()).digest())
        state = self._state_for(view, random)
        legal = state.legal_actions()
        return legal[0] if len(legal) == 1 else int(self._chooser(state, random))

    def _state_for(self, view: View, random: Random) -> RummyState:
        """A state that fits the view. Draws that the agent did not see get a random order."""
        game, moves = self._game_under(view.rules), len(view.history)
        is_known = view.match_id is not UNKNOWN_MATCH
        seats = self._memories.setdefault(view.match_id, {}) if is_known else {}
        earlier = [
            memory
            for memory in seats.get(view.seat, [])
            if memory.deal == view.deals and memory.moves < moves
        ]
        upcard, own_cards = (earlier[-1].upcard, earlier[-1].own_cards) if earlier else (None, ())
        state = state_after(game, sample_history(view, upcard, own_cards, random))
        upcard, own_cards = state.node.dealt[0], state.node.cards_given_to(state.current_player())
        # The one before stays, in case the same view is asked about again.
        seats[view.seat] = [*earlier[-1:], _Memory(view.deals, moves, upcard, own_cards)]
        return state

    def _game_under(self, rules: Rules) -> RummyGame:
        if rules not in self._games:
            if self._game is not None and not rules.has_same_deals(self._game.rules):
                raise InputError(
                    f"{printable(self.name)} plays another game ({self._game.rules}): use those "
                    f"rules, or make one for {rules}"
                )
            self._games[rules] = self._game or load_game(rules)
        return self._games[rules]

    def __reduce__(self) -> tuple[Any, ...]:
        return _OpenSpielAgent, (self._chooser, self._game, self.name, self._seed)

    def __repr__(self) -> str:
        return f"<agent {printable(self.name)}>"
