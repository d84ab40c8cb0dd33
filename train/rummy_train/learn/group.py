"""The training games that share one set of rules."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rummy_agents.search import match_values
from rummy_env import InputError, Views
from rummy_env.agent import Adapter
from rummy_env.compiled import Array
from rummy_env.sim import CALLER, GameArray, Stepper, Task, first_seeds

# From the movers' views, their actions and their views afterwards, to an extra reward for each.
Shaping = Callable[[Views, Array, Views], Array]


class GameGroup:
    """Games in which some seats are the learner's. Forced moves are played without asking.

    With a `win_weight`, whole matches are played, but each deal is an episode. Its last step also
    pays for the change in the chance of winning the match, which adds up to the match's result.
    Credit then need not travel over hundreds of moves, and the learner still sees that at 480 to
    300 a safe 20 points are worth more than a risky 100.
    """

    def __init__(
        self, task: Task, games: Array, seating: Array, seed: int, win_weight: float
    ) -> None:
        """`games` are their numbers among all the learner's games."""
        self.games, self.rules = games, task.rules
        self.stepper = stepper = Stepper(task, len(games), skips_forced=True)
        stepper.seating[:] = seating
        stepper.start(stepper.rows, first_seeds(seed, len(games)))
        self.next_seating = seating  # which each game takes as its episode ends
        self.infos: dict[int, dict[str, Any]] = {}  # by game, for the episodes that just ended
        self._win_weight = win_weight
        self._deals = np.zeros(len(games), np.int64)
        self._chances = match_values(stepper.games.seen, task.rules)
        # Episodes are reported for one of the learner's seats: over all seats, rewards cancel out.
        self._own_seats = -stepper.rows % task.rules.sides
        self._returns = np.zeros(len(games))
        self._lengths = np.zeros(len(games), np.int64)
        self._began = time.time()

    def ask(self, most: int) -> None:
        """Find the `rows` that wait for the learner, with their `views` and `keys`."""
        self.rows = self.stepper.rows_awaiting(CALLER)[:most]
        self.views, self.keys = self.stepper.games.views(self.rows)

    def play(self, actions: Array, opponents: Sequence[Adapter], shaping: Shaping | None) -> None:
        """The learner's moves, and then one move of each opponent wherever it is to move.

        Waiting for whole turns instead would ask each opponent several times, about fewer and fewer
        games.
        """
        stepper, rows = self.stepper, self.rows
        self._lengths[rows[self.views.seat == self._own_seats[rows]]] += 1
        copies = stepper.games.take(rows) if shaping and len(rows) else None
        stepper.play(rows, actions)
        if shaping and copies is not None:
            self._pay_extra(shaping, copies, actions)
        for number, opponent in enumerate(opponents):
            if len(theirs := stepper.rows_awaiting(number)):
                stepper.play_agent(opponent, theirs)

    def _pay_extra(self, shaping: Shaping, copies: GameArray, actions: Array) -> None:
        played = _played_within_the_deal(self.stepper.task, copies, actions)
        played.match_ids = self.stepper.games.match_ids[self.rows]
        for seat in np.unique(self.views.seat):
            own = np.flatnonzero(self.views.seat == seat)
            after, _ = played.views(own, seat)
            extra = np.asarray(shaping(self.views[own], actions[own], after), np.float64)
            if extra.shape != (len(after),) or not np.isfinite(extra).all():
                raise InputError(
                    f"the shaping function must give a finite reward for each of its {len(after)} "
                    f"moves, not an array of shape {extra.shape} or one with NaN"
                )
            self.stepper.rewards[self.rows[own], seat] += extra

    def settle(self) -> tuple[Array, Array]:
        """What each seat has been paid, and which episodes have ended. Those games go on."""
        stepper, seen = self.stepper, self.stepper.games.seen
        rewards = stepper.take_rewards()
        dones = (seen["deals"] != self._deals) if self._win_weight else (stepper.statuses != 0)
        ended = np.flatnonzero(dones)
        if self._win_weight and len(ended):
            gains = match_values(seen, self.rules) - self._chances
            rewards[ended] += self._win_weight * gains[ended]
        self._returns += rewards[stepper.rows, self._own_seats]
        self.infos = {self.games[row]: self._info(row) for row in ended.tolist()}
        if len(ended):
            self._returns[ended] = self._lengths[ended] = 0
            stepper.seating[ended] = self.next_seating[ended]
            stepper.waiting[ended] = stepper.seating[ended, seen["to_move"][ended]]
            if len(over := stepper.ended_rows()):
                stepper.restart(over)
            self._deals, self._chances = seen["deals"].copy(), match_values(seen, self.rules)
        return rewards, dones

    def _info(self, row: int) -> dict[str, Any]:
        """How an episode went, in the words of SB3's `Monitor`."""
        paid, length = float(self._returns[row]), int(self._lengths[row])
        info: dict[str, Any] = {"episode": {"r": paid, "l": length, "t": time.time() - self._began}}
        if self.stepper.task.episode == "match" and self.stepper.statuses[row]:
            winner = self.stepper.games.seen["winner"][row]
            info["is_success"] = bool(winner == self._own_seats[row])
        return info


def _played_within_the_deal(task: Task, games: GameArray, actions: Array) -> GameArray:
    """The engine deals again at once, but leaves the cards lying after a match's last deal."""
    games.seen["rules"]["max_deals"] = 1
    stepper = Stepper(task, len(games), skips_forced=True)
    stepper.start_as(stepper.rows, games)
    stepper.play(stepper.rows, actions)
    stepper.games.seen["rules"]["max_deals"] = task.rules.max_deals
    return stepper.games
