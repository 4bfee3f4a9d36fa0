"""usage: hello_recorder.py PORT

For each ClientHello, adds a line to the file "hellos" with the versions of TLS that it offers, and closes.
It returns once it listens.
"""
import io
import os
import socketserver
import sys

SUPPORTED_VERSIONS = b"\0\x2b"


def field(stream, length_size):
    return stream.read(int.from_bytes(stream.read(length_size), "big"))


def versions(hello):
    hello.read(4)  # the message's type and length
    offered = hello.read(2)
    hello.read(32)  # the random bytes
    for length_size in 1, 2, 1:  # the session, the ciphers and the compressions
        field(hello, length_size)
    extensions = io.BytesIO(field(hello, 2))
    while kind := extensions.read(2):
        data = field(extensions, 2)
        if kind == SUPPORTED_VERSIONS:
            offered = data[1:]
    return [f"1.{minor - 1}" for minor in offered[1::2]]


class Recorder(socketserver.StreamRequestHandler):
    def handle(self):
        self.rfile.read(3)  # the record's type and version
        with open("hellos", "a", encoding="ascii") as hellos:
            print(*versions(io.BytesIO(field(self.rfile, 2))), file=hellos)


server = socketserver.TCPServer(("127.0.0.1", int(sys.argv[1])), Recorder)
if os.fork() == 0:
    server.serve_forever()
