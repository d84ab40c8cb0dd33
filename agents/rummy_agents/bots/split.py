"""The best way to split a hand into melds and lay-offs."""

from rummy_env.compiled import (
    CARDS,
    NO_ACTION,
    ON_LOW,
    RUN,
    SET,
    RulesRecord,
    TableMoves,
    Turn,
    action_of,
    after_tabling,
    can_table,
    has_any,
    helper,
    inline,
    kind_and_card,
    lowest,
    move_points,
    next_tabling,
    table_moves,
)

# Only hands of about 25 cards or more have this many splits; they get the best of those tried.
MOST_SPLITS = 256
# The search keeps its stack of moves in one integer, since compiled code here cannot allocate.
# Moves with a joker would not fit in it, and are left to `_finish`.
_BITS, _DEEPEST = 9, 7
_GOING_OUT = 1 << 20  # more merit than any points can bring


@helper
def best_split(turn: Turn, rules: RulesRecord) -> tuple[int, Turn, int]:
    """The first move of the best split (or NO_ACTION), what it leaves, and its points.

    Going out comes first, then points. It tries each way to pay what is owed and each combination
    of new melds, and finishes each with the lay-offs that remain, and then the jokers.
    """
    if not can_table(turn, rules):
        return NO_ACTION, turn, 0
    best, most = (NO_ACTION, turn, 0), -1
    path = depth = floor = gained = tried = 0
    node, is_new = turn, True
    while tried < MOST_SPLITS:
        if is_new and not (node.owed and has_any(table_moves(node, rules))):
            tried += 1
            first, left, scored = _finish(node, rules)
            merit = 128 * (gained + scored) + 127 - left.size  # points, and then a short hand
            if left.size <= 1:
                merit += _GOING_OUT
            if merit > most:
                first = _move_at(path, 0) if depth else first
                best, most = (first, left, gained + scored), merit
        move = _next_branch(node, floor, rules) if depth < _DEEPEST else NO_ACTION
        is_new = move != NO_ACTION
        if is_new:
            floor = 0 if node.owed else move  # in rising order, each combination is met once
            path |= move << (_BITS * depth)
            depth += 1
        elif depth:
            depth -= 1
            floor = _move_at(path, depth) + 1
            path &= (1 << (_BITS * depth)) - 1
        else:
            break
        node, gained = turn, 0
        for level in range(depth):
            kind, card = divmod(_move_at(path, level), CARDS)
            node = after_tabling(node, kind, card, rules)
            gained += move_points(kind, card, rules)
    return best


@inline
def _move_at(path: int, level: int) -> int:
    return (path >> (_BITS * level)) & ((1 << _BITS) - 1)


@inline
def _next_branch(turn: Turn, floor: int, rules: RulesRecord) -> int:
    """The first new meld from action `floor` on; while a card is owed, any table move."""
    moves = table_moves(turn, rules)
    for kind in range(max(SET, floor // CARDS), (ON_LOW if turn.owed else RUN) + 1):
        skipped = max(floor - action_of(kind, 0), 0)
        cards = (moves[kind - SET] >> skipped) << skipped
        if cards:
            return action_of(kind, lowest(cards))
    return NO_ACTION


@helper
def _finish(turn: Turn, rules: RulesRecord) -> tuple[int, Turn, int]:
    """Lay off all that fits, then table anything else. Return as `best_split` does."""
    first, total = NO_ACTION, 0
    while True:
        moves = table_moves(turn, rules)
        lay_offs = TableMoves(0, 0, moves.on_set, moves.on_high, moves.on_low)
        action, scored = next_tabling(turn, lay_offs if has_any(lay_offs) else moves, rules)
        if action == NO_ACTION:
            return first, turn, total
        first = action if first == NO_ACTION else first
        kind, card = kind_and_card(action)
        turn = after_tabling(turn, kind, card, rules)
        total += scored
