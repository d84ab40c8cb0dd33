"""Counting up one table's matches as they come in."""

from collections.abc import Callable
from dataclasses import dataclass, field

from rummy_agents.arena.play.blocks import Played, stop_at_an_outage
from rummy_agents.arena.play.forfeits import MAX_LISTED, Forfeit, forfeit_in
from rummy_agents.arena.play.jobs import Job
from rummy_agents.arena.statistics.scores import Scores
from rummy_env.compiled import NOBODY


@dataclass
class Tally:
    table: Job
    scores: Scores
    advance: Callable[[int], None]  # is told how many more matches have been counted
    forfeits: list[Forfeit] = field(default_factory=list)  # the first few

    def add(self, played: list[Played]) -> None:
        stop_at_an_outage(played)
        self.scores.add(played)
        self.advance(len(played))
        for one in played:
            if one.forfeiter != NOBODY and len(self.forfeits) < MAX_LISTED:
                self.forfeits.append(forfeit_in(one, self.table.names, self.table.rules))
