"""The engine's entry points. Python validates and allocates; these loop over arrays of records.

Even one game is passed as an array of one, because numba takes ten times longer to accept a
record scalar.
"""

import math

from rummy_env.engine.chance import UNNAMED_CARDS, pick, shuffle, split
from rummy_env.engine.dealing import show_to_mover
from rummy_env.engine.features import write_features
from rummy_env.engine.hidden import write_hidden
from rummy_env.engine.history import (
    add_to_tally,
    is_cramped,
    play_logged,
    room_needed,
    start_logged,
    write_tokens,
)
from rummy_env.engine.jit import in_any_order, inline, kernel
from rummy_env.engine.legal import count_legal, is_legal
from rummy_env.engine.melds import survey_ends
from rummy_env.engine.observe import write_extension, write_mask, write_standard
from rummy_env.engine.prefetch import prefetch
from rummy_env.engine.rewards import NO_SCORES, RUNNING, pay_for_move, win_chance
from rummy_env.engine.scoring import match_winner
from rummy_env.engine.state import NOBODY, OVER, Array
from rummy_env.engine.step import HALTED, WAIT, decision_key, next_seed
from rummy_env.engine.views import copy_view, redeal, unseen_cards
from rummy_env.errors import InputError

ALL_LEGAL = -1
REFUSED = -1
TO_MOVE = -1  # as a seat: whichever is to move


@inline
def _check_rows(games: Array, rows: Array) -> None:
    """Users give the stepper rows, and a check in Python would cost more than a move."""
    for place in range(len(rows)):
        if not 0 <= rows[place] < len(games):
            raise InputError("a row is out of range: rows count from 0, one for each game")


@kernel
def start(games: Array, rows: Array, seeds: Array) -> None:
    """Deal new matches. Without seeds, each is the one that follows the game in its row."""
    _check_rows(games, rows)
    if len(seeds) and len(seeds) != len(rows):
        raise InputError("give one seed for each row")
    for place in range(len(rows)):
        game = games[rows[place]]
        start_logged(game, seeds[place] if len(seeds) else next_seed(game))


@kernel
def await_movers(
    games: Array, rows: Array, seating: Array, waiting: Array, statuses: Array
) -> None:
    for place in range(len(rows)):
        row = rows[place]
        waiting[row], statuses[row] = seating[row, games[row].seen.to_move], RUNNING


@kernel
def next_turn(waiting: Array, rows: Array) -> tuple[int, int]:
    """The highest-numbered agent that is waited for, and how many `rows` wait for it."""
    agent, count = HALTED, 0
    for row in range(len(waiting)):
        agent = max(agent, waiting[row])
    for row in range(len(waiting)):
        rows[count] = row
        count += waiting[row] == agent  # a branch here would be mispredicted
    return agent, count


@kernel
def split_seeds(seeds: Array, streams: Array) -> None:
    """Replace each seed with an unrelated one: the first of that numbered stream."""
    for place in range(len(seeds)):
        seeds[place] = split(seeds[place], streams[place])


@kernel
def shuffle_unnamed(cards: Array, games: Array) -> None:
    shuffle(cards, len(cards), split(games[0].seed, UNNAMED_CARDS))


@kernel
def complete_position(games: Array) -> None:
    """Work out all that follows from the cards and scores of a position."""
    view = games[0].seen
    survey_ends(view)
    view.winner = match_winner(view) if view.phase == OVER else NOBODY
    show_to_mover(games[0])


