"""Kinds of node, numbered layers and the keywords of `read`, from a table to a result."""

import numpy as np
import pandas as pd
import pytest

import gcfm


@pytest.mark.parametrize(("n_users", "n_items", "k"), [(40, 30, 3), (1500, 300, 8)])
def test_communities_hold_both_kinds(n_users, n_items, k):
    rng, user = np.random.default_rng(0), np.repeat(np.arange(n_users), 10)
    taste = np.where(rng.random(len(user)) < 0.85, user % k, rng.integers(0, k, len(user)))
    table = pd.DataFrame({"user": user, "item": taste + k * rng.integers(0, n_items // k, len(user))})
    frame = gcfm.detect(table).to_frame()
    assert (frame.groupby("community").kind.nunique() == 2).all()
    assert gcfm.ami([int(name.partition(":")[2]) % k for name in frame.node], frame.community) > 0.95


def test_detect_takes_the_keywords_of_read_and_gives_numbered_layers_back():
    table = pd.DataFrame({"from": list("abcabc"), "to": list("bcacab"), "when": [2019, 2020, 2021, 2022, 2019, 2020]})
    result = gcfm.detect(table, method="genlouvain", layer="when")
    assert result.layer_table()["layer"] == [2019, 2020, 2021, 2022]
    assert set(result.side_table()["layer"]) == set(result.support_table()["layer"]) == set(table.when)
    with pytest.raises(TypeError, match=r"detect\(\) got an unexpected keyword argument 'k'"):
        gcfm.detect(table, k=3)
