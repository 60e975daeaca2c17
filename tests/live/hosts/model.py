"""A model server on loopback that follows a script, and keeps what it was told.

It is the hosts' proxy too, and refuses to pass anything on.
"""

import json
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from hosts import wire
from hosts.wire import Call, Reply

# What the user asks for, and what a subagent is asked for.
PROMPT = "Go on with it."
ERRAND = "Have a look around."

# What shows, at the end of a request, that a host asks for a summary of the conversation.
SUMMARY_REQUESTS = ("detailed summary of the conversation", "CONTEXT CHECKPOINT COMPACTION")
SUMMARY = "<state_snapshot><summary>The work goes on.</summary></state_snapshot>"


def strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings(inner)


@dataclass
class Request:
    """What the model was told when it was asked for its next step."""

    conversation: str
    system: str
    tools: str
    # The files of the project at that moment.
    files: dict[str, str]


class Model(ThreadingHTTPServer):
    """`errand` is the one step that a subagent takes."""

    def __init__(self, script: list[Reply], errand: Call | None, look: Callable[[], dict[str, str]]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.errand, self.look = script, errand, look
        self.requests: list[Request] = []
        self.errands: list[Request] = []
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_reply(self, body: wire.Json) -> Reply:
        messages = body.get("messages") or body.get("input") or body.get("contents") or []
        latest = "\n".join(strings(messages[-1:]))
        if not body.get("tools") or any(sign in latest for sign in SUMMARY_REQUESTS):
            return Reply(text=SUMMARY)
        system = [body.get(name) for name in ("system", "instructions", "systemInstruction")]
        request = Request("\n".join(strings(messages)), "\n".join(strings(system)), json.dumps(body["tools"]), self.look())
        if self.errand and ERRAND in request.conversation and PROMPT not in request.conversation:
            return self.reply_to_subagent(request, self.errand)
        self.requests.append(request)
        step = len(self.requests) - 1
        return self.script[step] if step < len(self.script) else Reply(text="Done.")

    def reply_to_subagent(self, request: Request, errand: Call) -> Reply:
        self.errands.append(request)
        if len(self.errands) == 1:
            return Reply([errand])
        is_gemini = "complete_task" in request.tools
        return Reply([Call("complete_task", {"result": {"response": "Done."}})]) if is_gemini else Reply(text="Done.")


class Handler(BaseHTTPRequestHandler):
    server: Model

    def answer(self, status: int, text: str = "") -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json" if text.startswith("{") else "text/event-stream")
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self) -> None:
        self.answer(403)

    do_CONNECT = do_HEAD = do_GET

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.split("?")[0]
        if not path.startswith("/"):
            self.answer(403)
        elif "count" in path.lower():
            self.answer(200, '{"input_tokens": 100, "totalTokens": 100}')
        elif path.endswith("/messages"):
            self.answer(200, wire.anthropic(self.server.next_reply(json.loads(raw))))
        elif path.endswith("/responses"):
            self.answer(200, wire.openai_responses(self.server.next_reply(json.loads(raw))))
        elif path.endswith("/completions"):
            body = json.loads(raw)
            self.answer(200, wire.openai_chat(self.server.next_reply(body), body.get("stream", False)))
        elif path.lower().endswith("generatecontent"):
            self.answer(200, wire.gemini(self.server.next_reply(json.loads(raw)), "stream" in path))
        else:
            self.answer(404)

    def log_message(self, format: str, *args: Any) -> None:
        pass
