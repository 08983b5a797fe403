import pytest

pytest.register_assert_rewrite("tests.soak.ordeal", "tests.soak.promises")

from tests.soak.ordeal import Ordeal  # noqa: E402
from tests.support.labs import lab  # noqa: E402, F401
from tests.support.runs import project  # noqa: E402, F401


@pytest.fixture
def endure(lab, project, record_property):  # noqa: F811
    """Runs a plan and checks every promise. `--junitxml` records how each run went."""

    def run(plan, kind=Ordeal, **parts):
        ordeal = kind(lab, project, plan, **parts)
        ordeal.run()
        record_property("platform", plan.platform)
        record_property("mishap", "+".join(each.name for each, _ in ordeal.struck) or "none")
        record_property("planted", bool(ordeal.reached))
        record_property("green", ordeal.outcome.status == 0)
        return ordeal

    return run
