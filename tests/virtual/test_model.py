"""The phone and its apps, with no protocol in between."""

import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_mobsmoke.virtual.apps import android_settings, ios_settings, shop
from pytest_mobsmoke.virtual.apps.launcher import launcher
from pytest_mobsmoke.virtual.model.gestures import Sample
from pytest_mobsmoke.virtual.model.phone import Phone
from pytest_mobsmoke.virtual.model.picture import screenshot
from pytest_mobsmoke.virtual.model.timing import Delays
from pytest_mobsmoke.virtual.model.touch import Touchscreen
from pytest_mobsmoke.virtual.spec import Spec

POINTS = st.tuples(st.integers(-5, 395), st.integers(-5, 850))
KEYS = st.sampled_from(["back", "home", "enter", "delete", "paste", "power", "turn"])
MOVES = st.one_of(st.lists(POINTS, min_size=1, max_size=3), KEYS)


def new_phone(**spec):
    def apps():
        home = launcher("home", "Home")
        return [home, shop.shop(), android_settings.settings(), ios_settings.settings()]

    return Phone(Delays(Spec(**spec), "phone"), apps, (390, 844))


def open_link(phone, url):
    return phone.launch(phone.apps[shop.PACKAGE], url)


@settings(max_examples=40)
@given(st.sampled_from(list(shop.LINKS)), st.lists(MOVES, max_size=12))
def test_any_screen_takes_any_input_and_can_still_be_drawn(page, moves):
    async def use():
        phone = new_phone()
        touch = Touchscreen(phone)
        open_link(phone, f"shop://{page}")
        for move in moves:
            if move == "turn":
                phone.rotation += 1
            elif isinstance(move, str):
                phone.press(move)
            else:
                await touch.play([[Sample(n / 10, *point) for n, point in enumerate(move)]])
        return screenshot(phone, 1)

    assert asyncio.run(use()).startswith(b"\x89PNG")


@pytest.mark.parametrize("digits", [400, 5000])
def test_an_absurd_number_in_a_link_is_ignored(digits):
    screen = open_link(new_phone(), f"shop://slow?ms={'9' * digits}").screen
    assert screen.blank_seconds == 3


def test_a_link_that_reaches_a_starting_app_is_not_lost():
    async def follow():
        phone = new_phone(profile="phone", slow=0.01)
        process = open_link(phone, None)
        open_link(phone, "shop://orders")
        assert not process.drawn.is_set(), "no frame comes before the launch has taken its time"
        await process.drawn.wait()
        return process.screen.name

    assert asyncio.run(follow()) == "Orders"
