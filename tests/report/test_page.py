"""What the report holds. How it behaves is in test_page_in_browser.py."""

import json
import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings, strategies as st
from networks import small_multiplexes
from results import HOSTILE, planted_result, result_of
from scipy.spatial.distance import cdist

import gcfm
from gcfm.diagnostics import overview
from gcfm.report import drawing, layout, page


class Page(HTMLParser):
    def __init__(self, result):
        super().__init__()
        html = page.report_html(result)
        self.size, self.tags, self.parts = len(html.encode()), [], []
        self.data = json.loads(re.search(r'<script id="data" type="application/json">(.*?)</script>', html)[1])
        self.feed(html[html.index("<body>") : html.index('<script id="data"')])
        self.text = " ".join(" ".join(self.parts).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, text):
        self.parts.append(text)


def test_names_stay_text():
    found = Page(planted_result(HOSTILE, HOSTILE, 2, verdict=HOSTILE[3], settings={HOSTILE[2]: HOSTILE[3]}))
    assert found.data["nodes"]["name"] == HOSTILE
    assert all(name in found.text for name in HOSTILE)
    assert not {"script", "img"} & set(found.tags)


@pytest.mark.parametrize(
    ("k", "facts", "said"),
    [
        (3, {}, "The 58 nodes fall into 3 communities across 2 layers"),
        (3, {}, "nothing to go by for 2 further nodes"),
        (1, {"has_structure": False}, "The 58 nodes show no community structure"),
        (3, {"has_structure": False}, "split into 3 groups, but show no community structure"),
        (3, {"has_structure": None}, "does not test whether a random network would do as well"),
        (3, {"feature_weight": 0.25}, "attributes gave 25% of the evidence"),
        (3, {"seed": 41, "settings": {"version": "9.9", "width": 7}}, "seed 41 version 9.9 width 7"),
    ],
)
def test_the_page_says(k, facts, said):
    assert said in Page(planted_result(60, 2, k, alone=2, **facts)).text


@settings(max_examples=15)
@given(small_multiplexes(), st.integers(1, 4), st.sampled_from([0, 1, 8]), st.sampled_from([1, -1]))
def test_any_small_result_has_a_page_with_all_its_nodes_and_lines(layers, k, width, sign):
    network = gcfm.read([sign * layers[0], *layers[1:]])
    result = result_of(network, np.where(network.isolated, -1, np.arange(network.n_nodes) % k))
    found = Page(replace(result, embedding=result.embedding[:, :width]))
    assert found.data["nodes"]["community"] == result.labels.tolist()
    assert "nan" not in found.text.split()
    rows = found.data["network"]["row"]
    for panel in found.data["panels"][network.n_layers > 1 :]:
        lines = {frozenset((rows[a], rows[b])) for a, b in zip(panel["source"], panel["target"], strict=True)}
        assert lines == set(
            map(frozenset, np.argwhere(layers[int(panel["name"])] * (sign if panel["name"] == "0" else 1) > 0).tolist())
        )


def test_a_sample_is_called_one(monkeypatch):
    monkeypatch.setattr(drawing, "MOST_NODES", 100)
    monkeypatch.setattr(page, "_NODE_BYTES", 8000)
    result = planted_result(400, 2, 4, degree=20)
    found = Page(result)
    names = found.data["nodes"]["name"]
    for said in "400 linked nodes, 100 are shown", "sample of 100 of the 400", f"400 nodes, {len(names)} are listed":
        assert said in found.text
    assert result.nodes[result.confidence.argmin()] in names
    for points in found.data["network"], found.data["embedding"]:
        assert points["community"] == [result.labels[result.nodes.index(names[row])] for row in points["row"]]


def test_a_network_too_sparse_to_sample_is_drawn_by_community(monkeypatch):
    monkeypatch.setattr(drawing, "MOST_NODES", 50)
    result = planted_result(2000, 2, 5, degree=3)
    between = np.zeros((5, 5))
    np.add.at(between, tuple(np.sort(result.labels[[(x := result.network.layers[1]).source, x.target]], axis=0)), 1)
    assert drawing.network_drawing(result).layers[1].toarray() == pytest.approx(between, rel=0.05)
    assert "each point is a community" in Page(result).text


def test_the_page_stays_under_its_limit_when_every_part_is_full():
    """The names are those that take most room once escaped."""
    nodes, layers = ([f"{i}{'<' * 200}" for i in range(n)] for n in (8000, 410))
    losses = {"long": list(np.linspace(1, 0, 10**6))}
    found = Page(planted_result(nodes, layers, 600, degree=5, inside=0.4, losses=losses))
    assert found.size < 15_000_000
    assert "400 layers that count most, of 410" in found.text


def test_both_layouts_keep_neighbours_together():
    result = planted_result(600, 2, 6)
    for points in drawing.network_drawing(result).points, drawing.embedding_map(result):
        nearest = cdist(points.xy, points.xy).argsort(1)[:, 1]
        assert (points.community[nearest] == points.community).mean() > 0.95
        assert np.abs(points.xy).max() == pytest.approx(1)


@pytest.mark.parametrize("power", [1, 2])
def test_repulsion_is_the_sum_over_all_pairs_for_few_points(power):
    xy = np.random.default_rng(0).normal(size=(30, 2)).astype(np.float32)
    w = (1 - np.eye(30)) / (0.5 + cdist(xy, xy, "sqeuclidean"))
    push, mean = layout._repulsion(xy, np.random.default_rng(1), 0.5, power)
    assert push == pytest.approx((w[..., None] ** power * (xy[:, None] - xy)).mean(1), abs=1e-5)
    assert mean == pytest.approx(w.mean())


def test_points_with_no_links_are_spread_out():
    xy = layout.force_layout(sp.csr_array((20, 20)), np.zeros((20, 2)), np.random.default_rng(0))
    assert np.sort(cdist(xy, xy))[:, 1].min() > 0.1


def test_standing_ranks_within_each_community():
    result = planted_result(50, 1, 4, alone=3)
    score = np.random.default_rng(0).random(50)
    ahead = (result.labels[:, None] == result.labels) & (score[:, None] < score)
    assert overview.standing(result, score).tolist() == ahead.sum(1).tolist()
