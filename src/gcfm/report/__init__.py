"""A result for people to read: as text, and as an HTML page."""
