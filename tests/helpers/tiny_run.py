"""The config of a run that takes a moment."""

TINY = """
steps = 1024
threads = 1
rules = { target = 100, max_turns = 40, max_deals = 6 }  # untrained networks stall
opponents = { self = 1, pool = 1, greedy = 1 }
env = { games = 16, observation = "standard" }
network = { kind = "mlp", width = 4, layers = 1 }
ppo = { rollout_steps = 8, minibatch = 64 }
[evaluation]
baselines = ["random"]
snapshots = 4
pool_size = 2
matches = 4
final_matches = 4
"""
