"""Cytoscape's simple interaction format: a source, a type of interaction and any number of targets on each line."""

from gcfm.io.input_file import InputFile, words
from gcfm.io.names import noted
from gcfm.io.raw_network import EdgeCollector, RawNetwork
from gcfm.io.read_options import ReadOptions
from gcfm.io.tables.column_names import is_edge_header


def read_sif(file: InputFile, options: ReadOptions) -> RawNetwork:
    """Each type is a layer, and a name alone is a node. If the file has a tab, spaces are part of the names."""
    found, tabs = EdgeCollector(file.label), file.utf8.find(b"\t") >= 0
    seen: set[tuple[int, int, int]] = set()
    n_repeats = 0
    for line, text in file.lines():
        fields = [name for name in map(str.strip, text.split("\t")) if name] if tabs else words(text)
        fields = [name[1:-1] if len(name) > 2 and name[0] == name[-1] == '"' else name for name in fields]
        if text.startswith("# ") or (not found.nodes and len(fields) == 3 and is_edge_header(fields, options)):
            continue
        if len(fields) == 2:
            raise file.fault(line, f"found {text[:80]!r}; expected a node, a type of interaction, and other nodes")
        source = found.node(fields[0])
        for target in fields[2:]:
            if (edge := (source, found.node(target), found.layer(fields[1]))) in seen:
                n_repeats += 1
            else:
                seen.add(edge)
                found.add(*edge)
    if not seen:
        raise file.fault(None, "found no edges; expected a node, a type of interaction, and other nodes on a line")
    raw = found.raw_network()
    raw.weight = None
    raw.sort_layers()
    raw.merge_lookalikes()
    raw.notes += noted("rows that repeat an interaction, which counts once", n_repeats)
    return raw
