"""The compiled baselines. Each decides from a view record alone, under any rules."""
