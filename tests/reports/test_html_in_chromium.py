import shutil

import pytest

from agenteval.core.escape import printable
from tests.reports.commands import HOSTILE
from tests.reports.pages import TEXT, compared, hostile, html_report, page_of, with_tools

pytestmark = pytest.mark.system

SHOWN = "article:visible h2"
CHOSEN = """marks => marks.filter(m => getComputedStyle(m).backgroundColor === 'rgb(255, 229, 138)')
    .map(m => m.textContent).join('')"""


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def opened(browser, repo):
    """Open a result's page. It must fetch nothing, and break no rule of its own policy."""
    pages, stray = [], []

    def open_page(result, **options):
        file = repo.write("report.html", html_report(result).encode())
        page = browser.new_page(offline=True, **options)
        page.on("request", lambda request: request.url.startswith(file.as_uri()) or stray.append(request.url))
        page.on("console", lambda message: stray.append(message.text))
        page.goto(file.as_uri())
        pages.append(page)
        return page

    open_page.stray = stray
    yield open_page
    for page in pages:
        page.close()
    assert stray == []


def tab_to(page, selector):
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"Tab never reached {selector}")


@pytest.mark.parametrize("bypass_csp", [False, True])
def test_markup_in_an_output_stays_text_even_without_the_policy(opened, bypass_csp):
    page = opened(hostile(), bypass_csp=bypass_csp)
    assert page.locator(".text").first.text_content() == printable(HOSTILE)
    assert (page.title(), page.locator("script, img, [onerror]").count()) == ("Failed: agenteval ab-test", 0)


def test_the_policy_would_stop_a_script(opened):
    page = opened(page_of())
    page.evaluate(
        "document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))"
    )
    assert page.evaluate("window.ran") is None
    assert "Content Security Policy" in opened.stray.pop()


def test_the_filter_and_the_list_work_by_keyboard(opened):
    page = opened(page_of(compared("fine", "pass"), compared("broken", "fail"), compared("lost", "error")))
    tab_to(page, "#failures-only")
    page.keyboard.press("Space")
    assert page.locator(SHOWN).all_inner_texts() == ["FAIL broken", "NOT JUDGED lost"]
    assert page.locator(".index li:visible").count() == 2
    page.keyboard.press("Space")
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.locator("article:focus h2").inner_text() == "PASS fine"
    tab_to(page, "summary")
    page.keyboard.press("Enter")
    assert page.locator("#c2 .text:visible").count() == 0


def test_a_score_leads_to_its_whole_quote_and_back_by_keyboard(opened):
    page = opened(page_of(compared("a", "fail")))
    for number, quote in enumerate(["free within 30 days", "30 days of delivery", "Goodbye"]):
        tab_to(page, f"#c0-o0-{number}-score")
        page.keyboard.press("Enter")
        assert page.locator("mark").evaluate_all(CHOSEN) == quote
        tag, text = (page.locator(each).first.bounding_box() for each in (".tag:focus", ".text"))
        assert max(0, text["y"]) <= tag["y"] < min(page.viewport_size["height"], text["y"] + text["height"])
        page.keyboard.press("Enter")
        assert quote in page.locator(".quote:focus").inner_text()
    assert page.locator(".text").first.text_content() == TEXT


def test_a_quote_leads_into_its_step_even_once_that_is_folded(opened):
    page = opened(page_of(with_tools("fail")))
    step = page.locator("details.call").nth(1)
    step.locator("summary").click()
    assert step.locator("mark:visible").count() == 0
    page.locator("#c0-o0-1-score").click()
    assert (step.locator("mark:visible").count(), page.locator("mark").evaluate_all(CHOSEN)) == (
        2,
        "1 failed",
    )


@pytest.mark.parametrize(("width", "abreast"), [(1280, True), (320, False)])
def test_two_hundred_cases_fit_any_width(opened, width, abreast):
    cases = [compared(f"{'long' * 30}-{number}", "pass" if number < 199 else "fail") for number in range(200)]
    page = opened(page_of(*cases), viewport={"width": width, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == width
    first = page.locator(".index li").first
    assert (first.inner_text().split()[0], first.bounding_box()["y"] < 400) == ("FAIL", True)
    a, b = (page.locator(".text").nth(place).bounding_box() for place in (0, 1))
    assert (a["y"] == b["y"]) == abreast


def luminance(colour):
    parts = [int(colour[at : at + 2], 16) / 255 for at in (1, 3, 5)]
    linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_contrast_in_light_and_dark(opened, scheme):
    page = opened(page_of(), color_scheme=scheme)

    def light(name):
        return luminance(
            page.evaluate("name => getComputedStyle(document.body).getPropertyValue(name)", f"--{name}")
        )

    assert (light("page") > light("ink")) == (scheme == "light")
    tones = ["pass", "fail", "inconclusive", "error", "skipped"]
    pairs = [
        ("ink", "chosen"),
        ("quiet", "page"),
        ("accent", "card"),
        *((tone, f"{tone}-tint") for tone in tones),
    ]
    for pair in pairs:
        darker, lighter = sorted(map(light, pair))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair
