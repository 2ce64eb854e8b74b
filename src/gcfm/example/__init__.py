"""A small synthetic network to try gcfm on. The people are invented; ``python -m gcfm.example`` writes the files."""

from gcfm.example.office import example_path

__all__ = ["example_path"]
