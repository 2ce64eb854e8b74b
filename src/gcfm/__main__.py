"""The program: ``gcfm``, or ``python -m gcfm``."""

import gc
import signal
import sys

from gcfm.cli import main


def run() -> None:
    # Loading the libraries makes a million objects that live to the end. Searching them for garbage, meanwhile and at
    # the exit, would take a fifth of a small job.
    gc.set_threshold(200_000)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # to end workers and remove drafts
    status = main()
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    run()
