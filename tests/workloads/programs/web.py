"""A WSGI app. /inline/SECONDS works by itself, /subprocess/SECONDS forks."""

import subprocess
import sys

import job


def application(environ, start_response):
    _, how, seconds = environ["PATH_INFO"].split("/")
    if how == "subprocess":
        code = f"import job; job.work({float(seconds)})"
        subprocess.run([sys.executable, "-c", code], check=True)
    else:
        job.work(float(seconds))
    start_response("200 OK", [("Content-Type", "text/plain")])
    return [b"done\n"]
