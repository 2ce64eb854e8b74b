"""The report in Chromium, offline and with no GPU."""

import shutil
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
from results import HOSTILE, planted_result

import gcfm
from gcfm.core.partition import Stability
from gcfm.report import drawing

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
POINTS = ".scatterlayer .point"
LIT = "points => points.filter(point => point.style.opacity > 0.5).length"


@pytest.fixture(scope="module")
def show(tmp_path_factory):
    """Opens a result's page, and fails if it logs an error or asks for anything but itself."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("there is no Chromium on the PATH")

    @contextmanager
    def show(result):
        gcfm.write_report(result, path := tmp_path_factory.mktemp("report") / "report.html")
        page, faults = browser.new_page(offline=True, viewport={"width": 1280, "height": 900}), []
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


def point_at(page, plot, at=0):
    page.locator(plot).scroll_into_view_if_needed()
    box = page.locator(plot).locator(POINTS).nth(at).bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def test_choosing_a_community_highlights_it_everywhere(show):
    result = gcfm.detect(gcfm.example_path())
    size = int(result.sizes[2])
    with show(result) as page:
        expect(page.locator("h1")).to_have_text("The 48 nodes fall into 4 communities across 4 layers.")
        expect(page.locator("header .lead")).to_contain_text("1 is noise (car park)")
        expect(page.locator(f"#panels {POINTS}")).to_have_count(5 * 48)
        expect(page.locator(f"#modularity {POINTS}")).to_have_count(len(result.hierarchy.n_communities))
        expect(page.locator("#training .js-line")).to_have_count(sum(map(bool, result.losses.values())))

        page.click('nav [data-community="2"]')
        for plot in "#embedding", "#panels figure:first-child":
            assert page.locator(f"{plot} {POINTS}").evaluate_all(LIT) == size
        assert set(page.locator("#nodes td:first-child").all_inner_texts()) == set(result.communities[2])
        expect(page.locator('#support td:not(.dimmed)[data-community="2"]')).to_have_count(4)
        expect(page.locator("#support td.dimmed")).to_have_count(12)
        expect(page.locator("#communities tr.chosen")).to_have_attribute("data-community", "2")

        page.click("#clear")
        assert page.locator(f"#embedding {POINTS}").evaluate_all(LIT) == 48
        page.fill("#search", "ZOE")
        expect(page.locator("#nodes td:first-child")).to_have_text(["Zoë"])


def test_hovering_names_a_node_as_text_and_a_click_chooses_its_community(show):
    result = planted_result(HOSTILE, HOSTILE, 2)
    with show(result) as page:
        for at, name in enumerate(HOSTILE):
            point_at(page, "#panels figure:first-child", at)
            expect(page.locator("#tip b")).to_have_text(name)
        page.mouse.down()
        page.mouse.up()
        expect(page.locator("nav .chosen")).to_have_text(str(result.labels[-1]))
        page.keyboard.press("Escape")
        assert set(page.locator("#nodes td:first-child").all_inner_texts()) == set(HOSTILE)
        assert set(page.locator("#layer-choice option").all_text_contents()) == {"All layers", *HOSTILE}
        assert page.evaluate("window.hacked") is None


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
        expect(page.locator(f"#panels {POINTS}")).to_have_count(3 * 20)
        point_at(page, "#panels figure:first-child", 19)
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
        expect(page.locator(f"#panels {POINTS}")).to_have_count(38)
        expect(page.locator("nav, #embedding, #support, #distances, #margin, #training")).to_have_count(0)
        page.fill("#search", "n39")
        expect(page.locator("#nodes td").nth(1)).to_have_text("none")
