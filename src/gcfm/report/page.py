"""The HTML report: one page that needs no other file and no connection."""

from __future__ import annotations

import hashlib
from base64 import b64encode
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcfm.common.html import render
from gcfm.core.multiplex import what_was_read
from gcfm.diagnostics import NOISE, OWN, SUPPORTS, UNDECIDED, overview
from gcfm.report import grids
from gcfm.report.page_data import page_data
from gcfm.result import Result
from gcfm.version import __version__

_MOST_LAYERS = 400
_MOST_COMMUNITIES = 300
_GRID_COLUMNS = 24
_SWITCHES = 200
_DOUBTFUL = 0.8  # confidence
_VERDICT_STYLES = {SUPPORTS: "supports", NOISE: "noise", OWN: "own", UNDECIDED: "undecided"}


def report_html(result: Result) -> str:
    network, degree = result.network, overview.degrees(result.network)
    layers = overview.layers_by_weight(result)[:_MOST_LAYERS]
    columns = min(result.n_communities, _GRID_COLUMNS)
    own = files("gcfm.report")
    scripts = [(own / name).read_text("utf-8") for name in ("canvas.js", "page.js")]
    return render(
        "report/page.html",
        result=result,
        version=__version__,
        headline=overview.headline(result),
        layer_verdicts=overview.layer_verdicts(result.layer_table()),
        read=what_was_read(network),
        unplaced=int((result.labels < 0).sum()),
        doubtful=int(((result.labels >= 0) & (result.confidence < _DOUBTFUL)).sum()),
        doubtful_below=_DOUBTFUL,
        communities=overview.largest_communities(result, _MOST_COMMUNITIES, overview.standing(result, degree)),
        layers=layers,
        layer_table=result.layer_table(),
        verdict_styles=_VERDICT_STYLES,
        support=grids.Support.of(result, layers, columns) if columns > 1 else None,
        distances=_distances(result, layers[:_GRID_COLUMNS]) if network.n_layers > 1 else None,
        switches=result.switch_table(),
        most_switches=_SWITCHES,
        data=page_data(result, layers, degree),
        style=(own / "page.css").read_text("utf-8"),
        scripts=scripts,
        hashes=[b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts],
    )


def _distances(result: Result, layers: NDArray[np.intp]) -> dict[str, Any]:
    """The farthest two layers get no shade. Slight differences are not stretched over the whole scale."""
    order, between = grids.distances(result, layers)
    pairs = np.nan_to_num(between[np.triu_indices(len(order), 1)])
    shade = np.clip(np.nan_to_num(pairs.max() - between) / (max(np.ptp(pairs), pairs.max() / 2) or 1), 0, 1)
    return {"layers": order, "between": between, "shade": shade}
