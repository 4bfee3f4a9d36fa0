#!/usr/bin/python3
"""A server with no TCP port and no handler."""

import socket

import job

listener = socket.create_server("server.sock", family=socket.AF_UNIX)
job.announce()
while True:
    listener.accept()[0].close()
