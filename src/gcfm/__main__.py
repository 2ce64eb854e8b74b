"""The program: ``gcfm``, or ``python -m gcfm``."""

import gc
import signal
import sys

from gcfm.cli import main


def _stop(*_: object) -> None:
    """Take `kill`, which also ends a batch job's time, as Ctrl-C. A repeat of it must not cut the cleaning up short."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise KeyboardInterrupt


def run() -> None:
    # Loading the libraries makes a million objects that live to the end. Searching them for garbage, meanwhile and at
    # the exit, would take a fifth of a small job.
    gc.set_threshold(200_000)
    signal.signal(signal.SIGTERM, _stop)
    status = main()
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    run()
