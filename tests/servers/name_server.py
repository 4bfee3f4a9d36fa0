"""usage: name_server.py ADDRESS [RULE]...

A name server on port 53, over UDP and TCP. It returns once it listens. Names with no rule do not exist.
A RULE is NAME=A or NAME=A/AAAA, where each of the two is an address or one of:
  empty, nxdomain, servfail, refused, silent, or big (more addresses than a datagram holds).
The rules "slow" and "tcp" make it answer late, and over TCP alone. With "slow-aaaa", only AAAA is late.
With "strays", each reply over UDP follows three that deny the name: with another id, question or source.
"""
import os
import socket
import socketserver
import struct
import sys
import threading
import time

CODES = {"empty": 0, "servfail": 2, "nxdomain": 3, "refused": 5}
RULES = dict(rule.partition("=")[::2] for rule in sys.argv[2:])


def answer(query, limit):
    labels, at = [], 12
    while query[at]:
        labels.append(query[at + 1:at + 1 + query[at]].decode())
        at += 1 + query[at]
    kind = query[at + 1:at + 3]
    for_a, _, for_aaaa = RULES.get(".".join(labels).lower(), "nxdomain/nxdomain").partition("/")
    rule, family = (for_a, socket.AF_INET) if kind == b"\0\1" else (for_aaaa or "empty", socket.AF_INET6)
    if rule == "silent":
        return None
    if "slow" in RULES:
        time.sleep(0.2)
    if "slow-aaaa" in RULES and family == socket.AF_INET6:
        time.sleep(0.5)
    addresses = [] if rule in CODES else [f"127.0.0.{n}" for n in range(1, 41)] if rule == "big" else [rule]
    packed = [socket.inet_pton(family, address) for address in addresses]
    records = [b"\xc0\x0c" + kind + struct.pack("!HIH", 1, 60, len(data)) + data for data in packed]
    flags = 0x8180 | CODES.get(rule, 0)
    if at + 5 + sum(map(len, records)) > limit:
        flags, records = flags | 0x200, []
    return query[:2] + struct.pack("!5H", flags, 1, len(records), 0, 0) + query[12:at + 5] + b"".join(records)


def send_strays(query, server, client):
    denial = query[:2] + b"\x81\x83" + query[4:]
    server.sendto(bytes([denial[0] ^ 1]) + denial[1:], client)
    server.sendto(denial[:13] + b"_" + denial[14:], client)
    with socket.socket(type=socket.SOCK_DGRAM) as other:
        other.sendto(denial, client)


class Datagram(socketserver.BaseRequestHandler):
    def handle(self):
        query, server = self.request
        if "strays" in RULES:
            send_strays(query, server, self.client_address)
        if "tcp" not in RULES and (reply := answer(query, 512)):
            server.sendto(reply, self.client_address)


class Stream(socketserver.StreamRequestHandler):
    def handle(self):
        while size := self.rfile.read(2):
            if reply := answer(self.rfile.read(int.from_bytes(size, "big")), 65535):
                self.wfile.write(len(reply).to_bytes(2, "big") + reply)


udp = socketserver.ThreadingUDPServer((sys.argv[1], 53), Datagram)
tcp = socketserver.ThreadingTCPServer((sys.argv[1], 53), Stream)
if os.fork() == 0:
    threading.Thread(target=tcp.serve_forever).start()
    udp.serve_forever()
