"""What SB3 and its callbacks take for the environment of a self-play learner."""

from typing import Any

from rummy_train.learn import replicas
from rummy_train.learn.games import SelfPlayGames
from rummy_train.learn.vec_env import RummyVecEnv


class TrainingEnv(RummyVecEnv):
    """It gives the spaces and the number of the games, and sets their opponents. It is never
    stepped: the learner plays the games themselves."""

    def __init__(self, games: SelfPlayGames) -> None:
        encoding = games.encoding
        super().__init__(
            "random",
            games.rules[0],
            games.size,
            observation=encoding.observation,
            dtype="int8",
            extended=encoding.extended,
        )
        self._games = games
        self._unshared: Any = None  # opponents that the other processes have not heard of

    def set_opponents(self, opponents: Any) -> None:
        """As `SelfPlayGames.set_opponents`."""
        self._games.set_opponents(opponents)
        self._unshared = opponents

    def follow_leader(self) -> None:
        """Take any opponents that the leader has set, since callbacks run only there."""
        opponents = replicas.from_leader(self._unshared)
        self._unshared = None
        if opponents is not None and replicas.rank() > 0:
            self._games.set_opponents(opponents)
