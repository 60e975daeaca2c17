"""Checks that a reader of the page of `report --html` always knows where they are, in headless Chromium."""

from playwright.sync_api import Browser, Page, expect

from chromium import PHONE, opened, run_checks, shop
from scratch import Scratch


def follow_link(page: Page, choices: str) -> None:
    """Arrives from elsewhere, with no history in the page."""
    address = page.url.split("#")[0]
    page.goto("about:blank")
    page.goto(f"{address}#{choices}")


def check_a_filtered_link_on_a_phone(browser: Browser, repo: Scratch) -> None:
    shop(repo)
    with opened(browser, repo) as page:
        page.set_viewport_size(PHONE)
        for choices, status in (
            ("search=leak", "1 entry, matching “leak”"),
            ("kind=revert", "0 entries, only reverts"),
            ("mark=active", "3 entries, marked active"),
            ("waiting=yes", "0 entries, waiting for review"),
            ("path=src&from=2020&to=2020", "1 entry in src, 2020"),
        ):
            follow_link(page, choices)
            expect(page.get_by_role("heading", level=1)).to_be_in_viewport()
            expect(page.get_by_role("status")).to_be_in_viewport(ratio=1)
            expect(page.get_by_role("status")).to_have_text(status)
        page.get_by_text("Clear filters").click()
        expect(page.get_by_role("status")).to_have_text("7 entries")
        expect(page.locator("#map")).to_be_in_viewport(ratio=1)


if __name__ == "__main__":
    run_checks(
        check_a_filtered_link_on_a_phone,
    )
    print("The page keeps its reader's place in Chromium.")
