"""The graph-aware target of self-training, and the evidence for the number of communities."""
