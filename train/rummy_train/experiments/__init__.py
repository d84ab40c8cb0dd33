"""What is done with runs: comparing them, and exploiting an agent."""
