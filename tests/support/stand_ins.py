"""Cheap methods with known behaviour, in a module that worker processes can import."""

import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np
from results import result_of

from gcfm.common.progress import COMPILING
from gcfm.core.labels import codes
from gcfm.methods import OPTIONAL


@dataclass(frozen=True)
class Scripted:
    """Answers seed s with row s."""

    rows: object

    name: ClassVar = "scripted"
    needs_k: ClassVar = False
    accepts: ClassVar = frozenset(OPTIONAL)

    def run(self, network, options):
        return result_of(network, codes(self.rows[options.seed % len(self.rows)]), seed=options.seed)


@dataclass(frozen=True)
class Guessing:
    """Node i is in group i % k, but for a third of them. It keeps a diary, and seed `fatal` kills its process.

    The first process to run it waits for a second one, if `shared`.
    """

    diary: Path
    fatal: int | None = None
    deaths: int = 1
    shared: bool = False

    name: ClassVar = "guessing"
    needs_k: ClassVar = False
    accepts: ClassVar = frozenset()

    def run(self, network, options):
        self.note(f"ran {options.seed}")
        deadline = time.monotonic() + 60
        while self.shared and len(set(self.processes("ran"))) < 2 and time.monotonic() < deadline:
            time.sleep(0.02)
        if options.seed == self.fatal and len(self.processes("died")) < self.deaths:
            self.note("died")
            os.kill(os.getpid(), 9)
        rng, n, k = np.random.default_rng(options.seed), network.n_nodes, options.n_communities or 4
        return result_of(network, codes(np.where(rng.random(n) < 1 / 3, rng.integers(0, k, n), np.arange(n) % k)))

    def __setstate__(self, state):
        vars(self).update(state)
        self.note("arrived")

    def note(self, what):
        with self.diary.open("a") as file:
            print(os.getpid(), what, file=file)

    def processes(self, what):
        return [int(line.split()[0]) for line in self.diary.read_text().splitlines() if what in line]


class Fragile(Guessing):
    """Kills the first `deaths` processes that receive it."""

    def __setstate__(self, state):
        super().__setstate__(state)
        if os.getpid() in self.processes("arrived")[: self.deaths]:
            os.kill(os.getpid(), 9)


@dataclass(frozen=True)
class Broken:
    name: ClassVar = "broken"
    needs_k: ClassVar = False
    accepts: ClassVar = frozenset()

    def run(self, network, options):
        raise ZeroDivisionError("a fault in the method")


@dataclass(frozen=True)
class Slow(Scripted):
    """Spends an hour, by the clock that it is given, on loading and on compiling for each size of network."""

    clock: list
    seen: set

    def run(self, network, options):
        for need in "loading", network.n_nodes:
            if need not in self.seen:
                self.seen.add(need)
                self.clock[0] += 3600
                options.report("Loading" if need == "loading" else COMPILING, None)
        self.clock[0] += 2
        return result_of(network, np.arange(network.n_nodes) % 2)
