"""Exact sequences of trees that the lab's app does not produce."""

from types import SimpleNamespace

import pytest

from pytest_mobsmoke.core.errors import InvalidArgsError, StepError
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.script.words import step_from_words
from pytest_mobsmoke.session.session import Session
from pytest_mobsmoke.session.table import command_table
from tests.screen.trees import APP, android, button, element, ios, view

TOP, BELOW = (0, 100, 300, 40), (0, 200, 300, 40)
KEYBOARD = element("Keyboard", (0, 550, 390, 294))


class Scripted:
    """Shows each screen of a scene in turn, then stays. Every input starts the next scene."""

    def __init__(self, *scenes, **settings):
        self._scenes = [list(scene) for scene in scenes]
        self.device = SimpleNamespace(platform=scenes[0][0].platform)
        self.inputs = []
        self.session = Session(self, Settings(**settings), command_table(), app=APP)

    def capture(self):
        scene = self._scenes[min(len(self.inputs), len(self._scenes) - 1)]
        self.shown = scene.pop(0) if len(scene) > 1 else scene[0]
        return self.shown

    def tap(self, point, hold_ms=0):
        self.inputs.append((point, self.shown))

    def set_text(self, text):
        self.inputs.append((text, self.shown))

    type_text = set_text

    def run(self, *words):
        self.session.run(step_from_words(list(words), self.session.commands))
        return self.inputs


def test_on_ios_text_waits_for_the_keyboard():
    def form(value, *extra):
        return ios(element("SecureTextField", TOP, name="pin", value=value), *extra)

    ready = form("", KEYBOARD)
    device = Scripted([form("")], [form(""), form(""), ready], [form("••••", KEYBOARD)])
    assert device.run("fill", "id=pin", "4711")[1:] == [("4711", ready)]
    device.run("type", "0815")
    assert device.session.secrets.values == {"4711", "0815"}


def test_a_code_that_spreads_over_boxes_is_entered_once():
    def boxes(code):
        fields = [
            element("TextField", (50 * n, 100, 40, 40), name=f"box{n}", value=code[n : n + 1])
            for n in range(4)
        ]
        return ios(*fields, KEYBOARD)

    device = Scripted([boxes("")], [boxes("")], [boxes("1234")])
    assert len(device.run("fill", "id=box0", "1234")) == 2


def test_text_is_not_sent_while_another_field_keeps_the_focus():
    fields = view("EditText", TOP, id="email", focused=True), view("EditText", BELOW, id="pin")
    device = Scripted([android(*fields)], timeout_scale=0.01)
    with pytest.raises(StepError, match="did not take the focus"):
        device.run("fill", "id=pin", "4711")
    assert len(device.inputs) == 1


def test_a_tap_waits_for_its_button_to_be_enabled():
    disabled, enabled = (android(button("Go", TOP, enabled=state)) for state in (False, True))
    device = Scripted([disabled] * 4 + [enabled], timeout_scale=20)
    assert device.run("press", "label=Go") == [((150, 120), enabled)]


def test_absence_between_two_screens_is_not_believed():
    spinner, between = android(button("Loading", TOP)), android(button("Other", BELOW))
    device = Scripted([spinner, between, spinner], timeout_scale=0.05)
    with pytest.raises(StepError, match="is there"):
        device.run("wait", "absent", "label=Loading")


def test_a_check_does_not_pass_on_the_screen_that_is_going():
    old, new = android(button("Go", TOP), button("Saved", BELOW)), android(button("Failed", TOP))
    device = Scripted([old], [old, new], timeout_scale=20)
    device.run("press", "label=Go")
    with pytest.raises(StepError, match="nothing matches"):
        device.run("wait", "Saved", "1")


def test_a_bad_dismiss_selector_names_its_setting():
    with pytest.raises(InvalidArgsError, match="mob_dismiss: invalid selector"):
        Scripted([android(button("Go", TOP))], dismiss=("Allow",)).run("wait", "Go")


def test_a_password_is_masked_even_if_its_field_never_comes():
    device = Scripted([android(button("Go", TOP))], timeout_scale=0.01)
    with pytest.raises(StepError):
        device.run("fill", "id=password", "hunter2")
    assert "hunter2" not in device.session.steps[-1].text
