"""Run the experiments of docs/experiments.md, and write its figures and tables. Needs the bench extra.

Each run is stored as soon as it ends, so the same command carries on after an interruption.
"""

from __future__ import annotations

import argparse
import sqlite3
import sys
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd
from paper_plan import EXPERIMENTS, FAMILIES, SCALES, Entrant, Point, points
from paper_report import MEASURES, report

import gcfm

ROOT = Path(__file__).resolve().parent.parent
_KEY = "network", "method", "seed"
_COLUMNS = *_KEY, "family", *MEASURES


def measure(entrant: Entrant, network: gcfm.Multiplex, truth: np.ndarray, seed: int) -> dict[str, float]:
    """Agreement is over the labelled nodes that have an edge."""
    truth = np.where(network.isolated, -1, truth)
    start = time.process_time()
    labels = entrant.run(network, len(np.unique(truth[truth >= 0])), seed)
    seconds = time.process_time() - start
    return gcfm.agreement(truth, labels) | {
        "modularity": gcfm.modularity(network, labels),
        "communities": len(np.unique(labels[~network.isolated])),
        "seconds": seconds,
    }


def run_missing(store: sqlite3.Connection, plan: list[Point], seeds: int) -> int:
    """Make the runs that are not stored yet, and return how many failed. Those are tried again next time."""
    done, warm, failures = set(store.execute(f"select {', '.join(_KEY)} from runs")), set(), 0
    small = gcfm.generators.mlfr(60, 2, min_size=15)
    for case, group in groupby(plan, lambda point: point.case):
        entrants = [point.entrant for point in group]
        for seed in range(seeds):
            missing = {x.key: x for x in entrants if (case.key, x.key, seed) not in done}
            if missing:
                print(f"{case.key}, seed {seed}", file=sys.stderr, flush=True)
            loaded = None
            for entrant in missing.values():
                try:
                    loaded = loaded or case.load(seed)
                    if entrant.family not in warm:  # so that imports and compilation are not timed
                        measure(entrant, small.network, small.labels, 0)
                        warm.add(entrant.family)
                    scores = measure(entrant, *loaded, seed)
                except Exception as error:
                    print(f"  {entrant.family} failed: {error!r}", file=sys.stderr)
                    failures += 1
                    continue
                row = case.key, entrant.key, seed, entrant.family, *(scores[name] for name in MEASURES)
                store.execute(f"insert or replace into runs values ({', '.join('?' * len(row))})", row)
                done.add(row[: len(_KEY)])
    return failures


def stored(store: sqlite3.Connection, plan: list[Point], seeds: int) -> pd.DataFrame:
    """A row for each point and seed, with NaN where the run is missing."""
    rows = [(p.experiment, p.panel, p.x, p.line, p.case.key, p.entrant.key, s) for p in plan for s in range(seeds)]
    wanted = pd.DataFrame(rows, columns=["experiment", "panel", "x", "line", *_KEY])
    runs = pd.read_sql("select * from runs", store).astype({"seed": int} | dict.fromkeys(MEASURES, float))
    return wanted.merge(runs, "left", list(_KEY))


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    size = parser.add_mutually_exclusive_group()
    size.add_argument("--quick", dest="scale", action="store_const", const="quick", help="a trial that takes seconds")
    size.add_argument("--full", dest="scale", action="store_const", const="full", help="larger, at default settings")
    parser.add_argument("--data", type=Path, help="a folder with a subfolder of edges.csv and labels.csv per network")
    parser.add_argument("--results", type=Path, default=ROOT / "build" / "paper", help="default: build/paper")
    parser.add_argument("--out", type=Path, help="default: docs; with --quick or --full, the results folder")
    parser.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=EXPERIMENTS, help="run only these")
    parser.add_argument("--methods", nargs="+", choices=FAMILIES, default=FAMILIES, help="run only these")
    parser.add_argument("--redo", nargs="+", choices=FAMILIES, default=(), help="first forget all runs of these")
    args = parser.parse_args(argv)
    if args.data and not any(args.data.glob("*/labels.csv")):
        parser.error(f"no subfolder of {args.data} has a labels.csv")

    scale = SCALES[args.scale or "usual"]
    plan = list(points(scale, args.data))
    args.results.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(args.results / "runs.sqlite", isolation_level=None)) as store:
        store.execute(f"create table if not exists runs ({', '.join(_COLUMNS)}, primary key ({', '.join(_KEY)}))")
        store.executemany("delete from runs where family = ?", [(family,) for family in args.redo])
        chosen = [point for point in plan if point.experiment in args.only and point.entrant.family in args.methods]
        failures = run_missing(store, chosen, scale.seeds)
        runs = stored(store, plan, scale.seeds)

    out = args.out or (args.results if args.scale else ROOT / "docs")
    written = report(runs, ROOT / "docs" / "experiments.md", out)
    print(f"Written to {out}: {', '.join(written) or 'nothing'}.", file=sys.stderr)
    if lacking := [name for name in runs.experiment.unique() if name not in written]:
        print(f"Left as they were, because runs are missing: {', '.join(lacking)}.", file=sys.stderr)
    return int(failures > 0)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        sys.exit(main())
    sys.exit("Interrupted. The same command, without --redo, carries on from here.")
