"""The parts that learners are made of: the loop, rollouts, a model and gradient steps."""
