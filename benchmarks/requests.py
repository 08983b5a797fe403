"""What each flow asks of a `phone` device, and how near its time is to the floor."""

import json
import math
from typing import NamedTuple

from benchmarks.flows import TWELVE_STEPS, VARIED, project
from benchmarks.measure import heading, pytest_job, row
from benchmarks.rig import HEALTH_OFF, agent_device, devices
from pytest_mobsmoke.virtual.model.timing import PHONE
from tests.support.labs import ANDROID

SCROLL_SECONDS = 0.2


class Needs(NamedTuple):
    """The least that the waiting rules ask of a flow, after its relaunch."""

    captures: int  # Of a screen at rest: one for a check, two before an input.
    slides: int = 0  # New screens that must be still before the next step.
    glimpses: int = 0  # New screens that need only be seen.
    scrolls: int = 0

    def floor(self, *, polling):
        """Without polling, each capture is timed as if the end of each slide were known."""
        capture = PHONE["capture"]

        def until_seen(seconds):  # A capture shows the screen as it is halfway through.
            done = seconds + capture / 2
            return capture * math.ceil(round(done / capture, 3)) if polling else done

        return (
            2 * PHONE["shell"]
            + PHONE["launch"]
            + self.captures * capture
            + self.slides * (until_seen(PHONE["react"] + PHONE["slide"]) + capture)
            + self.glimpses * until_seen(PHONE["react"])
            + self.scrolls * SCROLL_SECONDS
        )


FLOWS = {
    "12 steps": (TWELVE_STEPS, Needs(6, slides=3, scrolls=1)),
    "varied 1": (VARIED[0], Needs(1)),
    "varied 2": (VARIED[1], Needs(6, slides=1)),
    "varied 3": (VARIED[2], Needs(8, slides=1, glimpses=1, scrolls=2)),
    "varied 4": (VARIED[3], Needs(2)),
    "varied 5": (VARIED[4], Needs(4, slides=4)),
}


def print_requests(folder):
    paths = {name: project(folder / name, [flow] * 2, 2) for name, (flow, _) in FLOWS.items()}
    counts = "Captures, shell requests, connections"
    heading("Flow", "Time", "Floor", "Floor when polling", counts, "With health", "agent-device")
    with devices(1, "phone") as rig:
        agent_device(paths["varied 1"], "test", "smoke")()
        pytest_job(paths["varied 1"])()
        for name, path in paths.items():
            ours = _per_flow(rig, pytest_job, path, HEALTH_OFF, "--mob-json=run.json")
            steps = json.loads((path / "run.json").read_text())["results"][-1]["steps"]
            floors = (FLOWS[name][1].floor(polling=polling) for polling in (False, True))
            times = (f"{each:.2f} s" for each in (sum(s["ms"] for s in steps) / 1000, *floors))
            checked = _per_flow(rig, pytest_job, path)
            row(name, *times, ours, checked, _per_flow(rig, agent_device, path, "test"))


def _per_flow(rig, job, path, *args):
    """What a second flow adds to a run, which leaves out each tool's start and end."""
    totals = []
    for flows in ("smoke/flow0000.ad", "smoke"):
        rig.lab.control(ANDROID, "clear_logs")
        job(path, *args, flows)()
        # Attempts to reach a server that is still starting vary in number, and carry no request.
        used = {request["connection"] for request in rig.lab.control(ANDROID, "requests")}
        totals.append({**rig.lab.control(ANDROID, "counts"), "connections": len(used)})
    one, two = totals
    return ", ".join(str(two[kind] - one[kind]) for kind in ("captures", "shell", "connections"))
