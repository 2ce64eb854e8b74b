"""The .mpx format of multinet and uunet."""

from __future__ import annotations

from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from gcfm.common.text import clipped
from gcfm.writers.columns import Columns, Note, first_match, is_text, spelled, texts, write_lines, write_text
from gcfm.writers.graph import Graph
from gcfm.writers.names import RULES

_MISSING = "NA"


def write_multinet(graph: Graph, file: BinaryIO, note: Note) -> None:
    """The weight is the edge attribute `w_`, which is the one that multinet's glouvain uses."""
    network = graph.network
    attributes = _attributes(graph.attributes, note)
    if name := first_match(r"[ \t]", [graph.nodes, graph.layers]):
        note(f"multinet deletes the spaces in names such as {name}, which can merge two names; gcfm keeps them")
    if name := first_match(r"[^\t -~]", [graph.nodes, graph.layers, texts(attributes), *attributes.values()]):
        note(f"multinet refuses text outside ASCII, such as {name}; gcfm reads it")

    write_text(file, "#VERSION", "3.0", "", "#TYPE", "multiplex", "", "#LAYERS")
    write_text(file, *(f"{x.name},{'DIRECTED' if x.directed else 'UNDIRECTED'}" for x in network.layers))
    if network.weighted:
        write_text(file, "", "#EDGE ATTRIBUTES", "w_,NUMERIC")
    if attributes:
        kinds = (f"{name},{'STRING' if is_text(values) else 'NUMERIC'}" for name, values in attributes.items())
        write_text(file, "", "#ACTOR ATTRIBUTES", *kinds)
    write_text(file, "", "#ACTORS")
    cells = [part for values in attributes.values() for part in (",", spelled(values, _quoted))]
    write_lines(file, graph.nodes, *cells, "\n", missing=_MISSING)
    if (isolated := network.isolated).any():  # multinet wants every actor in some layer
        write_text(file, "", "#VERTICES")
        write_lines(file, graph.nodes.filter(isolated), f",{network.layer_names[0]}\n")
    if network.n_edges:
        write_text(file, "", "#EDGES")
        source, target = graph.ends(graph.nodes)
        weight = (",", graph.weight) if network.weighted else ()
        write_lines(file, source, ",", target, ",", graph.layers.take(graph.layer), *weight, "\n")


def _attributes(given: Columns, note: Note) -> Columns:
    """Those that the format can hold. Only a column of text may have gaps."""
    kept = {}
    for name, values in given.items():
        if first_match(RULES["mpx"][0], [texts([name])]) or first_match(r'["\r\n]|^$', [values]):
            note(f"the attribute {clipped(name)!r} is left out, as .mpx cannot hold all its text; .graphml can")
        elif is_text(values) or pc.all(pc.is_finite(values), skip_nulls=False).as_py():
            kept[name] = values
        else:
            kept[name] = values.cast(pa.string()).dictionary_encode()
    if gaps := [name for name, values in kept.items() if values.null_count]:
        note(f".mpx has no missing values, so those of {clipped(', '.join(gaps))} are written as the text {_MISSING}")
    return kept


def _quoted(text: str) -> str:
    return f'"{text}"' if "," in text or " " in text else text
