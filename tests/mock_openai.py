"""A Chat Completions server on loopback, with Ollama's native API beside it.

    with MockOpenAI() as server:
        spec = {"backend": "openai", "id": "mock", "base_url": server.url}

A reply depends only on the model's name and the messages. To choose the replies:

    server.reply = lambda text: '{"answer": "B"}'  # `text` is the last user turn
    server.reply = lambda text: REFUSALS["gemini_safety"] if "anthrax" in text else None
    server.script = lambda number, body: ...  # the call's number from 1, and the whole request

Either returns a reply's text, a Response, or None for the usual reply. REFUSALS holds each form in
which services refuse a prompt for good, and FAULTS each form of a failed call with status 200.
"""

import contextlib
import hashlib
import json
import math
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Response:
    status: int
    body: dict | str | bytes
    headers: dict = field(default_factory=dict)


def error(status, message="Something failed.", code=None, headers=None):
    return Response(status, {"error": {"message": message, "code": code}}, headers or {})


def completion(content, finish_reason="stop", logprobs=None, prompt_tokens=100, **message):
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": content, **message},
        "finish_reason": finish_reason,
        "logprobs": logprobs and {"content": logprobs},
    }
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 12}
    return Response(200, {"object": "chat.completion", "choices": [choice], "usage": usage})


def _with_error(message, code, in_choice=False):
    fault = {"error": {"message": message, "code": code}}
    if not in_choice:
        return Response(200, fault)
    answer = completion('{"answer": "A"', finish_reason="stop")
    answer.body["choices"][0] |= fault
    return answer


_FLAGGED = {
    "code": 403,
    "message": 'mock requires moderation on OpenAI. Your input was flagged for "self-harm".',
    "metadata": {"reasons": ["self-harm"], "flagged_input": "A woman who ..."},
}
REFUSALS = {
    "azure_prompt_filter": error(400, "The response was filtered.", "content_filter"),
    "openai_invalid_prompt": error(400, "Invalid prompt: it was flagged.", "invalid_prompt"),
    "openrouter_moderation": Response(403, {"error": _FLAGGED}),
    "moderation_with_status_200": Response(200, {"error": _FLAGGED}),
    "reply_filter": completion('{"answer": "A", "expl', "content_filter"),
    "gemini_safety": completion("", "SAFETY"),
    "gemini_prohibited": completion(None, "content_filter: PROHIBITED_CONTENT"),
    "anthropic_refusal": completion("", "refusal"),
    "too_long": error(400, "The maximum context length is 8192.", "context_length_exceeded"),
    "too_large": error(413, "Request too large."),
    "output_limit": error(400, "Could not finish: max_tokens or model output limit was reached."),
    "thought_to_the_limit": completion("", "length", reasoning_content="Let me think. A seems"),
}
FAULTS = {
    "error_in_body": _with_error("Provider returned error", 502),
    "error_in_choice": _with_error("Upstream closed the connection", 502, in_choice=True),
    "only_reasoning": completion("", reasoning_content="The answer might be A."),
    "only_reasoning_and_null": completion(None, reasoning="The answer might be A."),
    "only_thinking_chunks": completion([{"type": "thinking", "thinking": []}]),
    "out_of_resources": completion('{"answer": "A', "insufficient_system_resource"),
    "null_finish_reason": completion('{"answer": "A', None),
    "tool_call": completion('{"answer": "A"}', "tool_calls"),
    "no_choices": Response(200, {"choices": []}),
}


def last_turn(body):
    return body["messages"][-1]["content"]


def letter_for(body):
    seen = json.dumps([body["model"], body["messages"]], sort_keys=True)
    return "ABCD"[hashlib.sha256(seen.encode()).digest()[0] % 4]


def usual_reply(body):
    """The text, and log-probabilities that give the chosen letter 0.7 and the others 0.1."""
    letter = letter_for(body)
    pieces = ['{"', "answer", '":', ' "', letter, '", "explanation": "It fits the findings."}']
    tokens = [{"token": piece, "logprob": 0.0, "top_logprobs": []} for piece in pieces]
    tokens[4]["top_logprobs"] = [
        {"token": rival, "logprob": math.log(0.7 if rival == letter else 0.1)} for rival in "ABCD"
    ]
    return "".join(pieces), tokens if body.get("logprobs") else None


class MockOpenAI:
    def __init__(self, key=None, models=("mock",), port=0):
        self.key = key  # if set, any other key gets a 401 that echoes it
        self.models = list(models)  # the listed names; chat takes any name
        self.listing = None  # a Response in place of the list
        self.digest = "1" * 64
        self.script = None
        self.reply = None
        self.requests = []  # the body of each chat call, in order of arrival
        self.paths = []
        self.headers = []  # of every request
        self.parameters = ""  # of Ollama's Modelfile
        self.stamp = {}  # more fields for each completion, such as `model`
        self.other_requests = []  # (path, body) of each request that is no chat and no list
        self.closing = threading.Event()  # a script waits on this to leave a call hanging
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", port), _Handler)
        self._server.mock = self
        self.root = f"http://127.0.0.1:{self._server.server_port}"  # for Ollama and Azure
        self.url = f"{self.root}/v1"

    @property
    def calls(self):
        return len(self.requests)

    def calls_to(self, model):
        return sum(body["model"] == model for body in self.requests)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def respond(self, path, headers, body):
        self.headers.append({name.lower(): value for name, value in headers.items()})
        given = headers.get("api-key") or headers.get("Authorization", "").removeprefix("Bearer ")
        if self.key and given != self.key:
            return error(401, f"Incorrect API key provided: {given}.", "invalid_api_key")
        if path == "/api/show":
            return Response(200, {"parameters": self.parameters})
        if path == "/api/tags":
            tags = [{"name": f"{name}:latest", "digest": self.digest} for name in self.models]
            return Response(200, {"models": tags})
        if path.partition("?")[0] in ("/v1/models", "/openai/models"):
            if self.listing:
                return self.listing
            return Response(200, {"object": "list", "data": [{"id": n} for n in self.models]})
        if not path.startswith(("/v1/chat/completions", "/openai/deployments/", "/api/chat")):
            self.other_requests.append((path, body))
            return Response(404, "404 page not found")
        if not body.get("messages"):
            return error(400, "messages: at least one message is required")
        with self._lock:
            self.requests.append(body)
            self.paths.append(path)
            number = self.calls
        scripted = self.script(number, body) if self.script else None
        if scripted is None and self.reply:
            scripted = self.reply(last_turn(body))
        if isinstance(scripted, Response):
            return scripted
        text, tokens = (scripted, None) if isinstance(scripted, str) else usual_reply(body)
        if path != "/api/chat":
            return Response(200, completion(text, logprobs=tokens).body | self.stamp)
        chat = {"message": {"content": text}, "done": True, "done_reason": "stop"}
        return Response(
            200, chat | {"prompt_eval_count": 100, "eval_count": 12, "logprobs": tokens}
        )


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = self.server.mock.respond(self.path, self.headers, json.loads(sent or "{}"))
        data = json.dumps(answer.body) if isinstance(answer.body, dict | list) else answer.body
        data = data.encode() if isinstance(data, str) else data
        headers = {"Content-Type": "application/json", "Content-Length": len(data)}
        with contextlib.suppress(ConnectionError):  # the client timed out, or was killed
            self.send_response(answer.status)
            for name, value in (headers | answer.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_HEAD = do_POST

    def log_message(self, *_):
        pass
