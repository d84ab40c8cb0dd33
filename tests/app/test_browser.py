"""The page, clicked through in Chromium."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from playing import played
from rummy_env import Game, Record, Rules, read_records, write_records

SAVED = "20260101-120000-0123456789ab"
POSITION = {
    "hands": ["4H 5H 7H 8H JS 2C 3D", "KC KD 9D 2S 4D"],
    "pile": "QD 6H 9C 2D",
    "melds": ["8S 9S TS"],
    "stock": "5C 3C 2H",
}
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        stop = pytest.fail if os.environ.get("RUMMY_REQUIRE_BROWSER") else pytest.skip
        stop("the browser tests need Chromium on the PATH")
    expect.set_options(timeout=120_000)  # a first run compiles
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@contextmanager
def opened(browser, folder, *arguments, at="", **context):
    """The page of a `rummy` command. It must neither fail nor fetch anything from elsewhere."""
    command = [sys.executable, "-m", "rummy_app", *arguments, "--no-browser", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[4]
            page, errors, requests = browser.new_page(**context), [], []
            page.on("pageerror", errors.append)
            page.on("request", lambda request: requests.append(request.url))
            page.goto(f"{address}/?pace=10{at}")
            yield page
            assert not errors and all(url.startswith(address) for url in requests)
        finally:
            server.kill()


def playing_from(browser, folder, position, rules="classic", **context):
    game = Game.from_position(position, rules)
    names = ["you"] + ["greedy"] * (game.rules.players - 1)
    write_records(folder / f"games/{SAVED}.jsonl", [Record.of(game, names)])
    return opened(browser, folder, "play", "greedy", at=f"#{SAVED}", **context)


def click(page, place, *cards):
    for card in cards:
        page.locator(f"#{place} [data-card='{card}']").click(position={"x": 10, "y": 20})


def test_a_deal_played_by_clicking(browser, tmp_path):
    with playing_from(browser, tmp_path, POSITION) as page:
        status, hand = page.locator("#status"), page.locator("#hand .card")
        expect(page.locator("#pile .legal")).to_have_count(2)
        click(page, "pile", "QD")
        expect(status).to_contain_text("would be owed, and it cannot be melded")
        page.locator("#pile [data-card='6H']").hover(position={"x": 10, "y": 20})
        expect(page.locator("#pile .taken")).to_have_count(3)
        click(page, "pile", "6H")
        expect(hand).to_have_count(10)

        click(page, "hand", "4H", "5H", "6H", "7H", "8H")
        page.click("#meld")
        expect(page.locator(".meld").nth(1).locator(".card")).to_have_count(5)
        page.reload()
        expect(hand).to_have_count(5)
        click(page, "hand", "JS")
        page.click(".meld.legal")
        expect(page.locator(".near")).to_contain_text("4 held, 40 melded")
        page.click("#hint")
        expect(page.locator("#advice .chance")).to_have_count(4)

        page.select_option("#adviser", "greedy")
        while not page.locator("#summary[open]").count():
            follow_the_hint(page)
            page.wait_for_selector("#summary[open], #hint:enabled")
        game = next(read_records(tmp_path / f"games/{SAVED}.jsonl")).game()
        expect(page.locator("#summary td").first).to_have_text(str(game.totals[0]))
        page.click("#continue")
        expect(status).to_contain_text("Your turn")
        expect(page.locator("#heading")).to_contain_text("Deal 2")


def follow_the_hint(page):
    with page.expect_response("**/hint?*") as hint:
        page.click("#hint")
    kind, *words = hint.value.json()["move"].split()
    table = page.query_selector("#rivals")
    if kind == "take":
        page.locator("#pile .card").nth(-int(words[0])).click(position={"x": 10, "y": 20})
    else:
        click(page, "hand", *words[: 3 if kind == "meld" else 1])
        page.click({"draw": "#stock", "layoff": ".meld.legal"}.get(kind, f"#{kind}"))
    table.wait_for_element_state("hidden")  # it has been redrawn


def test_the_keyboard_and_a_rummy_call(browser, tmp_path):
    position = POSITION | {"pile": "7S", "phase": "call", "discarder": 1}
    with playing_from(browser, tmp_path, position, Rules(rummy_call=True)) as page:
        for keys, shown in (
            ([], "call Rummy?"),
            (["r"], "Your turn"),
            (["d"], "then discard"),
            (["s", "ArrowRight", "ArrowRight", "Space", "x"], "Your turn"),
        ):
            for key in keys:
                page.keyboard.press(key)
            expect(page.locator("#status")).to_contain_text(shown)
    moves = next(read_records(tmp_path / f"games/{SAVED}.jsonl")).moves
    assert list(map(str, moves[:3])) == ["layoff 7S low", "draw", "discard 3D"]


def test_a_joker_is_one_gesture_with_a_choice_only_where_there_is_one(browser, tmp_path):
    position = {"hands": ["4H 6H JK 9C KC", 5], "pile": "JK 2D", "phase": "draw"}
    with playing_from(browser, tmp_path, position, "pagat") as page:
        chooser, meld = page.locator("#chooser"), page.locator("#melds .meld")
        expect(page.locator("#adviser")).to_have_value("expert")
        click(page, "pile", "JK")
        expect(page.locator("#status")).to_contain_text("You owe Joker")
        click(page, "hand", "4H", "6H")
        page.click("#hand .owed")
        page.click("#meld")
        expect(meld.get_by_label("joker as 5 of hearts")).to_be_visible()
        click(page, "hand", "JK")
        meld.click()
        expect(chooser.locator(".meld")).to_have_count(2)
        page.keyboard.press("Escape")
        expect(chooser).to_be_hidden()
        meld.click()
        expect(chooser).to_be_visible()
        page.keyboard.press("ArrowRight")
        page.keyboard.press("Enter")
        expect(meld.locator(".card").last).to_have_attribute("data-card", "JK=7H")


def test_a_pile_call_that_wins_for_a_partnership(browser, tmp_path):
    position = {"hands": ["2C", "KC", "4D", "9S"], "pile": "3S 7H 7D 7C", "totals": [490, 0] * 2}
    position |= {"phase": "call", "discarder": 3}
    with playing_from(browser, tmp_path, position, "pagat:partners=true,players=4") as page:
        expect(page.locator("#status")).to_contain_text("You may call 7♥")
        expect(page.locator("#pile .legal")).to_have_count(1)
        expect(page.locator(".rival").nth(1)).to_contain_text("Partner")
        page.keyboard.press("r")
        click(page, "hand", "7H", "7D", "7C")
        page.click("#meld")
        expect(page.locator("#hand .card")).to_have_count(1)
        click(page, "hand", "2C")
        page.click("#discard")
        expect(page.locator("#summary-title")).to_contain_text("Winners: you and greedy #2")
        expect(page.locator("#summary-why")).to_have_text("you went out.")
        expect(page.locator("#summary tr")).to_have_count(3)


def test_a_new_match_of_eight_on_a_phone(browser, tmp_path):
    phone = {"viewport": {"width": 375, "height": 740}, "has_touch": True}
    with opened(browser, tmp_path, "play", "greedy", **phone) as page:
        page.select_option("#players", "8")
        page.tap("#start")
        expect(page.locator(".rival")).to_have_count(7)
        page.tap("#pile .card")
        expect(page.locator("#status")).to_contain_text("Take 1")
        page.tap("#pile .card")
        expect(page.locator("#hand .card")).to_have_count(8)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_stepping_through_a_replay(browser, tmp_path):
    record = Record.of(played(Rules(), 1, moves=60), ["<img src=x onerror=alert(1)>", "b\udcf6b"])
    write_records(tmp_path / "games.jsonl", [record])
    with opened(browser, tmp_path, "replay", "games.jsonl", "--web") as page:
        expect(page.locator("#played")).to_contain_text(
            f"<img src=x onerror=alert(1)>: {record.moves[0]}"
        )
        expect(page.locator("#advice")).to_contain_text("Value estimate")
        expect(page.locator(".rival .back")).to_have_count(0)
        page.select_option("#seat", "0")
        expect(page.locator(".rival .back")).to_have_count(13)
        page.click("#next")
        page.keyboard.press("ArrowRight")
        expect(page.locator("#count")).to_have_text("2 of 60")
        page.fill("#step", "60")
        expect(page.locator("#hand .card")).to_have_count(record.game().view(0).hand_sizes[0])
        expect(page.locator("#played")).to_have_text("The record ends")
        assert not page.locator("img").count()
