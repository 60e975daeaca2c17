"""Uses the page of `report --html` in headless Chromium."""

import json
import re

from playwright.sync_api import Browser, expect

from chromium import LONG_SUBJECT, PHONE, choose_tile, fix, many_records, opened, run_checks, shop, tile
from scratch import HOSTILE, Scratch, record

MARKUP = '</script><script>document.title="hit"</script><img src=x onerror="document.title=1"> <!-- "DATA" POLICY'
MANY = 10_000
# The lowest contrast of any text against the colour behind it, as WCAG 2 works it out.
LOWEST_CONTRAST = """() => {
  const canvas = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const paint = (color) => {
    canvas.clearRect(0, 0, 1, 1);
    canvas.fillStyle = color;
    canvas.fillRect(0, 0, 1, 1);
    return [...canvas.getImageData(0, 0, 1, 1).data].map((part) => part / 255);
  };
  const linear = (part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
  const light = ([red, green, blue]) => 0.05 + 0.2126 * linear(red) + 0.7152 * linear(green) + 0.0722 * linear(blue);
  const behind = (node) => {
    const color = paint(getComputedStyle(node).backgroundColor);
    return color[3] ? color : behind(node.parentElement);
  };
  const hasText = (node) => [...node.childNodes].some((child) => child.nodeType === Node.TEXT_NODE && child.data.trim());
  const texts = [...document.body.querySelectorAll("*")].filter((node) => node.checkVisibility() && hasText(node));
  const ratios = texts.map((node) => light(paint(getComputedStyle(node).color)) / light(behind(node)));
  return Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
}"""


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
        for key in ("ArrowRight", "ArrowDown", "Enter"):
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
        expect(items.filter(has_text="keep it short")).to_contain_text("review: agent-written")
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


def check_the_address(browser: Browser, repo: Scratch) -> None:
    shop(repo)
    with opened(browser, repo) as page:
        choose_tile(page, "src")
        page.get_by_label("Kind").select_option("fix")
        page.get_by_label("Search", exact=True).press_sequentially("crash")
        page.get_by_text("the crash of 2021-11-30").click()
        address = page.url
        for arrive in (page.reload, lambda: (page.goto(address.split("#")[0] + "#path=gone"), page.goto(address))):
            arrive()
            expect(page.get_by_role("status")).to_have_text("3 entries in src, only fixes, matching “crash”")
            expect(page.get_by_label("Kind")).to_have_value("fix")
            expect(page.locator("details[open]")).to_contain_text("grace")
        page.go_back()
        expect(page.get_by_role("status")).to_have_text("7 entries")
        page.go_back()
        page.go_back()
        expect(page.locator("details[open]")).to_have_count(0)
        for status in ("4 entries in src, only fixes", "6 entries in src", "7 entries"):
            page.go_back()
            expect(page.get_by_role("status")).to_have_text(status)
        expect(page.get_by_label("Kind")).to_have_value("")


def check_the_calendar(browser: Browser, repo: Scratch) -> None:
    shop(repo)
    repo.commit("a.py", "a\n", "Later")
    fix(repo, "a.py", "2025-01-01")
    with opened(browser, repo) as page:
        bars = page.locator("#timeline button")
        for width in (1400, 400):
            page.set_viewport_size({"width": width, "height": 800})
            expect(bars).to_have_count(6)
        page.get_by_role("button", name="2021: 3 fixes").click()
        expect(bars).to_have_count(12)
        page.get_by_role("button", name="2021-03: 2 fixes").click()
        expect(bars).to_have_count(31)
        expect(page.get_by_role("status")).to_have_text("2 entries, 2021-03")
        page.locator("#from").select_option("2020")
        page.locator("#to").select_option("2021")
        expect(page.get_by_role("status")).to_have_text("4 entries, 2020 to 2021")
        expect(bars).to_have_count(24)


def check_the_counts(browser: Browser, repo: Scratch) -> None:
    shop(repo)
    with opened(browser, repo) as page:
        for path, count in (("src", 6), ("src/cart", 5), ("src/cart/tax.py", 4), ("src/cart/plain.py", 2)):
            expect(tile(page, path).locator("> .label > .count")).to_have_text(str(count))
            choose_tile(page, path)
            expect(page.locator("#list > li")).to_have_count(count)
            expect(page.locator("#list")).to_contain_text(re.compile("(?=.*no floats)(?=.*in cents)"))
            answer = json.loads(repo.sh(page.locator("#command").inner_text() + " --json"))
            assert len(answer["records"]) + len(answer["precedents"]) == count, answer
        page.get_by_role("button", name="cart", exact=True).click()
        page.get_by_role("button", name="1 entry on no tile").click()
        expect(page.locator("#list > li")).to_have_text([re.compile("2021-03-20")])
        expect(page.locator("header")).to_contain_text("only docs, tests, CI")


def check_kinds_and_authors(browser: Browser, repo: Scratch) -> None:
    shop(repo)
    repo.sh("git revert --no-commit ':/crash of 2021-11'")
    repo.sh("git commit -qF -", 'Revert "Charge mail"\n\nWarn: it broke\nRecord-Id: r-revert\nProvenance: authored')
    with opened(browser, repo) as page:
        expect(page.locator("#totals")).to_contain_text("5 fixes, 1 revert, 4 records")
        for kind, identity in (("fix", "r-onfix1"), ("revert", "r-revert"), ("record", "r-onfix1")):
            page.get_by_label("Kind").select_option(kind)
            expect(page.locator("#list")).to_contain_text(identity)
        page.get_by_label("Kind").select_option("fix")
        page.get_by_label("Search", exact=True).fill("Grace")
        expect(page.locator("#list > li")).to_have_text([re.compile("2021-11-30")])


