"""The engine's entry points. Python validates and allocates; these loop over arrays of records.

Even one game is passed as an array of one, because numba takes ten times longer to accept a
record scalar.
"""

from rummy_env.engine.actions import NO_ACTION
from rummy_env.engine.chance import AGENT_KEYS, NEXT_GAME, UNNAMED_CARDS, Key, shuffle, split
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
from rummy_env.engine.jit import inline, kernel
from rummy_env.engine.legal import count_legal, is_legal, nth_legal
from rummy_env.engine.melds import survey_ends
from rummy_env.engine.observe import write_extension, write_mask, write_standard
from rummy_env.engine.prefetch import prefetch
from rummy_env.engine.rewards import RUNNING, TERMINATED, TRUNCATED, settle
from rummy_env.engine.scoring import match_winner
from rummy_env.engine.state import NOBODY, OVER, Array, GameRecord
from rummy_env.engine.views import copy_view, redeal, unseen_cards
from rummy_env.errors import InputError

ALL_LEGAL = -1
REFUSED = -1
TO_MOVE = -1  # as a seat: whichever is to move
HALTED = -2  # as the agent that a game waits for: none


@inline
def next_seed(game: GameRecord) -> Key:
    return split(game.seed, NEXT_GAME)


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
def advance_seeds(seeds: Array) -> None:
    """Replace each seed with that of the game which follows it in an environment."""
    for place in range(len(seeds)):
        seeds[place] = split(seeds[place], NEXT_GAME)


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
    status = settle(game, episode, reward, rewards)
    return status, game.seen.to_move, game.tabled > 0 or game.deal_ended, is_cramped(game)


@kernel
def first_illegal(games: Array, rows: Array, actions: Array) -> int:
    return _first_illegal(games, rows, actions)


@inline
def _first_illegal(games: Array, rows: Array, actions: Array) -> int:
    _check_rows(games, rows)
    if len(actions) != len(rows):
        raise InputError("give one action for each row")
    for place in range(len(rows)):
        if place and rows[place] <= rows[place - 1]:
            raise InputError("give the rows in rising order, and each only once")
        if not is_legal(games[rows[place]].seen, actions[place]):
            return place
    return ALL_LEGAL


@kernel
def step(
    rows: Array,
    actions: Array,
    games: Array,
    log: Array,
    episode: int,
    reward: int,
    seating: Array,
    waiting: Array,
    statuses: Array,
    rewards: Array,
) -> tuple[int, bool]:
    """Play, add to `rewards` and note who is to move; or do nothing, if an action is illegal.

    Return the place of the first illegal action, and whether any game is cramped.
    """
    illegal, cramped = _first_illegal(games, rows, actions), False
    if illegal != ALL_LEGAL:
        return illegal, cramped
    for place in range(len(rows)):
        prefetch(log, games[rows[min(place + 2, len(rows) - 1)]].marks.end)
        row = rows[place]
        game = games[row]
        play_logged(game, actions[place], log)
        statuses[row] = status = settle(game, episode, reward, rewards[row])
        waiting[row] = seating[row, game.seen.to_move] if status == RUNNING else HALTED
        cramped |= is_cramped(game)
    return illegal, cramped


@kernel
def step_and_observe(
    log: Array,
    episode: int,
    reward: int,
    offset: int,
    actions: Array,
    games: Array,
    finished: Array,
    observations: Array,
    masks: Array,
    to_move: Array,
    terminated: Array,
    truncated: Array,
    rewards: Array,
) -> tuple[bool, bool]:
    """`step`, `start` and `observe` in one pass, which is quicker than three.

    A game that ends is copied to `finished`. Return whether any has ended, and if any is cramped.
    """
    ended = cramped = False
    for row in range(len(games)):
        prefetch(games, row + 4)
        prefetch(log, games[min(row + 1, len(games) - 1)].marks.end)
        game = games[row]
        for seat in range(rewards.shape[1]):
            rewards[row, seat] = 0
        play_logged(game, actions[row], log)
        status = settle(game, episode, reward, rewards[row])
        terminated[row], truncated[row] = status == TERMINATED, status == TRUNCATED
        if status != RUNNING:
            finished[row], ended = game, True
            start_logged(game, next_seed(game))
        cramped |= is_cramped(game)
        to_move[row] = game.seen.to_move
        write_standard(game.seen, observations[row][offset:])
        write_mask(game.seen, masks[row])
    return ended, cramped


@kernel
def forced_moves(games: Array, rows: Array, statuses: Array, actions: Array) -> None:
    """For each game that runs, its only legal action; else NO_ACTION."""
    for place in range(len(rows)):
        view = games[rows[place]].seen
        is_forced = statuses[rows[place]] == RUNNING and count_legal(view) == 1
        actions[place] = nth_legal(view, 0) if is_forced else NO_ACTION


@kernel
def log_size(games: Array, keeps_matches: bool) -> int:
    size = 0
    for row in range(len(games)):
        size += room_needed(games[row], keeps_matches)[1]
    return size


@kernel
def move_logs(games: Array, keeps_matches: bool, old: Array, new: Array) -> None:
    free = 0
    for row in range(len(games)):
        marks = games[row].marks
        first, room = room_needed(games[row], keeps_matches)
        shift, free = free - first, free + room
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
        keys[place] = split(split(game.seed, AGENT_KEYS), game.moves)


@kernel
def observe_hidden(games: Array, rows: Array, seat: int, planes: Array) -> None:
    _check_rows(games, rows)
    for place in range(len(rows)):
        game = games[rows[place]]
        write_hidden(game, game.seen.to_move if seat == TO_MOVE else seat, planes[place])


@kernel
def find_unseen(views: Array, boards: Array) -> None:
    for row in range(len(views)):
        boards[row, 0], boards[row, 1] = unseen_cards(views[row])


# Each part of an observation has its own kernel, so that nobody waits for a part that they do not
# use to compile. `views` may be the `seen` field of games.
@kernel
def observe(views: Array, observations: Array, masks: Array, offset: int) -> None:
    for row in range(len(views)):
        prefetch(views, row + 4)
        write_standard(views[row], observations[row][offset:])
        write_mask(views[row], masks[row])


@kernel
def add_extension(views: Array, observations: Array) -> None:
    for row in range(len(views)):
        prefetch(views, row + 4)
        write_extension(views[row], observations[row])


@kernel
def add_features(views: Array, observations: Array, offset: int) -> None:
    for row in range(len(views)):
        prefetch(views, row + 2)
        write_features(views[row], observations[row][offset:])


@kernel
def add_tokens(views: Array, observations: Array, spans: Array, log: Array) -> None:
    for row in range(len(views)):
        write_tokens(views[row], log[spans[row, 0] : spans[row, 1]], observations[row])
