#!/usr/bin/python3
"""usage: pool.py [ignore]

Catches or ignores SIGTERM, so that the job in its process pool may finish.
"""

import signal
import sys
from concurrent.futures import ProcessPoolExecutor

import job

if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        # The workers start here, and so do not inherit the handler.
        pool.submit(int).result()
        signal.signal(signal.SIGTERM, signal.SIG_IGN if sys.argv[1:] else lambda *_: None)
        pool.submit(job.work, 7).result()
        job.save()
