"""Checks that a reader of the page of `report --html` always knows where they are, in headless Chromium."""

from playwright.sync_api import Browser, Locator, Page, expect

from chromium import PHONE, many_records, opened, run_checks, shop, tile
from scratch import Scratch, record


def follow_link(page: Page, choices: str) -> None:
    """Arrives from elsewhere, with no history in the page."""
    address = page.url.split("#")[0]
    page.goto("about:blank")
    page.goto(f"{address}#{choices}")


def top_of(locator: Locator) -> float:
    return float(locator.evaluate("(it) => it.getBoundingClientRect().top"))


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


def check_an_unknown_address(browser: Browser, repo: Scratch) -> None:
    shop(repo)
    with opened(browser, repo) as page:
        page.set_viewport_size(PHONE)
        notice = page.locator("#notice")
        for path in ("src/cart/", "./src//cart", "/src/cart"):
            follow_link(page, f"path={path}")
            expect(page.get_by_role("status")).to_have_text("5 entries in src/cart")
            expect(notice).to_be_empty()
        for choices, status, words in (
            ("path=src/cart/old.py", "5 entries in src/cart", "no “src/cart/old.py” at this commit"),
            ("path=<b>gone</b>", "7 entries", "no “<b>gone</b>” at this commit, so this is the whole repository"),
            ("kind=bug&mark=odd&waiting=no", "7 entries", "“kind=bug, mark=odd, waiting=no”"),
            ("from=2021-02-31&folder=src", "7 entries", "“from=2021-02-31, folder=src”"),
            ("open=r-absent", "7 entries", "no entry “r-absent”"),
            ("open=r-onfix1&path=src", "6 entries in src", "no entry “r-onfix1”"),
        ):
            follow_link(page, choices)
            expect(page.get_by_role("status")).to_have_text(status)
            expect(notice).to_contain_text(words)
            expect(notice).to_be_in_viewport(ratio=1)
        page.get_by_label("Kind").select_option("fix")
        expect(notice).to_be_empty()


def check_a_superseded_record(browser: Browser, repo: Scratch) -> None:
    for number in range(42):
        repo.write(f"src/f{number:02}.py", "x = 1\n")
    advice = "\n".join(f"Limit: mind the limit number {number}" for number in range(60))
    repo.commit("src/last.py", "x = 1\n", record("r-first1", advice))
    repo.commit("src/last.py", "x = 2\n", record("r-second", "Warn: no limits\nSupersedes: r-first1"))
    with opened(browser, repo) as page:
        follow_link(page, "open=r-first1")
        successor = page.get_by_role("button", name="r-second: no limits")
        expect(successor).to_be_in_viewport(ratio=1)
        expect(page.locator("dt").first).to_have_text("superseded by")

        files = page.locator("dd").get_by_role("button", name="src/")
        expect(files).to_have_count(12)
        page.get_by_role("button", name="and 31 more").press("Enter")
        expect(files).to_have_count(43)
        page.keyboard.press("Tab")
        expect(files.nth(12)).to_be_focused()

        successor.click()
        expect(page.locator("details[open] summary")).to_contain_text("no limits")
        expect(page.locator("details[open] summary")).to_be_in_viewport(ratio=1)
        page.go_back()
        expect(successor).to_be_focused()
        expect(files).to_have_count(43)


def check_the_top_of_a_new_list(browser: Browser, repo: Scratch) -> None:
    many_records(repo, 1200)
    with opened(browser, repo) as page:
        items = page.locator("#list > li")
        for control in (
            tile(page, "d0"),
            page.locator("#trail button"),
            page.locator("#timeline button").nth(3),
            page.get_by_text("Clear filters"),
        ):
            items.nth(35).scroll_into_view_if_needed()
            expect(items.first).not_to_be_in_viewport()
            control.click(position={"x": 8, "y": 8})
            expect(items.first).to_be_in_viewport(ratio=1)
            expect(page.get_by_role("status")).to_be_in_viewport(ratio=1)

        page.set_viewport_size(PHONE)
        items.nth(40).locator("summary").click()
        items.nth(40).get_by_role("button", name=".py").press("Enter")
        expect(items.first).to_be_in_viewport(ratio=1)
        expect(page.get_by_role("status")).to_be_in_viewport(ratio=1)
        expect(page.get_by_role("heading", name="What happened")).to_be_focused()


def check_back_forward_and_reload(browser: Browser, repo: Scratch) -> None:
    many_records(repo, 200)
    with opened(browser, repo) as page:
        items = page.locator("#list > li")
        summary = items.nth(70).locator("summary")
        for _ in range(2):
            page.get_by_text("Show more").click()
        summary.click()
        top = top_of(summary)

        def expect_the_same_place(open_entries: int) -> None:
            expect(page.locator("details[open]")).to_have_count(open_entries)
            expect(items).to_have_count(150)
            expect(summary).to_be_focused()
            assert abs(top_of(summary) - top) <= 1, (top_of(summary), top)

        for arrive, open_entries in ((page.go_back, 0), (page.reload, 0), (page.go_forward, 1), (page.reload, 1)):
            arrive()
            expect_the_same_place(open_entries)
        page.goto("about:blank")
        page.go_back()
        expect_the_same_place(1)

        tile(page, "d3").click(position={"x": 8, "y": 8})
        expect(items).to_have_count(10)
        page.go_back()
        expect(items).to_have_count(150)
        expect(tile(page, "d3")).to_be_focused()
        assert abs(top_of(summary) - top) <= 1
        page.go_forward()
        expect(items).to_have_count(10)
        expect(items.first).to_be_in_viewport(ratio=1)


def check_the_focus_in_the_map(browser: Browser, repo: Scratch) -> None:
    shop(repo)
    with opened(browser, repo) as page:
        tile(page, "lib/pool.py").focus()
        page.keyboard.press("Tab")
        page.keyboard.press("Shift+Tab")
        expect(tile(page, "lib/pool.py")).to_be_focused()
        drawn_before = tile(page, "lib/pool.py").element_handle()
        page.set_viewport_size(PHONE)
        drawn_before.wait_for_element_state("hidden")
        expect(tile(page, "lib/pool.py")).to_be_focused()


if __name__ == "__main__":
    run_checks(
        check_a_filtered_link_on_a_phone,
        check_an_unknown_address,
        check_a_superseded_record,
        check_the_top_of_a_new_list,
        check_back_forward_and_reload,
        check_the_focus_in_the_map,
    )
    print("The page keeps its reader's place in Chromium.")
