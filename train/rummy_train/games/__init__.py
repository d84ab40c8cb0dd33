"""The games that a learner trains in, and whom it meets there."""
