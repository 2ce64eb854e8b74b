"""How a network and a result look in a notebook: plain HTML that takes the notebook's own style."""

from __future__ import annotations

from gcfm.multiplex import Multiplex
from gcfm.report import overview
from gcfm.report.html import render
from gcfm.report.network_summary import what_was_read
from gcfm.result import Result

_MOST_ROWS = 12


def network_html(network: Multiplex) -> str:
    """The network's size, the notes from reading it, and its first layers."""
    return render("network.html", network=network, read=what_was_read(network), layers=network.layers[:_MOST_ROWS])


def result_html(result: Result) -> str:
    """The verdict, the largest communities and the layers that count most."""
    place = overview.standing(result, overview.degrees(result.network))
    return render(
        "result.html",
        result=result,
        headline=overview.headline(result),
        unplaced=int((result.labels < 0).sum()),
        communities=overview.largest_communities(result, _MOST_ROWS, place),
        verdicts=result.layer_table()["verdict"],
        layers=overview.layers_by_weight(result)[:_MOST_ROWS],
    )
