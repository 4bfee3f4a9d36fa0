#!/usr/bin/python3
"""Stands for a Selenium node: it runs a session, and has no handler.

A request asks it to drain, and is answered when the session has ended.
"""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import job


class Drain(BaseHTTPRequestHandler):
    def do_POST(self):
        session.join()
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"done\n")


server = HTTPServer(("127.0.0.1", 8080), Drain)
session = threading.Thread(target=job.work, args=[7])
session.start()
server.serve_forever()
