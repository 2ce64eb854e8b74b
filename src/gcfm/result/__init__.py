"""`Result`, which is a partition with all that users can ask of it, and its saved format."""

from gcfm.result.result import Result, load

__all__ = ["Result", "load"]
