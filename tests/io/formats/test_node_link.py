"""Node-link JSON."""

import json

import networkx as nx
import pytest
from networks import named_edges

import gcfm

LINKS = [{"source": "a", "target": "b", "weight": 2}]
FORMS = {
    "NetworkX": nx.node_link_data(nx.Graph([("a", "b", {"weight": 2})])),
    "D3 by position": {"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 0, "target": 1, "value": 2}]},
    "positions as text": {"nodes": ["a", "b"], "links": [{"source": "0", "target": 1.0, "value": 2}]},
    "a node that is not listed": {"nodes": [{"id": "a"}], "links": LINKS},
    "D3 by id": {"nodes": [{"id": "b"}, {"id": "a"}], "links": LINKS},
    "D3 after a layout": {"nodes": [{"id": "a"}, {"id": "b"}], "links": [LINKS[0] | {"source": {"id": "a", "x": 1}}]},
    "ids that are no positions": {
        "nodes": [{"id": 2, "label": "a"}, {"id": 0, "label": "b"}],
        "edges": [{"from": 2, "to": 0, "value": 2}],
    },
    "Cytoscape.js": nx.cytoscape_data(nx.Graph([("a", "b", {"weight": 2})])),
    "by id in a dict": {"graph": {"nodes": {"a": {}, "b": {}}, "edges": LINKS}},
    "only edges": LINKS,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_edge(write, form):
    path = write(json.dumps(FORMS[form]), "x.json")
    assert named_edges(gcfm.read(path)) == named_edges(gcfm.read(path.parent)) == {("x", frozenset("ab")): 2}


def test_direction_keys_and_attributes(write):
    graph = nx.MultiDiGraph([(1, 2, "work", {}), (1, 2, "home", {})])
    graph.add_node(3, age=40)
    network = gcfm.read(write(json.dumps(nx.node_link_data(graph, edges="links"))))
    assert set(named_edges(network)) == {("work", ("1", "2")), ("home", ("1", "2"))}
    assert network.attributes["age"][2] == 40


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"nodes": [{}], "links": [{"source": 0, "target": 1}]}', "the node '1'; expected an id or a position"),
        ('{"links": [{"source": "a"}]}', "link 1 has no target"),
        ('{"nodes": [],\n"links": [}', "line 2: this is not well-formed JSON"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_are_named(write, content, message):
    with pytest.raises(gcfm.InputError, match=message):
        gcfm.read(write(content))
