"""A network as an agent. It runs on ONNX Runtime, so playing needs no torch."""

import functools
import os
import tempfile
import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from rummy_agents.agent import SeededAgent
from rummy_agents.networks.model_card import ModelCard, Payoff
from rummy_env import Game, InputError, Rules, Views
from rummy_env.agent import Assessment, check_to_move
from rummy_env.compiled import Array
from rummy_env.errors import printable
from rummy_env.formats import agent_files
from rummy_env.inputs import real
from rummy_env.sim import sample_actions

_INPUT_TYPES = {
    "tensor(int8)": np.int8,
    "tensor(float)": np.float32,
    "tensor(bool)": np.bool_,
    "tensor(int64)": np.int64,
}
_AT_ONCE = 256  # positions; the layers of more no longer fit a processor's cache
_MAX_SHARED_BYTES = 2 << 20  # a shared session outlives its agents, so it must be small


class UnfamiliarRulesWarning(UserWarning):
    """A network is to play under rules that it was not trained for, so it may play poorly."""


class NetworkAgent(SeededAgent):
    """An agent that has a network for any rules under which it plays."""

    has_value = True

    def network_for(self, rules: Rules) -> "Neural":
        """The network that it plays with."""
        raise NotImplementedError

    def sole_network_for(self, rules: Rules) -> "Neural | None":
        """Its network, if nothing but that network's scores decides its moves."""
        return None

    def check_rules(self, rules: Rules) -> None:
        self.network_for(rules).check_rules(rules)

    def assess(self, views: Views) -> Assessment:
        views = Views.of(views)
        return self.network_for(views.rules).assess(views)


def network_of(agent: Any, rules: Rules) -> "Neural | None":
    """The network that a loaded agent plays with under these rules, or None if it has none."""
    agent = getattr(agent, "bot", agent)
    return agent.network_for(rules) if isinstance(agent, NetworkAgent) else None


def points_payoff(agent: Any, rules: Rules) -> Payoff | None:
    """What an agent's value estimates, if it has a value that can be converted to points."""
    network = network_of(agent, rules)
    payoff = network.card.payoff if network and network.has_value else None
    return payoff if payoff and payoff.is_in_points else None


