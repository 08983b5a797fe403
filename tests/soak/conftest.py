import shutil

import pytest

pytest.register_assert_rewrite("tests.soak.ordeal")

from tests.soak.ordeal import Ordeal  # noqa: E402
from tests.support.labs import lab  # noqa: E402, F401
from tests.support.runs import project  # noqa: E402, F401


@pytest.fixture
def endure(lab, project, record_property):  # noqa: F811
    """Runs a plan and checks every promise. `--junitxml` records how each run went."""

    def run(plan):
        # The lab is shared, and its devices are new.
        for name in ("MOBSMOKE_STATE_DIR", "AGENT_DEVICE_CLAIMS_DIR"):
            shutil.rmtree(lab.env[name], ignore_errors=True)
        ordeal = Ordeal(lab, project, plan)
        ordeal.run()
        record_property("platform", plan.platform)
        record_property("mishap", plan.mishap if ordeal.struck else "none")
        record_property("planted", bool(ordeal.reached))
        record_property("green", ordeal.outcome.status == 0)
        return ordeal

    return run
