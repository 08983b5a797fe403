import json
import math
import socketserver
import threading
import time
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_mobsmoke.core.deadline import Deadline
from pytest_mobsmoke.core.errors import InvalidArgsError, ProbeSetupError
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.devices.device import Device
from pytest_mobsmoke.health.counters import (
    MAX_DOCUMENT_BYTES,
    check_counter_settings,
    counter_probes,
)
from pytest_mobsmoke.health.probe import Moment, ProbeUnreachableError, Span
from pytest_mobsmoke.health.reader import Track, read_all
from tests.health.mob.beam import APP, HostDriver

OK = b"HTTP/1.1 200 OK\r\n\r\n"


def served(document):
    return OK + json.dumps(document).encode()


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        while self.rfile.readline().strip():
            pass
        replies = self.server.replies
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        with suppress(ConnectionError):
            reply(self) if callable(reply) else self.wfile.write(reply)


@pytest.fixture(scope="module")
def server():
    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


class App:
    """A running app that gives these replies in turn, then the last again, and its probe."""

    def __init__(self, server, *replies, rules=("stores.*.lost",), scale=10.0):
        server.replies = list(replies)
        self.driver = HostDriver(Device("emulator-5554", "Pixel", "android", "emulator"))
        self.driver.running = 100
        address = f"{server.server_address[1]}/health"
        settings = Settings(counters=address, counter_rules=rules, timeout_scale=scale)
        [self.probe] = counter_probes(self.driver, settings)

    def read(self, seconds=60, apps=(APP,)):
        return self.probe.read(Moment("closing", apps, Deadline(seconds)))


def test_only_numbers_that_match_a_rule_are_counters(server):
    stores = {"cart": {"lost": 1, "writes": 9}, "A.B": {"lost": 0.5}, "off": {"lost": True}}
    document = {"stores": stores, "queues": [{"dropped": 2}]}
    app = App(server, served(document), rules=("stores.*.lost", "queues.*.dropped"))
    expected = {"stores.cart.lost": 1, "stores.A.B.lost": 0.5, "queues.0.dropped": 2}
    assert app.read().counters == expected


@given(st.dictionaries(st.text(max_size=20), st.integers(0, 2**70), max_size=5))
def test_every_store_is_read_whatever_its_name(server, losses):
    stores = {name: {"lost": value} for name, value in losses.items()}
    counters = App(server, served({"stores": stores})).read().counters
    assert counters == {f"stores.{name}.lost": value for name, value in losses.items()}


def test_a_restart_shows_in_the_pid_and_a_stopped_app_is_not_asked(server):
    app = App(server, served({}), served({}))
    first = app.read()
    app.driver.running = None
    assert not app.read().running
    app.driver.running = 101
    assert (first.process, app.read().process) == ("100", "101")


def test_the_server_keeps_its_owner_when_the_flow_visits_another_app(server):
    app = App(server, served({}), served({}))
    for apps in [(APP, "com.browser"), ("com.browser", APP)]:
        assert app.read(apps=apps).process == "100"


def test_a_server_that_is_still_starting_is_waited_for(server):
    app = App(server, b"", b"", served({"stores": {"cart": {"lost": 3}}}))
    assert app.read().counters == {"stores.cart.lost": 3}


def test_a_port_that_never_answers_is_waited_for_once_per_process(server):
    app = App(server, *[b""] * 100, scale=0.05)
    for _ in range(2):
        left = len(server.replies)
        with pytest.raises(ProbeUnreachableError, match="nothing answers on the device's port"):
            app.read()
    assert left - len(server.replies) == 1