class Neural(NetworkAgent):
    """The agent of an agent file. It plays by its model's scores for the legal actions.

    Args:
        seed: Decides its moves when it samples.
        temperature: At 0 it plays the action with the highest score. Above 0, it samples from the
            softmax of the scores divided by this. By default the file decides.

    Attributes:
        card (ModelCard): What the file says of itself.
        has_value (bool): Whether the model also gives a value estimate.
    """

    def __init__(
        self,
        model: bytes,
        name: str = "network",
        seed: int | None = 0,
        temperature: float | None = None,
    ) -> None:
        super().__init__(seed)
        self.name, self.model = name, model
        self._session = _session_for(model)
        metadata = self._session.get_modelmeta().custom_metadata_map
        if agent_files.METADATA_KEY not in metadata:
            raise InputError(
                "this ONNX model is not an agent file: label it with rummy_agents.write_agent_file"
            )
        self.card = ModelCard.from_json(metadata[agent_files.METADATA_KEY])
        if temperature is None:
            temperature = self.card.temperature
        self.temperature = real("temperature", temperature, 0, agent_files.MAX_TEMPERATURE)
        self._encoding = self.card.encoding
        self._inputs = {one.name: _INPUT_TYPES.get(one.type) for one in self._session.get_inputs()}
        self.accepted_rules = set(self.card.rules)  # under these it plays without a warning
        # A network that has learnt with `take_back` plays as well without: it only cannot stall.
        self.accepted_rules |= {replace(rules, take_back=False) for rules in self.card.rules}
        self._try_out()

    def _try_out(self) -> None:
        """Fail now, not in the middle of a match, if the model has the wrong shape."""
        view = Game(self.card.rules[0], seed=0).view(0)
        try:
            for size in (1, 3):
                _, _, values = self._evaluate(Views.of([view] * size))
        except Exception as error:  # ONNX Runtime's errors share no narrower base class
            raise InputError(
                f"an agent's model takes [batch, {self._encoding.size}] observations as int8 or "
                f"float32, for any batch size, and gives [batch, {self._encoding.actions}] finite "
                f"scores ({printable(error)[:160]})"
            ) from None
        self.has_value = values is not None

    def network_for(self, rules: Rules) -> "Neural":
        return self

    def sole_network_for(self, rules: Rules) -> "Neural | None":
        return None if self.runs_own_code else self

    def check_rules(self, rules: Rules) -> None:
        if rules in self.accepted_rules:
            return
        name, trained = printable(self.name), self.card.rules[0]
        if rules.players != trained.players and not self.card.any_players:
            raise InputError(
                f"{name} was made for {trained.players} players and cannot play "
                f"with {rules.players}: train one under these rules"
            )
        if rules.num_actions > self._encoding.actions:
            raise InputError(f"{name} has no moves for jokers: train one under these rules")
        self.accepted_rules.add(rules)
        warnings.warn(
            f"{name} was trained under other rules ({trained}), so it may play poorly under "
            f"these ({rules})",
            UnfamiliarRulesWarning,
            stacklevel=2,
        )

    def run(self, *inputs: Array) -> list[Array]:
        """From observations and any masks, to the model's scores and any values, unchecked."""
        given = zip(self._inputs.items(), inputs, strict=False)
        arrays = {name: np.ascontiguousarray(array, kind) for (name, kind), array in given}
        parts = []
        for first in range(0, len(inputs[0]), _AT_ONCE):
            batch = {name: array[first : first + _AT_ONCE] for name, array in arrays.items()}
            parts.append(self._session.run(None, batch))
        if len(parts) == 1:
            return parts[0]
        return [np.concatenate(np.atleast_1d(*output)) for output in zip(*parts, strict=True)]

    def _evaluate(self, views: Views) -> tuple[Array, Array, Array | None]:
        """The scores, checked, with the masks and any value estimates."""
        observations, masks = views.encode(self.card.observation, self._encoding.extended)
        scores, *others = self.run(*self._encoding.fit(observations, masks))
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
        return Assessment(_softmax(scores, masks, 1.0), values)

    def action_probabilities(self, views: Views) -> Array:
        """The chance of each action at the agent's `temperature`, which `assess` ignores."""
        self.check_rules(views.rules)
        scores, masks, _ = self._evaluate(views)
        return _softmax(scores, masks, self.temperature)

    def judge(self, views: Views) -> tuple[Array, Array]:
        """For `search.evaluate_moves`, each view's best action and value. It needs `has_value`."""
        places: Any = slice(None)
        if self.card.observation != "history":  # re-deals often look alike to the mover
            as_bytes = views.records.view(f"V{views.records.itemsize}")
            _, firsts, places = np.unique(as_bytes, return_index=True, return_inverse=True)
            views = views[firsts]
        actions, values = self._decide(views, 0.0, np.empty(len(views), np.uint64))
        return actions[places], values[places]

    def _act(self, views: Views, keys: Array) -> Array:
        self.check_rules(views.rules)
        return self._decide(views, self.temperature, keys)[0]

    def _decide(self, views: Views, temperature: float, keys: Array) -> tuple[Array, Any]:
        scores, masks, values = self._evaluate(views)
        actions = np.empty(len(views), np.int64)
        sample_actions(scores, masks, temperature, keys, actions)
        return actions, values

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_session": None}  # sessions do not pickle

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _session=_session_for(state["model"]))


def _session_for(model: bytes) -> Any:
    """Opening takes as long as thousands of moves, and each job of the arena loads its agents."""
    return _shared_session(model) if len(model) <= _MAX_SHARED_BYTES else _open_session(model)


def _softmax(scores: Array, masks: Array, temperature: float) -> Array:
    scores = np.where(masks, scores, -np.inf)
    if not temperature:
        return np.eye(scores.shape[1], dtype=np.float32)[scores.argmax(axis=1)]
    weights = np.exp((scores - scores.max(axis=1, keepdims=True)) / temperature)
    return weights / weights.sum(axis=1, keepdims=True)


def _open_session(model: bytes) -> Any:
    """An ONNX Runtime session on one thread, which reads no other file and reports to nobody."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    with tempfile.TemporaryDirectory() as empty:
        options.add_session_config_entry(
            "session.model_external_initializers_file_folder_path", empty
        )
        try:
            return onnxruntime.InferenceSession(
                model, options, providers=["CPUExecutionProvider"], enable_fallback=False
            )
        except Exception as error:  # its errors share no narrower base class
            raise InputError(
                "not a whole ONNX model in one file: copy or export it again "
                f"({printable(error)[:160]})"
            ) from None


_shared_session = functools.lru_cache(maxsize=4)(_open_session)  # about 20 MB each
