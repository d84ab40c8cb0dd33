"""A slow, plain statement of the rules, to check the engine against.

It shares no code with the engine. Cards are strings like "7H" and moves are their text. Dead ends
are found by searching the rest of the turn, so no case analysis can be wrong in both places.
"""

from collections import Counter
from itertools import combinations
from typing import NamedTuple

RANKS = "A23456789TJQK"
SUITS = "CDHS"
PACK = [rank + suit for suit in SUITS for rank in RANKS]

CLASSIC = {
    "players": 2,
    "decks": None,  # This and the hand size follow from the number of players.
    "hand_size": None,
    "target": 500,
    "free_top_card": True,
    "take_for_lay_off": True,
    "ace_high": True,
    "low_ace_points": 1,
    "pip_points": "face",
    "boathouse": False,
    "opening_points": 0,
    "refill_stock": False,
    "stock_out_penalty": False,
    "rummy_call": False,
    "max_turns": 200,
    "max_deals": 100,
}
FAMILY = CLASSIC | {
    "free_top_card": False,
    "take_for_lay_off": False,
    "low_ace_points": 15,
    "boathouse": True,
}
PRESETS = {"classic": CLASSIC, "family": FAMILY}


def options(preset="classic", **overrides):
    """All sixteen options, resolved."""
    unknown = overrides.keys() - CLASSIC.keys()
    if unknown:
        raise ValueError(f"unknown options: {sorted(unknown)}")
    rules = PRESETS[preset] | overrides
    if rules["decks"] is None:
        rules["decks"] = 1 if rules["players"] <= 5 else 2
    if rules["hand_size"] is None:
        rules["hand_size"] = 13 if rules["players"] == 2 else 7
    return rules


# Cards and melds. A meld is a list of cards: a set in suit order, a run from low to high.


def in_order(cards):
    return sorted(cards, key=PACK.index)


def without(cards, gone):
    """The cards, less one copy of each card in `gone` that is among them."""
    left = list(cards)
    for card in gone:
        if card in left:
            left.remove(card)
    return left


def is_set(meld):
    return meld[0][0] == meld[1][0]


def every_new_meld(ace_high):
    ladder = RANKS + "A" if ace_high else RANKS
    sets = [[rank + suit for suit in suits] for rank in RANKS for suits in combinations(SUITS, 3)]
    runs = [
        [rank + suit for rank in ladder[start : start + 3]]
        for suit in SUITS
        for start in range(len(ladder) - 2)
    ]
    return sets + runs


def openings(meld, ace_high):
    """Each (card, way) that could be laid off on this meld."""
    if is_set(meld):
        rank = meld[0][0]
        return [(rank + suit, "set") for suit in SUITS if rank + suit not in meld]
    bottom, top, suit = meld[0][0], meld[-1][0], meld[0][1]
    found = []
    # An ace closes its end of a run, which is why no run turns the corner.
    if bottom != "A":
        found.append((RANKS[RANKS.index(bottom) - 1] + suit, "low"))
    if top == "K":
        if ace_high:
            found.append(("A" + suit, "high"))
    elif top != "A":
        found.append((RANKS[RANKS.index(top) + 1] + suit, "high"))
    return found


def extended(meld, card, way):
    if way == "low":
        return [card, *meld]
    if way == "high":
        return [*meld, card]
    return in_order([*meld, card])


class Turn(NamedTuple):
    """All that decides how a turn can go on. The search makes new ones and changes none."""

    hand: list
    melds: list
    owed: str | None
    barred: str | None


