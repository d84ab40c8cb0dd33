"""One file for each command: a function whose parameters are its flags, and whose docstring is
its help. Each imports the library only when it runs, so that `--help` is quick.
"""
