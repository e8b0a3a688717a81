"""A server on the loopback address for uri and get_url. It prints its port."""
from __future__ import annotations

import gzip
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ECHOED = ("Authorization", "Content-Type", "User-Agent", "X-Note", "Cache-Control", "Cookie")
TEXT = "café\nsecond line".encode()
PAGES: dict[str, tuple[int, dict[str, str], bytes]] = {
    "/text": (200, {"Content-Type": "text/plain; charset=utf-8"}, TEXT),
    "/latin": (200, {"Content-Type": "text/plain; charset=iso-8859-1"}, b"caf\xe9"),
    "/empty": (204, {}, b""),
    "/named": (200, {"Content-Disposition": 'attachment; filename="given.txt"', "Set-Cookie": "a=b; Path=/"}, TEXT),
    "/packed": (200, {"Content-Encoding": "gzip"}, gzip.compress(TEXT, mtime=0)),
    "/moved": (302, {"Location": "/echo"}, b""),
    "/kept": (307, {"Location": "/echo"}, b""),
    "/broken": (500, {"Content-Type": "application/json"}, b'{"error": 1}'),
    "/dated": (200, {"Last-Modified": "Tue, 01 Jan 2019 00:00:00 GMT"}, TEXT),
}


class Handler(BaseHTTPRequestHandler):
    def reply(self, body: bytes) -> tuple[int, dict[str, str], bytes]:
        if self.path == "/private" and "Authorization" not in self.headers:
            return 401, {"WWW-Authenticate": 'Basic realm="lab"'}, b""
        if self.path == "/dated" and "If-Modified-Since" in self.headers:
            return 304, {}, b""
        if self.path.startswith(("/echo", "/private")):
            seen = [self.command, self.path, body.decode("latin-1"), {name: self.headers[name] for name in ECHOED}]
            return 200, {"Content-Type": "application/json"}, json.dumps(seen).encode()
        return PAGES.get(re.sub(r"\?.*", "", self.path), (404, {}, b"no such page"))

    def answer(self) -> None:
        status, headers, body = self.reply(self.rfile.read(int(self.headers["Content-Length"] or 0)))
        self.send_response_only(status)
        for name, text in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, text)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = answer


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(server.server_port, flush=True)
    server.serve_forever()
