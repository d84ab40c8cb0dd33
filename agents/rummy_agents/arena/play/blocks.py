"""Duplicate blocks: one seed played in every rotation of the seats."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from rummy_agents.sandbox.players import Player, fault_of
from rummy_agents.sandbox.sandboxed import Abandoned
from rummy_agents.transcripts import Exchange
from rummy_env import Record, Rules
from rummy_env.agent import ServiceFailure
from rummy_env.compiled import NOBODY, Array
from rummy_env.sim import MatchId, Stepper, Task

# Kept for each agent in each match, and stored in this order.
COUNTS = ("total", "moves", "turns", "takes", "cards_taken", "outs", "caught_with", "seconds")


@dataclass(frozen=True)
class Played:
    """One match. Agents are numbered by their place in the line-up.

    Each plays a whole side, unless the line-up has an agent for each seat of the partnerships.
    """

    block: int
    rotation: int
    seed: int
    seating: tuple[int, ...]  # the agent in each seat
    winner: int  # or its partner; NOBODY if the match was cut off, or forfeited among three sides
    deals: int
    counts: Array  # float64 [agents, COUNTS]
    actions: Array  # int16; replaying them gives the position of a forfeit
    endings: Array  # [ENDINGS]: how many deals ended in each way
    forfeiter: int = NOBODY
    reason: str = ""
    answers: Array | None = None  # [agents, 2]: text agents' answers and illegal ones
    transcript: Sequence[tuple[int, Exchange]] = ()  # their calls, by agent; not kept in the store
    outage: str = ""  # why it was left unfinished, if an agent's service failed

    @property
    def is_finished(self) -> bool:
        return not (self.outage or isinstance(self.reason, Abandoned))

    def record(self, names: Sequence[str], rules: Rules) -> Record:
        seated = [names[agent] for agent in self.seating]
        return Record.of_moves(rules, self.seed, self.actions.tolist(), agents=seated)


def stop_at_an_outage(matches: Iterable[Played]) -> None:
    """Call it once all that is worth keeping of these matches has been written."""
    for match in matches:
        if match.outage:
            raise ServiceFailure(match.outage)


def block_seed(seed: int, block: int) -> int:
    """Derive a seed of 53 bits from another, as the arena does for each block of deals.

    An integer that is no block's number gives a seed that no block has.
    """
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
    players: Sequence[Player],
    rules: Rules,
    seed: int,
    blocks: Sequence[int],
    separate_deals: bool = False,
) -> list[Played]:
    """Play all the matches of some blocks side by side. With `separate_deals`, none share cards."""
    size = len(players)
    matches = [(block, rotation) for block in blocks for rotation in range(size)]
    seeds = [block_seed(seed, block) for block, _ in matches]
    if separate_deals:
        seeds = [block_seed(seed, block * size + rotation) for block, rotation in matches]
    if size == rules.sides:
        orders = {block: seating_order(size, block) for block in blocks}
    else:  # another order would part the partners
        orders = {block: list(range(size)) for block in blocks}
    by_chair = np.array([np.roll(orders[block], rotation) for block, rotation in matches])
    chairs = np.arange(rules.players) % size  # seats that one agent plays have the same chair
    seating = by_chair[:, chairs]
    # The stepper asks its agent 0 only when all games wait for it, which fills an agent's threads.
    order = sorted(range(len(players)), key=lambda agent: -players[agent].concurrency)
    stepper = Stepper(Task(rules), len(matches), keeps_matches=True)
    stepper.seating[:] = np.argsort(order)[seating]
    stepper.start(stepper.rows, np.array(seeds, np.uint64))
    seconds, forfeits, outage = _play_out(stepper, players, order)

    games, tally = stepper.games, stepper.games.tally()
    tally["total"][:, size:] = 0  # each partner has the side's whole score
    by_seat = np.stack([tally[name] for name in COUNTS[:-1]], axis=2)
    has_seat = chairs == np.arange(size)[:, None]  # [chairs, seats]
    tallies = has_seat @ by_seat
    results = []
    for row, (block, rotation) in enumerate(matches):
        view, agents = games.records[row]["seen"], seating[row].tolist()
        counts = np.column_stack([tallies[row, np.argsort(by_chair[row])], seconds[row]])
        winner = NOBODY if view["winner"] == NOBODY else agents[view["winner"]]
        forfeiter, reason = forfeits.get(row, (NOBODY, ""))
        if forfeiter != NOBODY and rules.sides == 2:  # only a sole rival wins by a forfeit
            winner = 1 - rules.side_of(forfeiter)
        answers, transcript = _calls_in(games.match_ids[row], players)
        is_over = stepper.statuses[row] or forfeiter != NOBODY
        match = Played(
            block=block,
            rotation=rotation,
            seed=seeds[row],
            seating=tuple(agents),
            winner=winner,
            deals=int(view["deals"]),
            counts=counts,
            actions=games.actions(row).astype(np.int16),
            endings=tally["endings"][row],
            forfeiter=forfeiter,
            reason=reason,
            answers=answers,
            transcript=transcript,
            outage="" if is_over else outage,
        )
        results.append(match)
    return results


def _calls_in(
    match: MatchId, players: Sequence[Player]
) -> tuple[Array | None, list[tuple[int, Exchange]]]:
    """The `answers` and the `transcript` of a match."""
    transcript = [
        (agent, exchange)
        for agent, player in enumerate(players)
        for exchange in player.transcripts.pop(match, ())
    ]
    if not transcript:
        return None, transcript
    answers = np.zeros((len(players), 2), np.int64)
    for agent, exchange in transcript:
        answers[agent, 0] += 1
        if exchange.refusal:
            answers[agent, 1] += 1
    return answers, transcript


def _play_out(
    stepper: Stepper, players: Sequence[Player], order: Sequence[int]
) -> tuple[Array, dict[int, tuple[int, str]], str]:
    """Each agent's thinking time in each match; who forfeited which and why; and any outage."""
    seconds = np.zeros((len(stepper.rows), len(players)))
    forfeits: dict[int, tuple[int, str]] = {}
    for number, rows in stepper.turns():
        agent = order[number]
        views, keys = stepper.games.views(rows)
        began = players[agent].clock()
        try:
            actions, faults = players[agent].try_to_ask(views, keys)
        except ServiceFailure as failure:
            return seconds, forfeits, str(failure)
        seconds[rows, agent] += (players[agent].clock() - began) / len(rows)
        if faults or stepper.first_illegal(rows, actions) is not None:
            for place, view in enumerate(stepper.games.views(rows)[0]):
                if fault := faults.get(place) or fault_of(view, actions[place]):
                    faults[place] = fault
                    forfeits[int(rows[place])] = agent, fault
            stepper.halt(rows[list(faults)])
            rows, actions = np.delete(rows, list(faults)), np.delete(actions, list(faults))
        stepper.play(rows, actions)
    return seconds, forfeits, ""
