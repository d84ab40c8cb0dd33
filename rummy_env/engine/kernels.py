"""The engine's entry points. Python validates and allocates; these loop over arrays of records.

Even one game is passed as an array of one, because numba takes ten times longer to accept a
record scalar.
"""

from rummy_env.engine.chance import AGENT_LUCK, NEXT_GAME, UNNAMED_CARDS, shuffle, split
from rummy_env.engine.dealing import face_mover, start_match
from rummy_env.engine.features import write_features
from rummy_env.engine.jit import kernel
from rummy_env.engine.legal import count_legal, is_legal, nth_legal
from rummy_env.engine.melds import survey_ends
from rummy_env.engine.moves import play
from rummy_env.engine.observe import write_mask, write_standard
from rummy_env.engine.rewards import RUNNING, TERMINATED, TRUNCATED, settle
from rummy_env.engine.scoring import match_winner
from rummy_env.engine.state import NOBODY, OVER, Array
from rummy_env.engine.views import copy_view, redeal

ALL_LEGAL = -1
REFUSED = -1
TO_MOVE = -1  # as a seat: whichever is to move
UNSEATED = -2  # in `Tables.waiting`: the game has ended


@kernel
def start(games: Array, rows: Array, seeds: Array) -> None:
    for place in range(len(rows)):
        start_match(games[rows[place]], seeds[place])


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
    face_mover(games[0])


@kernel
def sample_game(views: Array, games: Array) -> None:
    redeal(views[0], games[0], games[0].seed)


@kernel
def step_one(
    games: Array, action: int, episode: int, reward: int, rewards: Array
) -> tuple[int, int, bool, bool]:
    """Return the status or REFUSED, the seat to move, and whether it scored or ended a deal."""
    game = games[0]
    if not is_legal(game.seen, action):
        return REFUSED, NOBODY, False, False
    play(game, action)
    status = settle(game, episode, reward, rewards)
    return status, game.seen.to_move, game.tabled > 0, game.deal_ended


@kernel
def copy_views(games: Array, rows: Array, seat: int, views: Array, luck: Array) -> None:
    """Copy out views, each with a random key for an agent that needs one for this decision."""
    for place in range(len(rows)):
        game = games[rows[place]]
        copy_view(game, game.seen.to_move if seat == TO_MOVE else seat, views, place)
        luck[place] = split(split(game.seed, AGENT_LUCK), game.moves)


@kernel
def observe_views(views: Array, observations: Array, masks: Array) -> None:
    for row in range(len(views)):
        write_standard(views[row], observations[row])
        write_mask(views[row], masks[row])


@kernel
def observe_movers(games: Array, observations: Array, masks: Array) -> None:
    for row in range(len(games)):
        write_standard(games[row].seen, observations[row])
        write_mask(games[row].seen, masks[row])


# The features have kernels of their own, so that only those who ask for them wait for the compiler.
@kernel
def add_features_of_views(views: Array, observations: Array) -> None:
    for row in range(len(views)):
        write_features(views[row], observations[row])


@kernel
def add_features_of_movers(games: Array, observations: Array) -> None:
    for row in range(len(games)):
        write_features(games[row].seen, observations[row])


@kernel
def first_illegal(games: Array, rows: Array, actions: Array) -> int:
    for place in range(len(rows)):
        if not is_legal(games[rows[place]].seen, actions[place]):
            return place
    return ALL_LEGAL


@kernel
def step_batch(
    games: Array,
    finished: Array,
    actions: Array,
    episode: int,
    reward: int,
    observations: Array,
    masks: Array,
    to_move: Array,
    terminated: Array,
    truncated: Array,
    rewards: Array,
) -> int:
    """Step every game, or none: return the first with an illegal action, or ALL_LEGAL.

    A game that ends is copied to `finished` and restarted.
    """
    for row in range(len(games)):
        if not is_legal(games[row].seen, actions[row]):
            return row
    for row in range(len(games)):
        game = games[row]
        play(game, actions[row])
        for seat in range(rewards.shape[1]):
            rewards[row, seat] = 0
        status = settle(game, episode, reward, rewards[row])
        terminated[row], truncated[row] = status == TERMINATED, status == TRUNCATED
        if status != RUNNING:
            finished[row] = game
            start_match(game, split(game.seed, NEXT_GAME))
        to_move[row] = game.seen.to_move
        write_standard(game.seen, observations[row])
        write_mask(game.seen, masks[row])
    return ALL_LEGAL


@kernel
def step_rows(
    games: Array,
    rows: Array,
    actions: Array,
    episode: int,
    reward: int,
    skip_forced: bool,
    seating: Array,
    waiting: Array,
    statuses: Array,
    rewards: Array,
) -> None:
    """Play legal actions in some games, adding to `rewards` and noting who is to move next."""
    for place in range(len(rows)):
        row, action = rows[place], actions[place]
        game = games[row]
        while True:
            play(game, action)
            status = settle(game, episode, reward, rewards[row])
            if not skip_forced or status != RUNNING or count_legal(game.seen) > 1:
                break
            action = nth_legal(game.seen, 0)
        statuses[row] = status
        waiting[row] = seating[row, game.seen.to_move] if status == RUNNING else UNSEATED
