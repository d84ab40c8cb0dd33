"""From an agent's name to the agent."""