@kernel
def sample_games(views: Array, games: Array) -> None:
    """Re-deal each view into an equal share of the games, by the seeds that they hold."""
    samples = len(games) // len(views)
    for row in range(len(games)):
        redeal(views[row // samples], games[row], games[row].seed)


@kernel
def step_one(
    games: Array, log: Array, action: int, episode: int, reward: int, rewards: Array
) -> tuple[int, int, bool, bool]:
    """Return the status or REFUSED, the seat to move, and whether it scored and is cramped."""
    game = games[0]
    if not is_legal(game.seen, action):
        return REFUSED, NOBODY, False, False
    play_logged(game, action, log)
    status = pay_for_move(game, episode, reward, rewards)
    return status, game.seen.to_move, game.tabled > 0 or game.deal_ended, is_cramped(game)


@kernel
def first_illegal(games: Array, rows: Array, actions: Array) -> int:
    _check_rows(games, rows)
    if len(actions) != len(rows):
        raise InputError("give one action for each row")
    for place in range(len(rows)):
        if place and rows[place] <= rows[place - 1]:
            raise InputError("give the rows in rising order, and each only once")
        if not is_legal(games[rows[place]].seen, actions[place]) and actions[place] != WAIT:
            return place
    return ALL_LEGAL


@kernel
def sample_actions(
    scores: Array, masks: Array, temperature: float, keys: Array, actions: Array
) -> None:
    """Fill `actions` from the softmax of the legal `scores / temperature`; at 0, with the best."""
    for row in in_any_order(len(scores)):
        best, most = -1, 0.0
        for action in range(masks.shape[1]):
            if masks[row, action]:
                score = float(scores[row, action])
                if temperature:  # the best after Gumbel noise is a sample
                    uniform = (pick(split(keys[row], action), 1 << 30) + 0.5) / (1 << 30)
                    score -= temperature * math.log(-math.log(uniform))
                if best < 0 or score > most:
                    best, most = action, score
        actions[row] = best


@kernel
def win_chances(totals: Array, target: int, chances: Array) -> None:
    """From each side's total in matches that go on, fill in its rough chance of winning."""
    rows, sides = chances.shape
    for row in range(rows):
        for side in range(sides):
            chances[row, side] = win_chance(totals[row], NO_SCORES, side, sides, target)


@kernel
def log_size(games: Array, keeps_matches: bool) -> int:
    size = 0
    for row in range(len(games)):
        size += room_needed(games[row], keeps_matches)[1]
    return size


@kernel
def move_logs(games: Array, keeps_matches: bool, fixed_room: int, old: Array, new: Array) -> None:
    free = 0
    for row in range(len(games)):
        marks = games[row].marks
        first, room = room_needed(games[row], keeps_matches)
        shift, free = free - first, free + (fixed_room or room)
        kept, there = old[first : marks.end], new[first + shift :]
        for place in range(len(kept)):
            there[place] = kept[place]
        marks.start = max(marks.start, first) + shift
        marks.deal, marks.end, marks.limit = marks.deal + shift, marks.end + shift, free


@kernel
def tally(games: Array, log: Array, counts: Array, endings: Array) -> None:
    for row in range(len(games)):
        for place in range(games[row].marks.start, games[row].marks.end):
            add_to_tally(log[place], counts[row], endings[row])


@kernel
def copy_views(
    games: Array, rows: Array, seat: int, views: Array, spans: Array, keys: Array
) -> None:
    """Copy out views, each with its part of the log and a random key for this decision."""
    _check_rows(games, rows)
    for place in range(len(rows)):
        prefetch(games, rows[min(place + 4, len(rows) - 1)])
        game = games[rows[place]]
        copy_view(game, game.seen.to_move if seat == TO_MOVE else seat, views, place)
        spans[place, 0], spans[place, 1] = game.marks.deal, game.marks.end
        keys[place] = decision_key(game)


@kernel
def decision_keys(games: Array, keys: Array) -> None:
    for row in in_any_order(len(games)):
        keys[row] = decision_key(games[row])


@kernel
def observe_hidden(games: Array, rows: Array, seat: int, planes: Array) -> None:
    for place in in_any_order(len(rows)):
        _check_rows(games, rows[place : place + 1])
        game = games[rows[place]]
        write_hidden(game, game.seen.to_move if seat == TO_MOVE else seat, planes[place])


@kernel
def count_choices(views: Array, counts: Array) -> None:
    for row in range(len(counts)):
        counts[row] = count_legal(views[row])


@kernel
def find_unseen(views: Array, boards: Array) -> None:
    for row in range(len(views)):
        boards[row, 0], boards[row, 1] = unseen_cards(views[row])


# Each part of an observation has its own kernel, so that nobody waits for a part that they do not
# use to compile. `views` may be the `seen` field of games.
@kernel
def observe(views: Array, observations: Array, masks: Array, offset: int) -> None:
    for row in in_any_order(len(views)):
        prefetch(views, row + 4)
        write_standard(views[row], observations[row][offset:])
        write_mask(views[row], masks[row])


@kernel
def add_extension(views: Array, observations: Array) -> None:
    for row in in_any_order(len(views)):
        prefetch(views, row + 4)
        write_extension(views[row], observations[row])


@kernel
def add_features(views: Array, observations: Array, offset: int) -> None:
    for row in in_any_order(len(views)):
        prefetch(views, row + 2)
        write_features(views[row], observations[row][offset:])


@kernel
def add_tokens(views: Array, observations: Array, spans: Array, log: Array) -> None:
    for row in in_any_order(len(views)):
        write_tokens(views[row], log[spans[row, 0] : spans[row, 1]], observations[row])
