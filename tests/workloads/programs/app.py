#!/usr/bin/python3
"""An app that needs some time after SIGTERM to save its work."""

import argparse
import signal
import socket
import sys
import time

import job

ON_SECOND_TERM = {
    "spoils": lambda *_: sys.exit("a second SIGTERM spoilt the save"),
    "kills": signal.SIG_DFL,
    "passes": lambda *_: None,
}


class Terminated(Exception):
    pass


def on_term(_number, _frame):
    signal.signal(signal.SIGTERM, ON_SECOND_TERM[options.second])
    raise Terminated


def connect():
    while True:
        try:
            return socket.create_connection(("127.0.0.1", 8080))
        except ConnectionRefusedError:
            time.sleep(0.05)


def ask(request):
    server.sendall(request)
    return server.recv(100)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("seconds", type=float)
parser.add_argument("--second", choices=ON_SECOND_TERM, default="spoils", help="what a second SIGTERM does")
parser.add_argument("--to", choices=["file", "stdout", "proxy", "redis"], default="file")
parser.add_argument("--listen", action="store_true", help="be a server")
options = parser.parse_args()

server = connect() if options.to in ("proxy", "redis") else None
door = socket.create_server(("127.0.0.1", 8080)) if options.listen else None
signal.signal(signal.SIGTERM, on_term)
try:
    job.announce()
    while True:
        time.sleep(0.5)  # Python runs a handler that came just before a sleep only after it
except Terminated:
    time.sleep(options.seconds)

if options.to == "proxy":
    ask(b"done\n")
elif options.to == "redis":
    ask(b"SET state saved-work\r\n")
    ask(b"SAVE\r\n")
elif options.to == "stdout":
    print("done", flush=True)
else:
    job.save()
