"""What the play so far suggests about each card that another seat might hold."""

import numpy as np

from rummy_env import Views
from rummy_env.compiled import CARDS, SUITS, Array
from rummy_env.sim import Encoding

KINDS = CARDS + 1  # the cards and the joker, whatever the rules


def _relations() -> Array:
    """`[card, other, relation]`: 1 if the other is of its rank, or 1 or 2 below or above it."""
    deck, eye = np.arange(CARDS).reshape(len(SUITS), -1), np.eye(KINDS, dtype=np.float32)
    of_rank = sum(eye[np.roll(deck, shift, 0).ravel()] for shift in range(1, len(SUITS)))
    of_suit = [eye[np.roll(deck, shift, 1).ravel()] for shift in (-2, -1, 1, 2)]
    return np.pad(np.stack([of_rank, *of_suit], axis=-1), ((0, 1), (0, 0), (0, 0)))


_RELATIONS = _relations()


def with_joker(counts: Array) -> Array:
    """Counts of cards, as `KINDS` along the last axis."""
    padded = np.zeros((*counts.shape[:-1], KINDS), counts.dtype)
    padded[..., : counts.shape[-1]] = counts
    return padded


def _neighbours(counts: Array) -> Array:
    return np.tensordot(with_joker(counts).astype(np.float32), _RELATIONS, (1, 1))


def table_features(views: Views, seats: Array) -> Array:
    """`[views, KINDS, features]`: what a seat has shed, what lies about, and the deal's age."""
    rows, observations = np.arange(len(views)), views.observations("meld_aware")
    layout = Encoding.of(views.rules, "meld_aware").layout
    seen = {name: observations[:, place] for name, place in layout.items()}
    thrown, passed = views.thrown[rows, seats], views.passed[rows, seats]
    fits_table = seen["set_ends"] | seen["high_ends"] | seen["low_ends"]
    is_joker = np.tile(np.arange(KINDS) == CARDS, (len(views), 1))
    of_card = [thrown, passed, fits_table, seen["near_end"], seen["points"] / 10, is_joker]
    of_deal = [
        views.hand_sizes[rows, seats] / 8,
        views.hidden_sizes[rows, seats] / 8,
        views.melded[rows, seats] / 50,
        thrown.sum(axis=1) / 8,
        views.stock_size / 20,
        views.hand.sum(axis=1) / 8,
        np.full(len(views), views.rules.players / 4),
        np.full(len(views), views.rules.stock_out_penalty),
    ]
    features = [
        *map(_neighbours, (thrown, passed, seen["in_pile"], views.unseen)),
        np.stack(list(map(with_joker, of_card)), axis=-1),
        np.stack(of_deal, axis=-1)[:, None].repeat(KINDS, axis=1),
    ]
    return np.concatenate(features, axis=-1, dtype=np.float32)


def hand_features(held: Array) -> Array:
    """`[hands, KINDS, features]`: how each card goes with those held. It is linear in `held`."""
    sizes = held.sum(axis=1)[:, None, None].repeat(KINDS, axis=1) / 8
    features = [_neighbours(held), with_joker(held)[..., None], sizes]
    return np.concatenate(features, axis=-1, dtype=np.float32)
