"""The rules and a position in words, for a reader who has never seen this library."""

from collections.abc import Iterator

from rummy_env import Rules, View

_NOTATION = """\
A card is a rank (A 2 3 4 5 6 7 8 9 T J Q K) and a suit (C D H S), such as TH. Moves are written:
  draw             draw from the stock
  take 3           take the top three cards of the pile
  meld 7C 7D 7S    lay a new meld of exactly three cards
  layoff 7H set    add a card to a set; `layoff 7H high` and `layoff 7H low` add it to a run
  discard 9D       end the turn
  pass             decline, where you may"""


def prompt_for(view: View, legal_moves: bool) -> str:
    """All that a player needs to choose one move."""
    parts = ["\n".join(_rules(view.rules)), _NOTATION, "\n".join(_position(view))]
    if legal_moves:
        parts.append(f"Your legal moves: {', '.join(map(str, view.legal_moves()))}")
    parts.append("Choose one move. End your answer with a line such as\nMove: discard 9D")
    return "\n\n".join(parts)


def _rules(rules: Rules) -> Iterator[str]:
    yield (
        f"You are playing Rummy 500, with {rules.players} players and {rules.decks} × 52 cards. "
        f"Whoever leads after a deal with {rules.target} points or more wins the match."
    )
    yield (
        "A set is three or four cards of one rank in different suits. A run is three or more of "
        f"one suit in sequence: A-2-3 is one, Q-K-A is {'too' if rules.ace_high else 'not'}, and "
        "K-A-2 is not. Anyone may lay a card off on any meld, and scores it."
    )
    yield (
        "In a turn you draw from the stock or take any number of cards from the top of the pile; "
        "then meld and lay off as much as you like, one move at a time; then discard."
    )
    use = "in a new meld or laid off" if rules.take_for_lay_off else "in a new meld"
    yield f"The deepest card that you take is owed: it must be played at once, {use}."
    if rules.free_top_card:
        yield "The top card taken alone is not owed, but may not be discarded in the same turn."
    if rules.free_top_card and not rules.take_back:
        yield "But if you have discarded that card earlier in this deal, you owe it all the same."
    last = ", and your last card must be a discard" if rules.boathouse else ""
    yield f"Emptying your hand is going out, which ends the deal{last}."
    yield from _end_of_the_stock(rules)
    pips = "their number" if rules.pip_points == "face" else "5"
    hands = "too" if rules.stock_out_penalty else "for nothing"
    yield (
        f"A deal scores the cards that you tabled, less those in your hand. 2 to 9 count {pips}, "
        f"T J Q K count 10, and an ace {rules.ace_points}, or {rules.low_ace_points} below a 2. "
        f"If nobody goes out, hands count {hands}."
    )
    yield from _extras(rules)


def _end_of_the_stock(rules: Rules) -> Iterator[str]:
    if rules.refill_stock:
        yield "When the stock runs out, all of the pile but its top is shuffled into a new one."
    if rules.play_past_stock:
        yield "With no stock you must take, and owe the deepest card, or pass, which ends the deal."
    elif not rules.refill_stock:
        yield "The deal also ends when the stock runs out."
    yield f"A deal lasts {rules.max_turns} turns at most."


def _extras(rules: Rules) -> Iterator[str]:
    if rules.going_out_bonus:
        yield f"Going out earns {rules.going_out_bonus} more."
    if rules.opening_points:
        yield f"Your deals count as 0 until one of them scores {rules.opening_points}."
    if rules.stalemate_turns:
        yield f"{rules.stalemate_turns} turns in a row that only take the top card end the deal."
    if rules.rummy_call:
        yield "If another's discard fits a meld, you are asked: lay it off and score it, or pass."
    if rules.pile_call:
        yield (
            "If a card in the pile can be played with no help from a hand, you are asked out of "
            "turn: take down to it and play a whole turn, or pass."
        )
    if rules.jokers:
        yield (
            f"There are {rules.jokers} jokers, JK. One counts 15 and is tabled as any card that "
            "you name, as in `meld 7C 7D JK=7H`; a new meld holds one at most."
        )
    if rules.partners:
        yield "Opposite seats are partners, and share one score."


def _position(view: View) -> Iterator[str]:
    partner = "" if view.partner is None else f" Seat {view.partner} is your partner."
    yield f"You are seat {view.seat}.{partner}"
    for seat, size in enumerate(view.hand_sizes):
        known = f", among them {' '.join(view.known[seat])}" if view.known[seat] else ""
        yield (
            f"Seat {seat} holds {size} cards{known}, has tabled {view.melded[seat]} points in this "
            f"deal, and has {view.totals[seat]} from earlier ones."
        )
    moves = (
        f"seat {one.seat} {one.move}" + f" ({' '.join(one.cards)})" * bool(one.move.depth)
        for one in view.history
    )
    yield f"This deal so far: {'; '.join(moves) or 'nothing'}"
    yield f"Melds on the table: {'; '.join(map(' '.join, view.melds)) or 'none'}"
    yield f"The pile, from bottom to top: {' '.join(view.pile) or 'empty'}"
    yield f"Cards in the stock: {view.stock_size}"
    if view.thrown[view.seat]:
        yield f"You have discarded in this deal: {' '.join(view.thrown[view.seat])}"
    yield f"Your hand: {' '.join(view.hand)}"
    yield _task(view)


def _task(view: View) -> str:
    if view.phase == "call":
        return f"Seat {view.discarder} has discarded, and you are asked: call or pass."
    if view.phase == "draw":
        return f"Your turn begins: {'draw or take' if view.stock_size else 'take or pass'}."
    if view.owed:
        return f"You owe {view.owed}, and must play it now."
    barred = f" You may not discard {view.barred}." if view.barred else ""
    return f"You have drawn: meld, lay off or discard.{barred}"
