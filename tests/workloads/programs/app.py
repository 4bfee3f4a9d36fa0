#!/usr/bin/python3
"""An app that needs some time after SIGTERM to save its work."""

import argparse
import signal
import socket
import time

import job


class Terminated(Exception):
    pass


def on_term(_number, _frame):
    second = signal.SIG_DFL if options.once else lambda *_: None
    signal.signal(signal.SIGTERM, second)
    raise Terminated


def connect():
    while True:
        try:
            return socket.create_connection(("127.0.0.1", 8080))
        except ConnectionRefusedError:
            time.sleep(0.05)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("seconds", type=float)
parser.add_argument("--once", action="store_true", help="die of a second one")
parser.add_argument("--to", choices=["stdout", "proxy"], help="not a file")
options = parser.parse_args()

proxy = connect() if options.to == "proxy" else None
signal.signal(signal.SIGTERM, on_term)
try:
    job.announce()
    while True:
        time.sleep(60)
except Terminated:
    time.sleep(options.seconds)

if proxy:
    proxy.sendall(b"done\n")
    proxy.recv(1)
elif options.to == "stdout":
    print("done", flush=True)
else:
    job.save()
