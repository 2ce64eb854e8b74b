"""KONECT's files, folders and archives."""

import tarfile

import pytest
from networks import named_edges

import gcfm
from gcfm.io.paths import files_used


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("% sym unweighted\n% 2 3 3\n1 2\n2 3\n", {frozenset("12"): 1, frozenset("23"): 1}),
        ("% asym posweighted\n1\t2\t5\n", {("1", "2"): 5}),
        ("% sym positive\n1 2 1 1240000000\n1 2 1 1240000020\n", {frozenset("12"): 2}),
    ],
)
def test_the_first_line_and_the_order_of_columns(write, content, expected):
    assert named_edges(gcfm.read(write(content, "out.club"))) == {("club", pair): w for pair, w in expected.items()}


def test_a_folder_and_its_archive_give_kinds_names_and_attributes(write, tmp_path, tmp_path_factory):
    used = [write("% bip unweighted\n1 1\n2 1\n", "out.club"), write("entity-names: member, event\n", "meta.club")]
    used += [write("Ann\nBo\n", "ent.club.member.name"), write("f\nm\n", "ent.club.member.gender")]
    write("A made-up club.\n", "README.club")
    with tarfile.open(packed := tmp_path_factory.mktemp("packed") / "club.tar.bz2", "w:bz2") as archive:
        archive.add(tmp_path, "club")
    for network in gcfm.read(tmp_path), gcfm.read(used[0]), gcfm.read(packed):
        assert (network.nodes, network.kinds.tolist()) == (("Ann", "Bo", "1"), ["member", "member", "event"])
        assert (network.attributes["gender"].tolist(), network.n_edges) == (["f", "m", None], 2)
    assert set(files_used([tmp_path])) == set(used)
