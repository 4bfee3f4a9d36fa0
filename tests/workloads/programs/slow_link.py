#!/usr/bin/python3
"""usage: slow_link.py SECONDS

Copies stdin to stdout, and stalls in between, so that its writer is at work when the stop comes.
"""

import shutil
import sys

import job

sys.stdout.buffer.write(sys.stdin.buffer.read(1))
job.work(float(sys.argv[1]))
shutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer)
