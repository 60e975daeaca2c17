"""Uses the page of `report --html` in headless Chromium."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, expect, sync_playwright

from scratch import HOSTILE, Scratch, record, scratch

MARKUP = '</script><script>document.title="hit"</script><img src=x onerror="document.title=1"> <!-- "DATA" POLICY'
MANY = 10_000


@contextmanager
def opened(browser: Browser, repo: Scratch) -> Iterator[Page]:
    """The page may load nothing else, and raise no error."""
    file = repo.home / "page.html"
    repo.sh(f"git scars report --html --out {file}")
    assert "PINEAPPLE" not in file.read_text()
    page = browser.new_page(offline=True)
    events: list[str] = []
    page.on("pageerror", lambda error: events.append(error.message))
    page.on("console", lambda message: events.append(message.text))
    page.on("request", lambda request: events.append(request.url))
    page.goto(file.as_uri())
    yield page
    assert events == [file.as_uri()]
    page.close()


def check_browsing(browser: Browser, repo: Scratch) -> None:
    repo.commit("src/pool.py", "size = 1\n", record("r-first1", "Warn: one connection"))
    repo.commit("src/pool.py", "size = 2\n", record("r-second", "Warn: two connections\nSupersedes: r-first1"))
    repo.commit("src/<b>.py", "x = 1\n", record("r-markup", f"Warn: {MARKUP}"))
    repo.commit("docs/a.md", "a\n", "Draft\n\nWarn: keep it short\nRecord-Id: r-draft1\nProvenance: drafted")
    repo.commit("evil.py", "x = 1\n", record("r-evil01", f"Warn: {HOSTILE}"))
    with opened(browser, repo) as page:
        items = page.locator("#list > li")
        expect(items).to_have_count(5)
        expect(page.get_by_text(MARKUP)).to_be_visible()
        expect(page.locator("img, b")).to_have_count(0)
        expect(page).to_have_title("project: git scars")

        # By keyboard alone: past the skip link to the largest tile, into it, and on to a file.
        for key in ("Tab", "Tab", "Enter"):
            page.keyboard.press(key)
        expect(page.get_by_role("status")).to_have_text("3 entries in src")
        for key in ("ArrowRight", "Enter"):
            page.keyboard.press(key)
        expect(page.get_by_role("status")).to_have_text("1 entry in src/<b>.py")
        page.get_by_text("Clear filters").press("Enter")

        page.keyboard.type("ONE connection")
        items.locator("summary").press("Enter")
        expect(items).to_contain_text("dev@example.com")
        page.get_by_role("button", name="r-second: two connections").press("Enter")
        expect(page.locator("details[open]")).to_contain_text("supersedesr-first1")
        page.get_by_text("Clear filters").click()

        page.get_by_role("button", name="to review").click()
        expect(items.filter(has_text="keep it short")).to_contain_text("review: drafted")
        expect(items.filter(has_text="two connections")).to_have_count(0)

        light = page.evaluate("getComputedStyle(document.body).backgroundColor")
        page.emulate_media(color_scheme="dark")
        expect(page.locator("body")).not_to_have_css("background-color", light)
        page.set_viewport_size({"width": 340, "height": 700})
        page.get_by_text("Clear filters").click()
        assert page.evaluate("document.documentElement.scrollWidth") <= 340


def check_without_records(browser: Browser, repo: Scratch) -> None:
    with opened(browser, repo) as page:
        expect(page.get_by_role("status")).to_contain_text("no fix, revert or record")
    repo.commit("tax.py", "amount = round(order.total * order.rate)\n", "Charge tax")
    repo.commit("tax.py", "amount = max(0, round(order.total * order.rate))\n", "fix: no negative tax")
    with opened(browser, repo) as page:
        page.get_by_role("button", name=re.compile("1 fix")).click()
        expect(page.locator("#list")).to_contain_text("no negative tax")


def check_many_records(browser: Browser, repo: Scratch) -> None:
    commits = []
    for number in range(MANY):
        message = record(f"r-{number:06}", f"Warn: mind unit{number}x")
        commits.append(
            f"commit refs/heads/main\ncommitter dev <dev@example.com> {10**9 + number * 30_000} +0000\n"
            f"data {len(message)}\n{message}M 644 inline d{number % 20}/f{number % 999}.py\ndata <<.\nx = {number}\n.\n"
        )
    repo.sh("git fast-import --quiet; git reset -q --hard", "".join(commits))
    with opened(browser, repo) as page:
        expect(page.get_by_role("status")).to_have_text("10,000 entries")
        expect(page.locator("#list > li")).to_have_count(50)
        page.get_by_text("Show more").click()
        expect(page.locator("#list > li")).to_have_count(100)
        page.get_by_label("Search", exact=True).fill("unit77x")
        expect(page.locator("#list")).to_contain_text("r-000077")


if __name__ == "__main__":
    with sync_playwright() as playwright:
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        chromium = playwright.chromium.launch(executable_path=program)
        for check in (check_browsing, check_without_records, check_many_records):
            with scratch() as project:
                check(chromium, project)
    print("The page works in Chromium.")
