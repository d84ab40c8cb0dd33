"""A file of records as rows to learn from. docs/records.md has a guide."""

import copy
import itertools
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from rummy_env.datasets.batches import Batches, Rows
from rummy_env.datasets.stored_games import Replay, StoredGames
from rummy_env.engine import kernels
from rummy_env.engine.state import Array
from rummy_env.errors import InputError, printable, unknown
from rummy_env.game.observations import Encoding
from rummy_env.inputs.files import PathLike
from rummy_env.inputs.validate import boolean, checked_seed, integer, real

MAX_BATCH = 1_000_000


class Dataset:
    """The moves of a file of records, a row for each. Observations are made as they are needed.

    A row has the mover's `observation` and `action_mask`, its `action`, its `return` from there to
    the end of the episode, and the number of its `game` in the file, counting from 0.

    Args:
        path: The file. Its games may have any rules that give observations of one shape.
        observation: `standard`, `meld_aware` or `history`.
        episode: `match` or `deal`: where a return ends.
        reward: `win`, `points` or `dense`.
        gamma: Returns are discounted by this for each decision that the mover has a choice in.
        agents: Keep only the moves of the agents with these names.
        skip_forced: Leave out the moves that had no alternative.

    Attributes:
        rules (list[Rules]): Each of the rules that the file has games of.
    """

    def __init__(
        self,
        path: PathLike,
        *,
        observation: str | Encoding = "standard",
        episode: str = "match",
        reward: str = "win",
        gamma: float = 1.0,
        agents: str | Collection[str] | None = None,
        skip_forced: bool = False,
    ) -> None:
        gamma, skip_forced = real("gamma", gamma, 0, 1), boolean("skip_forced", skip_forced)
        self._stored = stored = StoredGames.read(path)
        self.rules, self._encoding = stored.rules, _shared_encoding(stored, observation)
        wanted = _wanted_agents(stored, agents)
        self._returns = np.zeros(len(stored.actions), np.float32)
        is_kept, lengths = np.zeros(len(stored.actions), bool), np.diff(stored.firsts)
        for replay in stored.replays(
            np.arange(len(lengths)), lengths, episode=episode, reward=reward
        ):
            names = [stored.outcomes[game].agents for game in replay.games]
            is_wanted = np.array([[name in wanted for name in seats] for seats in names])
            for rows, moves, seats, has_choice, returns in _returns_of(replay, gamma):
                self._returns[moves] = returns
                is_kept[moves] = is_wanted[rows, seats] & (has_choice | (not skip_forced))
        self._moves = np.flatnonzero(is_kept)  # of each row

    def __len__(self) -> int:
        return len(self._moves)

    def __repr__(self) -> str:
        return f"<Dataset of {len(self):,} moves in {len(self.games):,} games>"

    @property
    def games(self) -> Array:
        """The numbers of the games that it has rows of."""
        return np.flatnonzero(np.diff(self._first_rows()))

    def _first_rows(self) -> Array:
        return self._moves.searchsorted(self._stored.firsts)

    def split(self, share: float, seed: int | None = 0) -> tuple["Dataset", "Dataset"]:
        """Most of the games, and a held-out `share`. Games with the same cards stay together."""
        seeds = np.unique(self._stored.seeds[self.games])
        count = round(real("share", share, 0, 1) * len(seeds))
        chosen = np.random.default_rng(checked_seed(seed)).choice(seeds, count, replace=False)
        is_held_out = np.isin(self._stored.seeds, chosen).repeat(np.diff(self._first_rows()))
        rest, held_out = copy.copy(self), copy.copy(self)
        rest._moves, held_out._moves = self._moves[~is_held_out], self._moves[is_held_out]
        return rest, held_out

    def batches(self, size: int, seed: int | None = 0) -> Batches:
        """Every row once, shuffled, as dicts of arrays. Only the last batch may be smaller.

        Give it to torch's `DataLoader` with `batch_size=None`, and the workers share the work.
        """
        size = integer("size", size, 1, MAX_BATCH)
        return Batches(self.take, self._first_rows(), size, checked_seed(seed))

    def take(self, rows: Sequence[int] | Array) -> Rows:
        """Any rows, by their numbers. It is quickest for many rows of few games."""
        stored, encoding = self._stored, self._encoding
        moves = self._moves[np.asarray(rows, np.int64)]
        games = stored.firsts.searchsorted(moves, "right") - 1
        steps = moves - stored.firsts[games]
        distinct, places = np.unique(games, return_inverse=True)
        np.maximum.at(lengths := np.zeros_like(distinct), places, steps + 1)
        observations, masks = encoding.empty(len(moves))
        for replay in stored.replays(distinct, lengths):
            for outs, waiting in _stops_of(replay, games, steps):
                views = replay.stepper.games.views(waiting)[0]
                encoded = views.encode(encoding.observation, encoding.extended)
                observations[outs], masks[outs] = encoding.fit(*encoded)
        return {
            "observation": observations,
            "action_mask": masks,
            "action": stored.actions[moves].astype(np.int64),
            "return": self._returns[moves],
            "game": games,
        }

    def __getitem__(self, row: int) -> dict[str, Any]:
        return self.__getitems__([row])[0]

    def __getitems__(self, rows: Sequence[int]) -> list[dict[str, Any]]:
        """As torch's `DataLoader` asks for a batch."""
        columns = self.take(rows)
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _shared_encoding(stored: StoredGames, observation: str | Encoding) -> Encoding:
    if isinstance(observation, Encoding):
        return observation
    first, *others = stored.rules
    for rules in others:
        if Encoding.of(rules, observation) != Encoding.of(first, observation):
            raise InputError(
                f"{printable(stored.path)} has games of {first} and of {rules}, whose rows differ "
                "in shape: record them to separate files"
            )
    return Encoding.of(first, observation)


