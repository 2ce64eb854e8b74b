"""The program: ``gcfm``, or ``python -m gcfm``. It answers signals before it loads any library."""

import gc
import signal
import sys

# Ctrl-C; `kill`, which also ends a batch job's time; and a terminal that closes.
_STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_received: set[int] = set()


def _stop(number: int, _: object) -> None:
    """Take each signal as Ctrl-C. Only a second Ctrl-C may cut the cleaning up short."""
    is_repeat = number != signal.SIGINT and _received - {signal.SIGINT}
    _received.add(number)
    if not is_repeat:
        raise KeyboardInterrupt


def run() -> None:
    # Loading the libraries makes a million objects that live to the end. Searching them for garbage, meanwhile and at
    # the exit, would take a fifth of a small job.
    gc.set_threshold(200_000)
    try:
        for number in _STOPS:
            if signal.getsignal(number) != signal.SIG_IGN:  # as `nohup` leaves it
                signal.signal(number, _stop)
        from gcfm.cli import main

        status = main()
    except BaseException:
        if not _received:  # else it is the interruption, which a library that is loading may turn into any error
            raise
        print("gcfm: interrupted", file=sys.stderr)
        status = 130
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    run()
