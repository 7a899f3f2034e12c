import random
import subprocess
import sys

import pytest
from playwright.sync_api import sync_playwright

from grader.report import render_html, write_reports
from grader.report.page import MAX_PAGE_BYTES
from grader.result import (
    Adjustment,
    Advice,
    Evidence,
    Frame,
    Listing,
    Picture,
    Question,
    Regions,
    Result,
    Shown,
)
from tests.report.samples import GRADIENT, item, mixed, png, result

MARKUP = """"'></pre></title><script>document.title = 'ran'</script><img src="marker.png">"""


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a result's page, and afterwards checks that it fetched nothing and raised no error."""
    events = []

    def visit(graded, **options):
        page = browser.new_page(**options)
        address = write_reports(graded, tmp_path).as_uri()
        page.on("request", lambda asked: asked.url == address or events.append(asked.url))
        page.on("console", lambda said: events.append(said.text))
        page.goto(address)
        return page

    yield visit
    for context in browser.contexts:
        context.close()
    assert events == []


def filled_with(text, copies=1):
    """A result with `text` in every field that holds text."""
    frame = Frame(text, 1, text, text, shapes={text: text})
    table = Shown(text, shape=text, rows=[[text]], marked=[(0, 0)])
    evidence = Evidence([table], Shown(text, text), table, text, [frame], text, text, text)
    figures = [
        Picture(text, png()),
        Regions(text, (0, 1, 0, 1), (text, text), [text], [[0]], [[1]]),
    ]
    words = dict.fromkeys(["title", "diagnosis", "comment"], text)
    items = [
        item(text, text, "crashed", message=f"{k} `{text}` {text}", evidence=evidence, **words)
        for k in range(copies)
    ]
    items[0].figures, items[0].caused_by = figures, [text]
    return result(
        *items,
        **dict.fromkeys(["assignment", "title", "submission"], text),
        **dict.fromkeys(["isolation", "only", "notes", "fix_first"], [text] * copies),
        questions=[Question(text, text)],
        advice=[Advice(text, text)] * copies,
        adjustments=[Adjustment(text, -1)] * copies,
        listings={text: Listing(frame, text)},
    )


@pytest.mark.parametrize("without_policy", [False, True])
def test_markup_in_a_print_an_exception_or_a_file_name_stays_text(visit, without_policy):
    page = visit(filled_with(MARKUP), bypass_csp=without_policy)
    assert page.locator("script, img:not([src^='data:'])").count() == 0
    assert page.title() == f"{MARKUP}: {MARKUP}"
    for place in ".printed", ".feedback .message", ".frame .place", ".listing", "header .muted":
        assert MARKUP in page.locator(place).first.text_content()


def test_the_page_reads_in_order_and_says_each_thing_once(visit):
    page = visit(mixed(), java_script_enabled=False)
    text = page.inner_text("body")
    order = ["11.5 / 25", "5 points pending", "One day late: -1.5", "Fix first", "Questions"]
    order += ["Part 1", "Right, given your gradient", "Fix predict first", "Well argued."]
    order += ["extra credit\n", "does not count", "overflows", "landlock, seccomp"]
    places = [text.index(words) for words in order]
    assert places == sorted(places)
    part = page.locator("#fix-1").inner_text()
    assert [part.count(s) for s in ("asks for their sum", "is off", "def gradient")] == [1, 1, 1]
    assert "Has the right shape" not in text


def test_source_and_differences_are_marked(visit):
    page = visit(mixed())
    assert page.locator(".listing").first.text_content() == GRADIENT
    assert page.locator(".listing .keyword").first.inner_text() == "def"
    assert page.locator(".listing mark").inner_text().strip() == "scores = X @ w"
    assert page.locator(".matrix mark").all_inner_texts() == ["-0.4127", "-1.238"]


def test_figures_show_on_a_passed_item(visit):
    page = visit(mixed())
    assert page.locator("figure img").evaluate("image => image.naturalWidth") == 500
    assert page.locator(".regions").is_visible()
    assert page.locator(".panels .hatch").count() == 2


