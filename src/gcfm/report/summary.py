"""Short plain-text summaries: of a network, a result, a partition's scores and a comparison of methods."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcfm.common.tables import Table
from gcfm.common.text import clipped, counted, number, paragraphs, table
from gcfm.core.multiplex import Multiplex, kind_of, what_was_read
from gcfm.core.partition import Stability
from gcfm.core.view_network import ViewNetwork
from gcfm.diagnostics.overview import events_in_brief, full_verdicts
from gcfm.result import Result

_MOST_ROWS = 15
_NAMES_SHOWN = 4
_STEADY = 0.9
_TOLD_APART = 0.75
_AGREEMENT = {"nmi": "NMI", "ami": "AMI", "ari": "ARI", "purity": "purity"}
_FORMATS = {**dict.fromkeys([*_AGREEMENT, "modularity"], "z.3f"), "communities": ",.1f", "seconds": ",.2f"}


def network_facts(network: Multiplex) -> dict[str, Any]:
    return {
        "nodes": network.n_nodes,
        "layers": network.n_layers,
        "edges": network.n_edges,
        "directed": network.directed,
        "direction": network.direction,
        "weighted": network.weighted,
        "signed": network.signed,
        "isolated_nodes": int(network.isolated.sum()),
        "kinds": None if network.kinds is None else dict(Counter(network.kinds.tolist())),
        "edges_between_layers": len(network.crossings.weight) if network.crossings else 0,
        "attributes": list(network.attributes),
        "notes": list(network.notes),
        "per_layer": [
            {
                "name": x.name,
                "nodes": len(x.present),
                "edges": x.n_edges,
                "directed": x.directed,
                "weighted": x.weighted,
                "signed": x.signed,
            }
            for x in network.layers
        ],
    }


def describe_network(network: Multiplex) -> str:
    rows = [(x.name, f"{len(x.present):,}", f"{x.n_edges:,}", kind_of([x])) for x in network.layers]
    attributes = [f"  node attributes: {', '.join(network.attributes)}"] if network.attributes else []
    return paragraphs(what_was_read(network) + attributes, table("<>><", ("layer", "nodes", "edges", "kind"), rows))


def describe_result(result: Result) -> str:
    found = [f"{counted(result.n_communities, 'community', 'communities')}, modularity {number(result.modularity)}"]
    found.append(result.verdict)
    if unplaced := int((result.labels < 0).sum()):
        found.append(f"Community -1 holds {counted(unplaced, 'node')} with no edge to go by.")
    if result.feature_weight is not None:
        found.append(f"The attributes gave {result.feature_weight:.0%} of the evidence.")
    if result.stability:
        found.append(_stability(result.stability, result.labels))
    tables = [_communities(result.unfolded)] if result.n_communities > 1 else []
    if result.mode == "temporal" and len((events := result.event_table())["event"]):
        found.append(events_in_brief(events))
        tables.append(_events(events))
    elif result.mode == "per-layer" and result.copies.group[-1]:
        tables.append(_groups(result))
    last = _views(result) if isinstance(result.network, ViewNetwork) and result.mode == "shared" else _layers(result)
    return paragraphs(what_was_read(result.network), found, *tables, last)


def _stability(stability: Stability, labels: NDArray) -> str:
    least, most = stability.n_communities.min(), stability.n_communities.max()
    each = (f"{least:,} to " if least < most else "") + counted(most, "community", "communities")
    steady = (stability.node[labels >= 0] >= _STEADY).mean()
    return (
        f"This is the consensus of {stability.runs:,} runs, which found {each}"
        f" and agree with it at a mean AMI of {number(stability.agreement.mean())}."
        f" {np.floor(100 * steady):.0f}% of the nodes stay with their community in at least {_STEADY:.0%} of them."
    )


def _communities(result: Result) -> list[str]:
    sizes, stability = result.sizes, result.stability
    rows = []
    for c, size in enumerate(sizes[:_MOST_ROWS]):
        members = np.flatnonzero(result.labels == c)
        confidence = result.confidence[members]
        names = [clipped(result.nodes[i], 40) for i in members[np.argsort(-confidence, kind="stable")[:_NAMES_SHOWN]]]
        scores = confidence.mean(), *([stability.community[c]] if stability else [])
        some = ", ".join([*names, *(["..."] if size > _NAMES_SHOWN else [])])
        rows.append((str(c), f"{size:,}", *(f"{score:.2f}" for score in scores), some))
    header = "community", "nodes", "confidence", *(["stability"] if stability else []), "members"
    more = [f"... and {len(sizes) - _MOST_ROWS:,} more"] if len(sizes) > _MOST_ROWS else []
    return table(">" * (len(header) - 1) + "<", header, rows) + more


def _events(events: Table) -> list[str]:
    """Those with the most evidence, in the order of time."""
    shown, rows = np.sort(np.argsort(-events["evidence"], kind="stable")[:_MOST_ROWS]), []
    for at in shown:
        layer, kind, community, other, nodes, *_, z = (column[at] for column in events.values())
        who = (
            ""
            if community < 0
            else f"{community} {'into' if kind == 'merge' else 'from'} {other}"
            if other >= 0
            else community
        )
        rows.append((str(layer), kind, str(who), f"{nodes:,}", f"{z:.1f}"))
    more = [f"... and {len(events['event']) - len(shown):,} more"] if len(events["event"]) > len(shown) else []
    return table("<<<>>", ("layer", "event", "community", "nodes", "evidence"), rows) + more


def _groups(result: Result) -> list[str]:
    facts, rows = result.group_table(), []
    for group in range(facts["group"][-1] + 1):
        own = np.flatnonzero(facts["group"] == group)
        names = [clipped(facts["layer"][at], 40) for at in own[:_MOST_ROWS]] + ["..."] * (len(own) > _MOST_ROWS)
        rows.append((str(group), f"{facts['communities'][own].max():,}", ", ".join(names)))
    return table(">><", ("group", "communities", "layers"), rows, _MOST_ROWS)


def _views(result: Result) -> list[str]:
    separation, rows = result.view_table()["separation"].reshape(result.n_communities, -1), []
    for s in np.argsort(-result.layer_weights, kind="stable"):
        told = [str(c) for c in np.flatnonzero(separation[:, s] > _TOLD_APART)]
        some = ", ".join(told[:_MOST_ROWS] + ["..."] * (len(told) > _MOST_ROWS)) or "none"
        mean = np.nan_to_num(separation[:, s]) @ result.sizes / result.sizes.sum()
        rows.append((clipped(result.layer_names[s]), f"{result.layer_weights[s]:.3f}", f"{mean:.2f}", some))
    return table("<>><", ("view", "weight", "separation", "communities that it tells apart alone"), rows, _MOST_ROWS)


def _layers(result: Result) -> list[str]:
    facts = result.layer_table()
    names, edges, weights, scores = (facts[name] for name in ("layer", "edges", "weight", "modularity"))
    said = full_verdicts(facts)
    rows = [
        (str(names[s]), f"{edges[s]:,}", f"{weights[s]:.3f}", number(scores[s]), said[s])
        for s in (result.copies.order if result.by_layer else np.argsort(-weights, kind="stable"))
    ]
    lines = table("<>>><", ("layer", "edges", "weight", "modularity", "verdict"), rows, _MOST_ROWS)
    if len(rows) > _MOST_ROWS:
        verdicts: Counter[str] = Counter(facts["verdict"])
        tally = "; ".join(f"{verdict}: {count:,}" for verdict, count in verdicts.most_common())
        lines.append(f"Verdicts on all {len(rows):,} layers: {tally}")
    return lines


def describe_scores(scores: Mapping[str, Any], per_layer: bool = False) -> str:
    found = [f"{counted(scores['communities'], 'community', 'communities')}, modularity {number(scores['modularity'])}"]
    if scores["unlabelled"]:
        found.append(f"Nodes with no label, each counted as a community of its own: {scores['unlabelled']:,}")
    if scores["not_in_network"]:
        found.append(f"Nodes of the partition that are not in the network: {scores['not_in_network']:,}")
    rows = [(name, number(value)) for name, value in scores["layer_modularity"].items()]
    truth = [[describe_agreement(scores, "node-layer pair" if per_layer else "node")]] if "nmi" in scores else []
    return paragraphs(found, table("<>", ("layer", "modularity"), rows), *truth)


def describe_agreement(scores: Mapping[str, Any], unit: str = "node") -> str:
    values = ", ".join(f"{name} {number(scores[key])}" for key, name in _AGREEMENT.items())
    return f"Against the truth, on the {counted(scores['compared'], unit)} with both labels: {values}"


def describe_comparison(facts: Table) -> str:
    measures = [name for name in _FORMATS if name in facts]
    words = [name for name in ("k", "features") if name in facts]
    rows, notes, most = [], [], facts["runs"].max()
    for at, (method, runs, note) in enumerate(zip(facts["method"], facts["runs"], facts["note"], strict=True)):
        if runs:
            rows.append((method, *(_cell(facts, name, at) for name in measures), *(facts[name][at] for name in words)))
        if note:
            got = f"only {counted(runs, 'run')}" if runs else "no result"
            notes.append(f"{method}, {got}: {note}")
    header = "method", *(_AGREEMENT.get(name, name) for name in measures), *words
    lines = table("<" + ">" * len(measures) + "<" * len(words), header, rows) if rows else []
    spread = [f"Means over {most:,} seeds, with the standard deviation in brackets."] if most > 1 else []
    return paragraphs(*filter(None, [lines, spread + notes]))


def _cell(facts: Table, name: str, at: int) -> str:
    mean, spread, form = facts[name][at], facts[f"{name}_sd"][at], _FORMATS[name]
    return f"{mean:{form}}" + ("" if np.isnan(spread) else f" ({spread:{form}})")
