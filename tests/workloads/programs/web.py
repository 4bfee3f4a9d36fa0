"""A WSGI app. /inline/SECONDS works by itself, /subprocess/SECONDS forks."""

import os
import pathlib
import subprocess
import sys
import time

import job

pathlib.Path(f"worker.{os.getpid()}").touch()


def application(environ, start_response):
    # Under any init, a gunicorn worker that is still booting misses its master's SIGTERM.
    while len(list(pathlib.Path().glob("worker.*"))) < 2:
        time.sleep(0.05)
    _, how, seconds = environ["PATH_INFO"].split("/")
    if how == "subprocess":
        code = f"import job; job.work({float(seconds)})"
        subprocess.run([sys.executable, "-c", code], check=True)
    else:
        job.work(float(seconds))
    start_response("200 OK", [("Content-Type", "text/plain")])
    return [b"done\n"]
