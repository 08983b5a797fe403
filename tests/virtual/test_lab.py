import json
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_mobsmoke.virtual.lab import Lab, LabError
from pytest_mobsmoke.virtual.spec import parse_spec
from tests.support.labs import ANDROID, SHOP, eventually
from tests.support.real_adb import real_adb
from tests.virtual.android_user import User, read_all

COMMAND = "import sys; from pytest_mobsmoke.cli.virtual import main; sys.exit(main(sys.argv[1:]))"


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        ("", "expected KEY=VALUE"),
        ("andriod=2", "unknown key 'andriod'"),
        ("android=two", "android must be a whole number"),
        ("android=100000", "from 0 to 128"),
        ("android=1,android=2", "given twice"),
        ("slow=nan", "slow must be a number"),
        ("profile=tablet", "instant or phone"),
        ("extend=no.such.module", "must name a module with extend"),
    ],
)
def test_a_bad_spec_says_what_is_wrong(spec, complaint):
    with pytest.raises(LabError, match=complaint):
        Lab.start(spec)


@given(st.lists(st.tuples(st.sampled_from(["android", "slow", "api", "x"]), st.text(max_size=5))))
def test_any_spec_is_read_or_refused(pairs):
    try:
        spec = parse_spec(",".join(map("=".join, pairs)))
    except LabError:
        return
    assert 0 <= spec.android <= 128
    assert spec.slow > 0


def test_emulators_and_phones_differ_by_their_properties(start_lab):
    lab = start_lab("android=2,phones=1,slow=0.1")
    ids = [device["id"] for device in lab.devices]
    assert ids == [ANDROID, "virtual-android-2", "virtual-phone-1"]
    names = [lab.control(id, "shell", line="getprop ro.boot.qemu.avd_name")["out"] for id in ids]
    assert names == [f"{ANDROID}\n", "virtual-android-2\n", "\n"]
    assert lab.control(ANDROID, "delays")["launch"] == pytest.approx(0.06)
    lab.control(ANDROID, "launch")
    assert [lab.control(id, "app")["running"] for id in ids] == [True, False, False]


def test_stopping_an_attached_handle_leaves_the_lab_running(lab):
    with Lab.attach(lab.env) as other:
        assert other.devices == lab.devices
    assert lab.control(ANDROID, "app")["installed"]


@pytest.mark.parametrize(
    ("device", "action", "args", "complaint"),
    [
        ("nobody", "app", {}, "no device 'nobody'"),
        (ANDROID, "explode", {}, "no control action 'explode'; there are .*reboot"),
        (ANDROID, "state", {"state": "sad"}, "expected one of device, offline"),
        (ANDROID, "app", {"colour": 1}, "colour"),
        (ANDROID, "crash", {}, "is not running"),
        (ANDROID, "fault", {"how": "drop", "nth": 0}, "nth counts from 1"),
    ],
)
def test_a_bad_control_request_is_refused(lab, device, action, args, complaint):
    with pytest.raises(LabError, match=complaint):
        lab.control(device, action, **args)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_lab_goes_with_the_command_that_started_it(stop):
    arguments = [sys.executable, "-c", COMMAND, "--json", "android=1"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE) as command:
        ready = json.loads(command.stdout.readline())
        folder = Path(ready["env"]["MOBSMOKE_STATE_DIR"]).parent
        assert ready["devices"] == Lab.attach(ready["env"]).devices
        assert folder.is_dir()
        command.send_signal(stop)
    assert command.returncode == (-stop if stop == signal.SIGKILL else 0)
    eventually(lambda: not folder.exists())


def test_the_command_refuses_a_bad_spec_without_a_traceback():
    done = subprocess.run([sys.executable, "-c", COMMAND, "robots=1"], capture_output=True)
    assert done.returncode == 2
    assert done.stderr.startswith(b"mobsmoke virtual: bad virtual lab spec")


def test_an_extension_adds_to_a_device(start_lab):
    with User(start_lab("extend=tests.virtual.sample_extension,sample.word=hi")) as user:
        assert user.shell("greet 'Ada L'") == "hello Ada L\n"
        assert "versionCode:7" in user.shell("pm list packages --show-versioncode helper")
        assert read_all(user.open("tcp:7000")) == "hi"
        user.shell(f"am start -W {SHOP}; am force-stop {SHOP}")
        assert user.control("life") == ["started", "ended"]


@pytest.mark.parametrize("through_real_adb", [False, True])
def test_an_app_reaches_the_host_through_a_reverse_tunnel(start_lab, through_real_adb):
    lab = start_lab("extend=tests.virtual.sample_extension,sample.word=hi")
    with User(lab) as user, socket.create_server(("127.0.0.1", 0)) as host:
        host.settimeout(30)
        assert user.control("call_host", port=4369) is None
        local = f"tcp:{host.getsockname()[1]}"
        if through_real_adb:
            user.enter_context(real_adb(lab)).run("reverse", "tcp:4369", local, check=True)
        else:
            assert read_all(user.open(f"reverse:forward:tcp:4369;{local}")) == "OKAY"
        heard = user.enter_context(ThreadPoolExecutor()).submit(
            user.control, "call_host", port=4369
        )
        with host.accept()[0] as connection:
            connection.sendall(b"from the host")
        assert heard.result() == "from the host"


def test_faults_strike_only_on_their_own_turns(lab):
    lab.control(ANDROID, "fault", how="garble", times=0)
    for nth in (1, 3):
        lab.control(ANDROID, "fault", how="delay", match="echo", nth=nth, seconds=0)
    with User(lab) as user:
        lab.control(ANDROID, "clear_logs")
        for _ in range(4):
            user.shell("echo")
    faults = [each.get("fault") for each in lab.control(ANDROID, "requests")]
    assert faults == ["delay", None, "delay", None]
