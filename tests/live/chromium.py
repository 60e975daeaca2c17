"""What the checks of `report --html` share: a browser, some histories, and ways to find things in the page."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Locator, Page, ViewportSize, sync_playwright

from scratch import Scratch, record, scratch

PHONE: ViewportSize = {"width": 390, "height": 800}
LONG_SUBJECT = "fix: " + "the rounding of a refund went wrong when " * 8 + "THE END"


def run_checks(*checks: Callable[[Browser, Scratch], None]) -> None:
    with sync_playwright() as playwright:
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=program)
        for check in checks:
            with scratch() as project:
                check(browser, project)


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
    assert {event.split("#")[0] for event in events} == {file.as_uri()}, events
    page.close()


def fix(repo: Scratch, file: str, day: str, message: str = "", author: str = "dev") -> None:
    """Commits a bug and its fix on a day, in place of what the file had."""
    mark = day.replace("-", "_")
    repo.environment |= {"GIT_COMMITTER_DATE": f"{day}T12:00:00Z", "GIT_AUTHOR_NAME": author}
    repo.commit(file, f"amount_{mark} = round(order.total_{mark})\n", "Charge")
    repo.commit(file, f"amount_{mark} = max(0, round(order.total_{mark}))\n", message or f"fix: the crash of {day}")


def shop(repo: Scratch) -> None:
    """Four years of fixes: one rewritten, one with records, and one in a file that is gone. One glob."""
    fix(repo, "src/cart/tax.py", "2020-02-03")
    fix(repo, "src/cart/tax.py", "2021-03-04", LONG_SUBJECT)
    fix(repo, "src/cart/old.py", "2021-03-20")
    fix(repo, "src/mail.py", "2021-11-30", author="grace")
    fix(repo, "lib/pool.py", "2023-06-01", "fix: a leak\n\nWarn: close it\nRecord-Id: r-onfix1\nProvenance: authored")
    repo.sh("git rm -q src/cart/old.py; git commit -qm 'Drop it'")
    repo.commit("src/cart/plain.py", "x = 1\n", "Add")
    repo.commit("docs/a.md", "a\n", record("r-byglob", "Warn: no floats\nX-Scar-File: src/**/*.py"))
    repo.commit("docs/b.md", "b\n", record("r-folder", "Warn: in cents\nX-Scar-File: src/cart"))


def many_records(repo: Scratch, count: int) -> None:
    """A record a commit, some eight hours apart, in twenty folders."""
    commits = []
    for number in range(count):
        message = record(f"r-{number:06}", f"Warn: mind unit{number}x")
        commits.append(
            f"commit refs/heads/main\ncommitter dev <dev@example.com> {10**9 + number * 30_000} +0000\n"
            f"data {len(message)}\n{message}M 644 inline d{number % 20}/f{number % 999}.py\ndata <<.\nx = {number}\n.\n"
        )
    repo.sh("git fast-import --quiet; git reset -q --hard", "".join(commits))


def tile(page: Page, path: str) -> Locator:
    return page.locator(f'.tile[title^="{path}: "]')


def choose_tile(page: Page, path: str) -> None:
    tile(page, path).press("Enter")
