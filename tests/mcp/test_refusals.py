import pytest

from pytest_mobsmoke.core.errors import MobError
from pytest_mobsmoke.mcp.refusals import describe_error

SHELL = "Free it: adb -s emulator-5554 reverse --remove tcp:4369"


@pytest.mark.parametrize(
    ("hint", "shown"),
    [
        ("Raise --max-passes if the list is longer.", "Raise maxSwipes if the list is longer."),
        ("If it drops characters that come quickly, add --delay-ms 50.", None),
        ("Unlock it. Or pass --anything.\nThen wait.", "Unlock it. Then wait."),
        (SHELL, SHELL),
    ],
)
def test_a_hint_names_no_flag_that_a_tool_cannot_take(hint, shown):
    assert describe_error(MobError("no", hint=hint)).get("hint") == shown
