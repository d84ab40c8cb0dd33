from rummy_app.commands import flags


def play(
    opponents: tuple[flags.Name, ...] = (),
    /,
    *,
    rules: flags.RulesName = "classic",
    terminal: bool = False,
    seed: flags.Integer | None = None,
    out: flags.Folder = "games",
    port: flags.Port = None,
    no_browser: flags.NoBrowser = False,
) -> None:
    """Play against the bots, in the browser or the terminal.

    Args:
        opponents: The agents in the other seats, from your left. The last one fills any seats
            that remain, and under `partners` the opposite one is your partner. By default you play
            `champion`; `level1` to `level4` are easier steps up to it.
        terminal: Type your moves in the terminal instead of using the browser.
        seed: Deal the same cards every time.
        out: The folder in which your matches are saved.
    """
    from rummy_app.table.match_folder import MatchFolder
    from rummy_app.table.roster import Roster
    from rummy_app.table.saved_match import SavedMatch
    from rummy_app.table.seating import seat_opponents
    from rummy_app.table.terminal import play_in_terminal
    from rummy_env import Game

    named = list(map(str, opponents))
    table_rules, seated = seat_opponents(str(rules), named)
    roster, folder = Roster(named), MatchFolder(out)
    # The browser deals its own matches, but errors and compiling should come before the page.
    match = SavedMatch.new(Game(table_rules, seed), seated, roster, folder)
    if terminal:
        flags.warn_if_given("the browser, not --terminal", port=port, no_browser=no_browser)
        play_in_terminal(match, roster)
        return

    from rummy_app.web.playing import Lobby
    from rummy_app.web.server import serve

    Game.from_view(match.view)  # compiles now what the page first needs at a lay-off
    lobby = Lobby(roster, str(rules), seated, out, seed)
    serve(lobby.routes(), port, open_browser=not no_browser)
