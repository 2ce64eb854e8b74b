"""Pajek's networks, and Infomap's, which grew from them."""

import pytest

import gcfm


@pytest.mark.parametrize("heading", ['*Matrix :{} "{}"', "*Matrix {}: {}", '*Matrix "{1}"'])
def test_every_way_to_name_a_relation_in_pajek(write, heading):
    blocks = (f"{heading.format(*relation)}\n0 1\n1 0\n" for relation in [(1, "work"), (2, "at home")])
    assert gcfm.read(write("*Vertices 2\n" + "".join(blocks), "x.net")).layer_names == ("work", "at home")


def test_nodes_that_share_a_label_stay_apart(write):
    assert gcfm.read(write("*Vertices 3\n1 a\n2 a\n*Edges\n1 2\n", "x.net")).nodes == ("a (1)", "a (2)", "3")


def test_infomap_links_are_arcs_if_any_pair_is_listed_both_ways(write):
    assert [gcfm.read(write(f"*Intra\n1 1 2\n{more}", "x.net")).directed for more in ("2 2 1", "1 2 1")] == [
        False,
        True,
    ]
