"""The networks in the wheel: `champion` in its versions, and the ladder of levels below it."""

import dataclasses
import warnings
from pathlib import Path
from typing import Any

from rummy_agents.agent import Assessment, SeededAgent
from rummy_agents.networks.neural import MAX_TEMPERATURE, Neural
from rummy_agents.networks.payoff import Payoff
from rummy_agents.search.network_search import MAX_SAMPLES, NetworkSearch, samples_for
from rummy_env import InputError, Rules, Views
from rummy_env.compiled import Array
from rummy_env.inputs import integer, real

WEIGHTS = Path(__file__).with_name("weights")
# These only say how long play can go on, so the same network suits them all.
_LENGTHS = ("target", "max_turns", "max_deals", "take_back")


@dataclasses.dataclass(frozen=True)
class Networks:
    """The files of one agent. A table gets the most particular one that fits it."""

    general: str
    jokers_or_partners: str | None = None
    specialists: dict[str, str] = dataclasses.field(default_factory=dict)  # by their rules

    @property
    def stems(self) -> list[str]:
        stems = (*self.specialists.values(), self.general, self.jokers_or_partners)
        return [stem for stem in stems if stem]

    def stem_for(self, rules: Rules) -> str:
        for table, stem in self.specialists.items():
            if _play_alike(rules, Rules.load(table)):
                return stem
        if self.jokers_or_partners and (rules.jokers or rules.partners):
            return self.jokers_or_partners
        return self.general


VERSIONS = {
    1: Networks("champion-table", specialists={"classic": "champion"}),
    2: Networks(
        "champion-2-table",
        jokers_or_partners="champion-2-pagat",
        specialists={
            "classic": "champion-2",
            "pagat": "champion-2-pagat-duel",
            "pagat:players=4,partners=true": "champion-2-pagat-partners",
        },
    ),
}
LEVELS = {f"level{step}": Networks(f"level{step}") for step in range(1, 5)}
LEVELS["level5"] = VERSIONS[2]


class Shipped(SeededAgent):
    """An agent of several networks, between which the rules choose."""

    def __init__(
        self, name: str, networks: Networks, seed: int | None, temperature: float, search: Any
    ) -> None:
        super().__init__(seed)
        self.name, self._networks = name, networks
        self.files = [WEIGHTS / f"{stem}.onnx" for stem in networks.stems]
        self._temperature = real("temperature", temperature, 0, MAX_TEMPERATURE)
        self._samples = samples_for(search)
        self._loaded: dict[str, Neural] = {}
        self._chosen: dict[Rules, Neural] = {}

    def network_for(self, rules: Rules) -> Neural:
        if rules not in self._chosen:
            stem = self._stem_for(rules)
            if stem not in self._loaded:
                self._loaded[stem] = self._load(WEIGHTS / f"{stem}.onnx")
            network = self._loaded[stem]
            if strange := self._strange_in(rules, network):
                warnings.warn(
                    f"{self.name} was trained under other rules, and may play poorly with "
                    f"{strange}: rummy train --start-from {self.name} can adapt it",
                    stacklevel=2,
                )
            network.accept_rules(rules)
            self._chosen[rules] = network
        return self._chosen[rules]

    def _stem_for(self, rules: Rules) -> str:
        return self._networks.stem_for(rules)

    def _load(self, file: Path) -> Neural:
        return Neural(file.read_bytes(), self.name, temperature=self._temperature)

    def _strange_in(self, rules: Rules, network: Neural) -> str:
        """The options that lie outside the range of all that the network was trained under."""
        trained = [vars(one) for one in network.card.rules]
        return ", ".join(
            f"{name}={str(value).lower()}"
            for name, value in vars(rules).items()
            if name not in _LENGTHS
            and not min(one[name] for one in trained) <= value <= max(one[name] for one in trained)
        )

    def check_rules(self, rules: Rules) -> None:
        self.network_for(rules)

    def assess(self, views: Views) -> Assessment:
        views = Views.of(views)
        return self.network_for(views.rules).assess(views)

    def _act(self, views: Views, keys: Array) -> Array:
        network = self.network_for(views.rules)
        return (NetworkSearch(network, self._samples) if self._samples else network)._act(
            views, keys
        )


class _FirstChampion(Shipped):
    """It knows `classic` and `family`, and its files do not state their payoff."""

    def network_for(self, rules: Rules) -> Neural:
        if rules.jokers:
            raise InputError("the first champion has no network for jokers: drop version=1")
        return super().network_for(rules)

    def _load(self, file: Path) -> Neural:
        network = super()._load(file)
        network.card = dataclasses.replace(network.card, payoff=Payoff(win_weight=2))
        return network

    def _stem_for(self, rules: Rules) -> str:
        is_like_classic = rules.players == 2 and rules.free_top_card and not rules.boathouse
        return super()._stem_for(Rules() if is_like_classic else rules)

    def _strange_in(self, rules: Rules, network: Neural) -> str:
        known = (Rules.preset(name, players=rules.players) for name in ("classic", "family"))
        return "" if any(_play_alike(rules, one) for one in known) else str(rules)


def _play_alike(rules: Rules, other: Rules) -> bool:
    return all(
        value == vars(other)[name] or name in _LENGTHS for name, value in vars(rules).items()
    )


def champion(
    seed: int | None = 0,
    temperature: float = 0.0,
    redeals: int = 0,
    search: bool | int = False,
    version: int = max(VERSIONS),
) -> Shipped:
    """`redeals` is an older name for `search`."""
    version = integer("version", version, 1, max(VERSIONS))
    search = integer("redeals", redeals, 0, MAX_SAMPLES) or search
    kind = _FirstChampion if version == 1 else Shipped
    return kind("champion", VERSIONS[version], seed, temperature, search)


def level(
    name: str, seed: int | None = 0, temperature: float = 0.0, search: bool | int = False
) -> Shipped:
    return Shipped(name, LEVELS[name], seed, temperature, search)


def network_of(agent: Any, rules: Rules) -> Neural | None:
    """The network behind an agent under these rules, if it has one."""
    agent = getattr(agent, "bot", agent)
    if isinstance(agent, Shipped):
        return agent.network_for(rules)
    agent = agent.network if isinstance(agent, NetworkSearch) else agent
    return agent if isinstance(agent, Neural) else None
