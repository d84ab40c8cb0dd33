"""A person at the table, in the browser or in the terminal."""
