"""Detaches from whoever started it, who gets one reply on stdout."""

import json
import os
import sys

request = json.loads(sys.stdin.buffer.readline())
if os.fork():
    os._exit(0)
with os.fdopen(os.dup(1), "wb", buffering=0) as starter:
    os.dup2(2, 1)

    from pytest_mobsmoke.holder.server import serve

    serve(request, starter)
