"""The HTML report: one page that needs no other file and no connection. Every part has a bound on its size."""

import hashlib
from base64 import b64encode
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gcfm.common import palette
from gcfm.common.html import render
from gcfm.common.text import clipped
from gcfm.core.multiplex import what_was_read
from gcfm.diagnostics import NOISE, OWN, SUPPORTS, UNDECIDED, overview
from gcfm.report.alluvial import Alluvial
from gcfm.report.drawing import Drawing, Scatter, Support, embedding_map, network_drawing, ordered_distances
from gcfm.result import Result
from gcfm.version import __version__

_MOST_LAYERS = 400
_MOST_COMMUNITIES = 300
_GRID_COLUMNS = 24
_MOST_ROWS = 200
_LINES_PER_LAYER = 4000
_LINES = 200_000
_NODE_BYTES = 4_000_000
_BYTES_BESIDE_NAME = 30
_CURVE_POINTS = 600
_DOUBTFUL = 0.8  # confidence
_VERDICT_STYLES = {SUPPORTS: "supports", NOISE: "noise", OWN: "own", UNDECIDED: "undecided"}


def report_html(result: Result) -> str:
    network, degree = result.network, overview.degrees(result.network)
    layers, rows = overview.layers_by_weight(result)[:_MOST_LAYERS], result.by_layer
    layers = rows.order[np.isin(rows.order, layers)] if rows else layers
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
        confidence=rows.confidence if rows else result.confidence[result.labels >= 0],
        doubtful_below=_DOUBTFUL,
        communities=overview.largest_communities(result, _MOST_COMMUNITIES),
        layers=layers,
        layer_table=result.layer_table(),
        verdicts=overview.full_verdicts(result.layer_table()),
        verdict_styles=_VERDICT_STYLES,
        support=Support.of(result, layers, columns) if columns > 1 else None,
        distances=_distances(result, layers[:_GRID_COLUMNS]) if network.n_layers > 1 else None,
        switches=result.switch_table(),
        most_rows=_MOST_ROWS,
        **_changes(result),
        data=_script_data(result, layers, degree),
        style=(own / "page.css").read_text("utf-8"),
        scripts=scripts,
        hashes=[b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts],
    )


def _changes(result: Result) -> dict[str, Any]:
    """What the page shows of communities that differ from layer to layer."""
    if not result.by_layer or result.n_communities == 1:
        return {"alluvial": None, "events_in_brief": ""}
    events = result.event_table() if result.mode == "temporal" else None
    brief = overview.events_in_brief(events) if events and events["event"] else ""
    tables = {"events": events, "moves": result.move_table(), "groups": result.group_table()}
    return {"alluvial": Alluvial.of(result), "events_in_brief": brief, **tables}


def _distances(result: Result, layers: NDArray[np.intp]) -> dict[str, Any]:
    """The farthest two layers get no shade. Slight differences are not stretched over the whole scale."""
    order, between = ordered_distances(result, layers)
    pairs = np.nan_to_num(between[np.triu_indices(len(order), 1)])
    shade = np.clip(np.nan_to_num(pairs.max() - between) / (max(np.ptp(pairs), pairs.max() / 2) or 1), 0, 1)
    return {"layers": order, "between": between, "shade": shade}


def _script_data(result: Result, layers: NDArray[np.intp], degree: NDArray) -> dict[str, Any]:
    """The drawing of these layers, the map of the embedding, the nodes, the levels and the training curves."""
    drawing, embedding, kinds = network_drawing(result), embedding_map(result), result.network.kinds
    drawn = [x.nodes for x in (drawing.points, embedding) if x is not None and x.nodes is not None]
    nodes, names = _listed(result, degree, np.unique(np.concatenate([np.empty(0, np.intp), *drawn])))
    columns = {
        name: _numbers(column[nodes], 3) for name, column in result.node_table().items() if name not in ("node", "kind")
    }
    return {
        "colours": palette.COLOURS,
        "shapes": palette.SHAPES,
        "unplaced": palette.UNPLACED,
        "sizes": result.unfolded.sizes[: drawing.points.community.max() + 1].tolist()
        if drawing.points.nodes is None
        else [],
        "k": result.n_communities,
        "nodes": {
            "name": names,
            "kind": None if kinds is None else list(map(clipped, kinds[nodes])),
            "edges": degree[nodes].tolist(),
            **columns,
        },
        "network": _scatter(drawing.points, nodes),
        "panels": _panels(result, drawing, layers),
        "embedding": embedding and _scatter(embedding, nodes),
        "levels": result.hierarchy and _levels(result.hierarchy.levels, result.n_communities),
        "losses": [_curve(phase, np.array(losses)) for phase, losses in result.losses.items() if len(losses)],
    }


