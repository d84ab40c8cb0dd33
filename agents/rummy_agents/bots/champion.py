"""The networks in the wheel: `champion`, and the ladder of levels that leads up to it."""

import warnings
from pathlib import Path
from typing import Any

from rummy_agents.networks import UnfamiliarRulesWarning
from rummy_agents.networks.neural import NetworkAgent, Neural
from rummy_agents.search.network_search import NetworkSearch, samples_for
from rummy_env import Rules, Views
from rummy_env.compiled import Array
from rummy_env.formats import agent_files
from rummy_env.inputs import real

WEIGHTS = Path(__file__).parents[1] / "weights"
# These only say how long play can go on, so the same network suits them all.
_LENGTH_OPTIONS = ("target", "max_turns", "max_deals")
_GENERALIST = "champion-any"
_SPECIALISTS = {
    "classic": "champion-classic",
    "pagat": "champion-pagat-and-partners",
    "pagat:players=4,partners=true": "champion-pagat-and-partners",
    "classic:players=4,partners=true": "champion-pagat-and-partners",
}


class Level(NetworkAgent):
    """Plays the network of its own name. A subclass has several, and the rules choose one."""

    stems: tuple[str, ...] = ()  # of a subclass's files

    def __init__(
        self, name: str, seed: int | None = 0, temperature: float = 0.0, search: bool | int = False
    ) -> None:
        super().__init__(seed)
        self.name = name
        self.files = [WEIGHTS / f"{stem}.onnx" for stem in self.stems or [name]]
        self._temperature = real("temperature", temperature, 0, agent_files.MAX_TEMPERATURE)
        self._samples = samples_for(search)
        self._loaded: dict[str, Neural] = {}
        self._chosen: dict[Rules, Neural] = {}

    def network_for(self, rules: Rules) -> Neural:
        if rules not in self._chosen:
            stem = self._stem_for(rules)
            if stem not in self._loaded:
                model = (WEIGHTS / f"{stem}.onnx").read_bytes()
                self._loaded[stem] = Neural(model, self.name, temperature=self._temperature)
            network = self._loaded[stem]
            if unfamiliar := _unfamiliar_in(rules, network):
                warnings.warn(
                    f"{self.name} was trained under other rules, and may play poorly with "
                    f"{unfamiliar}: rummy train --start-from {self.name} can adapt it",
                    UnfamiliarRulesWarning,
                    stacklevel=2,
                )
            network.accepted_rules.add(rules)
            self._chosen[rules] = network
        return self._chosen[rules]

    def sole_network_for(self, rules: Rules) -> Neural | None:
        return None if self._samples or self.runs_own_code else self.network_for(rules)

    def _stem_for(self, rules: Rules) -> str:
        return self.name

    def action_probabilities(self, views: Views) -> Array | None:
        if self._samples:
            return None
        return self.network_for(views.rules).action_probabilities(views)

    def _act(self, views: Views, keys: Array) -> Array:
        network = self.network_for(views.rules)
        player = NetworkSearch(network, self._samples) if self._samples else network
        return player._act(views, keys)


class Champion(Level):
    stems = (_GENERALIST, *dict.fromkeys(_SPECIALISTS.values()))

    def _stem_for(self, rules: Rules) -> str:
        nearest = rules.changed(take_back=False)  # no network has trained with it
        for table, stem in _SPECIALISTS.items():
            if _options_of_play(nearest) == _options_of_play(Rules.load(table)):
                return stem
        return _GENERALIST


LEVELS = {"level1": Level, "level2": Level, "level3": Level, "level4": Level, "level5": Champion}


def _options_of_play(rules: Rules) -> dict[str, Any]:
    return {name: value for name, value in vars(rules).items() if name not in _LENGTH_OPTIONS}


def _unfamiliar_in(rules: Rules, network: Neural) -> str:
    """The options that lie outside the range of all that the network was trained under."""
    unfamiliar = []
    for name, value in _options_of_play(rules).items():
        trained = [getattr(one, name) for one in network.card.rules]
        if not min(trained) <= value <= max(trained):
            unfamiliar.append(f"{name}={str(value).lower()}")
    return ", ".join(unfamiliar)
