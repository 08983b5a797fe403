import pytest

from pytest_mobsmoke.report.html import write_html
from tests.report import runs
from tests.report.browser import chromium, write_evidence


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    yield page
    page.close()


def show(page, run, folder):
    """Opens the page after moving its folder, as from a downloaded archive."""
    write_html(run, folder / "built/index.html")
    moved = (folder / "built").rename(folder / "moved #1")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((moved / "index.html").as_uri())
    return requests


def test_the_page_explains_a_run_with_no_network(page, tmp_path):
    run = runs.every_outcome()
    write_evidence(run, tmp_path / "built")
    requests = show(page, run, tmp_path)
    text = page.inner_text("body")
    for expected in ["Run failed", "5 passed", "virtual", "Checkout.kt:41", "pid 4242", "SIGSEGV"]:
        assert expected in text
    assert [
        cell.strip()
        for cell in page.locator(".grid tbody tr").first.locator("td").all_inner_texts()
    ] == [
        "passed failed later",
        "warning",
        "not run",
        "error",
    ]

    image = page.locator(".screen img").first
    image.scroll_into_view_if_needed()
    image.evaluate("image => image.decode()")
    shot, near = image.bounding_box(), page.locator(".near").first.bounding_box()
    assert [
        (near["x"] - shot["x"]) / shot["width"],
        (near["y"] - shot["y"]) / shot["height"],
        near["width"] / shot["width"],
        near["height"] / shot["height"],
    ] == pytest.approx(runs.PAY_BOX, abs=0.005)
    assert all(url.startswith(tmp_path.as_uri()) for url in requests)

    flaky = page.locator('.result[data-state="flaky"] .source')
    assert not flaky.is_visible()
    page.click('.grid a[data-state="flaky"]')
    flaky.wait_for(state="visible")


def test_the_page_follows_light_and_dark(page, tmp_path):
    show(page, runs.green(), tmp_path)
    brightness = "e => ['color', 'backgroundColor'].map(k => +getComputedStyle(e)[k].match(/\\d+/))"
    text, background = page.locator("body").evaluate(brightness)
    assert background - text > 150
    page.emulate_media(color_scheme="dark")
    text, background = page.locator("body").evaluate(brightness)
    assert text - background > 150


def test_hostile_text_stays_text_and_fits_a_phone(page, tmp_path):
    page.set_viewport_size({"width": 360, "height": 740})
    requests = show(page, runs.hostile(), tmp_path)
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.locator("script, [onerror]").count() == 0
    assert "<script>document.title='owned'</script>" in page.inner_text("body")
    assert "\\x1b[2J" in page.inner_text("body")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    links = page.evaluate("[...document.links].map(link => link.href)")
    assert all(url.startswith(tmp_path.as_uri()) for url in requests + links)


@pytest.mark.parametrize("name", ["javascript:alert(1)", "//example.invalid/x.png"])
def test_an_artifact_name_cannot_become_an_outside_link(name, tmp_path):
    result = runs.crash()
    result.attempts[0].artifacts["screenshot"] = name
    page = write_html(runs.green(result), tmp_path / "index.html").read_text(encoding="utf-8")
    assert f'"{name}"' not in page
    assert "<img" in page


def test_a_large_run_keeps_every_failure_and_every_cell(tmp_path):
    page = write_html(runs.large(1000), tmp_path / "index.html").read_text(encoding="utf-8")
    assert page.count('class="result" data-state="failed"') == 100
    assert page.count('class="result" data-state="passed"') == 500
    assert page.count('<a class="state"') == 1000
