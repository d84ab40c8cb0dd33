"""Which cards each table of a tournament gets. No entrant's code may ever meet a deal twice."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rummy_agents.arena.play.entrants import Entrant
from rummy_agents.arena.play.jobs import Job
from rummy_agents.arena.play.store import Store
from rummy_agents.arena.settings import TournamentSettings
from rummy_agents.arena.statistics.results import SECRET
from rummy_agents.loading.hashes import digest
from rummy_env.formats.results import deals_key
from rummy_env.inputs import checked_seed


@dataclass(frozen=True)
class Dealer:
    store: Store
    settings: TournamentSettings
    began_with_code: bool  # if not, only the tables of latecomers with code need guarding

    def table(self, entrants: Iterable[Entrant], blocks: range) -> Job:
        """A table is the same one in whatever order its entrants were listed."""
        lineup = tuple(sorted(entrants, key=self._identity))
        seed, separates = self._table_seed(lineup), self._separates_deals(lineup)
        return Job(lineup, self.settings.rules, seed, blocks, self.settings.limits, separates)

    def _separates_deals(self, lineup: Sequence[Entrant]) -> bool:
        """Whether each match gets cards of its own, where a block would otherwise share them."""
        has_code = self.began_with_code or any(entrant.runs_own_code for entrant in lineup)
        return has_code and not self._shares_deals

    def is_secret(self, lineup: Sequence[Entrant]) -> bool:
        seed = self.settings.seed
        return self._separates_deals(lineup) if seed is None else seed == SECRET

    def _table_seed(self, lineup: Sequence[Entrant]) -> int:
        if self._shares_deals:
            return self.base_seed
        limits, is_secret = self.settings.limits, self.is_secret(lineup)
        seed = self._secret if is_secret else self.base_seed
        parts: list[object] = [seed, self._separates_deals(lineup), *map(self._identity, lineup)]
        if is_secret and any(entrant.has_own_process for entrant in lineup):
            # Under other limits the table is played again, and must not meet the same deals.
            parts += [limits.seconds_per_move, limits.seconds_per_match, limits.memory]
        return int(digest([repr(parts).encode()]), 16) >> 17  # 63 bits

    def _identity(self, entrant: Entrant) -> str:
        """What an entrant's seats and cards follow from.

        A bot's fingerprint covers its path, but a chosen seed should give the same games anywhere.
        """
        goes_by_name = entrant.runs_own_code and isinstance(self.settings.seed, int)
        return entrant.name if goes_by_name and not self._shares_deals else entrant.fingerprint

    @functools.cached_property
    def base_seed(self) -> int:
        """Of the tournament as a whole."""
        if isinstance(seed := self.settings.seed, int):
            return seed
        return self._secret if seed == SECRET or self.began_with_code else 0

    @functools.cached_property
    def _secret(self) -> int:
        """Drawn when it is first asked for, and the same from then on."""
        with self.store.locked():
            if self.store.note("secret seed") is None:
                self.store.set_note("secret seed", checked_seed(None))
            return self.store.note("secret seed")

    @functools.cached_property
    def _shares_deals(self) -> bool:
        """Whether it is a tournament from before tables had deals of their own."""
        if self.settings.seed is None:
            return False
        return deals_key(self.settings.rules, self.base_seed) in self.store.shared_deals()
