"""Many games at once: the one loop under the environments, search, training and the arena."""
