import io
from dataclasses import replace

import numpy as np
import pytest
from results import HOSTILE, planted_result

import gcfm
from gcfm.core.hierarchy import Hierarchy

matplotlib = pytest.importorskip("matplotlib")
matplotlib.use("agg")
plt = pytest.importorskip("matplotlib.pyplot")
ONE_AXES = [name for name in gcfm.plot.__all__ if name != "layers"]


@pytest.fixture(scope="module")
def result():
    result = planted_result([*HOSTILE, *range(54)], HOSTILE[3:], 3, alone=2, losses={"a": [3, 2, 1], "b": []})
    steps = np.array([[0, 1], [0, 2]]), np.array([0.5, 0.2]), np.array([3.0, 4.0]), np.array([0.5, 0.3, 0])
    return replace(result, hierarchy=Hierarchy(result.labels, result.membership, *steps))


@pytest.fixture(autouse=True)
def _close_figures():
    plt.close("all")
    yield
    plt.close("all")


@pytest.mark.parametrize("name", ONE_AXES)
def test_each_figure_draws_on_the_given_axes_and_keeps_names_as_text(result, name):
    figure = matplotlib.figure.Figure()
    ax = figure.subplots()
    if name == "alluvial":
        result = gcfm.detect(result.network, method=gcfm.baselines.GenLouvain(coupling=1, layer_order="ordinal"))
    assert getattr(gcfm.plot, name)(result, ax=ax, **({"names": True} if name == "network" else {})) is ax
    assert ax.has_data()
    assert not plt.get_fignums()
    figure.savefig(io.BytesIO(), format="svg")  # fails if a name is read as a formula


def test_layers_share_positions_and_show_their_own_edges(result):
    axes = gcfm.plot.layers(result, [2, HOSTILE[4]])
    axes[0].figure.canvas.draw()
    assert [ax.get_title() for ax in axes] == [HOSTILE[5], HOSTILE[4]]
    assert [len(ax.collections[0].get_segments()) for ax in axes] == [result.network.layers[s].n_edges for s in (2, 1)]
    first, second = (ax.collections[1].get_offsets().tolist() for ax in axes)
    assert first == second
    assert len(first) == 58


def test_charts_show_the_results_own_numbers(result):
    assert gcfm.plot.evidence(result, "modularity").lines[0].get_xydata().tolist() == [[3, 0.5], [2, 0.3], [1, 0]]
    assert [line.get_ydata().tolist() for line in gcfm.plot.training(result).lines] == [[3, 2, 1]]
    assert [bar.get_width() for bar in gcfm.plot.layer_weights(result).patches] == pytest.approx([1 / 3] * 3)
    table = result.support_table()
    row = list(zip(table["layer"], table["community"], strict=True)).index((HOSTILE[4], 2))
    excess = (table["inside"][row] - table["expected"][row]) / (1 - table["expected"][row])
    assert gcfm.plot.support(result, [0, 1]).images[0].get_array()[1, 2] == pytest.approx(excess)
    assert gcfm.plot.layer_distances(result, [0, 2]).images[0].get_array()[0, 1] == result.layer_distances()[0, 2]


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("embedding", [], "no embedding"),
        ("evidence", [], "no hierarchy"),
        ("training", [], "no training curves"),
        ("network", ["nowhere"], "no layer 'nowhere'"),
        ("layers", [[7]], "position 7 among 3"),
    ],
)
def test_what_a_result_lacks_gets_a_clear_error_and_no_empty_figure(result, name, arguments, message):
    bare = replace(result, embedding=result.embedding[:, :0], hierarchy=None, losses={})
    with pytest.raises(gcfm.InputError, match=message):
        getattr(gcfm.plot, name)(bare, *arguments)
    assert not plt.get_fignums()
