"""The method chapter's explorer, with its controls pressed in a real browser."""

import json
import shutil
from importlib import resources

import pytest
from playwright.sync_api import expect

from isrlib.book.runner.execute import notebook_of
from isrlib.files import bundled
from tests.book.conftest import PATIENCE

# The pairs of shown labels that overlap, and how many are shown.
LABELS = """() => {
  const shown = [...document.querySelectorAll(".textpoint text")]
    .filter((text) => getComputedStyle(text).visibility === "visible");
  const clashes = shown.flatMap((one, at) => shown.slice(at + 1).filter((other) => {
    const [a, b] = [one.getBoundingClientRect(), other.getBoundingClientRect()];
    return Math.min(a.right, b.right) - Math.max(a.left, b.left) > 0.5
      && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 0.5;
  }).map((other) => [one.textContent, other.textContent]));
  return { clashes, shown: shown.length };
}"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """A page with only the stored explorer, its script and its styles."""
    folder, static = tmp_path_factory.mktemp("explorer"), bundled("book") / "_static"
    for file in (
        resources.files("plotly") / "package_data/plotly.min.js",
        static / "explorer.js",
        static / "outputs.css",
    ):
        shutil.copy(str(file), folder)
    cells = json.loads(notebook_of("method").read_bytes())["cells"]
    outputs = ["".join(each.get("data", {}).get("text/html", "")) for cell in cells for each in cell.get("outputs", ())]
    (explorer,) = [output for output in outputs if "isr-explorer" in output]
    (folder / "page.html").write_text(
        '<!doctype html><html data-theme="light"><meta charset="utf-8"><link rel="stylesheet" href="outputs.css">'
        f'{explorer}<script src="plotly.min.js"></script><script src="explorer.js"></script>',
        encoding="utf-8",
    )
    return (folder / "page.html").as_uri()


@pytest.fixture
def page(browser, address):
    page, problems = browser.new_page(viewport={"width": 375, "height": 800}), []
    page.set_default_timeout(PATIENCE)
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.goto(address)
    expect(page.locator("figure")).to_be_hidden()
    yield page
    page.close()
    assert problems == []


def test_the_iteration_outlasts_other_methods_and_concepts(page):
    readout, slider, method = page.get_by_role("status"), page.get_by_label("Iteration"), page.get_by_label("Method")
    expect(readout).to_have_text("Iteration 0: dot product 0.155, WEAT 0.567")
    slider.fill("7")
    method.select_option("iOSCaR")
    expect(readout).to_contain_text("Iteration 7:")
    method.select_option("LP")
    expect(readout).to_contain_text("Iteration 1: dot product undefined")
    page.get_by_label("Concepts").select_option(index=1)
    method.select_option("ISR")
    expect(readout).to_contain_text("Iteration 7: dot product 0.000")
    expect(slider).to_have_value("7")
    slider.press("ArrowLeft")
    method.select_option("iOSCaR")
    expect(readout).to_contain_text("Iteration 6:")


@pytest.mark.parametrize("width", [375, 900])
def test_labels_never_print_over_one_another(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.wait_for_function(f"document.querySelector('.main-svg').clientWidth > {width - 40}")
    assert page.evaluate(LABELS)["clashes"] == []
    page.get_by_label("Iteration").fill("10")
    for pair in range(page.get_by_label("Concepts").locator("option").count()):
        page.get_by_label("Concepts").select_option(index=pair)
        for method in ("ISR", "LP"):
            page.get_by_label("Method").select_option(method)
            labels = page.evaluate(LABELS)
            assert labels["clashes"] == [] and labels["shown"] >= 8, (pair, method)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    # The control: as Plotly alone places them, they do clash.
    page.evaluate("document.querySelectorAll('.textpoint text').forEach((text) => { text.style.visibility = ''; })")
    assert page.evaluate(LABELS)["clashes"]


def test_the_chart_follows_the_theme_as_it_is_switched(page):
    for theme, ink in (("dark", "rgb(206, 214, 221)"), ("light", "rgb(34, 40, 50)")):
        page.evaluate("theme => { document.documentElement.dataset.theme = theme; }", theme)
        for text in (".textpoint text", ".xtick text", ".legendtext"):
            expect(page.locator(text).first).to_have_css("fill", ink)
        expect(page.locator(".main-svg").first).to_have_css("background-color", "rgba(0, 0, 0, 0)")
        expect(page.get_by_label("Method")).to_have_css("color-scheme", theme)
        assert page.evaluate(LABELS)["clashes"] == []


def test_every_option_is_explained(page):
    method, notes = page.get_by_label("Method"), set()
    for name in method.locator("option").all_inner_texts():
        method.select_option(name)
        notes.add(note := page.locator("p.isr-caption").inner_text())
        assert name.split(",")[0] in note and "before and after" not in note
    assert len(notes) == method.locator("option").count() > 3
    for term in ("Concepts:", "Iteration:", "Dot product:", "WEAT:"):
        expect(page.get_by_role("listitem").filter(has_text=term)).to_be_visible()


def test_a_word_with_no_label_shows_when_pointed_at(page):
    page.get_by_label("Concepts").select_option(index=4)  # the longest lists
    hidden = page.locator(".textpoint text[style*='hidden']").first
    page.locator(".isr-chart").scroll_into_view_if_needed()
    box = hidden.evaluate("text => text.getBoundingClientRect().toJSON()")  # still centred on its point
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.locator(".hovertext")).to_be_visible()
