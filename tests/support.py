"""Stand-ins for the models. They prove plumbing, never accuracy."""

import csv
import json
import re
import threading
import zlib
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import Field

STORED = Path(__file__).parent / "cases" / "stored"
"""Files that releases wrote, in a folder for each."""
PIPES = "Two pipes working together fill a tank. One fills it in 6 hours and the other in 12. How long do they take?"
SOLVED = {
    "analyze": "Together they fill 1/6 + 1/12 = 1/4 of the tank an hour, so they take 4 hours.",
    "equations": ["rate = 1/6 + 1/12", "answer = 1 / rate"],
    "answer": "4",
    "path": "fraction > work rate > guessing",
    "interpret": "The rates add up.",
}


def kind_of(messages):
    """Which of the workflow's prompts these messages are."""
    system = messages[0]["content"]
    kinds = {'"keywords"': "extract", '"judge"': "judge", '"keep"': "filter", '"head"': "endpoints"}
    kinds["Reply with its label"] = "read_message"
    default = "independent" if system.endswith('{"answer": "..."}') else "reason"
    return next((kind for key, kind in kinds.items() if key in system), default)


def listed_concepts(messages):
    return re.search(r"<concepts>\n(.*)\n</concepts>", messages[-1]["content"], re.DOTALL)[1].split("\n")


def script(**replies):
    """A function from messages to a reply. Each kind of prompt takes a reply, a function, or a list to use up."""
    replies = {
        "extract": {"keywords": ["work rate"]},
        "judge": lambda messages: {"judge": bool(re.search("<concept>.*(work|工程)", messages[-1]["content"]))},
        "filter": lambda messages: {"keep": listed_concepts(messages)[:2]},
        "endpoints": lambda messages: {"head": listed_concepts(messages)[-1], "tail": listed_concepts(messages)[0]},
        "reason": SOLVED,
        "independent": {"answer": "4"},
        "read_message": "explain",
    } | replies

    def respond(messages):
        reply = replies[kind_of(messages)]
        reply = reply.pop(0) if isinstance(reply, list) else reply
        reply = reply(messages) if callable(reply) else reply
        return json.dumps(reply, ensure_ascii=False) if isinstance(reply, dict) else reply

    return respond


class ScriptedModel(BaseChatModel):
    """`respond` returns the text, or the text and a finish reason. `calls` holds the messages of each call."""

    respond: Callable = Field(default_factory=script)
    calls: list = Field(default_factory=list)

    @property
    def _llm_type(self):
        return "scripted"

    def _generate(self, messages, stop=None, run_manager=None, **_):
        self.calls.append(messages := convert_to_openai_messages(messages))
        text, finish_reason = _with_reason(self.respond(messages))
        message = AIMessage(
            text,
            response_metadata={"finish_reason": finish_reason},
            usage_metadata={"input_tokens": 10, "output_tokens": 5, "total_tokens": 15},
        )
        return ChatResult(generations=[ChatGeneration(message=message)])


class HashEmbedder(Embeddings):
    """Texts are near when they share words. `embedded` holds the documents that it was given."""

    def __init__(self):
        self.embedded = []

    def embed_documents(self, texts):
        self.embedded += texts
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text):
        vector = np.zeros(256)
        for word in re.findall(r"[a-z]+|\S", text.lower()):
            vector[zlib.crc32(word.encode()) % 256] += 1
        return vector.tolist()


class Refusal(Exception):
    """Raised by a server's `respond` to send this status and body in place of a reply."""

    def __init__(self, status, body=None, headers=None):
        self.status, self.headers = status, headers or {}
        self.body = {"error": {"message": "refused"}} if body is None else body


class ChatServer(ThreadingHTTPServer):
    """An OpenAI-style server on loopback. `requests` holds the path, headers and body of each call."""

    request_queue_size = 128
    streams = True

    def __init__(self, respond=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond, self.requests = respond or script(), []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, client_address):
        """Tests hang up on purpose."""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({"path": self.path, "headers": self.headers, "body": body})
        try:
            text, finish_reason = _with_reason(self.server.respond(body["messages"]))
        except Refusal as refusal:
            self._send(refusal.status, refusal.body, refusal.headers)
            return
        choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
        usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
        if not (body.get("stream") and self.server.streams):
            self._send(200, {"id": "1", "model": body["model"], "choices": [choice], "usage": usage}, {})
            return
        deltas = [{"delta": {"role": "assistant", "content": word}} for word in re.findall(r"\S+\s*", text)]
        choices = [*deltas, {"delta": {}, "finish_reason": finish_reason}]
        events = [*({"choices": [each | {"index": 0}]} for each in choices), {"choices": [], "usage": usage}]
        lines = "".join(f"data: {line}\n\n" for line in [*map(json.dumps, events), "[DONE]"])
        self._send(200, lines.encode(), {"Content-Type": "text/event-stream"})

    def _send(self, status, body, headers):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json", "Content-Length": len(content)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def _with_reason(reply):
    return reply if isinstance(reply, tuple) else (reply, "stop")


def saved_table(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path
