"""How often an agent misses the best last turn, in its own deals against itself.

python benchmarks/last_turn.py [AGENT] [--deals N]

Puzzles leave out the richest last turns, whose trees are too large. Here every one counts, since
melds that are tabled in another order are followed only once.
"""

import cyclopts
import numpy as np

from rummy_agents import load
from rummy_env.compiled import PLAYING, Array
from rummy_env.sim import CALLER, GameArray, Stepper, Task, sample_seeds

SEED = 141421
AT_ONCE = 2048  # games; the richest turns lead to millions
TASK = Task("classic", "deal")


def stepper_of(games: GameArray) -> Stepper:
    stepper = Stepper(TASK, len(games))
    stepper.start_as(stepper.rows, games)
    return stepper


def lead_of(seats: Array, games: GameArray) -> Array:
    scores = games.records["deal_scores"]
    return np.where(seats, -1, 1) * (scores[:, 0] - scores[:, 1])


def best_lead(game: GameArray) -> int:
    """Try every way to finish the turn, a move at a time."""
    seat, unexplored, met, leads = game.seen["to_move"].copy(), [game], set(), set()
    while unexplored:
        games = unexplored.pop()
        observations, masks = games.views(np.arange(len(games)))[0].encode("standard")
        keys = (hash(one.tobytes()) for one in observations)
        new = {key: row for row, key in enumerate(keys) if key not in met}
        met.update(new)
        distinct = np.fromiter(new.values(), np.int64)
        rows, actions = masks[distinct].nonzero()
        for first in range(0, len(rows), AT_ONCE):
            stepper = stepper_of(games.take(distinct[rows[first : first + AT_ONCE]]))
            stepper.play(stepper.rows, actions[first : first + AT_ONCE].copy())
            leads.update(lead_of(seat, stepper.games.take(stepper.ended_rows())).tolist())
            if len(going_on := stepper.rows_awaiting(CALLER)):
                unexplored.append(stepper.games.take(going_on))
    return max(leads)


def main(agent: str = "champion", deals: int = 2000) -> None:
    player, stepper = load(agent), Stepper(TASK, deals)
    stepper.start(stepper.rows, sample_seeds(SEED, 1, deals)[0])
    while len(rows := stepper.rows_awaiting(CALLER)):
        seen = stepper.games.seen[rows]
        stepper.halt(rows[(seen["stock_size"] == 0) & (seen["phase"] == PLAYING)])
        if len(rows := stepper.rows_awaiting(CALLER)):
            stepper.play_agent(player, rows)

    last_turns = stepper.games.take(np.setdiff1d(stepper.rows, stepper.ended_rows()))
    best = np.array([best_lead(last_turns.take(np.array([row]))) for row in range(len(last_turns))])
    seats, played = last_turns.seen["to_move"].copy(), stepper_of(last_turns)
    played.finish_deals(player, played.rows)
    losses = best - lead_of(seats, played.games)
    assert (losses >= 0).all()
    missed = losses[losses > 0]
    print(
        f"{agent} misses {len(missed)} of {len(losses)} last turns, "
        f"which is in {len(missed) / deals:.1%} of {deals} deals, by {missed.sum()} points in all"
    )


if __name__ == "__main__":
    cyclopts.run(main)
