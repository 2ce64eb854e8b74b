"""The report in Chromium, offline and with no GPU."""

import shutil
import struct
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
from planted import history, merge
from results import HOSTILE, planted_result

import gcfm
from gcfm.common import palette
from gcfm.core.partition import Stability
from gcfm.report import drawing

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
FIRST = "#panels figure:first-child .picture"
# The colour of the canvas at the centre of each point.
COLOURS = """box => box.places.map(([x, y]) => {
    const canvas = box.querySelector("canvas"), scale = canvas.width / box.clientWidth;
    return [...canvas.getContext("2d").getImageData(x * scale, y * scale, 1, 1).data.slice(0, 3)];
})"""


@pytest.fixture(scope="module")
def show(tmp_path_factory):
    """Opens a result's page, and fails if it logs an error or asks for anything but itself."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("there is no Chromium on the PATH")

    @contextmanager
    def show(result, **device):
        gcfm.write_report(result, path := tmp_path_factory.mktemp("report") / "report.html")
        page, faults = browser.new_page(offline=True, viewport={"width": 1280, "height": 900}, **device), []
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url != path.as_uri() and faults.append(request.url))
        page.goto(path.as_uri())
        assert faults == []
        yield page
        assert faults == []
        page.close()

    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=FLAGS)
        expect.set_options(timeout=30_000)
        yield show
        browser.close()


def places(page, picture):
    """Where the points of a picture are drawn."""
    page.wait_for_function("picture => document.querySelector(picture).places.length", arg=picture)
    return np.array([at for at in page.locator(picture).evaluate("box => box.places") if at])


def point_at(page, picture, at=0):
    x, y = places(page, picture)[at]
    page.locator(picture).hover(position={"x": x, "y": y})


def colours_shown(page, picture):
    """The communities, of the first four, in whose colour some point is drawn."""
    places(page, picture)
    drawn = np.array(page.locator(picture).evaluate(COLOURS))
    return [c for c in range(4) if np.abs(drawn - list(bytes.fromhex(palette.colour(c)[1:]))).max(1).min() < 20]


def test_choosing_a_community_highlights_it_everywhere(show):
    result = gcfm.detect(gcfm.example_path())
    with show(result) as page:
        expect(page.locator("h1")).to_have_text("The 48 nodes fall into 4 communities across 4 layers.")
        expect(page.locator("header .lead")).to_contain_text("1 is noise (car park)")
        expect(page.locator("#panels canvas")).to_have_count(5)
        expect(page.locator("#training canvas")).to_have_count(sum(map(bool, result.losses.values())))
        assert len(places(page, FIRST)) == 48
        assert len(places(page, "#modularity")) == len(result.hierarchy.n_communities)
        point_at(page, "#modularity")
        expect(page.locator("#tip")).to_contain_text(f"communities: {result.hierarchy.n_communities[0]}")
        assert float(page.inner_text("#tip b")) == pytest.approx(result.hierarchy.modularity[0], abs=1e-4)

        page.click('nav [data-community="2"]')
        assert colours_shown(page, "#embedding") == colours_shown(page, FIRST) == [2]
        assert set(page.locator("#nodes td:first-child").all_inner_texts()) == set(result.communities[2])
        expect(page.locator('#support td:not(.dimmed)[data-community="2"]')).to_have_count(4)
        expect(page.locator("#support td.dimmed")).to_have_count(12)
        expect(page.locator("#communities tr.chosen")).to_have_attribute("data-community", "2")

        page.click("#clear")
        assert colours_shown(page, "#embedding") == [0, 1, 2, 3]
        page.fill("#search", "ZOE")
        expect(page.locator("#nodes td:first-child")).to_have_text(["Zoë"])


def test_hovering_names_a_node_as_text_and_a_click_chooses_its_community(show):
    result = planted_result(HOSTILE, HOSTILE, 2)
    with show(result) as page:
        for at, name in enumerate(HOSTILE):
            point_at(page, FIRST, at)
            expect(page.locator("#tip b")).to_have_text(name)
        page.mouse.down()
        page.mouse.up()
        expect(page.locator("nav .chosen")).to_have_text(str(result.labels[-1]))
        page.keyboard.press("Escape")
        assert set(page.locator("#nodes td:first-child").all_inner_texts()) == set(HOSTILE)
        assert set(page.locator("#layer-choice option").all_text_contents()) == {"All layers", *HOSTILE}
        assert page.evaluate("window.hacked") is None


def test_a_drawing_is_zoomed_moved_reset_and_saved_large(show):
    with show(planted_result(40, 2, 2)) as page:
        whole = places(page, FIRST)
        point_at(page, FIRST)
        page.keyboard.down("Control")
        page.mouse.wheel(0, -100)
        page.keyboard.up("Control")
        expect(page.locator(f"{FIRST} .zoomed")).to_have_count(1)
        assert places(page, FIRST) - whole[0] == pytest.approx(2**0.5 * (whole - whole[0]), abs=1)

        page.click(f'{FIRST} [title="Zoom in"]')
        zoomed, box = places(page, FIRST), page.locator(FIRST).bounding_box()
        page.mouse.move(x := round(box["x"]) + 100, y := round(box["y"]) + 100)
        page.mouse.down()
        page.mouse.move(x + 30, y + 20)
        page.mouse.up()
        assert places(page, FIRST) == pytest.approx(np.add(zoomed, [30, 20]))
        expect(page.locator("nav .chosen")).to_have_count(0)
        page.mouse.dblclick(x, y)
        assert places(page, FIRST) == pytest.approx(whole)

        with page.expect_download() as saved:
            page.click(f'{FIRST} [title="Save as PNG"]')
        assert saved.value.suggested_filename == "All layers.png"
        assert struct.unpack(">I", saved.value.path().read_bytes()[16:20]) == (2400,)


def test_a_tap_names_a_node_and_a_swipe_scrolls_the_page(show):
    with show(planted_result(40, 2, 2), has_touch=True) as page:
        whole = places(page, FIRST)
        page.locator(FIRST).tap(position=dict(zip("xy", whole[7], strict=True)))
        expect(page.locator("#tip b")).to_have_text("n7")
        expect(page.locator("#tip")).to_be_visible()
        box, touch = page.locator(FIRST).bounding_box(), page.context.new_cdp_session(page)
        for step, kind in enumerate(["touchStart", "touchMove", "touchMove", "touchMove"]):
            finger = {"x": box["x"] + 100, "y": box["y"] + 250 - 50 * step}
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
        page.wait_for_function("() => scrollY > 50")
        assert places(page, FIRST) == pytest.approx(whole)


def test_a_large_consensus_is_paged_sorted_and_summarised(show, monkeypatch):
    monkeypatch.setattr(drawing, "MOST_NODES", 100)
    result = planted_result(3000, 14, 20, degree=0.5)
    steady = np.linspace(1, 0, 3000)
    stability = Stability(steady, np.ones(20), (0, 1), np.array([20, 21]), np.array([0.9, 0.8]))
    with show(replace(result, stability=stability)) as page:
        expect(page.locator("header")).to_contain_text("mean AMI of 2 runs")
        page.click('[aria-label="Later layers"]')
        page.click('[aria-label="Later layers"]')
        expect(page.locator("#layer-pages span")).to_have_text("13\N{EN DASH}15 of 15")
        expect(page.locator("#panels canvas")).to_have_count(3)
        assert len(places(page, FIRST)) == 20
        point_at(page, FIRST, 19)
        expect(page.locator("#tip")).to_have_text(f"Community 19{result.sizes[19]} nodes")
        page.fill("#other", "17")
        page.keyboard.press("Enter")
        page.click('[data-sort="stability"]')
        least = steady[result.labels == 17].min()
        expect(page.locator("#nodes tbody tr:first-child td").nth(3)).to_have_text(f"{least:.2f}")
        expect(page.locator("#node-pages span")).to_contain_text(f"of {result.sizes[17]}")


def test_a_result_with_no_structure_and_no_embedding_has_no_empty_parts(show):
    result = planted_result(40, 1, 1, alone=2, has_structure=False)
    with show(replace(result, embedding=result.embedding[:, :0])) as page:
        assert len(places(page, FIRST)) == 38
        expect(page.locator("nav, #embedding, #support, #distances, #margin, #training")).to_have_count(0)
        page.fill("#search", "n39")
        expect(page.locator("#nodes td").nth(1)).to_have_text("none")


def test_stepping_through_the_layers_shows_a_merge(show):
    layers, _ = history(90, 3, 4, events={2: merge(0, 1)}, degree=14, mixing=0.1)
    result = gcfm.detect(dict(zip(["a", "b", HOSTILE[0], "d"], layers, strict=True)), mode="temporal")
    with show(result) as page:
        assert len(colours_shown(page, "#stepper .picture")) == 3
        page.locator("#stepper input").fill("1")
        page.get_by_label("Next layer").click()
        expect(page.locator("#stepper figcaption b")).to_have_text(HOSTILE[0])
        assert len(colours_shown(page, "#stepper .picture")) == 2
        expect(page.locator("#alluvial rect")).to_have_count(10)
        page.locator("#alluvial rect").first.click()
        expect(page.locator("#alluvial rect.chosen").first).to_be_visible()
        expect(page.locator("#events tbody")).to_contain_text("merge")
