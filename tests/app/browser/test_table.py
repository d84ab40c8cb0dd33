"""The table does what was asked of it, and nothing else."""

from playwright.sync_api import expect

from rummy_env import Rules

POSITION = {"hands": ["4H 5H JK 2C", 5], "pile": "QD 6H 9C 2D", "melds": ["8S 9S TS"]}
JOKERS = Rules(jokers=2)


def test_the_form_deals_only_what_it_shows_and_remembers_it(visitor):
    page = visitor.open()
    page.click("#setup summary")
    page.fill("[name=target]", "77")
    page.fill("[name=hand_size]", "15")
    page.press("[name=hand_size]", "Tab")
    page.select_option("#players", "4")
    page.click("#start")
    expect(page.locator("#start")).to_be_enabled()
    expect(page.locator("#setup-error")).to_contain_text("too few to deal 15 each to 4 players")
    assert not visitor.games.exists()

    page.fill("[name=hand_size]", "5")
    page.press("[name=hand_size]", "Tab")
    page.select_option("#rules", "family")
    expect(page.locator("[name=boathouse]")).to_be_checked()
    page.get_by_label("Opponent 3").select_option(label="expert (easy)")
    page.click("#start")
    expect(page.locator("#heading")).to_contain_text("playing to 77 (family, 4 players")

    page.reload()
    expect(page.locator(".rival")).to_have_count(3)
    page.click("#new")
    expect(page.get_by_label("Opponent 3")).to_have_value("expert")
    expect(page.locator("[name=target]")).to_have_value("77")
    page.click("#reset")
    expect(page.locator("[name=target]")).to_have_value("500")


def test_letters_choose_in_a_list_until_the_choice_is_made(visitor):
    page = visitor.play_from(POSITION, JOKERS)
    expect(page.locator("#status")).to_contain_text("Your turn")
    page.focus("#adviser")
    page.keyboard.type("random")
    expect(page.locator("#adviser")).to_have_value("random")
    page.keyboard.press("Enter")
    page.keyboard.press("h")
    expect(page.locator("#status")).to_contain_text("random would")
    assert not visitor.record.moves


def test_a_joker_is_spent_only_when_it_is_selected(visitor):
    page = visitor.play_from(POSITION | {"melds": ["8S 8C 8D"], "phase": "play"}, JOKERS)
    page.click("#melds .meld")
    expect(page.locator("#status")).to_have_text("First select the cards to lay off")
    assert not visitor.record.moves


def test_a_card_can_be_tapped_while_a_mouse_rests_on_another(visitor):
    page = visitor.play_from(POSITION, JOKERS, has_touch=True)
    corner = {"x": 10, "y": 20}
    for status in ("Take 3", "You owe 6♥"):
        page.hover("#stock")
        page.hover("#pile [data-card='9C']", position=corner)
        page.tap("#pile [data-card='6H']", position=corner)
        expect(page.locator("#status")).to_contain_text(status)


def test_a_stale_click_is_explained(visitor):
    page = visitor.play_from(POSITION, JOKERS)
    expect(page.locator("#status")).to_contain_text("Your turn")
    elsewhere = f"{visitor.address}/api/matches/{visitor.name}/move"
    page.request.post(elsewhere, data={"turn": 0, "move": "draw"})
    page.click("#stock")
    expect(page.locator("#status")).to_contain_text("moved on in another tab")
    expect(page.locator("#hand .card")).to_have_count(5)


def test_without_the_server_no_list_is_made_up(visitor):
    page = visitor.play_from(POSITION, JOKERS)
    expect(page.locator("#status")).to_contain_text("Your turn")
    with page.route("**/api/matches", lambda route: route.abort()):
        page.click("#to-home")
        expect(page.locator("#home-error")).to_contain_text("does not answer")
    expect(page.locator("#saved li")).to_have_count(0)


def test_an_ending_shows_your_hand_on_a_phone_and_is_shown_once(visitor):
    hands = ["9H 9D", "AS KS QS 2H 3D 4C", "AD KD QD 2S 3H 4D", "AH KH QH 2D 3S 4H", "2C"]
    position = {"hands": hands, "to_move": 4, "phase": "play", "deals": 4}
    page = visitor.play_from(position, Rules(players=5), size=(375, 667))
    expect(page.locator("#summary")).to_contain_text("went out")
    expect(page.locator(".near")).to_be_in_viewport(ratio=1)
    page.click("#continue")
    page.reload()
    expect(page.locator("#status")).to_contain_text("Your turn")
