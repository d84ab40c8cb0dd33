"""Playing matches: who meets whom, in which process, and where the results are kept."""
