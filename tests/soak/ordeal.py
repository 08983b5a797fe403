"""One whole pytest run through a planned mishap, and the promises that must hold after it."""

import os
import re
import signal
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from pytest_mobsmoke.devices.device import Device
from pytest_mobsmoke.leases.store import Store
from tests.soak.disks import small_disk
from tests.soak.plans import PLANTS, STALL_SECONDS
from tests.support.labs import eventually, taps

LAB_SPEC = "android=2,ios=2,extend=tests.soak.saboteur"
_ACTION = re.compile(
    r"rpc click|am start|force-stop|uimode night yes|run-as \S+ sh "
    r'|/wda/tap|/url |/apps/terminate|"name": "dark"'
)
# The run must come through these, unless they cost it the reply to an action.
_HICCUPS = ("drop", "truncate", "garble", "kill_automation", "restart_adb", "start_agent")
_OUTAGES = ("state", "reboot", "unplug", "kill_agent")


class Ordeal:
    def __init__(self, lab, project, plan):
        self.lab, self.project, self.plan = lab, project, plan
        self.victim = plan.devices[0]

    def run(self):
        details = self.plan.details
        if not (name := details.get("folder")):
            return self._run(details)
        folder = Store().folder if name == "state" else self.project.path / name
        with small_disk(folder) as mounted:
            return self._run({**details, "mount": mounted and str(folder)})

    def _run(self, details):
        lab, plan = self.lab, self.plan
        self._prepare()
        settings = self._settings()
        lab.control(self.victim, "ambush", step=plan.step, mishap=plan.mishap, details=details)
        process = self._start()
        try:
            lab.control(self.victim, "name_run", pid=process.pid)
            self.outcome = self.project.finish(process)
            eventually(lambda: not _living_members(process.pid))
        finally:
            for member in _living_members(process.pid):
                member.kill()
        self.struck = lab.control(self.victim, "call_off")
        print(plan, "struck at:", self.struck, sep="\n")
        self.reached = [each for each in plan.devices if PLANTS.keys() & set(taps(lab, each))]
        self._check_output()
        self._check_verdict()
        self._check_actions()
        if self._may_leave_things():
            self._run_the_next()
        self._check_nothing_is_left(settings)

    def _prepare(self):
        android = self.plan.platform == "android"
        page = "more-faults" if self.plan.button == "Script error" else "faults"
        self.project.ini(mob_counter_rules="stores.*.lost")
        self.project.flows(
            a=f"""\
            open com.example.shop shop://presses --relaunch {"--metro-port 8081" * android}
            settings appearance dark
            click 'label="Add one"'
            wait text "Count: 1"
            {"screenshot" * (self.plan.mishap == "full_disk")}
            """,
            b=f"""\
            open com.example.shop shop://{page} --relaunch
            click 'label="{self.plan.button}"'
            {"open com.example.shop shop://orders --relaunch" * self.plan.relaunches}
            """,
        )
        for device in self.plan.devices:
            if android:
                self.lab.control(device, "api_level", api=self.plan.api)
            self.lab.control(device, "native_" * android + "report_delay", seconds=0.5)

    def _start(self, *args, parallel=True):
        return self.project.start(
            *("-p", "no:cacheprovider"),
            *(() if self.plan.parallel and parallel else ("-p", "no:xdist")),
            f"--mob-platform={self.plan.platform}",
            f"--mob-devices={','.join(self.plan.devices)}",
            "--mob-timeout-scale=0.5",
            *(args or ["--mob-counters=8765/health", "--mob-junit=reports/junit.xml"]),
            start_new_session=True,
            # A shell that starts the tests in the background makes them ignore this signal.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def _check_output(self):
        assert "Traceback (most recent call last)" not in self.outcome.output
        for result in self._results():
            assert (result["failure"] or {}).get("code") != "ERROR", "an exception escaped"
        assert not re.search(r"^E +\w*Error", self.outcome.output, re.MULTILINE)
        if self.plan.mishap != "signal":
            assert self.outcome.status in (0, 1)

    def _check_verdict(self):
        report, status = self.outcome.report, self.outcome.status
        if self.reached:
            assert status != 0, "green over a planted fault"
            assert not (report and report["ok"]), "the report is green over a planted fault"
        if status == 0:
            assert list(self.outcome.outcomes.values()) == ["passed"] * 2 * len(self.plan.devices)
        for result in self._results():
            findings = result["health"]["findings"]
            kinds = {each["kind"] for each in findings if each["severity"] == "failure"}
            if result["device"] not in self.reached or "::a[" in result["nodeid"]:
                assert not kinds, "a finding about a sound app"
            elif "::b[" in result["nodeid"]:
                assert (result["outcome"], result["health"]["status"]) != ("passed", "ok")
                if self._must_come_through():
                    # The lines that named the fault may be among those that were lost.
                    assert kinds & PLANTS[self.plan.button] or self.plan.mishap == "log_flood"
        if self._must_come_through() and self.plan.button == "Harmless":
            assert status == 0, "red over a mishap that should be survived"
        elif self._must_come_through():
            assert self.reached == self.plan.devices

    def _must_come_through(self):
        plan = self.plan
        if self.struck is None or plan.mishap in ("clock_jump", "adb_fault", "forget_session"):
            return True
        if plan.mishap == "delay":
            return plan.details["seconds"] < STALL_SECONDS
        if plan.mishap == "log_flood":  # Before Android 11, only the log tells of exits.
            return plan.api >= 30 or plan.details["buffers"] == ["main"]
        if plan.mishap == "restart_adb" and plan.parallel:
            return False  # The other device may have been in the middle of an action.
        return plan.mishap in _HICCUPS and not _ACTION.search(self.struck)

    def _check_actions(self):
        # WebDriverAgent does nothing for a request whose session it does not know.
        refused = self.plan.mishap in ("forget_session", "start_agent")
        for device in self.plan.devices:
            assert max(Counter(taps(self.lab, device)).values(), default=0) <= 1
            texts = [f"{r['kind']} {r['text']}" for r in self.lab.control(device, "requests")]
            for action in (r"rpc click|/wda/tap", r"(am start|/url).*shop://(?!orders)"):
                sent = [text for text in texts if re.search(action, text)]
                assert len(sent) <= 2 + refused, "each of the two flows sends this once"

    def _may_leave_things(self):
        plan = self.plan
        killed = plan.mishap == "signal" and plan.details["number"] == signal.SIGKILL
        return self.struck and (killed or plan.mishap in _OUTAGES)

    def _run_the_next(self):
        if self.plan.mishap in ("state", "unplug", "kill_agent"):
            self.lab.control(self.victim, "plug")
        if self.plan.mishap == "reboot":
            booted = {"line": "getprop sys.boot_completed"}
            eventually(lambda: self.lab.control(self.victim, "shell", **booted)["out"].strip())
        self.project.write("next.ad", "open com.example.shop --relaunch\n")
        following = self.project.finish(self._start("next.ad", parallel=False))
        if not self.reached:
            assert following.status == 0

    def _settings(self):
        switches = [self.lab.control(each, "app")["switches"] for each in self.plan.devices]
        return [{name for name, on in each.items() if on} for each in switches]

    def _check_nothing_is_left(self, settings):
        assert self._settings() == settings
        assert self.lab.control(None, "tunnels") == {"forward": [], "reverse": []}
        store, ours = Store(), "automation" if self.plan.platform == "android" else "session"
        for name in self.plan.devices:
            eventually(lambda name=name: not self.lab.control(name, "system")[ours], 5)
            device = Device(name, name, self.plan.platform, "emulator")
            assert not store.is_locked(store.path(device, "lease.lock"))
        claims = Path(os.environ["AGENT_DEVICE_CLAIMS_DIR"])
        assert not [*claims.glob("*.json"), *store.folder.glob("*.lease.json")]

    def _results(self):
        return self.outcome.report["results"] if self.outcome.report else []


def _living_members(group):
    members = []
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if os.getpgid(pid) == group and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                members.append(psutil.Process(pid))
    return members
