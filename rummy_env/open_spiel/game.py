"""The game and the state that OpenSpiel sees."""

import functools
from collections.abc import Callable, Iterable, Mapping
from random import Random
from typing import Any

import pyspiel

from rummy_env.engine.actions import DRAW
from rummy_env.engine.state import MAX_PLAYERS
from rummy_env.errors import InputError, quoted
from rummy_env.game.cards import DECK
from rummy_env.game.notation import Move
from rummy_env.game.rules import Rules, RulesLike
from rummy_env.game.view import View
from rummy_env.inputs.validate import integer
from rummy_env.open_spiel import limits
from rummy_env.open_spiel.nodes import Node, cards_to_deal, pack_of
from rummy_env.open_spiel.observers import RecallObserver, ViewObserver, cards_as_text
from rummy_env.open_spiel.parameters import read_rules, write_rules
from rummy_env.open_spiel.resampling import sample_dealing, sample_history

_DEFAULTS = {"rules": "classic"}
_GAME_TYPE = pyspiel.GameType(
    short_name="rummy500",
    long_name="Rummy 500",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=MAX_PLAYERS,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=True,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=_DEFAULTS,
)


class RummyGame(pyspiel.Game):  # type: ignore[misc]
    """The first deal of a match, which `pyspiel.load_game("rummy500", params)` returns.

    Args:
        params: `rules` is a preset's name or a TOML file, with any options after it.

    Attributes:
        rules (Rules): The rules of the game.
    """

    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        self.rules = rules = read_rules((params or _DEFAULTS)["rules"])
        lead = limits.greatest_lead(rules)
        info = pyspiel.GameInfo(
            num_distinct_actions=rules.num_actions,
            max_chance_outcomes=max(pack_of(rules)) + 1,
            num_players=rules.players,
            min_utility=-lead,
            max_utility=lead,
            utility_sum=0.0,
            max_game_length=limits.most_moves(rules),
        )
        super().__init__(_GAME_TYPE, info, {"rules": write_rules(rules)})
        self._root = Node(rules)

    def new_initial_state(self) -> "RummyState":
        """The state before any card is dealt."""
        return RummyState(self)

    def max_chance_nodes_in_history(self) -> int:
        """The most cards that can be dealt and drawn."""
        return cards_to_deal(self.rules) + limits.most_draws(self.rules)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> Any:
        """An observer of the public cards and one player's own; by default, without perfect recall.

        For any other kind it is None, as OpenSpiel expects. `params` must be empty.
        """
        if isinstance(iig_obs_type, dict):  # OpenSpiel leaves the type out, if it has none
            iig_obs_type, params = None, iig_obs_type
        if params:
            raise InputError("the observers of rummy500 take no parameters")
        kind = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        if not kind.public_info or kind.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER:
            return None
        return RecallObserver(self.rules) if kind.perfect_recall else ViewObserver(self.rules)

    def __reduce__(self) -> tuple[Any, ...]:
        """Unpickling imports this module, so it works in a process that has not done so yet."""
        return _game_from, (self.get_parameters()["rules"],)


class RummyState(pyspiel.State):  # type: ignore[misc]
    """A deal so far. A move is its action number, and a chance outcome is a card's number."""

    def __init__(self, game: RummyGame) -> None:
        super().__init__(game)
        self.node = game._root

    def current_player(self) -> int:
        """The player to move, or OpenSpiel's number for chance or for the end."""
        if self.node.returns:
            return pyspiel.PlayerId.TERMINAL
        return pyspiel.PlayerId.CHANCE if self.node.is_chance else self.node.to_move

    def is_terminal(self) -> bool:
        """Whether the deal is over."""
        return bool(self.node.returns)

    def returns(self) -> list[float]:
        """For each player, its side's score less the mean of the other sides'; 0 until the end."""
        return list(self.node.returns) or [0.0] * self.node.rules.players

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """Each card that can be dealt or drawn next, with its probability."""
        return self.node.chance_outcomes() if self.node.is_chance else []

    def view(self, player: int) -> View:
        """What a player knows, in the form that our agents take."""
        if self.node.game is None:
            raise InputError("there is no view until all the hands are dealt")
        return self.node.game.view(player)

    def resample_from_infostate(
        self, player_id: int, probability_sampler: Callable[[], float]
    ) -> "RummyState":
        """A random state in which a player has the same information, with a full history.

        One number from the sampler, such as a `pyspiel.UniformProbabilitySampler`, decides it.
        """
        node, random = self.node, Random(probability_sampler())
        player = integer("player_id", player_id, 0, node.rules.players - 1)
        own_cards = node.cards_given_to(player)
        if node.game:
            history = sample_history(node.game.view(player), node.dealt[0], own_cards, random)
            if node.is_drawing:
                history.append(DRAW)
        elif node.dealt:
            history = sample_dealing(node.rules, node.dealt[0], player, own_cards, random)
            del history[len(node.dealt) :]
        else:
            history = []
        return state_after(self.get_game(), history)

    def _legal_actions(self, player: int) -> list[int]:
        return self.node.legal_actions

    def _apply_action(self, action: int) -> None:
        self.node = self.node.child(action)

    def _action_to_string(self, player: int, action: int) -> str:
        if player == pyspiel.PlayerId.CHANCE:
            return f"card {DECK[action]}"
        return str(Move(action))

    def __str__(self) -> str:
        if self.node.game is None:
            return f"dealing: {cards_as_text(self.node.dealt)}"
        drawing = f"\nseat {self.node.to_move} is drawing" if self.node.is_drawing else ""
        returns = f"\nreturns: {self.returns()}" if self.node.returns else ""
        return f"{self.node.game}{drawing}{returns}"

    def __reduce__(self) -> tuple[Any, ...]:
        return state_after, (self.get_game(), self.history())

    def __deepcopy__(self, memo: Any) -> "RummyState":
        return self.clone()


def load_game(rules: RulesLike = "classic") -> RummyGame:
    """The same as `pyspiel.load_game`, for rules in any of their forms.

    Examples:
        >>> print(load_game({"preset": "mini", "suits": 2}))
        rummy500(rules=mini;suits:2)
    """
    return RummyGame({"rules": write_rules(Rules.load(rules))})


def check_game(game: Any) -> None:
    if not isinstance(game, RummyGame):
        raise InputError(f"{quoted(game)} is not our game: use pyspiel.load_game('rummy500')")


def state_after(game: RummyGame, history: Iterable[int]) -> RummyState:
    state = game.new_initial_state()
    for action in history:
        state.apply_action(action)
    return state


@functools.lru_cache(maxsize=16)
def _game_from(rules: str) -> RummyGame:
    return RummyGame({"rules": rules})


pyspiel.register_game(_GAME_TYPE, RummyGame)
