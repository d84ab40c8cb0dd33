"""From a user's own MaskablePPO or SelfPlayPPO `.zip` to an agent file. This unpickles the file."""

import warnings
import zipfile
from pathlib import Path
from typing import Any

from sb3_contrib import MaskablePPO
from torch import Tensor, nn

from rummy_agents.networks import ModelCard
from rummy_env import MAX_PLAYERS, OBSERVATIONS, InputError, Rules, RulesLike
from rummy_env.errors import printable
from rummy_env.inputs import PathLike, error_context
from rummy_env.sim import Encoding
from rummy_train.interop.normalisation import (
    Normalised,
    check_needs_no_statistics,
    load_statistics,
)
from rummy_train.learn.policy import NetworkPolicy
from rummy_train.networks.export import export_to


class _ScoresAndValue(nn.Module):
    def __init__(self, policy: Any) -> None:
        super().__init__()
        self.policy = policy

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        policy, inputs = self.policy, observations.float()
        actor = policy.mlp_extractor.forward_actor(policy.pi_features_extractor(inputs))
        critic = policy.mlp_extractor.forward_critic(policy.vf_features_extractor(inputs))
        return policy.action_net(actor), policy.value_net(critic)


def convert(
    model: PathLike,
    out: PathLike | None = None,
    rules: RulesLike = "classic",
    vec_normalize: PathLike | None = None,
) -> Path:
    """Make an agent file of a MaskablePPO or `SelfPlayPPO` model's `.zip`, and return its path.

    Opening the model unpickles it, which can run any code, so it must be one that you trust.

    Args:
        out: The agent file to write; by default, the model's name with `.onnx`.
        rules: The rules that it was trained under. A `SelfPlayPPO` model knows its own.
        vec_normalize: The saved `VecNormalize` that it was trained under, if there was one.
    """
    out = Path(out or Path(model).absolute().with_suffix(".onnx"))
    if out.exists():
        raise InputError(f"{printable(out)} exists already: choose another --out")
    with error_context(model):
        saved = _load(Path(model))
        card = _own_card(saved, rules) if hasattr(saved, "model_card") else _card_for(saved, rules)
    policy = saved.policy
    network = policy.network if isinstance(policy, NetworkPolicy) else _ScoresAndValue(policy)
    if vec_normalize:
        with error_context(vec_normalize):
            network = Normalised(network, load_statistics(Path(vec_normalize), saved))
    else:
        with error_context(model):
            check_needs_no_statistics(saved)
    export_to(out, network, card, model)
    return out


def _load(model: Path) -> Any:
    with model.open("rb") as file:
        if not zipfile.is_zipfile(file):
            raise InputError("not a zip file: give one that MaskablePPO.save wrote")
    try:
        return MaskablePPO.load(model, device="cpu")
    except Exception as error:  # unpickling can raise anything
        raise InputError(f"not a MaskablePPO model: {printable(error)[:160]}") from None


def _own_card(saved: Any, rules: RulesLike) -> ModelCard:
    """SelfPlayPPO saves what it was trained under."""
    card = ModelCard.from_json(saved.model_card)
    if rules != "classic" and Rules.load(rules, card.rules[0].players) not in card.rules:
        warnings.warn(f"--rules is ignored: the model has its own ({card.rules[0]})", stacklevel=3)
    return card


def _card_for(saved: Any, rules: RulesLike) -> ModelCard:
    """The number of players and the kind of observation are read off the model's input size."""
    kinds = {
        (Encoding.of(Rules(players=players), kind, extended).size,): (players, kind)
        for extended in (True, False)
        for players in range(2, MAX_PLAYERS + 1)
        for kind in OBSERVATIONS
    }
    if (shape := saved.observation_space.shape) not in kinds:
        raise InputError(
            f"its observations have shape {shape}, which no Rummy500 environment gives"
        )
    players, kind = kinds[shape]
    card = ModelCard((Rules.load(rules, players),), kind)
    if (card.encoding.size, card.encoding.actions) != (shape[0], saved.action_space.n):
        raise InputError(f"it does not fit {card.rules[0]}: give its own rules with --rules")
    return card
