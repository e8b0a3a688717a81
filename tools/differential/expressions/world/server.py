"""What the url lookup talks to. It prints its port, and ends when its input does."""
import http.server
import sys
import threading


class Pages(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        status = {"/missing": 404, "/moved": 302}.get(self.path, 200)
        if self.path == "/private" and "Authorization" not in self.headers:
            status = 401
        shown = ("User-Agent", "Authorization", "X-Extra", "Cache-Control")
        body = "".join(f"{name}={self.headers.get(name)}\n" for name in shown).encode()
        self.send_response(status)
        self.send_header("Location", "/page")
        self.send_header("WWW-Authenticate", 'Basic realm="test"')
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


server = http.server.HTTPServer(("127.0.0.1", 0), Pages)
threading.Thread(target=server.serve_forever, daemon=True).start()
print(server.server_port, flush=True)
sys.stdin.read()
