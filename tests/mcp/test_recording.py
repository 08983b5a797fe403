import re

from tests.mcp.agents import PASSWORD, record_order_details
from tests.support.labs import taps


def test_a_saved_flow_passes_under_pytest_and_holds_no_password(connect, lab, project):
    agent = connect()
    path = project.path / "smoke" / "order.ad"
    saved = record_order_details(agent, path)
    flow = path.read_text()
    print(flow)
    assert saved["variables"] == ["PASSWORD"]
    assert "Details of order 12" in flow
    assert not re.search("@e[0-9]", flow)
    assert PASSWORD not in flow + "".join(agent.transcript)

    lab.control("virtual-android-1", "reset")
    outcome = project.run(env={"AD_VAR_PASSWORD": PASSWORD})
    assert outcome.status == 0
    assert outcome.result("order")["outcome"] == "passed"
    assert taps(lab)[-2:] == ["Sign in", "Order 12"]
