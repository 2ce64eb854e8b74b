from xml.etree import ElementTree

import pytest
from results import HOSTILE, planted_result


def parsed(html):
    return ElementTree.fromstring(html.replace("<br>", "<br/>"))


def text(html):
    return " ".join("".join(parsed(html).itertext()).split())


def test_names_stay_text():
    result = planted_result(HOSTILE, HOSTILE, 2)
    for html in result.network._repr_html_(), result._repr_html_():
        assert set(HOSTILE) <= {cell.text for cell in parsed(html).iter("td")}
        assert not {"script", "img", "b"} & {element.tag for element in parsed(html).iter()}


def test_only_control_characters_are_spelled_out():
    joined = "a\u200cb\u00a0c"  # Persian names need the first, and French ones the second
    shown = planted_result(9, [joined, "a\0b", "c" * 200], 2).network._repr_html_()
    assert {joined, "a\\x00b", "c" * 99 + "…"} <= {cell.text for cell in parsed(shown).iter("td")}


def test_long_tables_are_cut_and_say_so():
    result = planted_result(300, 20, 30, degree=2, alone=3)
    assert "300 nodes, 20 layers" in text(result.network._repr_html_())
    assert "… and 8 more" in text(result.network._repr_html_())
    for part in "297 nodes fall into 30 communities", "… and 18 more", "… and 8 more", "(-1): 3 nodes":
        assert part in text(result._repr_html_())


@pytest.mark.parametrize("k", [1, 3])
def test_no_structure_is_said_first(k):
    html = planted_result(30, 2, k, has_structure=False)._repr_html_()
    assert "no community structure" in parsed(html).find(".//strong").text
