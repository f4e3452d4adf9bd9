"""Usage: mock_server.py PORT STATUS JSON. Answers every GET on loopback in that one way."""

import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def serve(port: int, status: int, body: bytes) -> None:
    class FixedAnswer(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", port), FixedAnswer) as server:
        print("listening", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    serve(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3].encode())