class Referee:
    """One match, played on from a position."""

    def __init__(self, rules, position):
        self.rules = rules
        self.players = rules["players"]
        self.all_cards = PACK * rules["decks"]
        self.new_melds = every_new_meld(rules["ace_high"])
        self.new_melds_with = {card: [m for m in self.new_melds if card in m] for card in PACK}

        self.hands = [hand.split() for hand in position["hands"]]
        self.pile = position.get("pile", "").split()
        self.stock = position.get("stock", "").split()
        self.melds = [meld.split() for meld in position.get("melds", [])]
        self.melded = list(position.get("melded", [0] * self.players))
        self.totals = list(position.get("totals", [0] * self.players))
        self.opened = list(position.get("opened", [False] * self.players))
        self.known = [cards.split() for cards in position.get("known", [""] * self.players)]
        self.to_move = position.get("to_move", 0)
        self.phase = position.get("phase", "draw")
        self.owed = position.get("owed")
        self.barred = position.get("barred")
        self.discarder = position.get("discarder")
        self.turns = position.get("turns", 0)
        self.deals = position.get("deals", 0)
        self.deal_scores = []

        rest = without(self.all_cards, self._cards_in_play())
        if position.get("rest", "stock") == "stock":
            self.stock = self.stock + rest
        else:
            self.pile = rest + self.pile

    @property
    def over(self):
        return self.phase == "over"

    @property
    def winner(self):
        return self._leader_at_target() if self.over else None

    def position(self):
        return {
            "hands": [" ".join(in_order(hand)) for hand in self.hands],
            "pile": " ".join(self.pile),
            "stock": " ".join(self.stock),
            "melds": [" ".join(meld) for meld in self.melds],
            "melded": list(self.melded),
            "totals": list(self.totals),
            "opened": list(self.opened),
            "known": [" ".join(in_order(cards)) for cards in self.known],
            "to_move": self.to_move,
            "phase": self.phase,
            "owed": self.owed,
            "barred": self.barred,
            "discarder": self.discarder,
            "turns": self.turns,
            "deals": self.deals,
        }

    def legal_moves(self):
        return {" ".join(move) for move in self._candidates() if self._is_no_dead_end(move)}

    def play(self, move_text, shuffled=None):
        """Make a move, or raise ValueError if it is illegal.

        If the move leads to a shuffle, `shuffled()` must return the position after it. Only the
        order of the cards is taken from there. Without `shuffled` the order is fixed.
        """
        move = tuple(move_text.split())
        if move not in self._candidates() or not self._is_no_dead_end(move):
            raise ValueError(f"illegal move: {move_text}")
        if self.phase == "draw":
            self._draw_or_take(move)
        elif self.phase == "call":
            self._answer_call(move, shuffled)
        elif move[0] == "discard":
            self._discard(move, shuffled)
        else:
            self._put_on_table(move, shuffled)

    # Which moves are legal. From here on a move is the tuple of its words.

    def _turn(self):
        return Turn(self.hands[self.to_move], self.melds, self.owed, self.barred)

    def _candidates(self):
        """The moves that the rules allow, dead ends included."""
        if self.phase == "draw":
            draws = [("draw",)] if self.stock else []
            return draws + [("take", str(n)) for n in range(1, len(self.pile) + 1)]
        if self.phase == "play":
            return list(self._plays(self._turn()))
        if self.phase == "call":
            return [("pass",), *self._calls()]
        return []

    def _is_no_dead_end(self, move):
        if self.phase == "call" or move[0] == "discard":
            return True
        return self._can_finish(self._after(self._turn(), move))

    def _can_finish(self, turn):
        """Does some sequence of moves finish this turn?"""
        if not turn.hand:
            # No discard emptied it: the search stops at a discard.
            return not self.rules["boathouse"]
        return any(
            move[0] == "discard" or self._can_finish(self._after(turn, move))
            for move in self._plays(turn)
        )

    def _plays(self, turn):
        """The moves after the draw. Discards come first, as they end the search at once."""
        if turn.owed is None:
            yield from (("discard", card) for card in turn.hand if card != turn.barred)

        held = set(turn.hand)
        melds = self.new_melds if turn.owed is None else self.new_melds_with[turn.owed]
        yield from (("meld", *meld) for meld in melds if held.issuperset(meld))

        if turn.owed is not None and not self.rules["take_for_lay_off"]:
            return
        for meld in turn.melds:
            for card, way in self._openings(meld):
                if card not in held:
                    continue
                if turn.owed in (None, card) or self._is_bridge(meld, card, way, turn.owed):
                    yield ("layoff", card, way)

    def _is_bridge(self, meld, card, way, owed):
        return way != "set" and (owed, way) in self._openings(extended(meld, card, way))

    def _calls(self):
        return [
            ("layoff", card, way)
            for meld in self.melds
            for card, way in self._openings(meld)
            if card == self.pile[-1]
        ]

    def _openings(self, meld):
        return openings(meld, self.rules["ace_high"])

    def _after(self, turn, move):
        """The turn after a draw, take, meld or lay-off."""
        if move[0] == "draw":
            return Turn(turn.hand + self.stock[:1], turn.melds, owed=None, barred=None)
        if move[0] == "take":
            taken = self.pile[-int(move[1]) :]
            if len(taken) == 1 and self.rules["free_top_card"]:
                return Turn(turn.hand + taken, turn.melds, owed=None, barred=taken[0])
            return Turn(turn.hand + taken, turn.melds, owed=taken[0], barred=None)
        cards = self._cards_of(move)
        return Turn(
            without(turn.hand, cards),
            self._table_after(turn.melds, move),
            owed=None if turn.owed in cards else turn.owed,
            barred=None if turn.barred in cards else turn.barred,
        )

    def _table_after(self, melds, move):
        if move[0] == "meld":
            return [*melds, self._cards_of(move)]
        _, card, way = move
        oldest = next(i for i, meld in enumerate(melds) if (card, way) in self._openings(meld))
        return [*melds[:oldest], extended(melds[oldest], card, way), *melds[oldest + 1 :]]

    @staticmethod
    def _cards_of(move):
        return list(move[1:]) if move[0] == "meld" else [move[1]]

    # What a move does.

    def _adopt(self, turn):
        self.hands[self.to_move], self.melds, self.owed, self.barred = turn

    def _draw_or_take(self, move):
        self._adopt(self._after(self._turn(), move))
        if move[0] == "draw":
            del self.stock[0]
        else:
            count = int(move[1])
            self.known[self.to_move] += self.pile[-count:]
            del self.pile[-count:]
        self.phase = "play"

    def _put_on_table(self, move, shuffled):
        seat = self.to_move
        self._adopt(self._after(self._turn(), move))
        self.known[seat] = without(self.known[seat], self._cards_of(move))
        self.melded[seat] += self._table_points(move)
        if not self.hands[seat]:
            self._end_deal(shuffled, somebody_out=True)

    def _discard(self, move, shuffled):
        seat, card = self.to_move, move[1]
        self.hands[seat] = without(self.hands[seat], [card])
        self.known[seat] = without(self.known[seat], [card])
        self.pile.append(card)
        self.barred = None
        self.turns += 1
        if not self.hands[seat]:
            self._end_deal(shuffled, somebody_out=True)
        elif self.rules["rummy_call"] and self._calls():
            self.phase, self.discarder, self.to_move = "call", seat, self._left_of(seat)
        else:
            self._end_turn(seat, shuffled)

    def _answer_call(self, move, shuffled):
        if move[0] == "layoff":
            self.pile.pop()
            self.melds = self._table_after(self.melds, move)
            self.melded[self.to_move] += self._table_points(move)
        elif self._left_of(self.to_move) != self.discarder:
            self.to_move = self._left_of(self.to_move)
            return
        discarder, self.discarder = self.discarder, None
        self._end_turn(discarder, shuffled)

    def _end_turn(self, discarder, shuffled):
        can_refill = self.rules["refill_stock"] and len(self.pile) >= 2
        if self.turns >= self.rules["max_turns"] or not (self.stock or can_refill):
            self._end_deal(shuffled, somebody_out=False)
            return
        if not self.stock:
            self._refill(shuffled)
        self.phase, self.to_move = "draw", self._left_of(discarder)

    def _left_of(self, seat):
        return (seat + 1) % self.players

    # Scoring.

    def _points(self, card):
        """A card's worth anywhere but below the 2 in a run."""
        rank = card[0]
        if rank == "A":
            return 15
        if rank in "TJQK":
            return 10
        return 5 if self.rules["pip_points"] == "five" else int(rank)

    def _table_points(self, move):
        cards = self._cards_of(move)
        starts_a_run = not is_set(cards) if move[0] == "meld" else move[2] == "low"
        points = [self._points(card) for card in cards]
        if starts_a_run and cards[0][0] == "A":
            points[0] = self.rules["low_ace_points"]
        return sum(points)

    def _end_deal(self, shuffled, somebody_out):
        scores = []
        for seat, hand in enumerate(self.hands):
            score = self.melded[seat]
            if somebody_out or self.rules["stock_out_penalty"]:
                score -= sum(self._points(card) for card in hand)
            if self.rules["opening_points"] > 0:
                if score >= self.rules["opening_points"]:
                    self.opened[seat] = True
                if not self.opened[seat]:
                    score = 0
            self.totals[seat] += score
            scores.append(score)
        self.deal_scores.append(scores)
        self.deals += 1
        if self._leader_at_target() is not None or self.deals >= self.rules["max_deals"]:
            self.phase = "over"
        else:
            self._deal(shuffled)

    def _leader_at_target(self):
        best = max(self.totals)
        if best >= self.rules["target"] and self.totals.count(best) == 1:
            return self.totals.index(best)
        return None

    # Shuffles. Their order comes from outside, so it is checked before it is trusted.

    def _deal(self, shuffled):
        size = self.rules["hand_size"]
        if shuffled is None:
            self.hands = [self.all_cards[s * size : (s + 1) * size] for s in range(self.players)]
            rest = self.all_cards[self.players * size :]
            self.pile, self.stock = rest[:1], rest[1:]
        else:
            dealt = shuffled()
            self.hands = [hand.split() for hand in dealt["hands"]]
            self.pile, self.stock = dealt["pile"].split(), dealt["stock"].split()
        self.melds = []
        sizes = [len(hand) for hand in self.hands]
        assert sizes == [size] * self.players, f"a deal gave hands of {sizes} cards"
        assert len(self.pile) == 1, f"a deal turned up {len(self.pile)} cards"
        assert Counter(self._cards_in_play()) == Counter(self.all_cards), "a deal changed the pack"
        self.melded = [0] * self.players
        self.known = [[] for _ in range(self.players)]
        self.turns = 0
        self.phase, self.to_move = "draw", self.deals % self.players

    def _refill(self, shuffled):
        buried, self.pile = self.pile[:-1], self.pile[-1:]
        self.stock = buried if shuffled is None else shuffled()["stock"].split()
        assert Counter(self.stock) == Counter(buried), "a refill is not the buried discards"

    def _cards_in_play(self):
        places = [*self.hands, *self.melds, self.pile, self.stock]
        return [card for place in places for card in place]
