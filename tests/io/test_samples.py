"""Real files of every format, with counts that were made by other means. They lie beside the folder GCFM_DATA."""

import csv
import json
import re

import pytest

import gcfm
from gcfm.cli import main

# These do not say what their columns mean, or that rows listed both ways are arcs, or that they are not.
OPTIONS = {
    "py3plex/multiL.txt": ["--undirected"],
    "py3plex/multiedgelist2.txt": ["--undirected"],
    "py3plex/test13.edges": ["--undirected", "--format", "comune"],
    "wide_edgelist/adjacency.dat": ["--directed"],
}


@pytest.fixture
def samples(data):
    if not (folder := data.parent / "samples").is_dir():
        pytest.skip("there is no folder of samples")
    return folder


def test_every_sample_gives_its_true_counts(samples, capsys):
    rows = list(csv.DictReader((samples / "EXPECTED.tsv").read_text().splitlines(), delimiter="\t"))
    assert rows
    found, expected = {}, {}
    for row in rows:
        name = row["file"]
        status = main(["info", *map(str, sorted(samples.glob(name))), "--json", *OPTIONS.get(name, [])])
        out, err = capsys.readouterr()
        found[name] = err if status else [json.loads(out)[count] for count in ("nodes", "layers", "edges")]
        expected[name] = [int(row[count]) for count in ("nodes", "layers", "edges")]
        if not status and int(row["interlayer_rows"]):
            assert re.search(rf"between layers.* {int(row['interlayer_rows']):,}\b", out), name
    assert found == expected


def test_the_same_network_has_the_same_edges_in_every_format(samples):
    def pairs(name):
        network = gcfm.read(samples / name)
        ends = (zip(layer.source, layer.target, strict=True) for layer in network.layers)
        return {
            frozenset(frozenset((network.nodes[a][:5].upper(), network.nodes[b][:5].upper())) for a, b in x)
            for x in ends
        }

    florence = ["mpx/florentine.mpx", "ucinet_dl/PADGETT.DAT", "graphml_gml/padgett", "muxviz/data/Florentine"]
    florence += ["pajek_multirelational/Padgett_Florentine_Families.paj"]
    assert [pairs(name) for name in florence] == [pairs("comune/Padgett-Florentine-Families_multiplex.edges")] * 5
    assert pairs("mpx/aucs.mpx") == pairs("comune/CS-Aarhus_multiplex.edges") == pairs("netzschleuder_csv/aarhus")


def test_side_files_give_names_and_attributes(samples):
    london = gcfm.read(samples / "comune/london_transport_multiplex.edges")
    assert (london.nodes[0], london.layer_names[0]) == ("abbeyroad", "Tube (All underground lines aggregated)")
    assert london.attributes["nodeLat"][0] == pytest.approx(51.53195)
    assert gcfm.read(samples / "netzschleuder_csv/lazega/edges.csv").layer_names == ("advice", "friendship", "co-work")
    assert gcfm.read(samples / "pajek_multirelational/HighTech.paj").attributes["Age"][0] == 33


def test_a_real_log_cut_by_the_hour_has_the_published_edges(data):
    folder = data / "workplace2015_hours"
    cut, published = gcfm.read(folder / "contacts.dat.gz", window="1h"), gcfm.read(folder / "edges.csv")
    assert [sorted(x.weight) for x in cut.layers] == [sorted(x.weight) for x in published.layers]
