"""The learner: PPO, its rollouts and its vector environments."""
