"""What every other part is given or returns: a network, its nodes' features, and a partition of it."""
