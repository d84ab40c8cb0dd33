"""From a tournament's report to a game, and through its review."""

import pytest
from playwright.sync_api import expect

from rummy_agents.arena import tournament
from rummy_env import Game, Rules


@pytest.mark.parametrize("size", [(1366, 650), (375, 667)])
def test_from_a_report_to_the_review_of_a_game_that_its_winner_lost(replay_visitor, tmp_path, size):
    result = tournament(["expert", "greedy"], tmp_path / "t", matches=120, rules=Rules(target=30))
    best = result.agents[0]
    losses = round(best.matches * (1 - best.win_rate))
    with replay_visitor("t", "--agent", "greedy") as visitor:
        page = visitor.open(size=size)
        page.locator(".heat td a").first.click()
        expect(page.locator("#pages")).to_have_text("of 3")
        page.click("#following")
        expect(page.locator("#saved li").first).to_contain_text("Game 51:")
        page.select_option("#result", "lost")
        expect(page.locator("#found")).to_have_text(f"{losses} games")
        expect(page.locator("#saved .winner").first).to_contain_text(result.agents[1].name)
        assert page.evaluate("document.documentElement.scrollWidth") <= size[0]
        page.get_by_role("link", name="Review").first.click()
        expect(page.locator("#losses")).to_contain_text("Points lost a decision")
        page.click("#to-home")
        expect(page.locator("#result")).to_have_value("lost")
        page.click("#to-report")
        expect(page.locator(".verdict")).to_contain_text(best.name)


def test_a_mistake_has_one_answer_and_stops_the_replay_where_it_can_be_seen(visitor):
    position = {"hands": ["AC AD 2H", "5S 6S 7S"], "pile": "AH 2D", "stock": "9C 8S"}
    game = Game.from_position(position | {"totals": [0, 490]})
    for move in ("take 1", "discard 2H", "draw", "meld 5S 6S 7S", "discard 9C"):
        game.play(move)
    page = visitor.open(f"#{visitor.save(game)}/1?seat=0&review", "/review", size=(375, 667))
    mistake = page.locator("#mistakes [data-step='0']")
    mistake.wait_for()
    page.click("#run")
    mistake.click()
    expect(page.locator("#run")).to_have_text("Play")
    expect(page.locator("#opinion")).to_contain_text("Better: take A♥")
    expect(page.locator("#pile")).to_be_in_viewport(ratio=1)
    expect(page.locator("#advice")).to_be_empty()
    assert visitor.cards(".played.better") == ["2D"]
    assert page.locator("#marks [data-step='0']").bounding_box()["width"] >= 16
