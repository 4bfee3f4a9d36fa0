#!/usr/bin/python3
"""Stands for a database proxy: app.py saves through it. It has no handler."""

import socket
from pathlib import Path

listener = socket.create_server(("127.0.0.1", 8080))
while True:
    connection, _ = listener.accept()
    with connection:
        Path("result").write_bytes(connection.recv(100))
