"""A chat API on a loopback port that answers from a script. Tests reach it through the real SDK."""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NEW_TITLES = [
    "阳台种番茄要多大的盆",
    "旧毛衣改成坐垫",
    "给老照片做一份索引",
    "雨天通勤的鞋怎么挑",
    "社区图书馆借书体验",
    "自行车链条保养",
    "学钢琴的头三个月",
    "搬家时的断舍离",
]


@dataclass
class Raw:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    drip_seconds: float = 0  # keep-alive lines are sent for this long first


@dataclass
class Says:
    """A completion, streamed if the request asks for that."""

    content: str | None
    finish: str | None = "stop"
    calls: tuple = ()
    prompt_tokens: int = 1234
    reasoning: str = ""


def topics(*titles):
    return Says(json.dumps({"topics": [{"title": title} for title in titles]}, ensure_ascii=False))


def repeats(*pairs):
    return Says(json.dumps({"repeats": [{"candidate": new, "match": old} for new, old in pairs]}))


def calls(name, **arguments):
    return Says(None, "tool_calls", ((name, json.dumps(arguments)),))


def refuses(status, message="", **fields):
    return Raw({"error": {"message": message, **fields}}, status)


def good_run():
    return [topics(*NEW_TITLES), repeats()]


class ScriptedServer:
    """Each request takes the next step of `script`; the last one repeats. A step may be a function."""

    def __init__(self):
        self.script, self.requests, self.headers = [], [], []
        self.models = Raw({"data": [{"id": "first-model"}, {"id": "second-model"}]})
        self.was_asked, self.was_hung_up_on = threading.Event(), threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.origin = f"http://127.0.0.1:{self._http.server_port}"
        self.url = f"{self.origin}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def prompt(self, number):
        return "\n".join(message["content"] for message in self.requests[number]["messages"])


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(self.server.owner.models)

    def do_POST(self):
        owner = self.server.owner
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        owner.requests.append(request)
        owner.headers.append(self.headers)
        owner.was_asked.set()
        step = owner.script.pop(0) if len(owner.script) > 1 else owner.script[0]
        step = step(request) if callable(step) else step
        try:
            self._send(step if isinstance(step, Raw) else _render(step, request.get("stream")))
        except OSError:
            owner.was_hung_up_on.set()

    def _send(self, raw):
        self.send_response(raw.status)
        # The SDK honours retry-after-ms, so no test waits for its retries.
        for name, value in (
            {"Content-Type": "application/json", "retry-after-ms": "1"} | raw.headers
        ).items():
            self.send_header(name, value)
        self.end_headers()
        for _ in range(int(raw.drip_seconds * 10)):
            self.wfile.write(b"\n")
            time.sleep(0.1)
        self.wfile.write((raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode("utf-8"))

    def log_message(self, *_):
        pass


def _render(says, streamed):
    usage = {"prompt_tokens": says.prompt_tokens, "completion_tokens": 56}
    if not streamed:
        message = {"role": "assistant", "content": says.content, "reasoning_content": says.reasoning}
        return Raw({"choices": [{"message": message, "finish_reason": says.finish}], "usage": usage})
    text = says.content or ""
    deltas = [{"reasoning_content": says.reasoning}] + [
        {"content": text[i : i + 3]} for i in range(0, len(text), 3)
    ]
    for index, (name, arguments) in enumerate(says.calls):
        deltas.append({"tool_calls": [{"index": index, "id": f"id{index}", "function": {"name": name}}]})
        deltas += [
            {"tool_calls": [{"index": index, "function": {"arguments": piece}}]} for piece in arguments
        ]
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas]
    if says.finish:
        chunks += [
            {"choices": [{"delta": {}, "finish_reason": says.finish}]},
            {"choices": [], "usage": usage},
        ]
    events = [": keep-alive", *(f"data: {json.dumps(chunk)}" for chunk in chunks)] + ["data: [DONE]"] * bool(
        says.finish
    )
    return Raw("\n\n".join(events) + "\n\n", headers={"Content-Type": "text/event-stream"})


def events(*deltas):
    """A stream of these deltas, with characters outside ASCII sent as they are."""
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas]
    chunks.append({"choices": [{"delta": {}, "finish_reason": "stop"}]})
    lines = [f"data: {json.dumps(chunk, ensure_ascii=False)}" for chunk in chunks] + ["data: [DONE]"]
    return Raw("\r\n\r\n".join(lines), headers={"Content-Type": "text/event-stream"})


def stream(*chunks):
    """A stream of exactly these chunks."""
    body = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
    return Raw(body, headers={"Content-Type": "text/event-stream"})