def check_a_phone(browser: Browser, repo: Scratch) -> None:
    shop(repo)
    for day in range(10, 25):
        fix(repo, "lib/pool.py", f"2024-01-{day}")
    with opened(browser, repo) as page:
        page.set_viewport_size({"width": 360, "height": 740})
        headline = page.get_by_text(LONG_SUBJECT)
        headline.click()
        assert headline.evaluate("(text) => text.scrollHeight <= text.clientHeight")
        for width, height in ((740, 360), (360, 740)):
            page.set_viewport_size({"width": width, "height": height})
            expect(page.locator("details[open]")).to_be_in_viewport()


def check_the_map(browser: Browser, repo: Scratch) -> None:
    for number, name in enumerate(["a_file_with_a_name_that_fits_no_tile"] * 12 + list("bcdefgh")):
        fix(repo, f"{name}.py", f"2024-01-{number + 10}")
    with opened(browser, repo) as page:
        page.set_viewport_size({"width": 340, "height": 700})
        tiles = page.locator(".tile")
        expect(tiles.locator(".count")).to_have_text(["12"] + ["1"] * 7)
        for one in tiles.all():
            box, count = one.bounding_box(), one.locator(".count").bounding_box()
            assert box and count and count["x"] + count["width"] <= box["x"] + box["width"]

        page.set_viewport_size({"width": 1200, "height": 800})
        for key, side, sign in (("Right", "x", 1), ("Left", "x", -1), ("Down", "y", 1), ("Up", "y", -1)):
            steps = []
            for one in tiles.all():
                one.press(f"Arrow{key}")
                start, end = (it.evaluate(f"(it) => it.getBoundingClientRect().{side}") for it in (one, page.locator(":focus")))
                steps.append(sign * (end - start))
            assert min(steps) == 0 < max(steps), (key, steps)

        page.locator("summary").first.click()
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme="dark" if scheme == "dark" else "light")
            assert page.evaluate(LOWEST_CONTRAST) >= 4.5, scheme


def check_many_records(browser: Browser, repo: Scratch) -> None:
    many_records(repo, MANY)
    with opened(browser, repo) as page:
        expect(page.get_by_role("status")).to_have_text("10,000 entries")
        expect(page.locator("#list > li")).to_have_count(50)
        page.get_by_text("Show more").click()
        expect(page.locator("#list > li")).to_have_count(100)
        page.get_by_label("Search", exact=True).fill("unit77x")
        expect(page.locator("#list")).to_contain_text("r-000077")


def check_a_fix_with_two_records(browser: Browser, repo: Scratch) -> None:
    fix(repo, "mail.py", "2023-01-01")
    fix(repo, "pool.py", "2023-06-01", "fix: a leak\n\nWarn: close it\nRecord-Id: r-onfix1\nProvenance: authored")
    repo.sh("git notes --ref=scars add -F -", "Warn: open it late\nRecord-Id: r-onfix2\nProvenance: authored\n")
    with opened(browser, repo) as page:
        page.get_by_label("Kind").select_option("fix")
        expect(page.locator("#list > li")).to_have_count(3)
        expect(page.locator("#totals")).to_contain_text("3 fixes, 0 reverts, 2 records")
        expect(page.get_by_text("is counted as both")).to_be_visible()
        page.get_by_role("button", name="2023-06: 2 fixes").click()
        expect(page.locator("#list > li")).to_have_count(2)


def check_a_fix_with_a_later_scar(browser: Browser, repo: Scratch) -> None:
    fix(repo, "mail.py", "2023-01-01")
    fix(repo, "pool.py", "2023-06-01")
    repo.sh("git scars add from-commit HEAD --title 'Close the pool'")
    with opened(browser, repo) as page:
        expect(page.locator("#list > li")).to_have_text([re.compile("Close the pool.*2023-06-01"), re.compile("2023-01")])


def check_names_on_a_phone(browser: Browser, repo: Scratch) -> None:
    for number in range(50):
        repo.write(f"src/module_{number:02}.py", "x = 1\n")
    repo.commit("README", "a\n", record("r-folder", "Warn: in cents\nX-Scar-File: src"))
    large = [f"src/module_{number:02}.py" for number in range(8)]
    for number, file in enumerate(large * 3):
        fix(repo, file, f"2024-01-{number + 1:02}")
    with opened(browser, repo) as page:
        page.set_viewport_size(PHONE)
        choose_tile(page, "src")
        expect(page.locator(".tile")).to_have_count(50)
        for file in large:
            name = tile(page, file).locator(".name")
            expect(name).to_have_text(file.removeprefix("src/"))
            assert name.evaluate("(it) => it.scrollWidth <= it.clientWidth && it.scrollHeight <= it.clientHeight + 1")
        assert page.locator(".tile .name").count() >= 45


if __name__ == "__main__":
    run_checks(
        check_browsing,
        check_without_records,
        check_the_address,
        check_the_calendar,
        check_the_counts,
        check_kinds_and_authors,
        check_a_phone,
        check_the_map,
        check_many_records,
        check_a_fix_with_two_records,
        check_a_fix_with_a_later_scar,
        check_names_on_a_phone,
    )
    print("The page works in Chromium.")
