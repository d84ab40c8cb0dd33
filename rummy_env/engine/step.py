"""One step of many games, under every environment and training, on a CPU or a GPU.

Its kernels return nothing and raise nothing, since a GPU can do neither: they set alarms.
"""

from typing import Any, NamedTuple

import numpy as np

from rummy_env.engine.actions import NO_ACTION
from rummy_env.engine.chance import AGENT_KEYS, NEXT_GAME, Key, split
from rummy_env.engine.history import (
    deal_on_logged,
    is_cramped,
    play_logged_within_deal,
    rewind,
    start_logged,
)
from rummy_env.engine.jit import in_any_order, inline, kernel
from rummy_env.engine.legal import count_legal, is_legal, nth_legal
from rummy_env.engine.observe import write_mask, write_standard
from rummy_env.engine.prefetch import prefetch
from rummy_env.engine.rewards import (
    BETWEEN_DEALS,
    RUNNING,
    TERMINATED,
    TRUNCATED,
    pay_for_chances,
    pay_for_move,
)
from rummy_env.engine.state import OVER, Array, GameRecord, ViewRecord

# What a game may wait for, besides an agent with a number from 0.
CALLER, HALTED, FORCED = -1, -2, -3
NO_BOT, EVERY_SEAT = -4, -5  # as a bot's number; the second plays to the end of the deal
WAIT = -(1 << 62)  # as an action: none. Nobody gives this by mistake, as they might give -1

ALARMS = ILLEGAL, CRAMPED, ENDED = range(3)
_ACTION_BITS, _LARGEST_ACTION = 32, 10**9  # that an alarm can tell of


class Table(NamedTuple):
    """All that a step changes. But for the log and the alarms, each has a row for each game."""

    games: Array
    log: Array
    seating: Array
    waiting: Array
    statuses: Array
    rewards: Array
    alarms: Array


class Terms(NamedTuple):
    episode: int
    reward: int
    skips_forced: bool
    rests_between_deals: bool = False  # with the cards as they lie, until `finish_step`
    win_weight: float = 0.0  # above 0, pay for changes in the chance of winning, deal by deal
    fixed_room: int = 0  # above 0, each game's room in the log, which it uses again for each deal


def illegal_move(alarm: int) -> tuple[int, int]:
    """The row and the action that set the alarm ILLEGAL."""
    row, action = divmod(alarm, 1 << _ACTION_BITS)
    return row - 1, action - _LARGEST_ACTION


@inline
def next_seed(game: GameRecord) -> Key:
    return split(game.seed, NEXT_GAME)


@inline
def decision_key(game: GameRecord) -> Key:
    return split(split(game.seed, AGENT_KEYS), game.moves)


@inline
def bot_move(view: ViewRecord, key: Key, weights: tuple[float, ...]) -> int:
    """The place of a compiled bot, which `specialised` fills."""
    return NO_ACTION


@kernel
def choose_moves(views: Array, keys: Array, weights: tuple[float, ...], actions: Array) -> None:
    for row in range(len(views)):
        actions[row] = bot_move(views[row], keys[row], weights)


@kernel
def advance(
    table: Table,
    terms: Terms,
    rows: Array,
    actions: Array,
    bot: int,
    salt: int,
    weights: tuple[float, ...],
) -> None:
    """Play the actions, and then all that needs no asking: forced moves, and agent `bot`'s."""
    for place in in_any_order(len(rows)):
        prefetch(table.log, table.games[rows[min(place + 2, len(rows) - 1)]].marks.end)
        row, action = _row(rows, place), actions[place]
        game = table.games[row]
        while True:
            if action == WAIT:
                if table.waiting[row] == FORCED:
                    action = nth_legal(game.seen, 0)
                elif table.waiting[row] == bot or (bot == EVERY_SEAT and not game.deal_ended):
                    action = bot_move(game.seen, decision_key(game) ^ np.uint64(salt), weights)
                else:
                    break
            if not _play(table, terms, row, action):
                break
            action = WAIT


@kernel
def finish_step(
    table: Table,
    terms: Terms,
    rows: Array,
    actions: Array,
    next_seating: Array,
    finished: Array,
    offset: int,
    observations: Array,
    masks: Array,
    to_move: Array,
    terminated: Array,
    truncated: Array,
    rewards: Array,
) -> None:
    """Play one action, pay out, restart and observe: in one pass, which is quicker than four.

    A game whose episode has ended is copied to `finished`, and takes its `next_seating`.
    """
    for place in in_any_order(len(rows)):
        row = _row(rows, place)
        prefetch(table.games, row + 4)
        prefetch(table.log, table.games[min(row + 1, len(table.games) - 1)].marks.end)
        game = table.games[row]
        if actions[place] != WAIT:
            _play(table, terms, row, actions[place])
        for seat in range(rewards.shape[1]):
            rewards[row, seat], table.rewards[row, seat] = table.rewards[row, seat], 0

        status = table.statuses[row]
        terminates = status == TERMINATED or (status == BETWEEN_DEALS and terms.win_weight > 0)
        terminated[row], truncated[row] = terminates, status == TRUNCATED
        if terminates or status == TRUNCATED:
            finished[row], table.alarms[ENDED] = game, 1
            for seat in range(next_seating.shape[1]):
                table.seating[row, seat] = next_seating[row, seat]
        if status != RUNNING:
            _go_on(table, terms, row)

        to_move[row] = game.seen.to_move
        write_standard(game.seen, observations[row][offset:])
        write_mask(game.seen, masks[row])


@inline
def _row(rows: Array, place: int) -> Any:
    return np.uint32(rows[place])  # an unsigned index is quicker


@inline
def _play(table: Table, terms: Terms, row: int, action: int) -> bool:
    """Return whether the game can take another move. An illegal one changes nothing."""
    game = table.games[row]
    if not is_legal(game.seen, action):
        # In one number, or a GPU might give one game's row with another's action.
        action = max(-_LARGEST_ACTION, min(action, _LARGEST_ACTION))
        table.alarms[ILLEGAL] = ((row + 1) << _ACTION_BITS) + _LARGEST_ACTION + action
        return False
    play_logged_within_deal(game, action, table.log)
    status = pay_for_move(game, terms.episode, terms.reward, table.rewards[row])
    if game.deal_ended:
        if terms.win_weight:
            pay_for_chances(game, terms.win_weight, table.rewards[row])
        if not terms.rests_between_deals:
            deal_on_logged(game)
            _reuse_room(game, terms)
        elif status == RUNNING:
            status = BETWEEN_DEALS
    return _wait(table, terms, row, status)


@inline
def _go_on(table: Table, terms: Terms, row: int) -> None:
    """To the next deal, or else to the next match."""
    game = table.games[row]
    if table.statuses[row] == BETWEEN_DEALS:
        deal_on_logged(game)
    else:
        start_logged(game, next_seed(game))
    _reuse_room(game, terms)
    _wait(table, terms, row, RUNNING)


@inline
def _reuse_room(game: GameRecord, terms: Terms) -> None:
    if terms.fixed_room and game.seen.phase != OVER:
        rewind(game, terms.fixed_room)


@inline
def _wait(table: Table, terms: Terms, row: int, status: int) -> bool:
    """Note what the game waits for, and return whether its log has room for another move."""
    game = table.games[row]
    table.statuses[row] = status
    if status != RUNNING:
        table.waiting[row] = HALTED
    elif terms.skips_forced and count_legal(game.seen) == 1:
        table.waiting[row] = FORCED
    else:
        table.waiting[row] = table.seating[row, game.seen.to_move]
    if is_cramped(game):
        table.alarms[CRAMPED] = 1
        return False
    return True
