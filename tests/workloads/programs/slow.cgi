#!/usr/bin/python3
"""A request that needs 7 s."""

import job

job.work(7)
print("Content-Type: text/plain\n\ndone")
