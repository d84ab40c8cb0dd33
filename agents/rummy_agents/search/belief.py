"""A learned belief about the cards that the other seats hide."""

import functools
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rummy_agents.search.features import KINDS, hand_features, table_features, with_joker
from rummy_env import Views
from rummy_env.compiled import Array, kernel, pick, split
from rummy_env.inputs import integer
from rummy_env.sim import MAX_GAMES, GameArray, checked_size, sample_seeds

SHIPPED = Path(__file__).parents[1] / "weights" / "belief.json"
_STREAM = 100  # of a world's key, apart from those that shuffle its other cards


@dataclass(frozen=True, eq=False)
class Belief:
    """A small network that deals likely cards to the hands that a seat cannot see.

    It names a hand's hidden cards one at a time, each in the light of those before. So its hands
    hang together as real ones do: a rival who kept two sevens kept them as a pair. One hidden layer
    scores each card by its `features`, and a softmax picks among the unseen cards.

    Attributes:
        from_table: The layer's weights for the table's features, as `[features, units]`.
        from_hand: The same for the hand's features.
        bias: The layer's bias.
        to_score: The weights from the layer's units to a card's score.

    Examples:
        >>> from rummy_env import Batch, Game
        >>> views = [Game(seed=0).view(0)]
        >>> hidden = Belief.shipped().sample(views, samples=8)
        >>> Batch.from_views(views, 8, hidden=hidden).size
        8
    """

    from_table: Array
    from_hand: Array
    bias: Array
    to_score: Array

    @staticmethod
    @functools.cache
    def shipped() -> "Belief":
        """The belief that comes with the package, which search, advice and reviews use."""
        weights = json.loads(SHIPPED.read_text(encoding="utf-8"))
        return Belief(**{name: np.array(one, np.float32) for name, one in weights.items()})

    @staticmethod
    def features(views: Views, seats: Array, shown: Array | int = 0) -> tuple[Array, Array]:
        """The network's inputs, from the table and from a hand, each as `[views, 53, features]`.

        Args:
            seats: For each view, the seat whose hand is to be guessed.
            shown: Counts of that seat's hidden cards that have been named, as `[views, cards]`.
        """
        held = views.known[np.arange(len(views)), seats] + shown
        return table_features(views, seats), hand_features(held)

    def sample(
        self, views: Views, samples: int = 64, seed: int | Sequence[int] | None = 0
    ) -> Array:
        """Likely hidden cards, as the counts `[rows, players, cards]` of `Batch.from_views`.

        Args:
            samples: The number of rows for each view.
            seed: One seed, or a list with a seed for each view.
        """
        views = Views.of(views)
        samples = integer("samples", samples, 1, MAX_GAMES // checked_size("views", len(views)))
        return self._deal(views, sample_seeds(seed, len(views), samples))

    def worlds(self, views: Views, keys: Array) -> GameArray:
        """Complete games with likely hidden cards, as `search.Worlds` holds them.

        Args:
            views: The positions, each as the seat to move sees it.
            keys: A `uint64` seed for each game, as `[views, samples]`.
        """
        return GameArray.sampled(views, keys, self._deal(views, keys))

    def _deal(self, views: Views, keys: Array) -> Array:
        unseen = with_joker(views.unseen).repeat(keys.shape[1], axis=0)
        hidden = np.zeros((keys.size, views.rules.players, KINDS), np.int8)
        weights = self._per_card, self.to_score
        for seats, units, sizes in self._other_seats(views):
            scratch = np.empty_like(units[0]), np.empty(KINDS)
            _deal_hands(units, weights, seats, sizes, keys, scratch, unseen, hidden)
        return hidden[..., : views.unseen.shape[1]]

    def _other_seats(self, views: Views) -> Iterator[tuple[Array, Array, Array]]:
        """For each other seat in turn: its number, the layer's inputs, and its hidden size."""
        for distance in range(1, views.rules.players):
            seats = (views.seat + distance) % views.rules.players
            table, hand = self.features(views, seats)
            units = table @ self.from_table + self.bias + hand @ self.from_hand
            yield seats, units, views.hidden_sizes[np.arange(len(views)), seats]

    @functools.cached_property
    def _per_card(self) -> Array:
        """What each card, once it is named, adds to the layer's inputs."""
        return hand_features(np.eye(KINDS)) @ self.from_hand

    def log_likelihood(self, views: Views, hidden: Array, seed: int | None = 0) -> Array:
        """For each view, the log of the chance of naming these hidden cards, in a random order.

        Args:
            hidden: Counts of the hidden cards, as `[views, players, cards]`.
            seed: Decides the order.
        """
        views, generator = Views.of(views), np.random.default_rng(seed)
        hidden, unseen, total = with_joker(hidden), with_joker(views.unseen), np.zeros(len(views))
        for seats, units, sizes in self._other_seats(views):
            for named in range(sizes.max()):
                rows = np.flatnonzero(sizes > named)
                scores = np.maximum(units[rows], 0) @ self.to_score
                odds = unseen[rows] * np.exp(scores - scores.max(axis=1, keepdims=True))
                left = hidden[rows, seats[rows]]
                cards = (generator.exponential(size=left.shape) / (left + 1e-30)).argmin(axis=1)
                total[rows] += np.log(odds[np.arange(len(rows)), cards] / odds.sum(axis=1))
                units[rows] += self._per_card[cards]
                unseen[rows, cards] -= 1
                hidden[rows, seats[rows], cards] -= 1
        return total


@kernel
def _deal_hands(
    first_units: Array,
    weights: tuple[Array, Array],
    seats: Array,
    sizes: Array,
    keys: Array,
    scratch: tuple[Array, Array],
    unseen: Array,
    hidden: Array,
) -> None:
    """Move cards from `unseen` to one seat of `hidden`, in the world of each key."""
    per_card, to_score = weights
    units, odds = scratch
    for world in range(keys.size):
        view, sample = divmod(world, keys.shape[1])
        last = -1
        for named in range(sizes[view]):
            total = 0.0
            for card in range(KINDS):
                if unseen[world, card]:
                    score: Any = np.float32(0)
                    for at in range(len(to_score)):
                        before = units[card, at] if named else first_units[view, card, at]
                        units[card, at] = before + (per_card[last, card, at] if named else 0)
                        score += max(units[card, at], np.float32(0)) * to_score[at]
                    total += unseen[world, card] * np.exp(min(max(score, -30), 30))
                odds[card] = total
            key = split(split(keys[view, sample], _STREAM + seats[view]), named)
            mark = total * (pick(key, 1 << 30) + 0.5) / (1 << 30)
            last = 0
            while odds[last] < mark:
                last += 1
            unseen[world, last] -= 1
            hidden[world, seats[view], last] += 1
