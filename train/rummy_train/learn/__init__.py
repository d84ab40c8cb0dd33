"""The parts that learners are made of: games, rollouts, a policy and gradient steps."""
