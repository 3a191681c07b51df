"""The plain Python loop, through a relay that loses the first answer to every request."""

import os
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from worktray import Client

answered = set()
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Relay(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        headers = {"Authorization": self.headers["Authorization"]}
        request = urllib.request.Request(os.environ["WORKTRAY_URL"] + self.path, body, headers)
        reply = direct.open(request).read()
        if body in answered:
            self.send_response(200)
            self.end_headers()
            self.wfile.write(reply)
        answered.add(body)


relay = ThreadingHTTPServer(("127.0.0.1", 0), Relay)
threading.Thread(target=relay.serve_forever, daemon=True).start()
queue = Client(f"http://127.0.0.1:{relay.server_port}").queue("Q")
queue.add(reference="crash")
queue.add(reference="unsendable")
for item in queue:
    with item:
        if item.reference == "crash":
            raise KeyError("Amount")
        item.output = item.data or {"set": {1}}
