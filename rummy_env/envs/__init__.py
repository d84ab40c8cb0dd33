"""The environments: thin adapters from the stepper, or one `Game`, to each library's interface."""
