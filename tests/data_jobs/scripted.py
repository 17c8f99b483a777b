"""A chat endpoint on loopback whose replies a test scripts, and a shop whose fields only a model can name."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.sites import page

KEY = "sk-test-0123456789abcdef"
# No page labels these, so extraction without a model finds neither.
SCHEMA = {"alpha": "string", "beta": "number"}


@dataclass
class Raw:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


def completion(content, finish_reason="stop", usage=(100, 10), **message):
    content = content if isinstance(content, str | None) else json.dumps(content)
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    return Raw({"choices": [choice], "usage": {"prompt_tokens": usage[0], "completion_tokens": usage[1]}})


class Request(dict):
    @property
    def rules(self):
        return self["messages"][0]["content"]

    @property
    def material(self):
        return self["messages"][1]["content"]

    @property
    def is_plan(self):
        return self.rules.startswith("You plan")


class Endpoint:
    """`script` is a function of the Request, or a list of replies whose last one repeats."""

    def __init__(self, script):
        self.script = script
        self.requests = []
        self.headers = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.endpoint = self
        self._server.handle_error = lambda *_: None
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.environment = {
            "CRAWLPROJECT_LLM_URL": self.url,
            "CRAWLPROJECT_LLM_MODEL": "scripted",
            "CRAWLPROJECT_LLM_KEY": KEY,
        }
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def reply(self, request):
        self.requests.append(request)
        script = self.script
        reply = script(request) if callable(script) else script[min(len(self.requests), len(script)) - 1]
        return reply if isinstance(reply, Raw) else completion(reply)

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        assert self.path == "/v1/chat/completions"
        endpoint = self.server.endpoint
        endpoint.headers.append({name.lower(): value for name, value in self.headers.items()})
        reply = endpoint.reply(Request(json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode())

    def log_message(self, format, *args):
        pass


def ware(number):
    return {"alpha": f"Weaver {chr(65 + number % 26)}{number}", "beta": 100.5 + number}


def ware_page(number, box="one", cell="two"):
    values = ware(number)
    body = (
        f'<div class="sheet"><p class="{box}">{values["alpha"]}</p><p class="{cell}">weighs {values["beta"]} g</p>'
        f'<p class="rest">This basket is woven from willow, pattern {number}.</p></div>'
    )
    return page(f"Basket {number}", body=body)


def shop(count, make=ware_page):
    wares = {f"/wares/{number}": make(number) for number in range(count)}
    return {"/": page("Baskets", *wares), **wares}


def read_ware(request):
    """What a capable model answers."""
    if request.is_plan:
        return {"schema": SCHEMA, "reading": ["gist"]}
    if pattern := "quotes" in request.rules and re.search(r"woven from willow, pattern \d+", request.material):
        return {"data": {"gist": f"A basket, {pattern[0]}."}, "quotes": {"gist": pattern[0]}}
    alpha, beta = re.search(r"Weaver \w+", request.material), re.search(r"weighs ([\d.]+)", request.material)
    return {"data": {"alpha": alpha and alpha[0], "beta": beta and float(beta[1]), "gist": None}}
