"""Growing a network from a smaller one, and advantages from a look-ahead."""

import numpy as np
import pytest
import torch

import rummy_agents
from playing import walk
from rummy_agents.search import plausible_moves
from rummy_env import Game, Rules, Views
from rummy_train import SelfPlayGames, SelfPlayPPO, TrainConfig
from rummy_train.networks import CardNetwork
from rummy_train.networks.architectures import build_network
from rummy_train.networks.export import load_weights


@pytest.fixture(scope="module")
def parent():
    return rummy_agents.load("champion:version=1").network_for(Rules(players=4))


@pytest.mark.parametrize(("kind", "rules"), [("tempo", "classic"), ("neighbours", "pagat")])
def test_a_grown_network_begins_by_playing_as_its_parent(parent, kind, rules):
    config = TrainConfig(rules=rules, network={"kind": kind, "width": 48, "layers": 3})
    network = build_network(config.network, encoding := config.model_card.encoding)
    assert load_weights(network, config.model_card, parent)
    views = Views.of([game.view(game.to_move) for game in walk(Rules(players=4), 0, moves=30)])
    observations, _ = encoding.fit(*views.encode("meld_aware", encoding.extended))
    scores, values = network(torch.tensor(observations))
    expected = parent.run(*parent.card.encoding.fit(*views.encode("meld_aware")))
    for ours, theirs in zip((scores[:, :416], values), expected, strict=True):
        np.testing.assert_allclose(ours.detach(), theirs, atol=1e-3)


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


def test_plausible_moves_need_a_rival():
    chances = np.array([[0.97, 0.03, 0, 0, 0], [0.1, 0.2, 0.3, 0.4, 0], [0, 0.5, 0.01, 0, 0.49]])
    found = sorted(zip(*(one.tolist() for one in plausible_moves(chances, 0.05, 3)), strict=True))
    assert found == [(1, 1), (1, 2), (1, 3), (2, 1), (2, 4)]


def test_the_look_ahead_alone_moves_the_policy_towards_its_gains():
    torch.manual_seed(0)
    games = SelfPlayGames(["classic", "family"], 32)
    settings = {"n_steps": 8, "batch_size": 256, "ent_coef": 0, "vf_coef": 0, "seed": 0}
    ppo = SelfPlayPPO(CardNetwork(), games, look_ahead=1, optimizer="adam", **settings).learn(1)
    made = ppo._decisions

    def expected_gain():
        choices, _ = ppo.policy.assess(made.observations, made.masks)
        return (
            np.take_along_axis(choices.probabilities().numpy(force=True), made.tried, 1)
            * made.gains
        ).mean()

    assert (np.take_along_axis(made.masks, made.tried, 1) | (made.gains == 0)).all()
    before = expected_gain()
    ppo.train()
    assert expected_gain() > before > 0


def test_trials_meet_the_opponent_of_their_game():
    games = SelfPlayGames("classic", 8, {"greedy": 1})
    judge, judged = rummy_agents.load("level1").network_for(Rules()).judge, []
    questions = games.ask(8)
    first = np.flatnonzero(questions.seats == questions.seats[0])
    games.try_moves(
        first, np.zeros(len(first), np.int64), lambda views: judged.append(views) or judge(views)
    )
    assert {seat for views in judged for seat in views.seat} == {questions.seats[0]}


def test_training_deals_end_only_as_the_rules_say():
    games = SelfPlayGames("classic:take_back=true", 4)
    for _ in range(100):  # each seat takes the top card and discards
        masks = games.ask(4).masks
        last_legal = masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)
        _, dones = games.play(np.where(masks[:, 1], 1, last_legal))
        assert not dones.any()
