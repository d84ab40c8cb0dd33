"""Other people's programs, and their limits."""

from rummy_agents.processes.limits import SECONDS_PER_MOVE
from rummy_agents.processes.watchdog import OWN_GROUP, follow_parent, kill_with_offspring

__all__ = ["OWN_GROUP", "SECONDS_PER_MOVE", "follow_parent", "kill_with_offspring"]
