"""One module for each command, with `run(arguments)`. Only the one that is asked for is imported."""
