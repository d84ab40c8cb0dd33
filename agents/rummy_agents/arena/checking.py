"""A quick look at one agent before it enters a contest."""

import dataclasses
import itertools
import json
import statistics
import warnings
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from rummy_agents.arena.edge_cases import edge_cases
from rummy_agents.arena.play.entrants import Entrant
from rummy_agents.loading.names import load
from rummy_agents.sandbox.limits import MEMORY, SECONDS_PER_MOVE, Limits
from rummy_agents.sandbox.sandboxed import Breakdown
from rummy_agents.tables import Printable, Table
from rummy_env import Game, InputError, Move, Rules, RulesLike
from rummy_env.errors import printable

ORDINARY = "ordinary play"
_ORDINARY_MOVES = 300
_SECONDS = 3  # of thinking in each half; after that, a slow bot gets one position of each kind


@dataclass(frozen=True)
class Trial:
    situation: str
    tried: int
    passed: int


@dataclass(frozen=True)
class FirstFault:
    situation: str
    reason: str
    rules: Rules
    position: dict[str, Any]  # `Game.from_position` takes it
    traceback: str  # for a program, the last that it printed

    def lines(self) -> Iterator[str]:
        game = Game.from_position(self.position, self.rules)
        yield f"First fault, in {self.situation} ({self.rules}): {self.reason}"
        yield from ("", *game.render("text", game.to_move).splitlines(), "")
        yield f"Legal moves: {', '.join(map(str, game.legal_moves()))}"
        yield f"For Game.from_position: {json.dumps(self.position)}"
        if self.traceback:
            yield from ("", *self.traceback.expandtabs().splitlines())


@dataclass(frozen=True)
class CheckResult(Printable):
    """What `check` found. It prints as a report.

    Attributes:
        load_error: Why it did not load, or None.
        trials: For each `situation`, how many positions were `tried` and how many it `passed`.
        ms_per_move: The median time for a move.
        illegal_answers: For a text agent, the share of its answers that held no legal move.
        fault: Its first fault, if it made one: the `situation`, `reason`, `rules`, `position`
            and `traceback`.
    """

    agent: str
    load_error: str | None = None
    trials: list[Trial] = field(default_factory=list)
    ms_per_move: float | None = None
    slowest_ms: float | None = None
    illegal_answers: float | None = None
    fault: FirstFault | None = None

    @property
    def ok(self) -> bool:
        """Whether it loaded and made no fault."""
        return not (self.load_error or self.fault)

    def to_dict(self) -> dict[str, Any]:
        """What `rummy check --json` prints."""
        return {"ok": self.ok} | dataclasses.asdict(self)

    def _parts(self) -> Iterator[str | Table]:
        if self.load_error:
            yield f"{self.agent} does not load: {self.load_error}"
            return
        yield f"{self.agent} loads."
        rows = ((one.situation, f"{one.passed} of {one.tried}") for one in self.trials)
        yield Table(("position", "legal moves"), rows)
        if self.ms_per_move is not None:
            slowest = f"the slowest took {self.slowest_ms:,.1f} ms"
            yield f"A move usually takes {self.ms_per_move:,.2f} ms; {slowest}."
        if self.illegal_answers is not None:
            yield f"It named no legal move in {self.illegal_answers:.1%} of its answers."
        yield from self.fault.lines() if self.fault else ["No fault found."]


def check(
    agent: Any,
    *,
    rules: RulesLike = "classic",
    seconds_per_move: float = SECONDS_PER_MOVE,
    memory: int = MEMORY,
) -> CheckResult:
    """Load an agent as the arena would, play some deals with it, and try it in edge cases.

    It takes the agent, the rules and the limits as `match` does.

    >>> check("greedy").ok
    True
    """
    entrant, rules = Entrant.of(agent), Rules.load(rules)
    limits = Limits(seconds_per_move, memory=memory)
    try:
        entrant.check(rules, limits)
        examiner = _Examiner(entrant, limits)
    except InputError as error:
        return CheckResult(entrant.name, str(error).removeprefix(f"{printable(entrant.name)}: "))
    with closing(examiner.player):
        examiner.play(rules)
        examiner.try_edge_cases(rules)
    return examiner.result()


class _Examiner:
    def __init__(self, entrant: Entrant, limits: Limits) -> None:
        self._entrant, self._limits = entrant, limits
        self.player = entrant.player(0, 0, limits)
        self._outcomes: dict[str, list[bool]] = {}
        self._seconds: list[float] = []
        self._fault: FirstFault | None = None
        self._has_broken_down = False  # each further time would cost the whole limit again

    def play(self, rules: Rules) -> None:
        """From the first deal on, as a bot that keeps state expects, against `greedy`."""
        greedy = load("greedy")
        for seed in itertools.count():
            game, seat = Game(rules, seed), seed % rules.players
            while not game.over:
                if game.to_move != seat:
                    game.play(greedy.choose(game.view(game.to_move)))
                    continue
                move = self._ask(ORDINARY, game)
                is_enough = len(self._outcomes[ORDINARY]) == _ORDINARY_MOVES
                if move is None or is_enough or sum(self._seconds) > _SECONDS:
                    return
                game.play(move)

    def try_edge_cases(self, rules: Rules) -> None:
        if self._has_broken_down:
            return
        kinds, playable = list(edge_cases(rules)), {rules: True}
        for turn in range(max(len(games) for _, games in kinds)):
            for situation, games in kinds:
                if self._has_broken_down or (turn and sum(self._seconds) > 2 * _SECONDS):
                    return
                for game in games[turn : turn + 1]:
                    if game.rules not in playable:
                        playable[game.rules] = self._accepts(game.rules)
                    if playable[game.rules]:
                        self._ask(situation, game)

    def _accepts(self, rules: Rules) -> bool:
        try:
            with warnings.catch_warnings(action="ignore"):
                self._entrant.check(rules, self._limits)
        except InputError:
            return False
        return True

    def _ask(self, situation: str, game: Game) -> Move | None:
        began = self.player.clock()
        answer = self.player.legal_move_or_fault(game.view(game.to_move), key=len(self._seconds))
        self._seconds.append(self.player.clock() - began)
        self._outcomes.setdefault(situation, []).append(isinstance(answer, Move))
        if isinstance(answer, Move):
            return answer
        self._has_broken_down = isinstance(answer, Breakdown)
        if self._fault is None:
            position = game.position()
            self._fault = FirstFault(situation, str(answer), game.rules, position, answer.details)
        return None

    def result(self) -> CheckResult:
        trials = [Trial(kind, len(found), sum(found)) for kind, found in self._outcomes.items()]
        times = [1000 * seconds for seconds in self._seconds]
        usual, slowest = statistics.median(times), max(times)
        exchanges = list(itertools.chain(*self.player.transcripts.values()))
        rate = statistics.fmean(bool(one.refusal) for one in exchanges) if exchanges else None
        return CheckResult(self._entrant.name, None, trials, usual, slowest, rate, self._fault)
