"""One reply of a model, in the streaming format of each vendor's API."""

import json
import uuid
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass
class Call:
    name: str
    # A free-form tool takes text.
    arguments: Json | str
    namespace: str | None = None
    id: str = field(default_factory=lambda: f"call_{uuid.uuid4().hex[:16]}")


@dataclass
class Reply:
    calls: list[Call] = field(default_factory=list)
    text: str = ""
    # How large the host is told that the conversation is.
    tokens: int = 100


def named_events(events: list[Json]) -> str:
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def anthropic(reply: Reply) -> str:
    usage = {"input_tokens": reply.tokens, "output_tokens": 1}
    message = {"id": f"msg_{uuid.uuid4().hex}", "role": "assistant", "type": "message"}
    events: list[Json] = [
        {"type": "message_start", "message": message | {"model": "mock", "content": [], "usage": usage}}
    ]
    blocks: list[tuple[Json, Json]] = [
        (
            {"type": "tool_use", "id": call.id, "name": call.name, "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)},
        )
        for call in reply.calls
    ] or [({"type": "text", "text": ""}, {"type": "text_delta", "text": reply.text})]
    for index, (block, delta) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    ending = {"stop_reason": "tool_use" if reply.calls else "end_turn"}
    events += [{"type": "message_delta", "delta": ending, "usage": usage}, {"type": "message_stop"}]
    return named_events(events)


def responses_item(call: Call) -> Json:
    item = {"call_id": call.id, "name": call.name, "namespace": call.namespace}
    if isinstance(call.arguments, str):
        return item | {"type": "custom_tool_call", "input": call.arguments}
    return item | {"type": "function_call", "arguments": json.dumps(call.arguments)}


def openai_responses(reply: Reply) -> str:
    words = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": reply.text}]}
    items = [responses_item(call) for call in reply.calls] or [words]
    usage = {"input_tokens": reply.tokens, "output_tokens": 1, "total_tokens": reply.tokens + 1}
    response = {"id": f"resp_{uuid.uuid4().hex}", "usage": usage}
    events: list[Json] = [{"type": "response.created", "response": response}]
    events += [{"type": "response.output_item.done", "item": item} for item in items]
    return named_events([*events, {"type": "response.completed", "response": response}])


def openai_chat(reply: Reply, is_streamed: bool) -> str:
    calls = [
        {
            "index": index,
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
        }
        for index, call in enumerate(reply.calls)
    ]
    message: Json = {"role": "assistant"} | ({"tool_calls": calls} if calls else {"content": reply.text})
    ending = {"index": 0, "finish_reason": "tool_calls" if calls else "stop"}
    usage = {"prompt_tokens": reply.tokens, "completion_tokens": 1, "total_tokens": reply.tokens + 1}
    frame = {"id": uuid.uuid4().hex, "created": 1, "model": "mock", "usage": usage}
    if not is_streamed:
        return json.dumps(frame | {"object": "chat.completion", "choices": [ending | {"message": message}]})
    chunk = frame | {"object": "chat.completion.chunk", "choices": [ending | {"delta": message}]}
    return f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"


def gemini(reply: Reply, is_streamed: bool) -> str:
    parts: list[Json] = [{"functionCall": {"name": call.name, "args": call.arguments}} for call in reply.calls]
    content = {"role": "model", "parts": parts or [{"text": reply.text}]}
    usage = {"promptTokenCount": reply.tokens, "totalTokenCount": reply.tokens + 1}
    body = json.dumps({"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": usage})
    return f"data: {body}\n\n" if is_streamed else body
