"""One person's match against bots, saved as a record after every move."""

from collections.abc import Sequence
from pathlib import Path

from rummy_app.table.match_folder import MatchFolder
from rummy_app.table.roster import Roster
from rummy_env import Game, IllegalMove, InputError, Move, Record, View, read_records
from rummy_env.errors import printable
from rummy_env.inputs import write_atomically

SEAT = 0
YOU = "you"


class SavedMatch:
    def __init__(self, record: Record, roster: Roster, path: Path) -> None:
        self.names, self.path = record.agents, path
        self.notice = ""  # about the last bot's move, if it went wrong
        self._roster = roster
        self.game = record.game()
        self._stored = b""  # the file, as this last saw it
        if not self.game.over:
            for name in set(record.agents[1:]):
                roster.check(name, record.rules)

    @classmethod
    def new(
        cls, game: Game, opponents: Sequence[str], roster: Roster, folder: MatchFolder
    ) -> "SavedMatch":
        return cls(Record.of(game, [YOU, *opponents]), roster, folder.new_path())

    @property
    def record(self) -> Record:
        return Record.of(self.game, self.names)

    @property
    def view(self) -> View:
        return self.game.view(SEAT)

    @property
    def awaits_bot(self) -> bool:
        return not self.game.over and self.game.to_move != SEAT

    def catch_up(self) -> bool:
        """Take over any moves that another `rummy play` has saved, and say if there were some."""
        try:
            stored = self.path.read_bytes()
        except OSError:  # saving will write it again, or say why it cannot
            return False
        if stored == self._stored:
            return False
        record, self._stored = next(read_records(self.path), self.record), stored
        if has_moved := tuple(record.moves) != tuple(self.game.moves):
            self.game = record.game()
        return has_moved

    def require_turn(self) -> None:
        if self.game.over:
            raise IllegalMove("the match is over")
        if self.awaits_bot:
            raise IllegalMove("it is not your turn")

    def play(self, moves: Sequence[Move | str]) -> None:
        """Play the person's moves."""
        self.require_turn()
        self.save(moves)

    def play_bot(self) -> None:
        """Play one move if it is a bot's turn. If the bot fails, `greedy` moves for it."""
        if not self.awaits_bot:
            return
        view = self.game.view(self.game.to_move)
        self.notice = ""
        try:
            move = self._roster.move(self.names[view.seat], view)
        except InputError:
            move = self._roster.move("greedy", view)
            # The reason could name a hidden card.
            self.notice = "A bot failed, so greedy moved for it. `rummy match` shows the reason."
        self.save([move])

    def save(self, moves: Sequence[Move | str] = ()) -> None:
        """Save the match with these moves added. They count only once they are in the file."""
        game = self.game.copy()
        for move in moves:
            game.play(move)
        line = Record.of(game, self.names).to_json().encode() + b"\n"
        if self.catch_up():
            raise InputError("the match has moved on in another window, so nothing was played")
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self.path, line)
        except OSError as error:
            raise InputError(
                f"the match cannot be saved in {printable(self.path.parent)} ({error.strerror}), "
                "so nothing was played: mend that, then try again"
            ) from None
        self.game, self._stored = game, line
