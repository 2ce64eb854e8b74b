"""The default method on views: joining them into one graph, and finding its clusters."""
