"""Duplicate blocks: one seed played in every rotation of the seats."""

import hashlib
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rummy_env import Rules, Views
from rummy_env.compiled import NOBODY, Array
from rummy_env.game.refusals import refusal
from rummy_env.game.task import Task
from rummy_env.stepper.stepper import Stepper

# Answers a batch of views: the actions, and the reason for each place at which the agent failed.
Player = Callable[[Views, Array], tuple[Array, dict[int, str]]]

# Kept for each agent in each match, and stored in this order.
COUNTS = ("total", "moves", "turns", "takes", "cards_taken", "outs", "caught_with", "seconds")


@dataclass(frozen=True)
class Played:
    """One match. Agents are numbered by their place in the line-up, and each plays a whole side."""

    block: int
    rotation: int
    seed: int
    seating: tuple[int, ...]  # the agent in each seat
    winner: int  # NOBODY if the match was cut off
    deals: int
    counts: Array  # float64 [agents, COUNTS]
    actions: Array  # int16; replaying them gives the position of a forfeit
    endings: Array  # [ENDINGS]: how many deals ended in each way
    forfeiter: int = NOBODY
    reason: str = ""
    answers: Array | None = None  # [agents, 2]: text agents' answers and illegal ones, for a job


def block_seed(seed: int, block: int) -> int:
    digest = hashlib.blake2b(f"{seed}/{block}".encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 11  # 53 bits survive every JSON reader


def seating_order(players: int, block: int) -> list[int]:
    """Agent 0 and then the others: consecutive blocks go through every order round the table."""
    others, order = list(range(1, players)), [0]
    code = block * 7919 % math.factorial(players - 1)  # a prime stride mixes even a few blocks
    while others:
        code, place = divmod(code, len(others))
        order.append(others.pop(place))
    return order


def play_blocks(
    players: Sequence[Player], rules: Rules, seed: int, blocks: Sequence[int]
) -> list[Played]:
    """Play all the matches of some blocks side by side."""
    matches = [(block, rotation) for block in blocks for rotation in range(rules.sides)]
    seeds = [block_seed(seed, block) for block, _ in matches]
    by_side = np.array([np.roll(seating_order(rules.sides, b), r) for b, r in matches])
    sides = np.array(list(map(rules.side_of, range(rules.players))))
    seating = by_side[:, sides]
    stepper = Stepper(Task(rules), len(matches), keeps_matches=True)
    stepper.seating[:] = seating
    stepper.start(stepper.rows, np.array(seeds, np.uint64))
    seconds, forfeits = _play_out(stepper, players)

    games, tally = stepper.games, stepper.games.tally()
    tally["total"][:, rules.sides :] = 0  # each partner has the side's whole score
    by_seat = np.stack([tally[name] for name in COUNTS[:-1]], axis=2)
    tallies = (sides == np.arange(rules.sides)[:, None]) @ by_seat
    results = []
    for row, (block, rotation) in enumerate(matches):
        view, agents = games.records[row]["seen"], seating[row].tolist()
        counts = np.column_stack([tallies[row, np.argsort(by_side[row])], seconds[row]])
        forfeiter, reason = forfeits.get(row, (NOBODY, ""))
        winner = NOBODY if view["winner"] == NOBODY else agents[view["winner"]]
        if forfeiter != NOBODY:
            winner = _leader_without(
                forfeiter, counts[:, COUNTS.index("total")], seeds[row] + rotation
            )
        played = (block, rotation, seeds[row], tuple(agents), winner, int(view["deals"]))
        actions, endings = games.actions(row).astype(np.int16), tally["endings"][row]
        results.append(Played(*played, counts, actions, endings, forfeiter, reason))
    return results


def _play_out(stepper: Stepper, players: Sequence[Player]) -> tuple[Array, dict[int, Any]]:
    """Return each agent's thinking time in each match, and who forfeited which match and why."""
    seconds = np.zeros((len(stepper.rows), len(players)))
    forfeits: dict[int, tuple[int, str]] = {}
    for agent, rows in stepper.turns():
        views, keys = stepper.games.views(rows)
        began = time.perf_counter()
        actions, faults = players[agent](views, keys)
        seconds[rows, agent] += (time.perf_counter() - began) / len(rows)
        if faults or stepper.first_illegal(rows, actions) is not None:
            for place, view in enumerate(stepper.games.views(rows)[0]):
                if place not in faults and int(actions[place]) not in view.legal_moves():
                    faults[place] = f"illegal move: {refusal(view, actions[place])}"
            forfeits |= {int(rows[place]): (agent, str(reason)) for place, reason in faults.items()}
            stepper.halt(rows[list(faults)])
            rows, actions = np.delete(rows, list(faults)), np.delete(actions, list(faults))
        stepper.play(rows, actions)
    return seconds, forfeits


def replayed_endings(rules: Rules, seeds: Sequence[int], actions: Sequence[Array]) -> Array:
    """How the deals ended in matches of which only the moves are known."""
    stepper = Stepper(Task(rules), len(seeds), keeps_matches=True)
    stepper.start(stepper.rows, np.array(seeds, np.uint64))
    lengths, moves = np.array(list(map(len, actions))), np.concatenate(actions).astype(np.int64)
    starts = lengths.cumsum() - lengths
    for played in range(lengths.max()):
        rows = stepper.rows[lengths > played]
        stepper.play(rows, moves[starts[rows] + played])
    return stepper.games.tally()["endings"]


def _leader_without(forfeiter: int, totals: Array, lot: int) -> int:
    """A forfeit goes to the leader among the others. It must be a loss, so a lot breaks ties."""
    others = [agent for agent in range(len(totals)) if agent != forfeiter]
    leaders = [agent for agent in others if totals[agent] == totals[others].max()]
    return leaders[lot % len(leaders)]
