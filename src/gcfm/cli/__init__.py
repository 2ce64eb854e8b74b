"""The command line. Results go to standard output; summaries, progress and errors to standard error."""

from gcfm.cli.program import main

__all__ = ["main"]
