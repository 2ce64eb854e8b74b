"""Running the methods: once, several times for a consensus, or side by side."""
