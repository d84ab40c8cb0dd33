"""The table, the replay and the advice page, clicked through in real browsers."""

import json
import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from playing import played
from rummy_env import Game, Record, Rules, write_records

POSITION = {
    "hands": ["4H 5H 7H 8H JS 2C 3D", "KC KD 9D 2S 4D"],
    "pile": "QD 6H 9C 2D",
    "melds": ["8S 9S TS"],
    "stock": "KS 9H QS 2H",
}
SELECTED = "#hand [aria-pressed=true]"
in_each_browser = pytest.mark.parametrize("browser", ["chromium", "firefox"])


def test_a_deal_played_by_clicking(visitor):
    page = visitor.play_from(POSITION)
    status, hand = page.locator("#status"), page.locator("#hand .card")
    expect(page.locator("#pile .legal")).to_have_count(2)
    visitor.click("pile", "QD")
    expect(status).to_contain_text("would be owed, and it cannot be melded")
    page.locator("#pile [data-card='6H']").hover(position={"x": 10, "y": 20})
    expect(page.locator("#pile .taken")).to_have_count(3)
    visitor.click("pile", "6H")
    expect(hand).to_have_count(10)

    visitor.click("hand", "4H", "5H", "6H", "7H", "8H")
    page.click("#meld")
    expect(page.locator(".meld").nth(1).locator(".card")).to_have_count(5)
    page.reload()
    expect(hand).to_have_count(5)
    visitor.click("hand", "JS")
    page.click(".meld.legal")
    expect(page.locator(".near")).to_contain_text("4 cards · 40 points tabled")
    page.click("#hint")
    expect(page.locator("#advice .chance")).to_have_count(4)

    page.select_option("#adviser", "greedy")
    followed = [follow_the_hint(page) for _ in range(7)]
    assert followed == ["discard", "draw", "layoff", "discard", "take", "meld", "discard"]
    expect(page.locator("#summary")).to_be_visible()
    expect(page.locator(".totals td").first).to_have_text(str(visitor.record.game().totals[0]))
    page.click("#continue")
    expect(status).to_contain_text("Your turn")
    expect(page.locator("#heading")).to_contain_text("Deal 2")


def follow_the_hint(page):
    """Plays a move by clicking just what its hint marks, and returns the kind of move."""
    page.wait_for_selector("#hint:enabled:visible")
    table = page.query_selector("#rivals")
    with page.expect_response("**/hint?*") as hint:
        page.click("#hint")
    table.wait_for_element_state("hidden")  # it has been redrawn
    table, kind = page.query_selector("#rivals"), hint.value.json()["kind"]
    for card in page.locator("#hand .better").all():
        card.click(position={"x": 10, "y": 20})
    if kind in ("meld", "discard"):
        page.click(f"#{kind}")
    else:
        page.locator("#felt .better").first.click(position={"x": 10, "y": 20})
    table.wait_for_element_state("hidden")
    return kind


def test_the_keyboard_and_a_rummy_call(visitor):
    position = POSITION | {"pile": "7S", "phase": "call", "discarder": 1}
    page = visitor.play_from(position, Rules(rummy_call=True, hand_size=4))
    page.focus("#adviser")
    page.keyboard.press("Enter")
    for keys, shown in (
        ([], "call Rummy?"),
        (["h"], "champion was not trained for these rules"),
        (["r"], "Your turn"),
        (["d"], "then discard"),
        (["s", "ArrowRight", "ArrowRight", "Space", "x"], "Your turn"),
    ):
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator("#status")).to_contain_text(shown)
    assert list(map(str, visitor.record.moves[:3])) == ["layoff 7S low", "draw", "discard 3D"]


