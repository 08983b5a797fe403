"""`simctl`: finding the simulator that a call is about, and listing them all."""

import inspect
import json
from pathlib import Path

from pytest_mobsmoke.virtual.ios.xcrun.records import Record, Records, ToolError
from pytest_mobsmoke.virtual.ios.xcrun.simulator import Simulator, not_booted
from pytest_mobsmoke.virtual.lab import Lab

_RUNTIME = "com.apple.CoreSimulator.SimRuntime"
_WORK_WHEN_SHUT_DOWN = ("boot", "bootstatus", "shutdown")


def run(records: Records, lab: Lab, words: list[str]) -> None:
    device_set = ""
    if words[:1] == ["--set"]:
        _, device_set, *words = words
        if not Path(device_set).is_dir():
            raise ToolError(f"Provided set path does not exist: {device_set}")
    known = [each for each in records.devices("simulator") if each["set"] == device_set]
    command, *words = words
    if command == "list":
        _list(known, records, as_json="-j" in words or "--json" in words)
        return
    if not hasattr(Simulator, f"do_{command}"):
        raise ToolError(f"Unrecognized subcommand: {command}")
    options = []
    while words and words[0].startswith("--"):
        options.append(words.pop(0))
    wanted, *arguments = words or [""]
    record = _find(known, wanted)
    if record["state"] != "Booted" and command not in _WORK_WHEN_SHUT_DOWN:
        raise not_booted(command, record["state"])
    handler = getattr(Simulator(record, records, lab, options), f"do_{command}")
    try:
        inspect.signature(handler).bind(*arguments)
    except TypeError:
        raise ToolError(f"Usage: simctl {command} <device> ...", 117) from None
    before = json.dumps(record)
    handler(*arguments)
    if json.dumps(record) != before:
        records.save(record)


def _find(known: list[Record], wanted: str) -> Record:
    for record in known:
        if wanted in (record["udid"], record["name"], record["state"].lower()):
            return record
    raise ToolError(f"Invalid device: {wanted}", 148)


def _list(known: list[Record], records: Records, *, as_json: bool) -> None:
    if not as_json:
        print("== Devices ==")
        for each in known:
            print(f"-- iOS {each['version']} --")
            print(f"    {each['name']} ({each['udid']}) ({each['state']}) ")
        return
    runtimes: dict[str, list[Record]] = {f"{_RUNTIME}.watchOS-11-5": []}
    for each in known:
        runtimes.setdefault(f"{_RUNTIME}.iOS-{each['version'].replace('.', '-')}", []).append(
            {
                "dataPath": str(records.folder / "Devices" / each["udid"] / "data"),
                "logPath": str(records.folder / "Logs" / each["udid"]),
                "udid": each["udid"],
                "isAvailable": True,
                "deviceTypeIdentifier": "com.apple.CoreSimulator.SimDeviceType.iPhone-14",
                "state": each["state"],
                "name": each["name"],
            }
        )
    print(json.dumps({"devices": runtimes}, indent=2, separators=(",", " : ")).replace("/", "\\/"))
