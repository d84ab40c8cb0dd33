"""`champion`: the shipped networks, and which of them suits the rules."""

import warnings
from pathlib import Path

from rummy_agents.agent import Assessment, SeededAgent
from rummy_agents.networks.neural import Neural
from rummy_agents.search.lookahead import look_ahead
from rummy_env import InputError, Rules, Views
from rummy_env.compiled import Array
from rummy_env.inputs.validate import integer

WEIGHTS = Path(__file__).with_name("weights")
_TRAINED_UNDER = ("classic", "family")
_LENGTHS = ("target", "max_turns", "max_deals")  # these do not change how a deal is best played


class Champion(SeededAgent):
    """One network for two-player `classic`, and one for larger tables and `family`.

    With `redeals`, it tries its two best moves in that many re-deals of the unseen cards.
    """

    name = "champion"

    def __init__(self, seed: int | None = 0, temperature: float = 0.0, redeals: int = 0) -> None:
        super().__init__(seed)
        self.redeals = integer("redeals", redeals, 0, 10_000)
        self._networks = {
            path.stem: Neural(path.read_bytes(), self.name, seed, temperature)
            for path in WEIGHTS.glob("*.onnx")
        }
        self._chosen: dict[Rules, Neural] = {}

    def network_for(self, rules: Rules) -> Neural:
        if rules.jokers:
            raise InputError(
                "champion has no network for jokers: use expert or search, or train one with "
                "rummy train pagat"
            )
        if rules not in self._chosen:
            is_classic_duel = rules.players == 2 and rules.free_top_card and not rules.boathouse
            which = "champion" if is_classic_duel else "champion-table"
            lengths = {name: getattr(rules, name) for name in _LENGTHS}
            if all(
                rules != Rules.preset(p, players=rules.players, **lengths) for p in _TRAINED_UNDER
            ):
                warnings.warn(
                    f"champion was trained under other rules: neither of its networks fits "
                    f"({rules}). The nearer plays; rummy train --start-from champion can adapt it",
                    stacklevel=2,
                )
            self._chosen[rules] = self._networks[which]
            self._chosen[rules].accept_rules(rules)
        return self._chosen[rules]

    def check_rules(self, rules: Rules) -> None:
        self.network_for(rules)

    def assess(self, views: Views) -> Assessment:
        views = Views.of(views)
        return self.network_for(views.rules).assess(views)

    def _act(self, views: Views, keys: Array) -> Array:
        network = self.network_for(views.rules)
        if self.redeals:
            return look_ahead(network, views, keys, self.redeals)
        return network._act(views, keys)
