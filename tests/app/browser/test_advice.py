"""Setting out a real table on the advice page."""

import json
from urllib.parse import quote

from playwright.sync_api import expect

CORNER = {"x": 10, "y": 20}


def set_out(visitor, position, **rules):
    page = visitor.open(f"#{quote(json.dumps(rules | {'position': position}))}", path="/advice")
    expect(page.locator("#status")).to_contain_text("Click the cards")
    return page


def test_the_click_after_typing_counts(visitor):
    page = set_out(visitor, {"hands": ["2C 9S", 13]})
    page.fill("#total-0", "40")
    page.click("#fewer-1")
    page.reload()
    expect(page.locator(".stepper")).to_contain_text("12 cards")
    expect(page.locator("#total-0")).to_have_value("40")


def test_twins_and_jokers_leave_as_they_are_clicked(visitor):
    position = {"hands": ["2C", 13], "pile": "5C 9D 5C KS"}
    page = set_out(visitor, position, options={"decks": 2, "jokers": 2})
    for card in ("JK", "7H"):
        for copies in (1, 2, 0):
            page.click(f"#pack-{card}")
            assert visitor.cards("#hand .card").count(card) == copies
    page.press("#open-pile", "Enter")
    page.locator("#pile .card").first.click(position=CORNER)
    assert visitor.cards("#pile .card") == ["9D", "5C", "KS"]


def test_an_advised_card_stays_and_any_change_can_be_undone(visitor):
    page = set_out(visitor, {"hands": ["2C KS", 13], "pile": "7H", "phase": "play"})
    page.select_option("#adviser", "greedy")
    page.reload()
    expect(page.locator("#adviser")).to_have_value("greedy")
    page.click("#advise")
    page.click("#hand .better", position=CORNER)
    assert visitor.cards("#hand .card") == ["2C", "KS"]
    page.click("#hand .card:not(.better)", position=CORNER)
    page.click("#clear")
    for cards in (1, 2):
        page.click("#undo")
        expect(page.locator("#hand .card")).to_have_count(cards)
    expect(page.locator("#undo")).to_be_disabled()


def test_hands_follow_the_size_of_the_table_and_the_stock_is_never_negative(visitor):
    page = set_out(visitor, {"hands": ["2C", 13]})
    page.click("#change")
    page.select_option("#players", "3")
    expect(page.locator(".stepper")).to_have_text(["−7 cards+"] * 2)
    page.click("#done")
    set_out(visitor, {"hands": ["2C", 53]})
    expect(page.locator(".stock")).to_contain_text("2 cards too many")
