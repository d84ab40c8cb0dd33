"""A network as an agent. It runs on ONNX Runtime, so playing needs no torch."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from rummy_agents.agent import Assessment, SeededAgent
from rummy_agents.networks.model_card import METADATA_KEY, ModelCard, open_session
from rummy_env import Game, InputError, Rules, Views
from rummy_env.agent import check_to_move
from rummy_env.compiled import Array, kernel, pick, split
from rummy_env.errors import printable
from rummy_env.inputs import real

_INPUT_TYPES = {
    "tensor(int8)": np.int8,
    "tensor(float)": np.float32,
    "tensor(bool)": np.bool_,
    "tensor(int64)": np.int64,
}
MAX_TEMPERATURE = 100
_AT_ONCE = 256  # positions; the layers of more no longer fit a processor's cache


class Neural(SeededAgent):
    """Plays the legal action that the model scores highest; with a `temperature`, it samples."""

    def __init__(
        self, model: bytes, name: str = "network", seed: int | None = 0, temperature: float = 0.0
    ) -> None:
        super().__init__(seed)
        self.name = name
        self.model = model
        self.temperature = real("temperature", temperature, 0, MAX_TEMPERATURE)
        self._session = open_session(model)
        metadata = self._session.get_modelmeta().custom_metadata_map
        self.card = ModelCard.from_json(metadata.get(METADATA_KEY))
        self._checked_rules = set(self.card.rules)
        # A network that has learnt with `take_back` plays as well without: it only cannot stall.
        self._checked_rules |= {replace(rules, take_back=False) for rules in self.card.rules}
        self._inputs = [
            (one.name, _INPUT_TYPES.get(one.type)) for one in self._session.get_inputs()
        ]
        self._encoding = self.card.encoding
        self._try_out()

    def _try_out(self) -> None:
        """Fail now, not in the middle of a match, if the model has the wrong shape."""
        game = Game(self.card.rules[0], seed=0)
        needs = (
            f"an agent's model takes [batch, {self._encoding.size}] observations as int8 or "
            f"float32, for any batch size, and gives [batch, {self._encoding.actions}] finite "
            "scores"
        )
        for size in (1, 3):
            try:
                self.has_value = self._evaluate(Views.of([game.view(0)] * size))[2] is not None
            except Exception as error:  # ONNX Runtime's errors share no narrower base class
                raise InputError(f"{needs} ({printable(error)[:160]})") from None

    def check_rules(self, rules: Rules) -> None:
        if rules in self._checked_rules:
            return
        trained = self.card.rules[0]
        if rules.players != trained.players and not self.card.any_players:
            raise InputError(
                f"{printable(self.name)} was made for {trained.players} players and cannot play "
                f"with {rules.players}: train one under these rules"
            )
        if rules.num_actions > self._encoding.actions:
            raise InputError(
                f"{printable(self.name)} has no moves for jokers: train one under these rules"
            )
        self.accept_rules(rules)
        warnings.warn(
            f"{printable(self.name)} was trained under other rules ({trained}), so it may play "
            f"poorly under these ({rules})",
            stacklevel=2,
        )

    def accept_rules(self, rules: Rules) -> None:
        """Play under these rules without a warning."""
        self._checked_rules.add(rules)

    def _run(self, observations: Array, masks: Array) -> list[Array]:
        given = zip(self._inputs, self._encoding.fit(observations, masks), strict=False)
        inputs = {name: np.ascontiguousarray(array, kind) for (name, kind), array in given}
        parts = [
            self._session.run(None, {n: a[first : first + _AT_ONCE] for n, a in inputs.items()})
            for first in range(0, len(masks), _AT_ONCE)
        ]
        return (
            parts[0]
            if len(parts) == 1
            else [np.concatenate(list(map(np.atleast_1d, one))) for one in zip(*parts, strict=True)]
        )

    def _evaluate(self, views: Views) -> tuple[Array, Array, Array | None]:
        """The scores, checked, with the masks and any value estimates."""
        observations, masks = views.encode(self.card.observation, self._encoding.extended)
        scores, *others = self._run(observations, masks)
        if scores.shape != (shape := (len(views), self._encoding.actions)):
            raise InputError(
                f"{printable(self.name)} gave scores of shape {scores.shape}, not {shape}"
            )
        scores = np.ascontiguousarray(scores[:, : masks.shape[1]], np.float32)
        if not np.isfinite(scores[masks.view(bool)]).all():
            raise InputError(
                f"{printable(self.name)} gave a legal move a score that is NaN or infinite"
            )
        values = others[0].reshape(-1) if others and others[0].size == len(views) else None
        return scores, masks, values

    def assess(self, views: Views) -> Assessment:
        """The probability of each action, and the value estimates if the model makes them."""
        check_to_move(views := Views.of(views))
        if not len(views):
            return Assessment(views.action_masks().astype(np.float32), np.zeros(0, np.float32))
        self.check_rules(views.rules)
        scores, masks, values = self._evaluate(views)
        scores = np.where(masks, scores, -np.inf)
        weights = np.exp(scores - scores.max(axis=1, keepdims=True))
        return Assessment(weights / weights.sum(axis=1, keepdims=True), values)

    def judge(self, views: Views) -> tuple[Array, Array]:
        """The best actions and the values, for a search. It needs `has_value`."""
        places: Any = slice(None)
        if self.card.observation != "history":  # re-deals often look alike to the mover
            as_bytes = views.records.view(f"V{views.records.itemsize}")
            _, firsts, places = np.unique(as_bytes, return_index=True, return_inverse=True)
            views = views[firsts]
        scores, masks, values = self._evaluate(views)
        assert values is not None
        actions = np.empty(len(views), np.int64)
        _sample(scores, masks, 0.0, np.empty(len(views), np.uint64), actions)
        return actions[places], values[places]

    def _act(self, views: Views, keys: Array) -> Array:
        self.check_rules(views.rules)
        scores, masks, _ = self._evaluate(views)
        actions = np.empty(len(views), np.int64)
        _sample(scores, masks, self.temperature, keys, actions)
        return actions

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_session": None}  # sessions do not pickle

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _session=open_session(state["model"]))


@kernel
def _sample(scores: Array, masks: Array, temperature: float, keys: Array, actions: Array) -> None:
    """The best legal action after adding Gumbel noise, which samples from the softmax."""
    for row in range(len(scores)):
        best, most = -1, 0.0
        for action in range(masks.shape[1]):
            if masks[row, action]:
                score = float(scores[row, action])
                if temperature:
                    uniform = (pick(split(keys[row], action), 1 << 30) + 0.5) / (1 << 30)
                    score -= temperature * np.log(-np.log(uniform))
                if best < 0 or score > most:
                    best, most = action, score
        actions[row] = best
