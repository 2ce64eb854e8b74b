"""The stochastic block model: its likelihood, term by term, and the sampler of its posterior."""
