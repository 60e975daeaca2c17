"""A second reader of the protocol, written from spec/ alone.

It answers one request of the conformance suite (see conformance/README.md).
"""

import json
import sys
from datetime import UTC, datetime
from typing import Any

from fold import fold
from history import History
from messages import Found, exact_trailers, read_message, read_note
from records import record_id, written
from scar_files import UnreadableError, read_scar
from screen import is_hostile


def listing(found: list[Found]) -> dict[str, Any]:
    return {
        "records": [
            {"id": record_id(block), "recovered": recovered, "trailers": written(block)}
            for block, recovered in found
        ]
    }


def answer(request: dict[str, Any]) -> dict[str, Any]:
    match request["op"]:
        case "trailers":
            return {"trailers": written(exact_trailers(request["message"]))}
        case "message":
            return listing(read_message(request["message"]))
        case "note":
            return listing(read_note(request["note"]))
        case "screen":
            return {"hostile": is_hostile(request["text"])}
        case "scar":
            try:
                scar = read_scar(request["file"])
            except UnreadableError as error:
                return {"valid": False, "error": str(error)}
            return {"valid": True, "state": scar.state, "trailers": written(scar.block)}
        case "fold":
            today = datetime.fromisoformat(request["at"]).astimezone(UTC).date()
            return {"records": fold(History(request), today)}
        case op:
            sys.exit(f"unsupported op: {op}")


if __name__ == "__main__":
    json.dump(answer(json.load(sys.stdin.buffer)), sys.stdout)
