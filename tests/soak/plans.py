"""What a seed stands for: a platform, a planted fault or none, and one mishap at one step."""

import random
import signal
import sys
from dataclasses import dataclass

# Each button, with the findings that may explain it.
PLANTS = {
    "Crash": {"crash"},
    "Crash later": {"crash"},
    "Crash and restart": {"crash"},
    "Native crash": {"native_crash", "crash"},
    "Freeze": {"anr"},
    "Exit": {"died"},
    "Lose store": {"counter"},
    "Script error": {"script_error"},
}
STEPS = {"android": 39, "ios": 48}  # About as many as a run takes.
STEPS_OF_RELAUNCH = 8
STALL_SECONDS = 16  # Longer than the deadline of most requests.


@dataclass(frozen=True)
class Plan:
    mishap: str
    details: dict
    step: int | str
    platform: str = "android"
    button: str = "Harmless"
    parallel: bool = False
    api: int = 35
    relaunches: bool = False  # After the button, which would wipe out what it did.

    @property
    def devices(self):
        """The mishap strikes the first."""
        return [f"virtual-{self.platform}-{n}" for n in ((1, 2) if self.parallel else (1,))]


def plan_for(seed):
    chance = random.Random(seed)
    platform = chance.choice(["android", "android", "ios"])
    mishap, details = _mishap(chance, platform)
    relaunches = chance.random() < 0.3
    return Plan(
        mishap,
        details,
        chance.randint(1, STEPS[platform] + STEPS_OF_RELAUNCH * relaunches),
        platform,
        chance.choice(list(PLANTS)) if chance.random() < 0.5 else "Harmless",
        parallel=chance.random() < (0.3 if mishap == "signal" else 0.05),
        api=chance.choice([29, 35, 35]),
        relaunches=relaunches,
    )


def _mishap(chance, platform):
    reply = {"seed": chance.randrange(2**32), "after_effect": chance.random() < 0.5}
    how = chance.choice(["drop", "truncate", "garble"])
    signalling = {
        "number": int(chance.choice([signal.SIGINT, signal.SIGTERM, signal.SIGKILL])),
        "group": chance.random() < 0.5,
        "hold": chance.choice([0, 0.05]),
    }
    # With no folder, or no right to mount one, a limit on the size of files stands in.
    disk = {
        "folder": chance.choice([None, "mobsmoke-results", "reports", "state"]),
        "inodes": chance.random() < 0.5,
        "bytes": chance.choice([16, 200, 3000]),
    }
    weighted = [
        (30, how, reply),
        (4, "delay", {**reply, "seconds": 0.5}),
        (1, "delay", {**reply, "seconds": STALL_SECONDS}),
        (20, "signal", signalling),
        (10 * (sys.platform == "linux"), "full_disk", disk),
        (6, "clock_jump", {"seconds": chance.choice([-86400, -60, -3, -1, 3, 3600])}),
    ]
    if platform == "android":
        buffers = chance.choice([None, ["events"], ["main"], ["events", "crash"]])
        weighted += [
            (6, "adb_fault", {"how": how, "nth": chance.randint(1, 3), **reply}),
            (4, "reboot", {"seconds": chance.choice([0.1, 1])}),
            (4, "state", {"state": "offline"}),
            (6, "restart_adb", {"seconds": chance.choice([0, 0.3])}),
            (6, "kill_automation", {"how": chance.choice(["kill", "disconnect"])}),
            (8, "log_flood", {"buffers": buffers}),
        ]
    else:
        weighted += [
            (4, name, {}) for name in ("unplug", "kill_agent", "start_agent", "forget_session")
        ]
    return chance.choices(weighted, [each[0] for each in weighted])[0][1:]
