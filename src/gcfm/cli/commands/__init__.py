"""One module per command, each with `ABOUT`, `add_arguments(parser)` and `run(args)`."""
