#!/usr/bin/python3
"""usage: silent_parent.py COMMAND...

Catches SIGTERM, and never passes it on.
"""

import signal
import subprocess
import sys

signal.signal(signal.SIGTERM, lambda *_: None)
subprocess.run(sys.argv[1:], check=True)
