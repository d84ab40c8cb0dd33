"""What a class might hand in. `python tests/helpers/entries.py FOLDER` writes the ten entries."""

import sys
from pathlib import Path

from paths import ROOT

EXAMPLES = ROOT / "agents/examples"
SHORT = "classic:hand_size=5,target=40,max_deals=2,max_turns=8"  # even for a bot that never melds
FIRST = "def choose(view):\n    return view.legal_moves()[0]\n"
PROGRAM = (
    "import json, sys\nfor line in sys.stdin:\n    print(json.loads(line)['legal_moves'][0])\n"
)
# Tables what it can, and otherwise plays its first legal move: a draw, or its lowest card.
EAGER = "max(view.legal_moves(), key=lambda move: move.kind in ('meld', 'layoff'))"
ENTRIES = {
    "ada.py": (EXAMPLES / "my_bot.py").read_text(),
    "function.py": f"def play(view):\n    return {EAGER}\n",
    "syntax.py": "class Bot:\n    def choose(self, view)\n        return 'draw'\n",
    "imports.py": "import no_such_library\n\ndef choose(view):\n    return 'draw'\n",
    "crash.py": "import os\n\ndef choose(view):\n    os._exit(3)\n",
    "loop.py": "def choose(view):\n    while True:\n        pass\n",
    "flood.py": f"def choose(view):\n    print('thinking ' * 2000)\n    return {EAGER}\n",
    "stateful.py": f"""
class Careful:
    one_per_game = True

    def __init__(self):
        self.seat, self.clock = None, (0, 0)

    def choose(self, view):
        assert self.seat in (None, view.seat) and (view.deals, view.turns) >= self.clock
        self.seat, self.clock = view.seat, (view.deals, view.turns)
        return {EAGER}
""",
    "program.js": (EXAMPLES / "bot.js").read_text(),
    "chatty.py": """
import random
from rummy_agents import TextAgent

def model(prompt):
    if "refused" not in prompt and random.random() < 0.1:
        return "What a fine hand! Let me think about it."
    moves = prompt.split("Your legal moves: ")[1].splitlines()[0].split(", ")
    move = max(moves, key=lambda move: move.startswith(("meld", "layoff")))
    return f"I could pass, but on reflection I will play **{move}**. Good luck!"

bot = TextAgent(model)
""",
}


def write_entries(folder, *names):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name in names or ENTRIES:
        Path(folder, name).write_text(ENTRIES[name])


def bot(body, name="bot.py"):
    """Writes a file whose `choose(view)` has that body, and returns its name."""
    Path(name).write_text(f"import os, time\nkept = []\ndef choose(view):\n    {body}\n")
    return name


if __name__ == "__main__":
    write_entries(sys.argv[1])
