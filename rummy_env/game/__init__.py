"""One match as Python objects: its rules, notation, positions, history and views."""
