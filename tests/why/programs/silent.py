"""Peers that never answer, over IPv4 and IPv6. Port 7001 drops each SYN, 7002 says nothing, and 53 is a name server."""
import signal
import socket

kept: list[socket.socket] = []
for family, host in ((socket.AF_INET, "127.0.0.1"), (socket.AF_INET6, "::1")):
    # The kernel drops a SYN while the listener's queue is full.
    kept.append(socket.create_server((host, 7001), family=family, backlog=0))
    kept.append(socket.create_connection((host, 7001)))
    kept.append(socket.create_server((host, 7002), family=family, backlog=100))
    kept.append(socket.socket(family, socket.SOCK_DGRAM))
    kept[-1].bind((host, 53))
print("ready", flush=True)
signal.pause()
