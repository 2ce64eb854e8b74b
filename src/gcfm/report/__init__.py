"""What leaves gcfm: summaries to read and tables to keep."""
