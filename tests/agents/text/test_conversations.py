"""A game as a conversation."""

import pytest

from playing import VARIED_RULES
from rummy_agents import TextAgent, load
from rummy_agents.arena import match
from rummy_agents.text import TextGame
from rummy_agents.text.conversation import Conversation
from rummy_env import Game

EXPERT = load("expert")


def whole_turn(view, agent=EXPERT):
    game = Game.from_view(view, seed=0)
    while game.to_move == view.seat and not game.deal_scores and "draw" not in map(str, game.moves):
        game.play(agent.choose(game.view(view.seat)))
    return "Move: " + ", ".join(map(str, game.moves))


def played(game, seed):
    game.reset(seed)
    rewards, is_over = [], False
    while not is_over:
        _, reward, is_over = game.step(whole_turn(game.view))
        rewards.append(reward)
    return rewards


@pytest.mark.parametrize("seed", range(6))
def test_a_deal_is_short_states_the_rules_once_and_pays_its_result(seed):
    rewards = played(game := TextGame("expert", reward="points"), seed)
    told = "\n".join(message["content"] for message in game.messages)
    assert len(told) < 12_000 and told.count("The aim") == 1 and "refused" not in told
    own, rival = game.view.totals[seed % 2], game.view.totals[1 - seed % 2]
    assert sum(rewards) == pytest.approx((own - rival) / 100) and f"{own:+}" in told[-80:]
    with pytest.raises(RuntimeError, match="reset"):
        game.step("Move: draw")


@pytest.mark.parametrize("rules", VARIED_RULES, ids=str)
def test_a_match_shows_no_hidden_card_and_tells_every_move(rules, monkeypatch):
    blind, ask = Conversation(False), Conversation.ask

    def also_blind(self, view, preface=""):
        blind._chosen = self._chosen
        redealt = Game.from_view(view, seed=len(self.messages)).view(view.seat)
        message = ask(self, view, preface)
        assert ask(blind, redealt, preface) == message
        return message

    monkeypatch.setattr(Conversation, "ask", also_blind)
    played(game := TextGame("greedy", rules.changed(max_deals=2), episode="match"), seed=1)
    told = "\n".join(
        message["content"] for message in game.messages[1:] if "Move:" not in message["content"]
    )
    assert "refused" not in told and told.count("The deal's scores") == game.view.deals
    rivals = (e for deal in game._env.game.played_deals[1:] for e in deal.history if e.seat != 1)
    assert all(str(event.move) in told for event in rivals)


def test_one_seed_gives_a_group_the_same_game():
    one, other = TextGame("random"), TextGame("random")
    played(one, seed=9)
    assert played(one, seed=5) == played(other, seed=5) and one.messages == other.messages


def test_a_refused_answer_plays_nothing_and_too_many_forfeit():
    game = TextGame(retries=1)
    game.reset(seed=0)
    before = game.view
    message, reward, is_over = game.step("Move: take 1, meld 2C 3C 4C, discard 5C")
    assert "meld 2C 3C 4C: you do not hold" in message and game.view == before
    assert (reward, is_over) == (0, False) and game.step("Pass the salt.")[1:] == (-1, True)


def test_moves_after_a_draw_cannot_probe_the_stock():
    answers = "Move: draw", "Move: draw, discard 2C", "Move: draw, discard KS"
    game = TextGame()
    assert len({(game.reset(seed=0), game.step(answer)) for answer in answers}) == 1


def test_an_agent_can_play_whole_turns_by_chat():
    game, asked = Game("classic:max_deals=2", seed=2), []

    def model(messages):
        asked.append(messages)
        return whole_turn(game.view(0))

    agents = TextAgent(model, chat=True), EXPERT
    while not game.over:
        game.play(agents[game.to_move].choose(game.view(game.to_move)))
    choices = sum(event.seat == 0 for deal in game.played_deals for event in deal.history)
    assert len(asked) < 0.8 * choices and not agents[0].illegal_answers
    assert [len(messages) for messages in asked].count(1) == 2
    assert [message["role"] for message in asked[1]] == ["user", "assistant", "user"]


def test_a_local_model_gets_batches_of_conversations_in_the_arena():
    sizes = []

    def model(chats):
        sizes.append(len(chats))
        options = (chat[-1]["content"].split("Your legal moves: ")[1] for chat in chats)
        return ["Move: " + text.splitlines()[0].split(", ")[0] for text in options]

    agent = TextAgent(model, chat=True, batch_size=4)
    result = match(
        [agent, "greedy"], rules="classic:hand_size=5,max_deals=1,max_turns=6", matches=8
    )
    assert not result.forfeits and max(sizes) == 4
