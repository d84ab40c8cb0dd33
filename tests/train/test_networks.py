"""The built-in networks, and the agent files that are made of them."""

import numpy as np
import pytest
import torch

import rummy_agents
from paths import DATA
from playing import played, walk
from rummy_agents.bots.champion import WEIGHTS
from rummy_agents.networks import network_of
from rummy_env import Game, Rules, Views
from rummy_train import SelfPlayGames, TrainConfig, train
from rummy_train.config import NetworkSettings
from rummy_train.networks.architectures import build_network
from rummy_train.networks.export import export_to, load_weights, module_of


@pytest.fixture(scope="module")
def parent(tmp_path_factory):
    network = {"kind": "neighbours", "width": 48, "layers": 3}
    config, file = TrainConfig(network=network), tmp_path_factory.mktemp("parent") / "parent.onnx"
    torch.manual_seed(0)
    built = build_network(config.network, config.model_card.encoding)
    for weights in built.parameters():  # or every move would score about 0
        torch.nn.init.normal_(weights, std=0.1)
    export_to(file, built, config.model_card)
    return rummy_agents.load(file)


@pytest.mark.parametrize(
    ("kind", "rules"), [("tempo", "classic"), ("endgame", "classic"), ("neighbours", "pagat")]
)
def test_a_grown_network_begins_by_playing_as_its_parent(parent, kind, rules):
    config = TrainConfig(rules=rules, network={"kind": kind, "width": 48, "layers": 3})
    network = build_network(config.network, encoding := config.model_card.encoding)
    assert load_weights(network, config.model_card, parent)
    views = Views.of(
        [game.view(game.to_move) for game in walk(Rules(players=4, hand_size=11), 0, moves=60)]
    )
    assert views.stock_size.min() <= 6
    observations, _ = encoding.fit(*views.encode("meld_aware", encoding.extended))
    scores, values = network(torch.tensor(observations))
    expected = parent.run(*parent.card.encoding.fit(*views.encode("meld_aware")))
    # An ending also scores the unseen cards, which no legal move uses.
    shared = views.action_masks() != 0 if kind == "endgame" else ...
    np.testing.assert_allclose(scores[:, :416].detach()[shared], expected[0][shared], atol=1e-3)
    np.testing.assert_allclose(values.detach(), expected[1], atol=1e-3)


@pytest.mark.parametrize(
    "network", [{"kind": "tempo"}, {"kind": "cards", "width": 48, "layers": 3}]
)
def test_other_shapes_do_not_inherit(parent, network):
    config = TrainConfig(network=network)
    built = build_network(config.network, config.model_card.encoding)
    assert not load_weights(built, config.model_card, parent)


@pytest.mark.parametrize("kind", ["cards", "neighbours", "tempo"])
def test_an_untrained_network_prefers_no_move(kind):
    config = TrainConfig(network={"kind": kind})
    network = build_network(config.network, config.model_card.encoding)
    for turns in (0, 62, 63, 150, 151):
        game = Game.from_position({"hands": ["2C 7D KS", 5], "pile": "9H", "turns": turns})
        scores, _ = network(torch.tensor(game.view(0).observation("meld_aware"))[None])
        assert scores.abs().max() < 1


@pytest.mark.parametrize(("rules", "joker"), [("classic", ""), ("pagat", " JK")])
@pytest.mark.parametrize("kind", ["cards", "neighbours", "tempo"])
def test_the_card_networks_treat_suits_alike(kind, rules, joker):
    torch.manual_seed(0)
    network, outputs = (
        build_network(NetworkSettings(kind=kind), TrainConfig(rules=rules).model_card.encoding),
        [],
    )
    for suits in ("CDHS", "SHCD", "DCHS"):
        hands = ["7{0} 7{1} 9{2} T{2}".format(*suits) + joker, "K{3} A{3} 9{0}".format(*suits)]
        position = {"hands": hands, "known": ["", hands[1]], "pile": f"7{suits[3]} 8{suits[2]}"}
        view = Game.from_position(position, rules).view(0)
        scores, value = network(torch.tensor(view.observation("meld_aware"))[None])
        outputs.append(torch.cat([scores[0].sort().values, value[0]]))
    torch.testing.assert_close(outputs[1:], [outputs[0]] * 2)


@pytest.mark.parametrize("precision", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize(
    "path", [*sorted(WEIGHTS.glob("*.onnx")), DATA / "cards-v1.onnx"], ids=lambda p: p.stem
)
def test_stored_agent_files_compute_what_today_s_networks_do(path, precision):
    agent = rummy_agents.load(path)
    rules = agent.card.rules[-1]
    network = build_network(NetworkSettings(**agent.card.network), agent.card.encoding)
    assert load_weights(network, agent.card, agent)
    games = [played(rules, seed, moves=seed * 3) for seed in range(20)]
    observations, masks = Views.of([g.view(g.to_move) for g in games]).encode("meld_aware")
    with torch.no_grad(), torch.autocast("cpu", enabled=precision == torch.bfloat16):
        outputs = network(torch.tensor(observations))
    for ours, theirs in zip(
        outputs, agent.run(*agent.card.encoding.fit(observations, masks)), strict=True
    ):
        tolerance = 8 * torch.finfo(precision).eps * np.abs(theirs).max() + 1e-4
        np.testing.assert_allclose(ours.float(), theirs, atol=tolerance)


def test_the_compiled_loops_give_torch_s_outputs_and_gradients(monkeypatch):
    config = TrainConfig()
    network = build_network(config.network, config.model_card.encoding)
    observations = torch.as_tensor(SelfPlayGames(size=5, any_players=True).reset())
    found = []
    for is_traced in (False, True):
        monkeypatch.setattr(torch.compiler, "is_compiling", lambda is_traced=is_traced: is_traced)
        outputs = torch.cat(network(observations), 1)
        found.append((outputs, torch.autograd.grad(outputs.square().sum(), network.parameters())))
    torch.testing.assert_close(*found)


@pytest.mark.filterwarnings("ignore:no snapshot beat")
@pytest.mark.parametrize(("look_ahead", "learns_early"), [(0, True), (1, False)])
def test_a_trained_network_s_early_play_is_kept_while_it_looks_ahead(
    tiny, look_ahead, learns_early
):
    network = {"kind": "endgame", "width": 48, "layers": 3}
    settings = {"network": network, "steps": 256, "env": {"observation": "meld_aware"}}
    settings["rules"] = "classic:players=4,hand_size=11,max_turns=8,max_deals=2"
    parent = WEIGHTS / "champion-classic.onnx"
    train(
        tiny, "run", quiet=True, start_from=str(parent), ppo={"look_ahead": look_ahead}, **settings
    )
    before = module_of(network_of(rummy_agents.load(parent), Rules())).card_scores.weight
    after = torch.load("run/checkpoints/state.pt")["network"]
    assert before.equal(after["early.card_scores.weight"]) != learns_early
    assert not before.equal(after["ending.card_scores.weight"])
