"""A mock of the few calls to GitHub's API that the workflow makes.

Its objects are the examples in GitHub's OpenAPI description, which GITHUB_API_DESCRIPTION names. Each route,
parameter, request and answer is checked against that description.
"""

import json
import os
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

import jsonschema

BOT = "github-actions[bot]"
LONGEST_BODY = 65_536
DESCRIPTION = json.loads(Path(os.environ["GITHUB_API_DESCRIPTION"]).read_text())
COMMENTS = "/repos/{owner}/{repo}/issues/{issue_number}/comments"
COMMENT = "/repos/{owner}/{repo}/issues/comments/{comment_id}"
PULLS = "/repos/{owner}/{repo}/commits/{commit_sha}/pulls"
# The description lists no status for a limit or an outage, which any call may meet.
ANYWHERE = (403, 502)


def resolved(part: Any) -> Any:
    """A part of the description with its references written out, and `nullable` in JSON Schema's own terms."""
    if isinstance(part, list):
        return [resolved(item) for item in part]
    if not isinstance(part, dict):
        return part
    if "$ref" in part:
        _, _, kind, name = part["$ref"].split("/")
        return resolved(DESCRIPTION["components"][kind][name])
    whole = {key: resolved(value) for key, value in part.items()}
    return {"anyOf": [whole, {"type": "null"}]} if whole.get("nullable") is True else whole


ROUTES = {route: resolved(DESCRIPTION["paths"][route]) for route in (COMMENTS, COMMENT, PULLS)}


def example(route: str) -> dict[str, Any]:
    content = ROUTES[route]["get"]["responses"]["200"]["content"]["application/json"]
    return dict(content["examples"]["default"]["value"][0])


class Forge(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.comments: dict[int, dict[str, Any]] = {}
        self.pulls: dict[str, list[dict[str, Any]]] = {}
        self.may_write = True
        self.is_down = False
        self.faults: list[str] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def add(self, login: str, body: str) -> dict[str, Any]:
        number, usual = max(self.comments, default=0) + 1, example(COMMENTS)
        self.comments[number] = usual | {"id": number, "user": usual["user"] | {"login": login}, "body": body}
        return self.comments[number]

    def add_pull(self, commit: str, number: int, *, is_merged: bool) -> None:
        unmerged = {} if is_merged else {"merged_at": None}
        # The labels and teams of the example lack fields that the description itself requires.
        own = {"number": number, "merge_commit_sha": commit, "labels": [], "requested_teams": []}
        self.pulls.setdefault(commit, []).append(example(PULLS) | own | unmerged)

    def ours(self) -> list[str]:
        return [it["body"] for it in self.comments.values() if it["user"]["login"] == BOT and "scars" in it["body"]]

    def handle_error(self, request: Any, client_address: Any) -> None:
        self.faults.append("a call does not fit the description")
        super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    server: Forge

    def route(self) -> tuple[str, str]:
        """The route in the description, and its last parameter."""
        for route in ROUTES:
            if match := re.fullmatch(re.sub(r"\{\w+\}", "([^/]+)", route), urlsplit(self.path).path):
                return route, match[3]
        raise AssertionError(f"no such route: {self.path}")

    def operation(self) -> Any:
        return ROUTES[self.route()[0]][self.command.lower()]

    def answer(self, status: int, content: object, link: str = "") -> None:
        if status not in ANYWHERE and (described := self.operation()["responses"][str(status)].get("content")):
            jsonschema.Draft4Validator(described["application/json"]["schema"]).validate(content)
        body = b"" if status == 204 else json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Link", link)
        self.end_headers()
        self.wfile.write(body)

    def refuse(self, status: int, message: str) -> None:
        self.answer(status, {"message": message, "documentation_url": "https://docs.github.com/rest"})

    def do_GET(self) -> None:
        (route, name), address = self.route(), urlsplit(self.path)
        query = parse_qs(address.query)
        assert query.keys() <= {parameter["name"] for parameter in self.operation()["parameters"]}
        if self.server.is_down:
            self.refuse(502, "Server Error")
            return
        items = self.server.pulls.get(name, []) if route == PULLS else list(self.server.comments.values())
        size, page = min(100, int(query.get("per_page", ["30"])[0])), int(query.get("page", ["1"])[0])
        following = f'<{self.server.url}{address.path}?per_page={size}&page={page + 1}>; rel="next"'
        self.answer(200, items[size * (page - 1) : size * page], following if size * page < len(items) else "")

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        if described := self.operation().get("requestBody"):
            jsonschema.validate(request, described["content"]["application/json"]["schema"])
        if not self.server.may_write:
            self.refuse(403, "Resource not accessible by integration")
        elif self.command == "DELETE":
            del self.server.comments[int(self.route()[1])]
            self.answer(204, None)
        elif not 0 < len(request["body"]) <= LONGEST_BODY:
            self.refuse(422, "Validation Failed")
        elif self.command == "POST":
            self.answer(201, self.server.add(BOT, request["body"]))
        else:
            comment = self.server.comments[int(self.route()[1])]
            comment["body"] = request["body"]
            self.answer(200, comment)

    do_PATCH = do_DELETE = do_POST

    def log_message(self, format: str, *args: Any) -> None:
        pass
