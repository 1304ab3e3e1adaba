"""A model server on loopback that plays a script, for trying the hooks under real coding agents.

Usage: model.py SCRIPT.json LOG.jsonl. It prints its port, and ends when its standard input closes.
The script is a list of turns: {"say": TEXT} or {"tool": NAME, "input": INPUT}. Each request is
appended to the log. It speaks Anthropic's Messages API and OpenAI's Responses API.
"""

from __future__ import annotations

import json
import sys
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]
LAST_TURN: Json = {"say": "Done."}


def messages(turn: Json, number: int) -> Iterator[Json]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    start = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "script", "content": []}
    if "say" in turn:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn["say"]}
    else:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": turn["tool"]}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn["input"])}
    yield {"type": "message_start", "message": {**start, "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    reason = "end_turn" if "say" in turn else "tool_use"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def responses(turn: Json, number: int) -> Iterator[Json]:
    item: Json
    if "say" in turn:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": turn["say"]}]}
    else:
        call = {"call_id": f"call_{number}", "name": turn["tool"], "arguments": json.dumps(turn["input"])}
        item = {"type": "function_call", **call}
    yield {"type": "response.created", "response": {"id": f"resp_{number}"}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": f"resp_{number}"}}


def serve(script: list[Json], log: Path) -> ThreadingHTTPServer:
    turns = enumerate(script)

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, format: str, *args: object) -> None:
            pass

        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            with log.open("a") as lines:
                print(json.dumps(request), file=lines)
            # A request without tools is the agent's own housekeeping, such as naming the conversation.
            number, turn = next(turns, (-1, LAST_TURN)) if request.get("tools") else (-1, LAST_TURN)
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in (responses if "/responses" in self.path else messages)(turn, number):
                self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    return ThreadingHTTPServer(("127.0.0.1", 0), Handler)


if __name__ == "__main__":
    server = serve(json.loads(Path(sys.argv[1]).read_text()), Path(sys.argv[2]))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    sys.stdin.read()
