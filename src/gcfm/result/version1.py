"""Version 1 of the saved format. The names here belong to the format, and stay when a class's attributes change."""

from typing import Any, get_args

import numpy as np

from gcfm.core.hierarchy import Hierarchy
from gcfm.core.multiplex import Crossings, Layer, Multiplex
from gcfm.core.partition import Partition, Stability, Strength
from gcfm.core.view_network import PreparedView, ViewNetwork
from gcfm.result.archive import Reader, Writer, check

_FACTS: dict[str, Any] = {
    "modularity": int | float,
    "has_structure": bool | None,
    "verdict": str,
    "losses": dict,
    "method": str,
    "seed": int,
    "settings": dict,
    "feature_weight": int | float | None,
}
_CROSSINGS = "source", "source_layer", "target", "target_layer", "weight"


def write(archive: Writer, result: Partition) -> None:
    hierarchy, stability = result.hierarchy, result.stability
    facts = {name: getattr(result, name) for name in _FACTS} | {
        "n_communities": result.n_communities,
        "strength": result.strength,
        "hierarchy": hierarchy and {"n_leaves": hierarchy.membership.shape[1]},
        "stability": stability and {"seeds": list(stability.seeds)},
    }
    archive.values("result", facts)
    _write_network(archive, result.network)
    for name in "labels", "confidence", "embedding", "layer_weights", "layer_modularity":
        archive.array(name, getattr(result, name))
    archive.sparse("membership", result.membership)
    if hierarchy:
        for name in "leaf", "joins", "resolution", "margin", "modularity":
            archive.array(f"hierarchy/{name}", getattr(hierarchy, name))
        archive.sparse("hierarchy/membership", hierarchy.membership)
    if stability:
        for name in "node", "community", "n_communities", "agreement":
            archive.array(f"stability/{name}", getattr(stability, name))


def read(archive: Reader, all_main: bool = True) -> Partition:
    """Unless `all_main`, a community need not be in `labels`."""
    facts, network = archive.values("result", dict), _read_network(archive)
    for name, kind in _FACTS.items():
        check(isinstance(facts[name], kind), f"{name} has the wrong type")
    check(all(_all_are(curve, int | float) for curve in facts["losses"].values()), "the losses are not numbers")
    check(facts.get("strength") in (None, *get_args(Strength)), "the strength is not a known one")
    n, k = network.n_nodes, facts["n_communities"]
    labels = archive.indices("labels", n, least=-1, below=min(k, n))
    membership = archive.sparse("membership", n, k)
    check(not all_main or np.bincount(labels + 1, minlength=k + 1)[1:].all(), "a community is empty")
    check(np.array_equal(np.diff(membership.indptr) > 0, labels >= 0), "the labels do not match the memberships")
    return Partition(
        network=network,
        labels=labels,
        confidence=archive.floats("confidence", n),
        membership=membership,
        embedding=archive.floats("embedding", n, None),
        layer_weights=archive.floats("layer_weights", network.n_layers),
        layer_modularity=archive.floats("layer_modularity", network.n_layers),
        hierarchy=_read_hierarchy(archive, n, facts["hierarchy"]["n_leaves"]) if facts["hierarchy"] else None,
        stability=_read_stability(archive, n, k, facts["stability"]["seeds"]) if facts["stability"] else None,
        strength=facts.get("strength"),
        **{name: facts[name] for name in _FACTS},
    )


def _write_network(archive: Writer, network: Multiplex) -> None:
    layers = [{"name": x.name, "directed": x.directed, "weighted": x.weighted} for x in network.layers]
    attributes = [{"name": name, "numeric": x.dtype.kind == "f"} for name, x in network.attributes.items()]
    words = {"notes": list(network.notes), "direction": network.direction}
    more: dict[str, Any] = {
        "kinds": network.kinds is not None,
        "crossings": bool(network.crossings),
        "numbered": network.numbered_layers,
    }
    if isinstance(network, ViewNetwork):
        more["views"] = [{"correlated": view.correlated} for view in network.views]
        for s, view in enumerate(network.views):
            archive.array(f"views/{s}/rows", view.rows)
            archive.array(f"views/{s}/points", view.points)
    archive.values("network", {"layers": layers, "attributes": attributes, **words, **more})
    if network.kinds is not None:
        archive.values("kinds", network.kinds.tolist())
    for name in _CROSSINGS if network.crossings else ():
        archive.array(f"crossings/{name}", getattr(network.crossings, name))
    archive.values("nodes", list(network.nodes))
    for s, (layer, facts) in enumerate(zip(network.layers, layers, strict=True)):
        for name in "source", "target", *(["weight"] if facts["weighted"] else []):
            archive.array(f"layers/{s}/{name}", getattr(layer, name))
    for at, column in enumerate(network.attributes.values()):
        if column.dtype.kind == "f":
            archive.array(f"attributes/{at}", column)
        else:
            archive.values(f"attributes/{at}", column.tolist())


