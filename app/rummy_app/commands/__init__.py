"""One module for each command, with `run(arguments)`. Only the one asked for is imported."""
