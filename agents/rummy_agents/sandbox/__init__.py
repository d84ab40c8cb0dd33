"""Other people's bots in processes of their own, so that a hang or a crash costs only one match.

`rummy_agents.load(name, sandboxed=True)` gives such a bot, and the arena uses one for every Python
file and program. This guards against accidents, not against malice.
"""

from rummy_agents.sandbox.limits import Limits
from rummy_agents.sandbox.watchdog import supervised

__all__ = ["Limits", "supervised"]
