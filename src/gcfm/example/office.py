"""Where the example lies."""

from pathlib import Path


def example_path() -> Path:
    """The edge table of a synthetic office: 48 people in four teams. ``teams.csv`` beside it names each one's team."""
    return Path(__file__).with_name("office.csv")