def _wanted_agents(stored: StoredGames, agents: str | Collection[str] | None) -> set[str]:
    present = {name for outcome in stored.outcomes for name in outcome.agents}
    wanted = present if agents is None else {agents} if isinstance(agents, str) else set(agents)
    for name in wanted - present:
        raise unknown("agent", name, sorted(present))
    return wanted


def _returns_of(replay: Replay, gamma: float) -> Iterator[tuple[Array, ...]]:
    """For each step, the last first: the rows, moves and movers, who had a choice, and returns."""
    stepper, played = replay.stepper, []
    for step, going in enumerate(replay.going):
        seats = stepper.games.seen["to_move"][:going].copy()
        kernels.count_choices(stepper.games.seen, choices := np.empty(going, np.int16))
        replay.play(step)
        played.append(
            (seats, choices > 1, stepper.take_rewards()[:going], stepper.statuses[:going] > 0)
        )
    replay.check_totals()
    to_come = np.zeros_like(stepper.rewards)
    while played:
        seats, has_choice, rewards, has_ended = played.pop()
        rows = stepper.rows[: len(seats)]
        to_come[rows[has_ended]] = 0
        to_come[: len(rows)] += rewards
        returns = to_come[rows, seats]
        yield rows, replay.firsts[: len(rows)] + len(played), seats, has_choice, returns
        to_come[rows, seats] = np.where(has_choice, gamma * returns, returns)


def _stops_of(replay: Replay, games: Array, steps: Array) -> Iterator[tuple[Array, Array]]:
    """Play on, and wherever moves are wanted, give their places among `games` and their rows."""
    order = replay.games.argsort()
    places = np.flatnonzero(np.isin(games, replay.games))
    places = places[steps[places].argsort(kind="stable")]
    rows = order[replay.games.searchsorted(games[places], sorter=order)]
    bounds = steps[places].searchsorted(np.arange(len(replay.going) + 1))
    for step, (first, end) in enumerate(itertools.pairwise(bounds.tolist())):
        if first < end:
            yield places[first:end], rows[first:end]
        replay.play(step)