def test_a_joker_is_one_gesture_with_a_choice_only_where_there_is_one(visitor):
    position = {"hands": ["4H 6H JK 9C KC", 5], "pile": "JK 2D", "phase": "draw"}
    page = visitor.play_from(position, "pagat")
    chooser, meld = page.locator("#chooser"), page.locator("#melds .meld")
    expect(page.locator("#adviser")).to_have_value("champion")
    visitor.click("pile", "JK")
    expect(page.locator("#status")).to_contain_text("You owe Joker")
    visitor.click("hand", "4H", "6H")
    page.click("#hand .owed")
    page.click("#meld")
    expect(meld.get_by_label("joker as 5 of hearts")).to_be_visible()
    visitor.click("hand", "JK")
    meld.click()
    expect(chooser.locator(".meld")).to_have_count(2)
    page.keyboard.press("Escape")
    expect(chooser).to_be_hidden()
    meld.click()
    expect(chooser).to_be_visible()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(meld.locator(".card").last).to_have_attribute("data-card", "JK=7H")


def test_a_pile_call_that_wins_for_a_partnership(visitor):
    position = {"hands": ["2C", "KC", "4D", "9S"], "pile": "3S 7H 7D 7C", "totals": [490, 0] * 2}
    position |= {"phase": "call", "discarder": 3}
    page = visitor.play_from(position, "pagat:partners=true,players=4")
    expect(page.locator("#status")).to_contain_text("You may call 7♥")
    expect(page.locator("#pile .legal")).to_have_count(1)
    expect(page.locator(".rival").nth(1)).to_contain_text("Partner")
    page.keyboard.press("r")
    visitor.click("hand", "7H", "7D", "7C")
    page.click("#meld")
    expect(page.locator("#hand .card")).to_have_count(1)
    visitor.click("hand", "2C")
    page.click("#discard")
    expect(page.locator("#summary-title")).to_contain_text("Winners: you and greedy #2")
    expect(page.locator("#summary-why")).to_have_text("you went out.")
    expect(page.locator("#summary-notes")).to_contain_text("you and greedy #2 score +17")
    expect(page.locator(".totals td")).to_have_count(2)


def test_a_click_plays_just_what_was_meant_and_a_selection_lasts(visitor):
    position = {"hands": ["7H 8H 2C KS", 5], "melds": ["4H 5H 6H"] * 2, "pile": "QD"}
    page = visitor.play_from(position, Rules(decks=2))
    visitor.click("hand", "7H")
    page.click("#sort")
    visitor.click("pile", "QD")
    expect(page.locator("#status")).to_contain_text("but not Q♦")
    assert (visitor.cards(SELECTED), visitor.cards(".barred")) == (["7H"], ["QD"])

    clicked = page.locator(".meld").nth(1)
    clicked.hover(position={"x": 15, "y": 20})
    for count in (1, 2):  # a double click, with the server's answer between its halves
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(clicked.locator(".card")).to_have_count(4)
    visitor.click("hand", "2C")
    page.click("#discard")
    visitor.click("hand", "KS")
    expect(page.locator("#status")).to_contain_text("Your turn")
    assert visitor.cards(SELECTED) == ["KS"]
    assert list(map(str, visitor.record.moves[:3])) == ["take 1", "layoff 7H high", "discard 2C"]


def test_a_first_visit_options_and_the_way_back(visitor):
    page = visitor.open()
    expect(page.locator("#setup")).to_be_visible()
    page.keyboard.press("Escape")
    page.click("#begin")
    page.click("#cancel")
    page.click("#new")
    page.click("#setup summary")
    page.fill("[name=target]", "77")
    page.check("[name=rummy_call]")
    page.check("[name=pile_call]")
    expect(page.locator("#setup-error")).to_contain_text("exclude each other")
    page.uncheck("[name=pile_call]")
    page.click("#start")
    expect(page.locator("#heading")).to_contain_text("win the match: 77; a discard that fits")
    page.click("#explain")
    expect(page.locator("#rulebook")).to_contain_text("may call Rummy")
    page.keyboard.press("Escape")

    page.evaluate("name => location.hash = name", visitor.save(Game.from_position(POSITION)))
    expect(page.locator("#hand .card")).to_have_count(7)
    page.go_back()
    expect(page.locator("#hand .card")).to_have_count(13)
    page.go_back()
    expect(page.locator("#saved .about")).to_have_count(2)


