"""Small tools that know nothing of networks, and that load quickly."""
