"""The alluvial diagram, against the labels that it shows."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from planted import history, merge

import gcfm
from gcfm.report.alluvial import Alluvial


@pytest.fixture(scope="module")
def result():
    layers, _ = history(120, 4, 5, 0.1, {2: merge(0, 1)}, degree=25, mixing=0.1)
    return gcfm.detect(layers, method=gcfm.baselines.GenLouvain(coupling=0.5, layer_order="ordinal"))


def test_ribbons_count_the_nodes_and_fill_their_strata(result):
    shapes, labels = Alluvial.of(result), result.layer_labels
    expected = Counter((t, a, b) for row in labels.tolist() for t, (a, b) in enumerate(pairwise(row)))
    assert {ribbon[:3]: ribbon.nodes for ribbon in shapes.ribbons} == expected
    for bar in shapes.strata:
        assert bar.nodes == np.count_nonzero(labels[:, bar.column] == bar.community)
        leaving = [(x.start, x.height) for x in shapes.ribbons if (x.column, x.source) == bar[:2]]
        arriving = [(x.end, x.height) for x in shapes.ribbons if (x.column + 1, x.target) == bar[:2]]
        for tops, heights in (np.transpose(sorted(side)) for side in (leaving, arriving) if side):
            assert [*tops, bar.top + bar.height] == pytest.approx([bar.top, *tops + heights])


def test_the_figure_takes_a_choice_of_layers(result):
    pyplot = pytest.importorskip("matplotlib.pyplot")
    ax = gcfm.plot.alluvial(result, ["0", 4])
    assert ([x.get_text() for x in ax.get_xticklabels()], len(ax.patches)) == (["0", "4"], 7)
    pyplot.close(ax.figure)
    with pytest.raises(gcfm.InputError, match="needs a result of mode"):
        gcfm.plot.alluvial(gcfm.detect(result.network, method="genlouvain"))
