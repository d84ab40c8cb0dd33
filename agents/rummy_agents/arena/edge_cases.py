"""Positions that bots are apt to get wrong, found in seeded games so that each has a history."""

import itertools
from collections.abc import Callable, Iterator

from rummy_agents.loading.names import load
from rummy_env import Game, Rules, View

_EXAMPLES, _MOST_MOVES = 5, 1500
_KINDS: dict[str, Callable[[View], bool]] = {
    "a first move": lambda view: not view.history,
    "an owed card": lambda view: bool(view.owed),
    "a barred card": lambda view: bool(view.barred),
    "a call": lambda view: view.phase == "call",
    "an empty pile": lambda view: not view.pile,
    "a last card": lambda view: view.phase == "play" and len(view.hand) == 1,
    "a big hand": lambda view: len(view.hand) > view.rules.hand_size + 1,
    "an empty stock": lambda view: not view.stock_size,
    "a joker": lambda view: any(card.is_joker for card in view.hand),
}


def edge_cases(rules: Rules) -> Iterator[tuple[str, list[Game]]]:
    """Each kind of position with a few games that stand in one.

    Rules without calls are given Rummy calls for the kinds that need them.
    """
    found = _search(rules)
    if not (rules.rummy_call or rules.pile_call):
        with_calls = _search(rules.changed(rummy_call=True))
        found["a call"] = with_calls["a call"]
        # Only a call can leave the pile empty at the start of a turn.
        at_the_draw = [g for g in with_calls["an empty pile"] if g.view(0).phase == "draw"]
        found["an empty pile"] += at_the_draw
    return ((kind, games) for kind, games in found.items() if games)


def _search(rules: Rules) -> dict[str, list[Game]]:
    found: dict[str, list[Game]] = {kind: [] for kind in _KINDS}
    taken: dict[tuple[str, str], set[tuple[int, int]]] = {}  # each deal gives one, for variety
    for game in itertools.islice(_walk(rules), _MOST_MOVES):
        view = game.view(game.to_move)
        for kind, is_one in _KINDS.items():
            deals, deal = taken.setdefault((kind, view.phase), set()), (game.seed, view.deals)
            if len(deals) < _EXAMPLES and deal not in deals and is_one(view):
                deals.add(deal)
                found[kind].append(game.copy())
    return found


def _walk(rules: Rules) -> Iterator[Game]:
    """Sound play, with enough whims to reach odd places."""
    greedy = load("greedy")
    agents = itertools.cycle([greedy, greedy, load("random")])
    for seed in itertools.count():
        game = Game(rules, seed)
        while not game.over:
            yield game
            game.play(next(agents).choose(game.view(game.to_move)))
