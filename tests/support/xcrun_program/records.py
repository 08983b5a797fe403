"""What the stand-in keeps between calls, and how it fails."""

import json
import os
import plistlib
from pathlib import Path

RUNNER = "com.facebook.WebDriverAgentRunner.xctrunner"


class ToolError(Exception):
    def __init__(self, message, status=1):
        super().__init__(message)
        self.status = status


class Records:
    def __init__(self, folder):
        self.folder = folder

    def devices(self, kind):
        records = (json.loads(path.read_text()) for path in sorted(self.folder.glob("*.json")))
        return [record for record in records if record["kind"] == kind]

    def save(self, record):
        draft = self.folder / f"{os.getpid()}.draft"
        draft.write_text(json.dumps(record))
        draft.replace(self.folder / f"{record['udid']}.json")

    def append(self, name, entry):
        with (self.folder / f"{name}.log").open("a") as file:
            file.write(json.dumps(entry) + "\n")

    def read(self, name):
        path = self.folder / f"{name}.log"
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def read_app(path):
    """The bundle id and name of an .app folder, or None when it is not one."""
    try:
        info = plistlib.loads(Path(path, "Info.plist").read_bytes())
        return {"package": info["CFBundleIdentifier"], "name": info.get("CFBundleName", "")}
    except (OSError, ValueError, KeyError):
        return None
