"""`jittop serve`, and stand-in servers for faults. All listen on loopback."""

import http.client
import json
import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness import JITTOP
from harness.java import Program

TOKEN = "main-0123456789abcdef"
READ_TOKEN = "read-0123456789abcdef"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def request(port, path, body=None, token=TOKEN, method=None, headers=(), **options):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    headers = {**({"Authorization": f"Bearer {token}"} if token else {}), **dict(headers)}
    payload = json.dumps(body) if isinstance(body, dict) else body
    connection.request(method or ("GET" if body is None else "POST"), path, payload, headers, **options)
    reply = connection.getresponse()
    reply.body = reply.read()
    connection.close()
    return reply


class Server(Program):
    def __init__(self, directory, log, *arguments, port=0, tokens=True, env=None, program=JITTOP):
        (directory / "token").write_text(TOKEN + "\n")
        (directory / "read-token").write_text(READ_TOKEN + "\n")
        self.login = ["--token-file", directory / "token"]
        own = [*self.login, "--read-token-file", directory / "read-token"] if tokens else []
        command = [program, "serve", "--listen", f"127.0.0.1:{port}", *own, *arguments]
        super().__init__(command, log, ready="token is in", env=env)
        self.url, port = re.search(r"serving on (\S+:(\d+))", self.output()).groups()
        self.port = int(port)

    def request(self, *arguments, **options):
        return request(self.port, *arguments, **options)

    def json(self, *arguments, status=200, **options):
        reply = self.request(*arguments, **options)
        assert reply.status == status, reply.body
        return json.loads(reply.body)


class StandIn(ThreadingHTTPServer):
    """Calls `behave(handler)` for each request, and keeps what was asked."""

    def __init__(self, behave):
        self.behave, self.seen, self.ended = behave, [], threading.Event()
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def handle_error(self, *_):
        """jittop hangs up on several of these."""

    def end(self):
        self.ended.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(self)
        self.server.behave(self)

    do_POST = do_GET

    def reply(self, body=b"", status=200, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass
