"""Input and output: files and objects to a `Multiplex`, and results, networks and tables to files.

`formats` has a file for each format, and a registry of them. `tables` makes sense of tables from any source.
"""

from gcfm.io.reader import read
from gcfm.io.writer import OutputWarning, write, write_report

__all__ = ["OutputWarning", "read", "write", "write_report"]
