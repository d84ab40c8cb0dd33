"""The browser table. Needs the `web` extra."""
