"""A second reader of the protocol, written from spec/ alone.

It claims the level `grader` (spec/README.md, "Levels"). Each run answers one request of the
conformance suite (conformance/README.md).
"""

import json
import sys
from typing import Any

from fold import fold
from history import History
from messages import Reading, exact_trailers, read_message, read_note
from records import record_id, written
from scar_files import UnreadableError, read_scar
from scope import paths
from screen import is_hostile


def listing(reading: Reading) -> dict[str, Any]:
    return {
        "records": [
            {"id": record_id(block), "recovered": recovered, "trailers": written(block)}
            for block, recovered in reading.records
        ],
        "left_out": reading.left_out,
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
            return {"records": {record.id: record.report() for record in fold(History(request))}}
        case "scope":
            records = fold(History(request))
            return {"records": {record.id: {"paths": paths(record)} for record in records}}
        case op:
            sys.exit(f"unsupported op: {op}")


if __name__ == "__main__":
    json.dump(answer(json.load(sys.stdin.buffer)), sys.stdout)
