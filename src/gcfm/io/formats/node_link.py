"""Node-link JSON, as NetworkX, D3, Cytoscape.js and Graphology write it, and JSON lists of edges."""

import json
from collections.abc import Mapping
from typing import Any

from gcfm.errors import InputError
from gcfm.io.input_file import InputFile
from gcfm.io.names import as_text, distinct_names, noted
from gcfm.io.property_graph import PropertyGraph
from gcfm.io.raw_network import RawNetwork
from gcfm.io.read_options import ReadOptions
from gcfm.io.tables.column_names import end_pairs

_LINKS = ("links", "edges")
_IDS = ("id", "key", "name", "label")
_WRAPPERS = ("data", "attributes", "metadata")  # where some libraries keep what a node or an edge says


def read_node_link(file: InputFile, options: ReadOptions) -> RawNetwork:
    try:
        data = json.loads(bytes(file.utf8))
    except json.JSONDecodeError as error:
        raise file.fault(error.lineno, f"this is not well-formed JSON: {error.msg}") from None
    except (ValueError, RecursionError):
        raise file.fault(None, "this JSON is nested too deeply, or has a number that is too long") from None
    data = {"edges": data} if isinstance(data, list) else data
    inner = [data, *(data.get(name) for name in ("elements", "graph") if isinstance(data, dict))]
    if (graph := next(filter(is_node_link, inner), None)) is None:
        raise file.fault(None, "this is JSON, but no network; expected the lists nodes and links, or nodes and edges")
    return node_link_graph(graph, file.label, file.stem, in_file=True).raw_network(options, use_labels=True)


def is_node_link(data: Any) -> bool:
    links = next((data[name] for name in _LINKS if name in data), None) if isinstance(data, Mapping) else None
    return (
        isinstance(links, list) and all(isinstance(link, Mapping) for link in links) and bool(links or "nodes" in data)
    )


def node_link_graph(data: Mapping[str, Any], label: str, name: str, in_file: bool) -> PropertyGraph:
    """A link names its ends by their ids or, as in D3, by their positions. Names `in_file` are text."""
    directed = data.get("directed")
    graph = PropertyGraph(label, name, directed if isinstance(directed, bool) else None)
    listed = data.get("nodes") or []
    if isinstance(listed, Mapping):  # by id, as in the JSON Graph Format
        listed = [{**_values(values), "id": own} for own, values in listed.items()]
    if not isinstance(listed, list):
        raise InputError(f"{label}: nodes is a {type(listed).__name__}; expected a list")
    nodes, links = list(map(_values, listed)), [_values(x) for x in next(data[x] for x in _LINKS if x in data)]
    titles = [str(title) for title in links[0]] if links else []
    roles = [titles[at] for at in next(end_pairs(titles), ())] or ["source", "target"]
    ends = [[_id(link.pop(role, None)) for role in roles] for link in links]
    if (at := next((at for at, pair in enumerate(ends) if None in pair), None)) is not None:
        raise InputError(f"{label}: link {at + 1} has no {roles[ends[at].index(None)]}")

    used = {as_text(end) for pair in ends for end in pair}
    usual = [title for title in _IDS if nodes and all(node.get(title) is not None for node in nodes)]
    title = next((x for x in usual if used <= {as_text(_id(node[x])) for node in nodes}), None)
    by_position = title is None and bool(nodes)
    title = title or next(iter(usual), None)
    ids = [_id(node.pop(title)) for node in nodes] if title else list(range(len(nodes)))
    if by_position and used.isdisjoint(map(str, range(len(ids)))) and not used.isdisjoint(map(as_text, ids)):
        graph.notes += noted("nodes that only the links name", len(used.difference(map(as_text, ids))))
    elif by_position:
        ids = ids if len(set(ids)) == len(ids) else list(distinct_names(ids, range(len(ids))))
        at_position = {str(at): own for at, own in enumerate(ids)}
        if beyond := sorted(used - at_position.keys()):
            raise InputError(f"{label}: a link has the node {beyond[-1][:80]!r}; expected an id or a position in nodes")
        ends = [[at_position[as_text(end)] for end in pair] for pair in ends]

    spell = as_text if in_file else lambda own: own
    for own, values in zip(ids, nodes, strict=True):
        graph.add_node(spell(own), values)
    for (source, target), values in zip(ends, links, strict=True):
        values.pop("id", None)
        graph.add_edge(spell(source), spell(target), values)
    return graph


def _values(item: Any) -> dict[Any, Any]:
    if not isinstance(item, Mapping):
        return {"id": item}
    inner = (item[name] for name in _WRAPPERS if isinstance(item.get(name), Mapping))
    own = {name: value for name, value in item.items() if not (name in _WRAPPERS and isinstance(value, Mapping))}
    return {name: value for values in inner for name, value in values.items()} | own


def _id(value: Any) -> Any:
    """A list was a tuple, and D3's layout replaces an end by its node."""
    if isinstance(value, Mapping):
        return _id(next((value[name] for name in (*_IDS, "index") if name in value), None))
    return tuple(map(_id, value)) if isinstance(value, list) else value if as_text(value) else None
