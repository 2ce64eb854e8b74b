"""Adjacency matrices in tables."""

import numpy as np
import pytest

import gcfm


@pytest.mark.parametrize(
    "content",
    [
        ",a,b,c\na,0,2,0\nb,1,0,3\nc,0,0,0\n",
        "name;c;a;b\na;0;0;2\nb;3,0;1;\nc;0;0;NA\n",
        '"a" "b" "c"\n"a" 0 2 0\n"b" 1 0 3\n"c" 0 0 0\n',
        "a,b,c\n0,2,0\n1,0,3\n0,0,0\n",
        "a\t0\t2\t0\nb\t1\t0\t3\nc\t0\t0\t0\n",
        ",a,b,c,\na,0,2,0,\nb,1,0,3,\nc,0,0,0,\n",
        '"",V1,V2,V3\n1,0,2,0\n2,1,0,3\n3,0,0,0\n',
        "0 2 0\n1 0 3\n0 0 0\n",
        "%%MatrixMarket matrix coordinate real general\n3 3 3\n1 2 2\n2 1 1\n2 3 3\n",
    ],
)
def test_adjacency_matrices_with_and_without_names(write, content):
    network = gcfm.read(write(content))
    assert "".join(network.nodes) in ("abc", "123")
    assert network.adjacency(0).toarray().tolist() == [[0, 2, 0], [1, 0, 3], [0, 0, 0]]


def test_three_edges_are_no_matrix(write):
    assert gcfm.read(write("1 2 5\n2 4 1\n3 4 1\n")).nodes == ("1", "2", "3", "4")


def test_a_named_matrix_may_end_each_line_with_a_delimiter(write):
    rows = [["", *"abcde"], *([a, *(str(int(a < b)) for b in "abcde")] for a in "abcde")]
    network = gcfm.read(write("".join(",".join(row) + ",\n" for row in rows)))
    assert (network.nodes, network.n_edges) == (tuple("abcde"), 10)


def test_the_diagonal_may_hold_anything(write, tmp_path):
    matrix = np.array([[np.inf, 2, 0], [2, np.nan, 3], [0, 3, np.inf]])
    np.save(tmp_path / "z.npy", matrix)
    table, melted = ",a,b,c\na,Inf,2,0\nb,2,Inf,3\nc,0,3,Inf\n", "from,to,weight\na,a,inf\na,b,2\nb,c,3\n"
    for source in matrix, tmp_path / "z.npy", write(table, "table.csv"), write(melted):
        assert gcfm.read(source).adjacency(0).toarray().tolist() == [[0, 2, 0], [2, 0, 3], [0, 3, 0]]


def test_a_symmetric_matrix_with_other_names_above_is_not_taken_for_two_modes(write):
    with pytest.raises(gcfm.InputError, match="the column 'A' has no row of its own"):
        gcfm.read(write(",A,B,C\nAnn,1,0.5,0\nBo,0.5,1,0\nCy,0,0,1\n"))
