"""A deal's end, a review and advice, in each browser."""

import re

import pytest
from playwright.sync_api import expect

from rummy_env import Game, Rules

pytestmark = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


def as_shown(text):
    """The page marks each suit as text, which a phone would otherwise draw as an emoji."""
    return re.sub("[♣♦♥♠]", "\\g<0>\ufe0e", text)


def test_a_deal_shows_how_it_ended(visitor):
    position = {"hands": ["2C", "AS"], "melded": [20, 82], "phase": "play", "melds": ["4H 5H 6H"]}
    page = visitor.play_from(position, Rules(opening_points=30))
    visitor.click("hand", "2C")
    page.click("#discard")
    for look_again in (page.reload, lambda: page.click("#continue")):
        expect(page.locator("#summary")).to_contain_text(
            "you went out. Last move: you discarded 2♣"
        )
        expect(page.locator(".rival .sum")).to_have_text("82 tabled − 15 in hand = +67")
        expect(page.locator("#summary-notes")).to_contain_text("Not counted: +20 for you")
        assert visitor.cards("#felt [data-card]") == ["AS", "2C", "4H", "5H", "6H"]
        look_again()
    expect(page.locator("#status")).to_contain_text("Your turn")
    page.click("#sheet .link")
    expect(page.locator("#continue")).to_have_text("Back to the match")


def test_a_finished_match_leads_to_its_review(visitor):
    position = {"hands": ["AC AD 2H", "5S 6S 7S"], "pile": "AH", "stock": "9C 8S"}
    game = Game.from_position(position | {"totals": [0, 490]})
    for move in ("draw", "discard 2H", "draw", "meld 5S 6S 7S", "layoff 8S high"):
        game.play(move)
    page = visitor.open(f"#{visitor.save(game)}")
    expect(page.locator("#summary-title")).to_contain_text("Winner: greedy")
    page.click("#review")
    expect(page.locator("#marks [data-step='0']")).to_be_visible()
    page.fill("#step", "5")
    expect(page.locator(".near .sum")).to_have_text("0 tabled − 39 in hand = −39")

    page.click("#mistakes [data-step='0']")
    for _ in range(2):
        expect(page.locator("#played")).to_contain_text("you: draw from the stock Mistake: −")
        expect(page.locator("#opinion")).to_contain_text(as_shown("Better: take A♥ from the pile"))
        assert (visitor.cards(".better"), page.locator("#stock.played").count()) == (["AH"], 1)
        expect(page.locator("#earlier")).to_be_disabled()
        page.reload()

    expect(page.locator("#later")).to_be_visible()
    page.focus("#seat")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#count")).to_have_text("1 of 5")
    expect(page.locator("#seat")).to_have_value("0")
    page.click("#earlier")
    expect(page.locator("#count")).to_have_text("0 of 5")


def test_advice_on_cards_set_out_by_clicking(visitor):
    page = visitor.open(path="/advice")
    for place, cards in (("hand", "AC AD 2H 9S"), ("pile", "3C AH"), ("new-meld", "JS TS")):
        page.press(f"#open-{place}", "Enter")
        for card in cards.split():
            page.click(f"#pack-{card}")
    page.select_option("#adviser", "greedy")
    page.click("#advise")
    expect(page.locator("#status")).to_contain_text("is not a set or a run")
    page.click("#pack-9S")  # which moves it out of the hand
    page.click("#fewer-1")
    page.click("#advise")
    expect(page.locator("#status")).to_contain_text("hose are the melds?")
    for key in ("Delete", "2", "9", "Tab"):
        page.press("#melded-1", key)

    page.reload()
    page.select_option("#adviser", "greedy")
    page.click("#advise")
    expect(page.locator(".option").first).to_contain_text(
        as_shown("then meld A♣ A♦ A♥, discard 2♥")
    )
    assert visitor.cards(".better") == ["AH"]
    page.get_by_text("Draw from the stock").click()
    expect(page.locator("#stock.better")).to_be_visible()

    page.click("#play-on")
    expect(page.locator("#status")).to_contain_text("Your turn")
    expect(page.locator(".rival .back")).to_have_count(12)
    assert visitor.cards("main [data-card]") == ["3C", "AH", "9S", "TS", "JS", "AC", "AD", "2H"]


def test_advice_minds_a_top_card_that_you_discarded(visitor):
    page = visitor.open(path="/advice")
    for place, cards in (("hand", "2C 9S 5D"), ("pile", "7H")):
        page.press(f"#open-{place}", "Enter")
        for card in cards.split():
            page.click(f"#pack-{card}")
    page.get_by_label(re.compile("I discarded 7")).check()
    page.reload()
    page.select_option("#adviser", "greedy")
    page.click("#advise")
    expect(page.locator(".option")).to_have_count(1)
    expect(page.locator(".option")).to_contain_text("Draw from the stock")
