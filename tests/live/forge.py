"""Runs the generated workflows' own lines: GitHub's with the real `gh` against a mock of its API, and GitLab's.

The mock follows the REST documentation of issue comments. The comment is rendered by GitHub's Markdown library.
"""

import json
import re
import threading
from html.parser import HTMLParser
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

import cmarkgfm
import yaml
from cmarkgfm.cmark import Options

from scratch import Scratch, record, scratch

BOT = "github-actions[bot]"
LONGEST_BODY = 65_536
COMMENTS = "/repos/team/pool/issues/7/comments"
LIVELY = (
    "@ada, #12 GH-3 team/pool#4 !5 ~bug www.evil.example https://evil.example a@evil.example ![i](//evil.example/i) "
    "[x]: y <img src=x> </details> <!-- `a`@bob `` :tada: $x$ &#64;eve \\@eve **b** deadbeef12"
)


class Forge(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.comments: dict[int, dict[str, Any]] = {}
        self.may_write = True
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def add(self, login: str, body: str) -> None:
        number = max(self.comments, default=0) + 1
        self.comments[number] = {"id": number, "user": {"login": login}, "body": body}

    def ours(self) -> list[str]:
        return [it["body"] for it in self.comments.values() if it["user"]["login"] == BOT and "scars" in it["body"]]


class Handler(BaseHTTPRequestHandler):
    server: Forge

    def answer(self, status: int, content: object, link: str = "") -> None:
        body = b"" if status == 204 else json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Link", link)
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        assert address.path == COMMENTS
        query = parse_qs(address.query)
        size, page = min(100, int(query.get("per_page", ["30"])[0])), int(query.get("page", ["1"])[0])
        comments = list(self.server.comments.values())
        following = f'<{self.server.url}{COMMENTS}?per_page={size}&page={page + 1}>; rel="next"'
        self.answer(200, comments[size * (page - 1) : size * page], following if size * page < len(comments) else "")

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}").get("body", "")
        if not self.server.may_write:
            self.answer(403, {"message": "Resource not accessible by integration"})
        elif self.command != "DELETE" and not 0 < len(body) <= LONGEST_BODY:
            self.answer(422, {"message": "Validation Failed"})
        elif self.command == "POST":
            assert self.path == COMMENTS
            self.server.add(BOT, body)
            self.answer(201, {})
        elif self.command == "PATCH":
            self.server.comments[self.comment_number()]["body"] = body
            self.answer(200, {})
        else:
            del self.server.comments[self.comment_number()]
            self.answer(204, None)

    do_PATCH = do_DELETE = do_POST

    def comment_number(self) -> int:
        return int(self.path.removeprefix("/repos/team/pool/issues/comments/"))

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Rendered(HTMLParser):
    """The tags of a comment, and the text in which a forge would look for mentions and references."""

    def __init__(self, markdown: str) -> None:
        super().__init__()
        self.tags: list[str] = []
        self.outside_code = ""
        self.is_in_code = False
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, Options.CMARK_OPT_UNSAFE))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append(tag)
        self.is_in_code = tag == "code"

    def handle_endtag(self, tag: str) -> None:
        self.is_in_code = False

    def handle_data(self, data: str) -> None:
        self.outside_code += "" if self.is_in_code else data


def start(repo: Scratch, system: str) -> None:
    repo.sh(f"git scars init --no-hooks --ci {system}")
    repo.commit("pool.py", "size = 1\n", record("r-noeval", "Warn: parse it\nX-Scar-Dont: eval(x)\nX-Scar-File: **"))
    repo.sh("git switch -qc topic")


def check_github(repo: Scratch, forge: Forge) -> None:
    start(repo, "github")
    steps = yaml.safe_load((repo.root / ".github/workflows/git-scars.yml").read_text())["jobs"]["check"]["steps"]
    lines = next(step["run"] for step in steps if step.get("name") == "Tell the reviewers")
    summary = repo.home / "summary.md"
    repo.environment |= {
        "BASE": "main",
        "NUMBER": "7",
        "GH_TOKEN": "none",
        "GH_NO_UPDATE_NOTIFIER": "1",
        "DO_NOT_TRACK": "1",
        "GITHUB_API_URL": forge.url,
        "GITHUB_REPOSITORY": "team/pool",
        "GITHUB_STEP_SUMMARY": str(summary),
        "RUNNER_TEMP": str(repo.home),
    }

    def run() -> list[str]:
        repo.sh("bash -e", lines)
        return forge.ours()

    forge.add("eve", "<!-- git scars report --> is hers")
    for _ in range(230):
        forge.add(BOT, "Another workflow's comment")
    assert run() == []

    repo.commit("pool.py", "size = eval(x)\n", "Evaluate")
    [first] = run()
    assert "1 objection" in first

    for number in range(40):
        repo.write("/".join(["é" * 100] * 12) + f"/{number}.py", "eval(x)\n")
    repo.sh("git add -A; git commit -qm Spread; git remote add origin git@forge.example:team/pool")
    [second] = run()
    assert "41 objections" in second
    assert not summary.exists()

    repo.sh("git reset -q --hard main; git remote remove origin")
    assert run() == []
    assert len(forge.comments) == 231

    forge.may_write = False
    repo.commit("pool.py", "size = eval(x)\n", "Evaluate")
    assert run() == []
    assert "1 objection" in summary.read_text()


def check_text_stays_text(repo: Scratch) -> None:
    repo.commit("a.py", "a = 1\n", "Start")
    words = LIVELY.split()
    for first in range(len(words)):
        text = " ".join(words[first : first + 5])
        repo.commit("a.py", f"a = {first}\n", record(f"r-lively{first}", f"Ruled-out: it {text} | {text}"))
        markdown = repo.sh("git scars report --diff HEAD~1")
        rendered = Rendered(markdown)
        assert "withheld" not in markdown
        assert set(rendered.tags) <= {"h3", "p", "strong", "em", "ul", "li", "code", "details", "summary"}, markdown
        assert not re.search(r"[@#<>$~\[]|!\d|GH-|evil|deadbeef|:tada", rendered.outside_code), markdown


def check_gitlab(repo: Scratch) -> None:
    start(repo, "gitlab")
    repo.commit("pool.py", "size = eval(x)\n", "Evaluate")
    repo.sh("git clone -q --bare . ../forge.git; git remote add origin ../forge.git; git switch -q --detach")
    job = yaml.safe_load((repo.root / ".gitlab/git-scars.yml").read_text())["git-scars"]
    repo.environment |= {
        "CI_DEFAULT_BRANCH": "main",
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
        "CI_PROJECT_URL": "https://gitlab.example/team/pool",
    }
    repo.sh("bash -e || [ $? = 1 ]", "\n".join(job["script"]))
    [finding] = json.loads((repo.root / job["artifacts"]["reports"]["codequality"]).read_text())
    assert set(finding) == {"description", "check_name", "fingerprint", "severity", "location"}
    assert finding["location"] == {"path": "pool.py", "lines": {"begin": 1}}
    assert "/team/pool/-/blob/" in (repo.root / job["artifacts"]["paths"][0]).read_text()


if __name__ == "__main__":
    with scratch() as project, Forge() as mock:
        check_github(project, mock)
    for check in (check_text_stays_text, check_gitlab):
        with scratch() as project:
            check(project)
    print("The workflows post as they should.")
