"""The pages mean what they show, whatever is clicked in between."""

import json
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from playing import played
from rummy_agents.arena import tournament
from rummy_env import Record, Rules, write_records

PHONE = 360, 700


def advice_on(visitor, position, **rules):
    page = visitor.open(f"#{quote(json.dumps(rules | {'position': position}))}", path="/advice")
    expect(page.locator("#status")).to_contain_text("Click the cards")
    return page


def test_the_form_forgets_an_option_that_is_put_back_and_offers_only_games_that_end(visitor):
    page = visitor.open()
    page.click("#setup summary")
    for _ in range(2):
        page.click("[name=boathouse]")
        expect(page.locator("body")).not_to_have_class("waiting")
    page.select_option("#rules", "family")
    expect(page.locator("[name=boathouse]")).to_be_checked()
    assert "mini" not in page.locator("#rules option").all_inner_texts()


@pytest.mark.parametrize("width", [320, 360])
def test_a_form_with_an_error_shows_its_own_rules_and_fits_a_phone(visitor, width):
    page = visitor.open(size=(width, 700))
    page.click("#setup summary")
    page.fill("[name=hand_size]", "26")
    page.press("[name=hand_size]", "Tab")
    expect(page.locator("#setup-error")).not_to_be_empty()
    page.select_option("#rules", "family")
    expect(page.locator("[name=boathouse]")).to_be_checked()
    expect(page.locator("#read")).to_be_disabled()
    assert page.evaluate("setup.scrollWidth <= setup.clientWidth")


def test_the_rules_speak_only_of_the_deck_s_cards_and_list_the_keys(visitor):
    page = visitor.play_from({"hands": ["AC 2C", 2], "pile": "3C"}, "mini", size=PHONE)
    expect(page.locator("#hand .card")).to_have_count(2)
    page.click("#explain")
    text = page.inner_text("#rulebook")
    assert "2 to 3 count" in text and "D draws" in text
    assert not any(words in text for words in ("Q-K-A", "10 to K", "or four"))


def test_a_long_run_stays_whole_beside_an_older_one(visitor):
    position = {"hands": ["7H 8H 9H TH JH 2C 3D", 5], "melds": ["6H 7H 8H 9H"], "phase": "play"}
    page = visitor.play_from(position, Rules(decks=2))
    visitor.click("hand", "7H", "8H", "9H", "TH", "JH")
    page.click("#meld")
    expect(page.locator("#hand .card")).to_have_count(2)
    assert list(map(len, visitor.record.game().view(0).melds)) == [4, 5]


def test_a_click_on_the_offered_card_calls_rummy(visitor):
    position = {"hands": ["2C 3D", 5], "melds": ["8S 9S TS"], "pile": "JS", "phase": "call"}
    page = visitor.play_from(position | {"discarder": 1}, Rules(rummy_call=True))
    visitor.click("pile", "JS")
    expect(page.locator("#melds [data-card=JS]")).to_be_visible()


def test_space_does_not_dismiss_a_bot_s_ending_and_earlier_points_have_a_row(visitor):
    position = {"hands": ["2C 3D", "AS"], "phase": "play", "to_move": 1, "totals": [120, 45]}
    page = visitor.play_from(position)
    expect(page.locator("#summary")).to_be_focused()
    page.keyboard.press("Space")
    expect(page.locator("#sheet tr", has_text="Earlier")).to_have_text("Earlier12045")
    assert page.locator("#summary").is_visible()
    page.keyboard.press("n")
    expect(page.locator("#summary")).to_be_hidden()


def test_clearing_the_table_ends_the_naming_of_a_joker(visitor):
    page = advice_on(visitor, {"hands": ["2C", 13]}, options={"jokers": 2})
    page.press("#open-new-meld", "Enter")
    page.click("#pack-JK")
    page.click("#clear")
    page.click("#pack-7H")
    assert visitor.cards("#hand .card") == ["7H"]


def test_undo_takes_back_a_whole_number_and_keeps_the_focus(visitor):
    page = advice_on(visitor, {"hands": ["2C", 13]})
    page.click("#pack-7H")
    page.locator("#total-0").press_sequentially("123")
    page.click("#undo")
    expect(page.locator("#total-0")).to_have_value("0")
    expect(page.locator("#undo")).to_be_focused()


def test_a_refusal_is_in_a_player_s_words(visitor):
    position = {"hands": ["2C", 5, 5, 5], "totals": [100, 200, 0, 0]}
    page = advice_on(visitor, position, players=4, partners=True)
    page.click("#advise")
    expect(page.locator("#status")).to_contain_text("Partners share one total")


def test_the_list_says_what_each_game_is_and_outlasts_a_removed_file(replay_visitor, tmp_path):
    for day in (1, 2, 3):
        record = Record.of(played(Rules(), seed=day, moves=4), [f"day {day}", "greedy"])
        write_records(tmp_path / f"games/2026010{day}-120000-{day:012}.jsonl", [record])
    with replay_visitor("games") as visitor:
        page = visitor.open(path="/games")
        row = page.locator("#saved li").nth(1)
        expect(row).to_contain_text("Game 2: unfinished · 2 Jan 2026, 12:00 · classic")
        min((tmp_path / "games").iterdir()).unlink()
        row.locator(".about").click()
        expect(page.locator("#seat")).to_contain_text("day 2")


@pytest.mark.filterwarnings("ignore::rummy_agents.arena.ForfeitWarning")
def test_a_replay_says_who_forfeited_and_why(replay_visitor, tmp_path):
    tournament({"mine": lambda view: 1 / 0, "greedy": "greedy"}, tmp_path / "t", matches=2)
    with replay_visitor("t") as visitor:
        page = visitor.open("#1/999", path="/review")
        expect(page.locator("#played")).to_contain_text("mine forfeits: raised ZeroDivisionError")


def test_a_phone_shows_all_the_melds_of_eight_seats(replay_visitor, tmp_path):
    write_records(tmp_path / "g.jsonl", [Record.of(played(Rules(players=8), seed=1, moves=150))])
    with replay_visitor("g.jsonl") as visitor:
        page = visitor.open("#1/150", path="/review", size=PHONE)
        expect(page.locator("#melds .meld").first).to_be_attached()
        assert page.evaluate("felt.scrollHeight <= felt.clientHeight + 1")


def test_a_rating_with_no_limit_fits_its_column_on_a_phone(replay_visitor, tmp_path):
    tournament(["greedy", "random"], tmp_path / "t", matches=10)
    with replay_visitor("t") as visitor:
        cells = visitor.open(size=PHONE).locator(".ratings td:nth-child(2)")
        expect(cells.last).to_contain_text("below")
        assert cells.evaluate_all("all => all.every(one => one.scrollWidth <= one.clientWidth)")