@pytest.mark.parametrize(
    "reply",
    [
        b'HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\n{"n":1}',
        b'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n7\r\n{"n":1}\r\n0\r\n\r\n',
    ],
)
def test_a_server_that_keeps_the_connection_open_is_read(server, reply):
    app = App(server, lambda peer: (peer.wfile.write(reply), peer.rfile.read()), rules=("n",))
    assert app.read().counters == {"n": 1}


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        pytest.param(b"HTTP/1.1 404 Not Found\r\n\r\n{}", "HTTP 404", id="wrong path"),
        pytest.param(b"SSH-2.0\r\n", "not JSON over HTTP", id="another protocol"),
        pytest.param(OK + b'{"stores": {', "not JSON", id="cut short"),
        pytest.param(OK + b"\xff\xfe\xfd", "not JSON", id="not text"),
        pytest.param(OK + b"[" * 200_000, "not JSON", id="deep"),
        pytest.param(OK + b" " * MAX_DOCUMENT_BYTES + b"{}", "over 1 MiB", id="oversized"),
        pytest.param(served({"x" * 600: 1}), "over 500 characters", id="long name"),
    ],
)
def test_a_bad_document_is_a_missed_reading(server, reply, reason):
    with pytest.raises(ProbeUnreachableError, match=reason):
        App(server, reply).read()


def test_a_trickling_server_cannot_outlast_the_deadline(server):
    def trickle(peer):
        peer.wfile.write(OK)
        while True:
            peer.wfile.write(b" ")
            time.sleep(0.01)

    with pytest.raises(ProbeUnreachableError, match="did not answer in time"):
        App(server, trickle).read(seconds=0.5)


def test_a_rule_that_never_matched_fails_the_run_and_shows_what_there_is(server):
    documents = [{"late": 0}, {"stores": {"cart": {"lost": 0}}}]
    app = App(server, *map(served, documents), rules=("late", "stores.*.lsot"))
    app.read()
    app.read()
    with pytest.raises(ProbeSetupError, match=r"rules: stores\.\*\.lsot matched no") as error:
        app.probe.check_coverage()
    assert "stores.cart.lost" in error.value.hint


@pytest.mark.parametrize("value", ["2", "many", None, True, [1], math.nan, 10**400])
def test_a_counter_that_stops_being_a_number_fails_the_run(server, value):
    app = App(server, served({"m": 0, "n": 1}), served({"m": 0, "n": value}), rules=("?",))
    app.read()
    with pytest.raises(ProbeSetupError, match="the counter n is"):
        app.read()


def test_a_counter_may_vanish_only_while_its_rule_matches_another(server):
    app = App(server, *map(served, [{"m": 0, "n": 1}, {"m": 0}, {}]), rules=("?",))
    both, one, none = app.read(), app.read(), app.read()
    assert not app.probe.compare(both, one, Span())
    with pytest.raises(ProbeSetupError, match="no longer served: m"):
        list(app.probe.compare(one, none, Span()))


@pytest.mark.parametrize(
    "text", ["8765", "/health", "http://localhost:8765/health", "0/a", "70000/a", "1/a b", "1/a\n"]
)
def test_a_malformed_option_is_refused(text):
    with pytest.raises(InvalidArgsError, match="use PORT/PATH"):
        check_counter_settings(Settings(counters=text, counter_rules=("n",)))


def test_counters_without_rules_are_refused_and_no_option_means_no_probe():
    with pytest.raises(InvalidArgsError, match="mob_counter_rules"):
        check_counter_settings(Settings(counters="8765/health"))
    assert counter_probes(HostDriver(), Settings()) == []


@pytest.mark.parametrize("damaged", [b"", b"\xf3\x01TP/1.1 2", OK + b'{"stores": {"ca'])
def test_one_damaged_reply_is_asked_for_again(server, damaged):
    sound = served({"stores": {"cart": {"lost": 2}}})
    app = App(server, sound, damaged, sound, scale=1e-6)
    track, moment = Track(app.probe, 60, 60), Moment("closing", [APP], Deadline(0))
    readings = [*read_all([track], moment, ()), *read_all([track], moment, ())]
    assert [each.counters for each in readings] == [{"stores.cart.lost": 2}] * 2


def test_the_pid_that_an_app_serves_for_ios_is_no_counter_on_android_either(server):
    app = App(server, served({"pid": 100, "lost": 0}), rules=("*",))
    assert app.read().counters == {"lost": 0}