def test_a_new_match_of_eight_on_a_phone(visitor):
    page = visitor.open(size=(375, 667), has_touch=True)
    page.select_option("#players", "8")
    page.tap("#start")
    expect(page.locator(".rival")).to_have_count(7)
    page.tap("#pile .card")
    expect(page.locator("#status")).to_contain_text("Take 1")
    page.tap("#pile .card")
    expect(page.locator("#hand .card")).to_have_count(8)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    expect(page.locator("#discard")).to_be_in_viewport(ratio=1)


def test_a_late_deal_fits_a_low_window(visitor):
    page = visitor.open(f"#{visitor.save(game := played(Rules(target=9000), 1, moves=400))}")
    expect(page.locator("#sheet .link")).to_have_count(len(game.deal_scores))
    for part in ("#sort", "#melds", "#sheet table"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


def test_stepping_through_a_replay(replay_visitor, tmp_path):
    game = played(Rules(max_turns=20), 1, moves=100)
    record = Record.of(game, ["<img src=x onerror=alert(1)>", "b\udcf6b"])
    write_records(tmp_path / "games/one.jsonl", [record])
    with replay_visitor("games", "--deal", "2") as visitor:
        page, start = visitor.open(size=(375, 667)), len(game.played_deals[0].history)
        expect(page.locator("#count")).to_have_text(f"{start} of 100")
        expect(page.locator("#opinion")).to_contain_text("champion")
        expect(page.locator("#verdict")).to_be_in_viewport(ratio=1)
        page.click("#back")
        expect(page.locator("#summary-title")).to_have_text("Deal 1 is over")

        page.get_by_label("Deal 1").click()
        expect(page.locator("#played")).to_contain_text("<img src=x onerror=alert(1)>: ")
        expect(page.locator("#advice")).to_contain_text("Value estimate")
        expect(page.locator(".rival .back")).to_have_count(0)
        page.select_option("#seat", "0")
        expect(page.locator(".rival .back")).to_have_count(13)
        page.reload()
        expect(page.locator(".rival .back")).to_have_count(13)
        page.click("#next")
        page.keyboard.press("ArrowRight")
        expect(page.locator("#count")).to_have_text("2 of 100")
        page.fill("#step", "100")
        expect(page.locator("#hand .card")).to_have_count(game.view(0).hand_sizes[0])
        expect(page.locator("#played")).to_have_text("The record ends")
        assert not page.locator("img").count()


def as_shown(text):
    """The page marks each suit as text, which a phone would otherwise draw as an emoji."""
    return re.sub("[♣♦♥♠]", "\\g<0>\ufe0e", text)


@in_each_browser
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


@in_each_browser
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


@in_each_browser
def test_advice_on_cards_set_out_by_clicking(visitor):
    page = visitor.open(path="/advice")
    for place, cards in (("hand", "AC AD 2H 9S"), ("pile", "3C AH"), ("new-meld", "JS TS")):
        page.press(f"#open-{place}", "Enter")
        for card in cards.split():
            page.click(f"#pack-{card}")
        expect(page.locator(f".open [data-card='{card}']")).to_be_attached()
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


@in_each_browser
def test_advice_minds_a_top_card_that_you_discarded(visitor):
    address = json.dumps({"position": {"hands": ["2C 9S 5D", 13], "pile": "7H"}})
    page = visitor.open(f"#{quote(address)}", path="/advice")
    page.get_by_label(re.compile("I discarded 7")).check()
    page.reload()
    page.select_option("#adviser", "greedy")
    page.click("#advise")
    expect(page.locator(".option")).to_have_count(1)
    expect(page.locator(".option")).to_contain_text("Draw from the stock")


def test_advice_offers_only_the_cards_of_a_short_deck(visitor):
    address = json.dumps(
        {
            "options": {"ranks": 3, "suits": 3, "hand_size": 2},
            "position": {"hands": ["AC 2C", 2], "pile": "3C"},
        }
    )
    page = visitor.open(f"#{quote(address)}", path="/advice")
    expect(page.locator("#deck [data-card]")).to_have_count(9)
    page.select_option("#adviser", "greedy")
    page.click("#advise")
    expect(page.locator(".option").first).to_contain_text(as_shown("meld A♣ 2♣ 3♣"))
