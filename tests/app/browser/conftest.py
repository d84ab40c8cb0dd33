"""Browsers, and the `rummy` commands whose pages they open."""

import functools
import itertools
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from rummy_env import Game, Record, read_records, write_records

# For each browser: its programs, quickest first, and settings that keep it from calling its maker.
BROWSERS = {
    "chromium": (
        ("chromium-headless-shell", "chromium", "chromium-browser"),
        {
            "args": [
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-quic",
            ]
        },
    ),
    "firefox": (
        ("firefox-esr", "firefox"),
        {
            "channel": "moz-firefox",  # an ordinary build, driven over WebDriver BiDi
            "firefox_user_prefs": {
                "network.dns.disabled": True,
                "network.proxy.type": 0,
                # Spare processes and animations only cost time.
                "dom.ipc.processPrelaunch.enabled": False,
                "fission.autostart": False,
                "ui.prefersReducedMotion": 1,
            },
        },
    ),
}
PATIENCE_MS = 120_000  # a first run compiles


@pytest.fixture(scope="module")
def tab_of():
    """Gives a browser's one tab. The tests share it, since a new one costs more than most do."""
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, ExitStack() as browsers:

        @functools.cache
        def tab_of(name):
            programs, settings = BROWSERS[name]
            program = next(filter(None, map(shutil.which, programs)), None)
            if not program:
                stop = pytest.fail if os.environ.get("RUMMY_REQUIRE_BROWSER") else pytest.skip
                stop(f"the browser tests need {programs[0]} on the PATH")
            launched = getattr(playwright, name).launch(executable_path=program, **settings)
            return browsers.enter_context(launched).new_page(reduced_motion="reduce")

        yield tab_of


@pytest.fixture
def browser():
    """Chromium, unless the test names others."""
    return "chromium"


@contextmanager
def serving(folder, *arguments):
    command = [sys.executable, "-m", "rummy_app", *arguments, "--no-browser", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[4]
        finally:
            server.kill()


@pytest.fixture(scope="module")
def play_server(tmp_path_factory):
    """The address and the folder of one `rummy play`, which a file's tests share."""
    folder = tmp_path_factory.mktemp("play")
    with serving(folder, "play", "greedy", "--seed", "1") as address:
        yield address, folder / "games"


class Visitor:
    """Opens pages, none of which may fail or fetch anything from elsewhere."""

    _numbers = itertools.count()

    def __init__(self, tab, address, games):
        self.tab, self.address, self.games = tab, address, games
        self.page, self.faults = None, []

    def open(self, at="", path="/", size=(1366, 650), has_touch=False):
        self.page = self.tab
        if has_touch:
            self.page = self.tab.context.browser.new_page(reduced_motion="reduce", has_touch=True)
        self.page.set_viewport_size({"width": size[0], "height": size[1]})
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.on("pageerror", self._note_error)
        self.page.on("request", self._check_request)
        self.page.goto(f"{self.address}{path}?pace=10{at}")
        return self.page

    def _note_error(self, error):
        self.faults.append(error)

    def _check_request(self, request):
        if not request.url.startswith(self.address):
            self.faults.append(request.url)

    def save(self, game):
        """Put a game against `greedy` among the saved matches, and return its name."""
        self.name = f"20260101-120000-{next(self._numbers):012}"
        names = ["you"] + ["greedy"] * (game.rules.players - 1)
        write_records(self.games / f"{self.name}.jsonl", [Record.of(game, names)])
        return self.name

    def play_from(self, position, rules="classic", **window):
        return self.open(f"#{self.save(Game.from_position(position, rules))}", **window)

    @property
    def record(self):
        return next(read_records(self.games / f"{self.name}.jsonl"))

    def click(self, place, *cards):
        for card in cards:
            self.page.locator(f"#{place} [data-card='{card}']").click(position={"x": 10, "y": 20})

    def cards(self, selector):
        return self.page.locator(selector).evaluate_all("all => all.map(one => one.dataset.card)")

    def leave(self):
        self.page.evaluate("localStorage.clear(), sessionStorage.clear()")
        self.page.remove_listener("pageerror", self._note_error)
        self.page.remove_listener("request", self._check_request)
        if self.page is self.tab:
            self.page.goto(f"{self.address}/static/icon.svg")  # which ends the page's scripts
        else:
            self.page.context.close()
        assert not self.faults


@pytest.fixture
def visitor(tab_of, browser, play_server):
    """A visitor to `rummy play`, where no match is saved yet."""
    shutil.rmtree(play_server[1], ignore_errors=True)
    visitor = Visitor(tab_of(browser), *play_server)
    yield visitor
    visitor.leave()


@pytest.fixture
def replay_visitor(tab_of, browser, tmp_path):
    """Given the arguments of `rummy replay`, a visitor to its page."""

    @contextmanager
    def visit(*arguments):
        with serving(tmp_path, "replay", *arguments, "--web") as address:
            visitor = Visitor(tab_of(browser), address, tmp_path)
            try:
                yield visitor
            finally:
                visitor.leave()

    return visit