def test_the_keyboard_opens_what_is_folded(visit):
    page = visit(result(item(title="Sums the terms")))
    assert not page.get_by_text("Sums the terms").is_visible()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.get_by_text("Sums the terms").is_visible()


@pytest.mark.parametrize("graded", [mixed, lambda: filled_with("w" * 300)])
def test_a_phone_needs_no_sideways_scrolling(visit, graded):
    page = visit(graded(), viewport={"width": 320, "height": 600})
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_dark_on_a_dark_screen_and_light_on_paper(visit):
    page = visit(mixed(), color_scheme="dark")
    red = "Number(getComputedStyle(document.body).color.match(/\\d+/)[0])"
    assert page.evaluate(red) > 200
    page.emulate_media(media="print")
    assert page.evaluate(red) < 50


@pytest.mark.parametrize("status", ["pending", "grader_error"])
def test_waiting_points_are_never_shown_as_lost(status):
    html = render_html(result(item(), item("2", status=status, max_score=5)))
    assert "5 pending" in html
    assert "0 / 5" not in html
    assert "No points lost" in html
    assert ("our fault" in html) == (status == "grader_error")


def test_pending_extra_credit_is_told_apart():
    questions = [Question("1", "Main"), Question("2", "Bonus", extra_credit=True)]
    graded = result(item(status="pending"), item("2", status="pending"), questions=questions)
    assert "4 points pending (2 of extra credit)" in render_html(graded)


def test_a_partial_run_says_so():
    html = render_html(result(item(), item(status="pending"), only=["f"], self_check=True))
    assert "Only <code>f</code> ran" in html
    assert "still to be marked at grading" in html


def test_an_empty_result_and_undecodable_text_render():
    html = render_html(Result(assignment="a", title="T", submission="caf\udce9\u202e.py"))
    assert rb"caf\udce9\u202e.py" in html.encode()


@pytest.mark.parametrize(("length", "copies"), [(3_000_000, 1), (10_000, 60)])
def test_the_page_stays_small_whatever_the_text(length, copies):
    html = render_html(filled_with('"' * length, copies))
    assert len(html.encode()) < MAX_PAGE_BYTES
    assert 'class="mark"' in html


def test_too_many_figures_do_not_crowd_out_the_feedback():
    rng, graded = random.Random(0), mixed()
    noise = [[rng.randrange(3) for _ in range(400)] for _ in range(400)]
    graded.items[0].figures = [Picture("big", rng.randbytes(300_000)) for _ in range(9)]
    graded.items[0].figures.append(Regions("", (0, 1, 0, 1), ("", ""), ["a"], noise, noise[::-1]))
    html = render_html(graded)
    assert len(html.encode()) < MAX_PAGE_BYTES
    assert "result.json has it" in html
    assert "-0.4127" in html


def test_regions_are_drawn_bottom_row_first(visit):
    grids = [[0, 0], [1, 1]], [[0, 0], [1, 0]]
    regions = Regions("", (0, 4, 0, 4), ("x", "y"), ["a", "b"], *grids, [(1, 1, 0)])
    page = visit(result(item(figures=[regions])))
    yours = page.locator(".panels svg").first
    low, high, point = (
        yours.locator(part).bounding_box() for part in (".area.class-0", ".area.class-1", ".point")
    )
    assert high["y"] < low["y"] < point["y"]
    assert "disagree on 25.0%" in page.inner_text(".key")


def render_in_new_process(monkeypatch, cache):
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    code = """
import sys, jinja2
from grader.report import render_html
from grader.result import Result
compile = jinja2.Environment.compile
jinja2.Environment.compile = lambda *args: print("<compiled>") or compile(*args)
assert "<h1>T</h1>" in render_html(Result(assignment="a", title="T", submission="s"))
assert "pygments" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    return "compiled" if "<compiled>" in done.stdout else "cached"


def test_templates_are_compiled_once_and_the_cache_may_be_damaged(tmp_path, monkeypatch):
    runs = [render_in_new_process(monkeypatch, tmp_path) for _ in range(2)]
    assert runs == ["compiled", "cached"]
    for file in tmp_path.glob("grader/*/*"):
        file.write_bytes(file.read_bytes()[:20])
    assert render_in_new_process(monkeypatch, tmp_path) == "compiled"
