#!/usr/bin/python3
"""On SIGTERM, lets the job that its process pool is running finish."""

import signal
from concurrent.futures import ProcessPoolExecutor

import job

if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        # The workers start here, and so do not inherit the handler.
        pool.submit(int).result()
        signal.signal(signal.SIGTERM, lambda *_: None)
        pool.submit(job.work, 7).result()
        job.save()
