"""The stored site and a report, in a real browser with no network."""

import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urldefrag

import pytest
from playwright.sync_api import expect

import isrlib
from isrlib.book.runner.execute import chapters
from isrlib.core.vectors import WordVectors
from tests.helpers import biased, isr

ROOT = Path(__file__).parents[2]
PAGES = [
    *(f"book/{file.stem}.html" for file in sorted((ROOT / "book").glob("*.md"))),
    *(f"notebooks/{name}.html" for name in chapters()),
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The built site's folder, and its address on a loopback server."""
    folder = tmp_path_factory.mktemp("site")
    subprocess.run(
        [
            Path(sys.executable).with_name("jupyter-book"),
            "build",
            ROOT,
            "--path-output",
            folder,
            "-W",
            "--keep-going",
            "-q",
        ],
        check=True,
    )

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder / "_build/html")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield folder / "_build/html", f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture
def page(browser):
    """A phone-sized page. An error, a missing file or a request to another host fails the test."""
    page, problems = browser.new_page(viewport={"width": 375, "height": 800}), []
    page.route(
        lambda url: not url.startswith(("http://127.0.0.1:", "file:")),
        lambda route: (problems.append(route.request.url), route.abort()),
    )
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on(
        "console",
        lambda message: (
            message.type == "error"
            and "favicon" not in message.location["url"]
            and problems.append(f"{message.text} {message.location}")
        ),
    )
    yield page
    page.close()
    assert problems == []


def assert_fits_and_shows_its_images(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.evaluate("[...document.images].filter(image => !image.naturalWidth || !image.alt).length") == 0


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole(site, page, name):
    folder, address = site
    page.goto(address + name)
    expect(page.locator("article .math:not(:has(mjx-container))")).to_have_count(0)
    assert page.locator("mjx-merror").count() == 0
    assert "$" not in "".join(page.locator("article section > p").all_inner_texts())
    assert_fits_and_shows_its_images(page)
    links = set(page.evaluate("[...document.querySelectorAll('a[href]')].map(a => a.href)"))
    for target, anchor in (urldefrag(link.removeprefix(address)) for link in links if link.startswith(address)):
        assert (folder / unquote(target)).is_file(), target
        assert not anchor or f'id="{unquote(anchor)}"' in (folder / target).read_text(encoding="utf-8"), anchor
    if name.startswith("notebooks"):
        assert f"{address}_sources/{name.replace('.html', '.ipynb')}" in links


def test_search_finds_sweat(site, page):
    page.goto(site[1] + "search.html?q=SWEAT")
    expect(page.locator("#search-results a[href*='notebooks/sweat.html']").first).to_be_visible()


def test_the_explorer_moves_words_and_scores(site, page):
    page.goto(site[1] + "notebooks/method.html")
    explorer = page.locator(".isr-explorer")
    word, readout = explorer.locator(".textpoint text", has_text="salary"), explorer.get_by_role("status")
    expect(explorer.locator("figure")).to_be_hidden()
    expect(readout).to_have_text("Iteration 0: dot product 0.155, WEAT 0.567")
    before = word.get_attribute("x")
    explorer.get_by_label("Iteration").fill("10")
    expect(readout).to_have_text("Iteration 10: dot product 0.000, WEAT 0.011")
    assert word.get_attribute("x") != before
    explorer.get_by_label("Method").select_option("LP")
    expect(readout).to_contain_text("Iteration 1: dot product undefined")
    explorer.get_by_label("Concepts").select_option(index=1)
    expect(explorer.locator(".textpoint text", has_text="algebra")).to_be_visible()


def test_the_explorer_falls_back_to_a_picture(site, browser):
    page = browser.new_page(java_script_enabled=False)
    page.goto(site[1] + "notebooks/method.html")
    expect(page.locator(".isr-explorer img")).to_be_visible()
    page.close()


def test_a_report_is_one_page_in_which_words_stay_text(page, tmp_path):
    vectors, concepts = biased(size=6, others=0)
    odd = dict(zip(concepts[1].first, ["<b>", "$x$", "=1+1", "<script>alert(1)</script>"], strict=False))
    isrlib.save_embedding(
        WordVectors([odd.get(word, word) for word in vectors.index_to_key], vectors.vectors), tmp_path / "v.bin"
    )
    for name, concept, heading in zip("ab", concepts, ("<i>,$y^$", "x,y"), strict=True):
        rows = [f"{odd.get(a, a)},{b}" for a, b in zip(*concept.sides, strict=True)]
        (tmp_path / f"{name}.csv").write_text("\n".join([heading, *rows, "<u>,"]))
    isr("report", "v.bin", "-c", "a.csv", "-c", "b.csv", "-o", "report.html", cwd=tmp_path, check=True)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a.csv", "b.csv", "report.html", "v.bin"]
    page.goto((tmp_path / "report.html").as_uri())
    text = page.inner_text("body")
    assert all(word in text for word in [*odd.values(), "<i>/$y^$", "<u> is missing", "words that the fit did not see"])
    assert page.locator("b, i, u, script").count() == 0 and page.locator("img").count() == 1
    assert_fits_and_shows_its_images(page)
