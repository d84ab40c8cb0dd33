"""What an agent file says of itself: the rules, encoding and rewards that it was made for."""

from dataclasses import asdict, dataclass
from typing import Any

from rummy_env import EPISODES, REWARDS, Rules
from rummy_env.formats import agent_files
from rummy_env.inputs import check_settings, choice, real, setting
from rummy_env.sim import Encoding

MAX_MODEL_BYTES = 256 << 20


@dataclass(frozen=True)
class Payoff:
    """What a network's value estimates: the rewards still to come in the episode.

    A search must know this to add rewards to the value. The defaults are those of `rummy train`.

    Attributes:
        episode: `deal` or `match`.
        reward: `win`, `points` or `dense`.
        win_weight: A deal also pays this much for the change in `search.match_values`.
    """

    episode: str = setting("deal", choice, choices=EPISODES)
    reward: str = setting("dense", choice, choices=REWARDS)
    win_weight: float = setting(1.0, real, low=0, high=100)

    def __post_init__(self) -> None:
        check_settings(self)

    @classmethod
    def of_training(cls, episode: str, reward: str, win_weight: float) -> "Payoff":
        """What a run with these settings teaches. With a `win_weight`, each deal is an episode."""
        return cls("deal" if win_weight else episode, reward, win_weight)

    @property
    def is_in_points(self) -> bool:
        """Whether a value of this kind can be converted to a lead in points."""
        return self.episode == "deal" and self.reward == "dense"


@dataclass(frozen=True)
class ModelCard:
    """The label of an agent file.

    Attributes:
        rules: The rules that the network was trained under.
        observation: The kind of observation that it reads.
        any_players: Whether it reads only the start of an observation, which all tables share.
        network: Its settings, from which `rummy train` can build it again, if it came from there.
        payoff: What its value estimates, if the file says.
        temperature: The temperature that it plays at, unless it is given another.
        training: How `rummy train` made it, if it came from there.
    """

    rules: tuple[Rules, ...]
    observation: str
    any_players: bool = False
    network: dict[str, Any] | None = None
    payoff: Payoff | None = None
    temperature: float = 0.0
    training: dict[str, Any] | None = None

    def __post_init__(self) -> None:
        real("temperature", self.temperature, 0, agent_files.MAX_TEMPERATURE)

    @property
    def encoding(self) -> Encoding:
        """The inputs that the model reads and the actions that it scores, for all of its rules."""
        players = 2 if self.any_players else self.rules[0].players
        extended = any(rules.extended for rules in self.rules)
        actions = max(rules.num_actions for rules in self.rules)
        return Encoding(self.observation, players, extended, actions)

    def to_json(self) -> str:
        """The card as an agent file stores it."""
        payoff = asdict(self.payoff) if self.payoff else None
        return agent_files.write_card(vars(self) | {"payoff": payoff})

    @classmethod
    def from_json(cls, text: str) -> "ModelCard":
        """Read what `to_json` gave, in this release or an earlier one."""
        fields = agent_files.read_card(text)
        payoff = fields.pop("payoff")
        return cls(**fields, payoff=Payoff(**payoff) if payoff else None)

    def embed_in(self, model: Any) -> bytes:
        """Label a model with this card, and return the bytes of the agent file.

        Args:
            model: An `onnx.ModelProto`. It loses its other notes, which hold the exporter's paths.
        """
        for part in (model, model.graph, *model.graph.node, *model.graph.value_info):
            part.ClearField("doc_string")
            part.ClearField("metadata_props")
        model.metadata_props.add(key=agent_files.METADATA_KEY, value=self.to_json())
        return model.SerializeToString()
