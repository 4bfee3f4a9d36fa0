#!/usr/bin/python3
"""usage: job.py SECONDS

A job with no signal handler, and what the other programs share.
workload.h describes the files `ready`, `stopping` and `result`.
"""

import sys
import time
from pathlib import Path


def announce():
    Path("ready").touch()


def work(seconds):
    """Is in flight when the stop comes, and then needs that much longer."""
    announce()
    while not Path("stopping").exists():
        time.sleep(0.05)
    time.sleep(seconds)


def save():
    Path("result").write_text("done\n")


def run(seconds):
    work(seconds)
    save()


if __name__ == "__main__":
    run(float(sys.argv[1]))
