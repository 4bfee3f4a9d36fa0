#!/usr/bin/python3
"""usage: job_with_port.py SECONDS

A job that looks like a server, as one does that offers its metrics.
"""

import socket
import sys

import job

with socket.create_server(("127.0.0.1", 8080)):
    job.run(float(sys.argv[1]))
