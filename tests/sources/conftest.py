"""A server of the test's own, on loopback, that stands in for every source."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from latentsig.sources import client


class Handler(BaseHTTPRequestHandler):
    """A route's answers come in turn, and the last one repeats: bytes, a status, "cut", "slow" or a function."""

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.asked.append((self.path, body))
        answers = self.server.routes.get(self.path) or self.server.routes.get(urlsplit(self.path).path) or [404]
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        if answer == "slow":
            self.server.released.wait(5)
            return
        if callable(answer):
            data = json.dumps(answer(self.path, body)).encode()
        else:
            data = answer if isinstance(answer, bytes) else b"part"
        promised = len(data) + 100 if answer == "cut" else len(data)
        self.send_response(answer if isinstance(answer, int) else 200)
        self.send_header("Content-Length", str(promised))
        self.send_header("Retry-After", "7")
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def server(write, tmp_path, monkeypatch):
    served = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    served.routes = {}
    served.asked = []
    served.waits = []
    served.released = threading.Event()
    served.options = {
        "sources": write("sources.toml", f'mirror = "http://127.0.0.1:{served.server_port}"'),
        "out": tmp_path / "out",
        "force": True,
    }
    monkeypatch.setenv("LATENTSIG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(client, "sleep", served.waits.append)
    threading.Thread(target=served.serve_forever, args=(0.01,)).start()
    yield served
    served.released.set()
    served.shutdown()
    served.server_close()
