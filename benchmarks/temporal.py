"""Print the tables of docs/changing.md: python benchmarks/temporal.py CASE... Needs the bench extra.

Run nothing else while `peer` or `layers` runs.
"""

import argparse
import tempfile
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray
from peers import leidenalg_temporal
from planted import birth, death, history, merge, shock, split
from speed import head, process, row, timed

import gcfm
from gcfm import tuning
from gcfm.blockmodel import histories
from gcfm.model.changing import spans

REGIMES = {
    "drift": {"steps": 12, "rate": 0.08, "degree": 5, "mixing": 0.55},
    "events": {"steps": 12, "rate": 0.02, "events": {3: merge(0, 1), 5: split(5, 6), 7: birth(7), 9: death(3)}},
    "brief events": {"steps": 30, "events": {6: split(5, 6), 9: merge(6, 5), 18: birth(7), 21: death(7)}},
    "three change points": {"steps": 12, "events": dict.fromkeys((3, 6, 9), shock(6)), "degree": 6, "mixing": 0.6},
    "seldom seen": {"steps": 80, "rate": 0.005, "events": {25: merge(4, 5)}, "degree": 3, "present": 0.2},
    "nothing changes": {"steps": 12, "degree": 3, "mixing": 0.65},
}
_flows = histories.Flows.of
WITHOUT = {
    "whole": nullcontext,
    "no further starts": lambda: patch.object(tuning, "EXPLAINED", -np.inf),
    "no merges": lambda: patch.object(spans, "merge", lambda *_: False),
    "no new communities": lambda: patch.object(spans, "form", lambda *_: False),
    "no flows": lambda: patch.object(histories.Flows, "of", lambda copies, labels, *x: _flows(copies, 0 * labels, *x)),
    "no extension": lambda: patch.object(spans, "extend", lambda *_: False),
}


def whole_ami(truth: NDArray, labels: NDArray) -> float:
    """Over all pairs of a node and a layer, so that a number must keep its meaning."""
    return gcfm.ami(truth.ravel(), labels.ravel())


def quality() -> None:
    head("", *REGIMES)
    cases = [[history(600, 6, seed=seed, **settings) for seed in range(3)] for settings in REGIMES.values()]
    cases = [[(gcfm.read(layers), truth) for layers, truth in drawn] for drawn in cases]

    def line(name, method):
        row(name, *(f"{np.mean([whole_ami(truth, method(x)) for x, truth in drawn]):.3f}" for drawn in cases))

    line("shared mode", lambda network: gcfm.detect(network).layer_labels)
    for name, change in WITHOUT.items():
        with change():
            line(name, lambda network: gcfm.detect(network, mode="temporal").layer_labels)


def peer() -> None:
    layers, truth = history(20_000, 40, 20, 0.05, {8: merge(0, 1), 14: split(39, 40)})
    network = gcfm.read(layers)
    ours, result = timed(gcfm.detect, network, mode="temporal")
    theirs, labels = timed(leidenalg_temporal, network)
    head("edges", "gcfm", "leidenalg", "ratio")
    cells = (f"{s:.1f} s, AMI {whole_ami(truth, x):.3f}" for s, x in ((ours, result.layer_labels), (theirs, labels)))
    row(network.n_edges, *cells, f"{theirs / ours:.1f}")


def layers() -> None:
    head("layers", "edges", "node-layer pairs", "AMI", "seconds", "peak GiB")
    with tempfile.TemporaryDirectory() as folder:
        edges, saved = Path(folder, "edges.csv"), Path(folder, "out.gcfm")
        for steps in 125, 250, 500, 1000:
            drawn, truth = history(2000, 10, steps, 0.01, degree=6, present=0.5)
            gcfm.write(gcfm.read(drawn), edges)
            seconds, peak = process("-m", "gcfm", "detect", edges, "--mode", "temporal", "-q", "-o", saved)
            result = gcfm.load(saved)
            score = whole_ami(truth[list(map(int, result.nodes))], result.layer_labels)
            row(steps, result.network.n_edges, len(result.copies.node), f"{score:.3f}", f"{seconds:.1f}", f"{peak:.2f}")


CASES = {case.__name__: case for case in (quality, peer, layers)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", choices=CASES)
    cases = parser.parse_args().cases
    gcfm.detect(history(200, 4, 6, 0.1)[0], mode="temporal")  # loads the kernels
    for name in cases:
        CASES[name]()
