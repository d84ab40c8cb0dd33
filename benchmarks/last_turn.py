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
    seat, games, leads = game.seen["to_move"].copy(), game, []
    while len(games):
        observations, masks = games.views(np.arange(len(games)))[0].encode("standard")
        distinct = np.array(
            list({one.tobytes(): at for at, one in enumerate(observations)}.values())
        )
        rows, actions = masks[distinct].nonzero()
        stepper = stepper_of(games.take(distinct[rows]))
        stepper.play(stepper.rows, np.ascontiguousarray(actions))
        leads += lead_of(seat, stepper.games.take(stepper.ended_rows())).tolist()
        games = stepper.games.take(stepper.rows_awaiting(CALLER))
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
