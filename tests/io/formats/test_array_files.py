"""MATLAB's, NumPy's and SciPy's files."""

import io

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

import gcfm

A, B = np.array([[0, 2, 0], [2, 0, 0], [0, 0, 0.0]]), np.array([[0, 0, 1], [0, 0, 1], [1, 1, 0.0]])


def cell(*items):
    array = np.empty(len(items), object)
    for at, item in enumerate(items):
        array[at] = item
    return array


@pytest.mark.parametrize(
    "variables",
    [
        {"work": A, "home": sp.csc_array(B), "features": np.ones((3, 5))},
        {"stack": np.stack([A, B], axis=2), "gamma": 1.0},
        {"layers": cell(sp.csc_array(A), B.astype(bool)), "other": np.ones((4, 4))},
        {"data": {"work": A, "home": B}},
    ],
)
def test_matlab_layers_are_found_wherever_they_lie(tmp_path, variables):
    extra = {"names": cell("Ann", "Zoë", "007"), "age": [30, 40, 50]}
    scipy.io.savemat(tmp_path / "x.mat", variables | extra, do_compression=True)
    network = gcfm.read(tmp_path / "x.mat")
    np.testing.assert_array_equal([network.adjacency(s).toarray() for s in range(network.n_layers)], [A, B])
    assert (network.nodes, network.attributes["age"].tolist()) == (("Ann", "Zoë", "007"), [30, 40, 50])


def test_matlab_matrices_of_two_sizes_need_a_choice(tmp_path):
    scipy.io.savemat(tmp_path / "x.mat", {"A": A, "C": np.ones((4, 4))})
    with pytest.raises(gcfm.InputError, match="--layers"):
        gcfm.read(tmp_path / "x.mat")
    assert gcfm.read(tmp_path / "x.mat", layers="C").n_nodes == 4


def test_matlab_v73_is_stored_transposed_and_leads_to_no_other_file(tmp_path):
    h5py = pytest.importorskip("h5py")
    arcs = np.triu(B)
    with h5py.File(tmp_path / "other.h5", "w") as file:
        file["secret"] = A
    with h5py.File(tmp_path / "x.mat", "w", userblock_size=512) as file:
        file["dense"] = arcs.T
        sparse, matrix = file.create_group("#refs#/a"), sp.csc_array(arcs)
        sparse.attrs["MATLAB_sparse"] = 3
        sparse["data"], sparse["ir"], sparse["jc"] = matrix.data, matrix.indices, matrix.indptr
        file.create_dataset("cell", data=[[sparse.ref]], dtype=h5py.ref_dtype)
        file["link"] = h5py.ExternalLink(tmp_path / "other.h5", "secret")
    network = gcfm.read(tmp_path / "x.mat", directed=True)
    assert network.layer_names == ("cell{1}", "dense")
    np.testing.assert_array_equal([network.adjacency(s).toarray() for s in range(2)], [arcs, arcs])


def test_files_of_numpy_and_scipy_run_no_code(tmp_path):
    np.save(tmp_path / "stack.npy", np.stack([A, B]))
    sp.save_npz(tmp_path / "one.npz", sp.csr_array(B))
    assert gcfm.read([tmp_path / "stack.npy", tmp_path / "one.npz"]).n_edges == 5
    np.save(tmp_path / "pickled.npy", cell(A, B))
    with pytest.raises(gcfm.InputError, match="pickle"):
        gcfm.read(tmp_path / "pickled.npy")


def test_a_matlab_file_that_crashes_scipy_is_refused(write):
    scipy.io.savemat(saved := io.BytesIO(), {"A": np.eye(3)})
    data = bytearray(saved.getvalue())
    data[-80] = 14  # the type of the nine numbers
    with pytest.raises(gcfm.InputError, match=r"cannot read .* as a MATLAB file"):
        gcfm.read(write(bytes(data), "x.mat"))