def _listed(result: Result, degree: NDArray, drawn: NDArray[np.intp]) -> tuple[NDArray[np.intp], list[str]]:
    """As many nodes as fit, in their order: those drawn, then each community's best connected and least sure."""
    turn = np.minimum(overview.standing(result, degree), overview.standing(result, -result.confidence))
    turn[drawn] = -1
    names, room = {}, _NODE_BYTES
    for node in np.argsort(turn, kind="stable")[: _NODE_BYTES // _BYTES_BESIDE_NAME].tolist():
        names[node] = name = clipped(result.nodes[node])
        # In the page's JSON, no character takes more than six bytes.
        room -= _BYTES_BESIDE_NAME + len(name.encode()) + 5 * sum(map(name.count, "<>&'\"\\"))
        if room < 0 and len(names) >= len(drawn):
            break
    nodes = sorted(names)
    return np.array(nodes), [names[node] for node in nodes]


def _scatter(points: Scatter, listed: NDArray[np.intp]) -> dict[str, Any]:
    return {
        "x": _numbers(points.xy[:, 0], 3),
        "y": _numbers(points.xy[:, 1], 3),
        "community": points.community.tolist(),
        "row": None if points.nodes is None else np.searchsorted(listed, points.nodes).tolist(),
        "centres": list(points.centres().items()),
        "caveat": points.caveat,
    }


def _panels(result: Result, drawing: Drawing, layers: NDArray[np.intp]) -> list[dict[str, Any]]:
    facts, panels = result.layer_table(), []
    for s in [None] * (result.network.n_layers > 1) + layers.tolist():
        panel = drawing.panel(s, _LINES_PER_LAYER if s is None else min(_LINES_PER_LAYER, _LINES // len(layers)))
        panels.append(
            {
                "name": "All layers" if s is None else clipped(facts["layer"][s]),
                "verdict": "as they were weighted" if s is None else facts["verdict"][s],
                "edges": result.network.n_edges if s is None else int(facts["edges"][s]),
                "community": None if panel.community is drawing.points.community else panel.community.tolist(),
                "lines": panel.n_lines,
                "source": panel.source.tolist(),
                "target": panel.target.tolist(),
                "size": (np.ceil(9 * panel.size.clip(0, 1)).astype(np.uint8) + ord("0")).tobytes().decode(),
            }
        )
    return panels


def _levels(levels: Mapping[str, NDArray], chosen: int) -> dict[str, list]:
    """The levels nearest to the chosen one, and the others ever more thinly."""
    k = levels["n_communities"]
    near = np.abs(k - chosen) <= _CURVE_POINTS // 2
    kept = near | np.isin(k, np.geomspace(k.min(), k.max(), _CURVE_POINTS).round())
    return {name: _numbers(column[kept], 4) for name, column in levels.items()}


def _curve(phase: str, losses: NDArray) -> dict[str, Any]:
    steps = np.unique(np.linspace(0, len(losses) - 1, _CURVE_POINTS).round().astype(int))
    return {"phase": clipped(phase), "step": (steps + 1).tolist(), "loss": _numbers(losses[steps], 6)}


def _numbers(values: ArrayLike, digits: int) -> list:
    array = np.asarray(values)
    if array.dtype.kind != "f":
        return array.tolist()
    return np.where(np.isfinite(array), array.astype(np.float64).round(digits), np.array(None)).tolist()
