"""Communities that differ from layer to layer: the temporal and the per-layer mode."""