def _read_network(archive: Reader) -> Multiplex:
    facts, nodes = archive.values("network", dict), tuple(archive.values("nodes", list))
    n, names = len(nodes), [layer["name"] for layer in facts["layers"]]
    check(len(set(nodes)) == n and len(set(names)) == len(names), "a name is used twice")
    texts = names, facts["notes"], [facts["direction"]], [column["name"] for column in facts["attributes"]]
    check(all(_all_are(items, str) for items in texts), "a name or a note is not text")

    layers = []
    for s, layer in enumerate(facts["layers"]):
        source = archive.indices(f"layers/{s}/source", None, below=n).astype(np.int32, copy=False)
        target = archive.indices(f"layers/{s}/target", len(source), below=n).astype(np.int32, copy=False)
        weight = archive.floats(f"layers/{s}/weight", len(source)) if layer["weighted"] else np.ones(len(source))
        ordered = source != target if layer["directed"] else source < target
        check(ordered.all() and weight.all(), f"layer {s} has an edge that is not valid")
        layers.append(Layer(layer["name"], source, target, weight, bool(layer["directed"])))
    check(any(layer.n_edges for layer in layers), "the network has no edges")

    attributes = {}
    for at, column in enumerate(facts["attributes"]):
        if column["numeric"]:
            values = archive.floats(f"attributes/{at}", n, finite=False)
        else:
            values = np.fromiter(archive.values(f"attributes/{at}", list), object)
            check(len(values) == n, f"attribute {at} has the wrong size")
        values.flags.writeable = False
        attributes[column["name"]] = values

    kinds, crossings, numbered = None, None, bool(facts.get("numbered"))
    check(not numbered or [str(int(name)) for name in names] == names, "the layers are not numbers")
    if facts.get("kinds"):
        kinds = np.fromiter(archive.values("kinds", list), object)
        check(len(kinds) == n and _all_are(kinds.tolist(), str), "the kinds do not match the nodes")
    if facts.get("crossings"):
        weight, bounds = archive.floats("crossings/weight", None), zip(_CROSSINGS, [n, len(names)] * 2, strict=False)
        u, here, v, there = (archive.indices(f"crossings/{name}", len(weight), below=below) for name, below in bounds)
        crossings = Crossings(u, here, v, there, weight)
    words = tuple(facts["notes"]), attributes, facts["direction"]
    network = Multiplex(nodes, tuple(layers), *words, kinds, crossings, numbered)
    if "views" not in facts:
        return network
    check(len(facts["views"]) == len(layers), "the views do not match the layers")
    return ViewNetwork(**vars(network), views=tuple(_read_view(archive, s, n, x) for s, x in enumerate(facts["views"])))


def _read_view(archive: Reader, s: int, n: int, facts: dict) -> PreparedView:
    rows = archive.indices(f"views/{s}/rows", None, below=n)
    points = archive.floats(f"views/{s}/points", len(rows), None)
    check(0 < points.shape[1] <= len(rows) and (np.diff(rows) > 0).all(), f"view {s} is not valid")
    return PreparedView(rows, points, bool(facts["correlated"]))


def _read_hierarchy(archive: Reader, n: int, n_leaves: int) -> Hierarchy:
    joins = archive.indices("hierarchy/joins", None, 2, below=n_leaves)
    check(len(joins) < n_leaves, "the hierarchy has too many joins")
    return Hierarchy(
        leaf=archive.indices("hierarchy/leaf", n, least=-1, below=n_leaves),
        membership=archive.sparse("hierarchy/membership", n, n_leaves),
        joins=joins,
        resolution=archive.floats("hierarchy/resolution", len(joins), finite=False),
        margin=archive.floats("hierarchy/margin", len(joins), finite=False),
        modularity=archive.floats("hierarchy/modularity", len(joins) + 1, finite=False),
    )


def _read_stability(archive: Reader, n: int, k: int, seeds: list[int]) -> Stability:
    check(seeds and _all_are(seeds, int), "the seeds are not whole numbers")
    return Stability(
        node=archive.floats("stability/node", n),
        community=archive.floats("stability/community", k),
        seeds=tuple(seeds),
        n_communities=archive.indices("stability/n_communities", len(seeds), least=1, below=n + 1),
        agreement=archive.floats("stability/agreement", len(seeds)),
    )


def _all_are(items: object, kind: Any) -> bool:
    return isinstance(items, list | tuple) and all(isinstance(item, kind) for item in items)
