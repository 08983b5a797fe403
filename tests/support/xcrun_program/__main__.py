import os
import re
import sys
from pathlib import Path

from pytest_mobsmoke.virtual.lab import Lab
from tests.support.xcrun_program import devicectl, simctl
from tests.support.xcrun_program.records import Records, ToolError


def main(records, words):
    records.append("calls", words)
    for pattern, message, status in records.read("failures"):
        if re.search(pattern, " ".join(words)):
            raise ToolError(message, status)
    tool, *rest = words
    if tool not in ("simctl", "devicectl"):
        reason = f'unable to find utility "{tool}", not a developer tool or in PATH'
        raise ToolError(f"xcrun: error: {reason}", 72)
    (simctl if tool == "simctl" else devicectl).run(records, Lab.attach(os.environ), rest)


try:
    main(Records(Path(sys.argv[1])), sys.argv[2:])
except ToolError as error:
    print(error, file=sys.stderr)
    sys.exit(error.status)
