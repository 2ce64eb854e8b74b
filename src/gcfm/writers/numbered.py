"""The formats that number the nodes from 1: Infomap's multilayer .net, and Pajek's partitions and projects."""

from __future__ import annotations

import json
from typing import BinaryIO

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gcfm.errors import OutputError
from gcfm.writers.columns import Note, write_lines, write_text
from gcfm.writers.graph import Graph


def write_infomap(graph: Graph, file: BinaryIO, note: Note) -> None:
    """The format has no place for a layer's name or direction, so these stand in comments, which gcfm reads."""
    network = graph.network
    if network.signed:
        raise OutputError("Infomap's format cannot hold negative weights; .csv, .mpx and .graphml can")
    for s, layer in enumerate(network.layers, 1):
        write_text(file, f"# layer {s} {json.dumps(layer.name)} {'directed' if layer.directed else 'undirected'}")
    _write_vertices(graph, file)
    write_text(file, "*Intra")
    for s, layer in enumerate(network.layers, 1):
        _write_links(file, f"{s} ", layer.source, layer.target, layer.weight)
        if graph.mixed and not layer.directed:  # Infomap has one direction for all layers
            _write_links(file, f"{s} ", layer.target, layer.source, layer.weight)
    if network.directed:
        note("Infomap takes direction from its options and not from the file, so run it with --directed")
    graph.note_attributes(note)


def write_pajek(graph: Graph, file: BinaryIO, note: Note) -> None:
    """A relation for each layer. A result adds its communities as a partition and its confidence as a vector."""
    write_text(file, "*Network multiplex")
    _write_vertices(graph, file)
    for s, layer in enumerate(graph.network.layers, 1):
        write_text(file, f'{"*Arcs" if layer.directed else "*Edges"} :{s} "{layer.name}"')
        _write_links(file, "", layer.source, layer.target, layer.weight)
    written: tuple[str, ...] = ()
    if graph.labels is not None:
        written = "community", "confidence"
        write_text(file, "", "*Partition community")
        write_partition(graph.labels, file)
        write_text(file, "", "*Vector confidence", f"*Vertices {len(graph.nodes)}")
        write_lines(file, graph.attributes["confidence"], "\n")
    graph.note_attributes(note, written)


def write_partition(labels: NDArray, file: BinaryIO) -> None:
    """Pajek's .clu. It has no negative classes, so community c is class c + 1, and 0 is no community."""
    write_text(file, f"*Vertices {len(labels)}")
    write_lines(file, pa.array(labels + 1), "\n")


def _write_vertices(graph: Graph, file: BinaryIO) -> None:
    write_text(file, f"*Vertices {len(graph.nodes)}")
    write_lines(file, pa.array(np.arange(1, len(graph.nodes) + 1)), ' "', graph.nodes, '"\n')


def _write_links(file: BinaryIO, prefix: str, source: NDArray, target: NDArray, weight: NDArray) -> None:
    write_lines(file, prefix, pa.array(source + 1), " ", pa.array(target + 1), " ", pa.array(weight), "\n")
