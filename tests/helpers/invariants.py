"""Compiled play with the game's invariants asserted after every move."""

import numpy as np
from numba import njit

from rummy_env import OBSERVATIONS, REWARDS, Batch
from rummy_env.compiled import DISCARD, JOKER, JOKERS, OVER, PASS, count, kind_and_card, side_of

GAMES = 16


def play_checked(rules, seed, style, moves):
    """Play about `moves` moves in a style (random, meld-eager, hoarding); return the deals."""
    settings = {"reward": REWARDS[seed % 3], "observation": OBSERVATIONS[seed // 3 % 3]}
    batch, rng = Batch(rules, GAMES, seed, **settings), np.random.default_rng(seed)
    step, games = batch.reset(), batch._stepper.games.records
    actions, moves_in_deal, deals = np.empty(GAMES, np.int64), np.zeros(GAMES, np.int64), 0
    for _ in range(moves // GAMES):
        _choose(step.action_mask, rng.random(GAMES), style, actions)
        step = batch.step(actions, out=step)
        deals += _check(games, step.rewards, moves_in_deal)
    return deals


@njit(cache=True)
def _choose(masks, draws, style, actions):
    """Weights for the rows of the action table: takes, then melds and lay-offs, then discards."""
    table = (1.0, 200.0, 0.02)[style]
    for row in range(len(masks)):
        total, weights = 0.0, np.zeros(masks.shape[1])
        for action in range(masks.shape[1]):
            if masks[row, action]:
                tables = action > PASS and kind_and_card(action)[0] != DISCARD
                total += table if tables else 20.0 if action == 0 and style == 2 else 1
            weights[action] = total
        assert total > 0, "no legal move"
        actions[row] = np.searchsorted(weights, draws[row] * total, side="right")


@njit(cache=True)
def _check(games, rewards, moves_in_deal):
    deals = 0
    for row in range(len(games)):
        game = games[row]
        view, rules = game.seen, game.seen.rules
        assert view.phase != OVER, "a finished game was not restarted"
        assert abs(rewards[row].sum()) < 1e-9, "rewards do not sum to zero"
        copies = np.zeros(53, np.int64)
        for card in game.stock[: view.stock_size]:
            copies[card] += 1
        for card in view.pile[: view.pile_size]:
            copies[card] += 1
        for card in range(52):
            copies[card] += (view.table >> card & 1) + (view.table_twins >> card & 1)
            for seat in range(rules.players):
                copies[card] += (game.held[seat] >> card & 1) + (game.twins[seat] >> card & 1)
            exists = card % 13 < rules.ranks and card // 13 < rules.suits
            assert copies[card] == (rules.decks if exists else 0), "cards are not conserved"
            ends = view.set_ends | view.high_ends | view.low_ends
            assert exists or not (ends >> card) & 1, "an open end is no card"
        jokers = count(view.table & JOKERS)
        assert jokers == (view.joker_spots > 0).sum(), "a joker has no spot"
        for seat in range(rules.players):
            jokers += count(game.held[seat] & JOKERS)
            side = side_of(seat, rules)
            assert view.totals[seat] == view.totals[side], "partners' totals differ"
            assert rewards[row, seat] == rewards[row, side], "partners' rewards differ"
        assert copies[JOKER] + jokers == rules.jokers, "jokers are not conserved"
        assert view.meld_sizes.sum() == count(view.table) + count(view.table_twins)
        for seat in range(rules.players):
            assert 0 < view.hand_sizes[seat] == count(game.held[seat]) + count(game.twins[seat])
            assert not view.known[seat] & ~game.held[seat], "a known card is not held"
            assert not view.known_twins[seat] & ~game.twins[seat], "a known twin is not held"
        assert game.marks.deal <= game.marks.end <= game.marks.limit, "the log has overflowed"
        deals += game.deal_ended
        moves_in_deal[row] = 0 if game.deal_ended else moves_in_deal[row] + 1
        # A turn is a draw, a discard and the others' answers; each card is tabled at most once.
        assert moves_in_deal[row] <= rules.max_turns * (rules.players + 1) + 109, "an endless deal"
    return deals
