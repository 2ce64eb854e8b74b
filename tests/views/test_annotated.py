import anndata
import mudata
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from measured import counts, view
from sklearn.neighbors import kneighbors_graph

import gcfm
from gcfm.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning:mudata")

TRUTH, RNG = np.arange(180) % 3, np.random.default_rng(0)
NAMES, OTHER = pd.Index([f"cell {i}" for i in range(180)]), np.arange(180) // 90
RNA, PROTEINS = sp.csr_matrix(counts(TRUTH, 400, -1, RNG)), counts(TRUTH, 12, 4, RNG)


def cells(matrix, prefix="gene"):
    columns = [f"{prefix} {j}" for j in range(matrix.shape[1])]
    return anndata.AnnData(matrix.copy(), pd.DataFrame(index=NAMES), pd.DataFrame(index=columns))


def both():
    return mudata.MuData({"rna": cells(RNA)[20:].copy(), "prot": cells(PROTEINS, "CD")[::-1][10:].copy()})


def agrees(truth, labels):
    return gcfm.ami(truth, np.asarray(labels).astype(int)) > 0.95


def test_the_clusters_are_written_by_cell(tmp_path):
    data = both()
    result = gcfm.annotate(data, key_added="kind")
    assert result.nodes == tuple(data.obs_names)
    assert (RNA[20:] != data["rna"].X).nnz == 0
    data.write(tmp_path / "cells.h5mu")
    data = mudata.read_h5mu(tmp_path / "cells.h5mu")
    assert agrees(TRUTH, data.obs["kind"][NAMES])
    assert data.obs["kind"].cat.categories.tolist() == ["0", "1", "2"]
    assert (data.obs["kind_confidence"] == result.confidence).all()
    assert (data.obsm["X_kind"] == result.embedding).all()
    assert list(data.uns["kind"]["views"]) == ["rna", "prot"]


def test_a_reduced_form_goes_before_the_matrix_and_neighbours_before_both():
    data, points = cells(RNA), view(OTHER, 10, 9, RNG)
    data.obsm["X_umap"] = points[:, :2]
    assert agrees(TRUTH, gcfm.detect(data).labels)
    data.obsm["X_pca"] = points
    assert agrees(OTHER, gcfm.detect(data).labels)
    graph = data.obsp["connectivities"] = kneighbors_graph(view(TRUTH, 5, 9, RNG), 10)
    result = gcfm.detect(data)
    assert agrees(TRUTH, result.labels)
    assert (result.network.adjacency(0) != graph.maximum(graph.T)).nnz == 0
    beside = gcfm.detect(gcfm.from_views([data, view(OTHER, 10, 9, RNG)]), 6)
    assert gcfm.ami(2 * TRUTH + OTHER, beside.labels) > 0.8  # the graph alone could reach 0.76


def test_the_form_that_the_neighbours_came_from_is_used():
    data = cells(RNA)
    data.obsm["X_pca"], data.obsm["latent"] = view(TRUTH, 10, 9, RNG), view(OTHER, 10, 9, RNG)
    data.obsp["connectivities"] = kneighbors_graph(data.obsm["latent"], 10)
    data.uns["neighbors"] = {"params": {"use_rep": "latent"}}
    result = gcfm.detect(data)
    assert agrees(OTHER, result.labels)
    assert "obsm['latent'], prepared already" in result.network.notes[0]


def test_each_type_of_feature_is_a_view():
    data = cells(sp.hstack([RNA, sp.csr_matrix(PROTEINS)], "csr"))
    data.var["feature_types"] = ["Gene Expression"] * 400 + ["Antibody Capture"] * 12
    genes, proteins = gcfm.from_views(data).notes
    assert genes.startswith("view Gene Expression: counts, scaled")
    assert proteins.startswith("view Antibody Capture: counts of a panel")


@pytest.mark.parametrize("name", ["cells.h5ad", "cells.h5mu"])
def test_the_command_writes_a_table_by_cell(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (cells(RNA) if name.endswith("ad") else both()).write(name)
    assert main(["detect", name, "-o", "out.csv"]) == 0
    assert agrees(TRUTH, pd.read_csv("out.csv", index_col=0).community[NAMES])


def test_data_that_is_backed_by_its_file_will_do(tmp_path):
    cells(RNA).write(tmp_path / "cells.h5ad")
    data = anndata.read_h5ad(tmp_path / "cells.h5ad", backed="r")
    assert (gcfm.from_views(data).views[0].points == gcfm.from_views(cells(RNA)).views[0].points).all()
    data.file.close()


def test_bad_data_gets_a_message(tmp_path):
    (tmp_path / "cut.h5ad").write_bytes(b"\x89HDF\r\n")
    for given, message in [
        (tmp_path / "cut.h5ad", "cannot be read as a .h5ad file"),
        (tmp_path / "none.h5mu", "there is no file"),
        (anndata.AnnData(obs=pd.DataFrame(index=NAMES)), "has no matrix X"),
    ]:
        with pytest.raises(gcfm.InputError, match=message):
            gcfm.detect(given)
    with pytest.raises(gcfm.InputError, match="writes into an AnnData"):
        gcfm.annotate([PROTEINS])
