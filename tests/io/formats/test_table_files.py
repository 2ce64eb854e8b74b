"""Tables in workbooks, Parquet and Feather."""

import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest
from edge_tables import COLUMNS, EDGES
from networks import named_edges

import gcfm


@pytest.mark.parametrize("save", [pyarrow.parquet.write_table, pyarrow.feather.write_feather])
def test_typed_files(tmp_path, save):
    save(pa.table(COLUMNS), tmp_path / "edges")
    assert named_edges(gcfm.read(tmp_path / "edges")) == EDGES
    save(pa.table({"from": [123456789012345678], "to": [123456789012345679]}), tmp_path / "ids")
    assert gcfm.read(tmp_path / "ids").nodes == (123456789012345678, 123456789012345679)


def test_a_workbook_with_a_sheet_for_each_layer(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["A survey of our office"])
    sheets = {
        "work": [["Work ties"], [], ["From", "To", "Weight"], ["Ann ", 7, 2], ["007", "Ann", 1.5]],
        "home": [[None, "Ann", "Bo"], ["Ann", None, 3], ["Bo", 3, None]],
        "Nodes": [["name", "age"], ["Ann", 30], ["Di", 40]],
    }
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path := tmp_path / "survey.xlsx")
    network = gcfm.read(path)
    assert set(network.nodes) == {"7", "007", "Ann", "Bo", "Di"}
    assert [(layer.name, sorted(layer.weight)) for layer in network.layers] == [("work", [1.5, 2]), ("home", [3])]
    assert network.attributes["age"][network.nodes.index("Di")] == 40
    assert "sheets ignored: Sheet" in network.notes
    assert gcfm.read(path, layers="home").layer_names == ("home",)
    book["work"]["XFD1000000"] = "stray"
    book.save(path)
    with pytest.raises(gcfm.InputError, match="column XFD and row 1,000,000"):
        gcfm.read(path)
