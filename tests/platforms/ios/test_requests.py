"""What a flow asks of WebDriverAgent. Each tree with `visible` costs as much as ten without."""

import re
from collections import Counter

from tests.platforms.ios.drivers import IOS

LAB_SPEC = "ios=2,iphones=1"
FLOW = """\
open com.example.shop --relaunch
wait text Welcome
fill id=email ada@example.com
press id=sign_in
wait text Orders
is absent id=password
"""
START_AND_END = {"device/info": 2, "status": 2, "session": 1, "settings": 1, "locked": 1, "": 1}
STEPS = {"launch": 1, "list": 2, "state": 2, "tap": 2, "active": 1, "clear": 1, "keys": 1}


def test_a_flow_reads_no_whole_tree_and_sends_only_what_it_needs(lab, project):
    project.flows(sign_in=FLOW)
    run = project.run(f"--mob-devices={IOS}", "--mob-health=off")
    assert list(run.outcomes.values()) == ["passed"]
    routes = (each["text"].split()[1] for each in lab.control(IOS, "requests"))
    sent = Counter(re.search(r"((device/)?\w*)(\?|$)", route)[1] for route in routes)
    # On a slow machine a tree is too old for the next step, which then reads its own.
    assert 5 <= sent.pop("source") <= 10
    assert 3 <= sent.pop("elements") <= 6
    assert sent == START_AND_END | STEPS
    assert not lab.control(IOS, "counts").get("full_captures")
