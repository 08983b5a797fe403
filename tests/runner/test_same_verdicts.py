"""pytest, `mobsmoke test` and `mobsmoke replay` are skins on one runner."""

import json

import pytest

from tests.daemon.sessions import sessions
from tests.support.forked_commands import mobsmoke_test
from tests.support.labs import SHOP, lab
from tests.support.runs import MISSING, WELCOME, project, tapping

__all__ = ["lab", "project", "sessions"]

FLOWS = {
    "good": ("passed", WELCOME),
    "missing": ("failed", MISSING),
    "crash": ("failed", tapping("Crash later")),
    "expected": ("passed", "# @expect crash\n" + tapping("Crash")),
    "unmet": ("failed", "# @expect crash\n" + WELCOME),
    "known": ("skipped", "# @xfail known\n" + MISSING),
    "inexcusable": ("failed", "# @xfail known\n" + tapping("Crash")),
    "later": ("skipped", "# @skip later\n" + MISSING),
    "desktop": ("skipped", "context platform=macos\n" + MISSING),
    "apple": ("skipped", "context platform=ios\n" + MISSING),
    "unset": ("failed", WELCOME + "fill id=email ${NOBODY}\n"),
    "from_ini": ("passed", f"open {SHOP} --relaunch\nwait text ${{TITLE}}\n"),
}
RISING = """
from pytest_mobsmoke import Probe, Reading

class Rising(Probe):
    count = 0

    def read(self, moment):
        self.count += 1
        return Reading(counters={"lost": self.count})

def mobsmoke_health_probes():
    return [Rising()]
"""
CLOSING = RISING.replace("self.count += 1", "pass").replace(
    "    def read", "    def close(self):\n        raise OSError('never flushed')\n\n    def read"
)


def test_each_flow_gets_one_verdict_from_any_folder(project, lab, sessions):
    project.ini(mob_env="TITLE=Welcome")
    project.flows(**{name: text for name, (_, text) in FLOWS.items()})
    expected = {name: outcome for name, (outcome, _) in FLOWS.items()}
    for run in (project.run(), mobsmoke_test(project.path / "smoke", ".", "--json")):
        assert {name: run.result(name)["outcome"] for name in FLOWS} == expected
    sessions.cwd = project.path.parent  # pytest too finds the root from the path that it is given.
    sessions.ok("open", SHOP)

    def replayed(name):
        reply = json.loads(sessions.run("--json", "replay", f"project/smoke/{name}.ad").out)
        return reply["data"]["flows"][0]["outcome"] if reply["success"] else "failed"

    assert {name: replayed(name) for name in FLOWS} == expected


@pytest.mark.parametrize(("path", "status"), [("smoke/later.ad", 0), ("smoke", 1)])
def test_a_skipped_flow_passes_when_named_and_a_folder_of_them_fails(
    project, lab, sessions, path, status
):
    project.flows(later=FLOWS["later"][1])
    runs = project.run(path), mobsmoke_test(project.path, path), sessions.run("replay", path)
    assert [run.status for run in runs] == [status] * 3


@pytest.mark.parametrize(
    ("ini", "complaint"),
    [
        ({"mob_helth": "off"}, "Did you mean `mob_health`?"),
        ({"mob_engine": "agent-device"}, "needs the agent-device program"),
    ],
)
def test_a_bad_setting_is_refused_alike(project, lab, sessions, monkeypatch, ini, complaint):
    monkeypatch.setenv("PATH", "/nonexistent")
    project.ini(**ini)
    project.flows(a=WELCOME)
    by_pytest, by_test = project.run(), mobsmoke_test(project.path)
    by_replay = sessions.run("replay", "smoke/a.ad")
    assert (by_pytest.status, by_test.status, by_replay.status) == (4, 4, 1)
    assert all(complaint in each for each in (by_pytest.output, by_test.output, by_replay.err))
    assert lab.control("virtual-android-1", "inputs") == []


@pytest.mark.parametrize(
    ("ini", "files", "complaint"),
    [
        ({"mob_counters": "8765/health", "mob_counter_rules": "store.*"}, {}, "matched no number"),
        ({}, {"conftest.py": CLOSING}, "never flushed"),
        ({}, {"conftest.py": "def mobsmoke_health_probe(): ..."}, "unknown hook"),
        ({"mob_plugins": "probes", "pythonpath": "lib"}, {"lib/probes.py": RISING}, "lost rose"),
        ({"xfail_strict": "true"}, {"smoke/a.ad": "# @xfail known\n" + WELCOME}, "strict"),
    ],
    ids=["counter rule", "closing probe", "misspelt hook", "pythonpath", "strict xfail"],
)
def test_what_fails_a_pytest_run_fails_a_replay(project, lab, sessions, ini, files, complaint):
    project.ini(**ini)
    for name, text in {"smoke/a.ad": WELCOME, **files}.items():
        project.write(name, text)
    sessions.cwd = project.path.parent
    by_pytest, by_replay = project.run(), sessions.run("replay", "project/smoke")
    assert (bool(by_pytest.status), by_replay.status) == (True, 1)
    assert complaint in by_pytest.output
    assert complaint in by_replay.err


def test_hooks_that_only_pytest_would_load_are_refused(project, lab):
    project.flows(a=WELCOME)
    project.write("probes.py", RISING)
    project.write("conftest.py", "pytest_plugins = ['probes']")
    refused = project.run()
    assert (refused.status, "only pytest loads probes" in refused.output) == (4, True)
    project.write("users.py", "import pytest\n@pytest.fixture\ndef mobsmoke_user(): ...")
    project.write("conftest.py", "pytest_plugins = ['probes', 'users']\nfrom probes import *")
    assert "counter" in project.run().failures("a")


def test_the_app_to_watch_must_run_in_one_flow_of_each_replay(project, lab, sessions):
    settings = "open com.android.settings\n"
    project.ini(mob_app=SHOP)
    project.flows(a=settings, b=WELCOME)
    sessions.ok("open", "com.android.settings")
    for _ in range(2):
        assert "never ran" in sessions.error("replay", "smoke/a.ad")["message"]
    sessions.ok("replay", "smoke")
    sessions.ok("replay", str(project.write("../scratch.ad", WELCOME)))


def test_an_open_session_replays_nothing_with_hooks_that_it_has_missed(project, lab, sessions):
    project.flows(a=WELCOME)
    project.write("conftest.py", "from probes import mobsmoke_health_probes")
    project.write("probes.py", "def mobsmoke_health_probes():\n    return []\n")
    sessions.ok("open", SHOP)
    (project.path / "probes.py").touch()
    sessions.ok("replay", "smoke")
    for name, text, said in [
        ("smoke/conftest.py", RISING, "smoke/conftest.py"),
        ("probes.py", RISING, "probes.py"),
        ("pytest.ini", "[pytest]\nmob_plugins = probes\n", "mob_plugins"),
    ]:
        project.write(name, text)
        assert f"{said} as it is now" in sessions.error("replay", "smoke")["message"]
