"""Whole runs, each with one seeded mishap. `tests/soak/ordeal.py` holds the checks."""

import pytest

from tests.soak.ordeal import LAB_SPEC  # noqa: F401
from tests.soak.plans import plan_for

QUICK, ALL = 6, 1000
SEEDS = [pytest.param(n, marks=[pytest.mark.soak] * (n >= QUICK)) for n in range(ALL)]


@pytest.mark.parametrize("seed", SEEDS)
def test_every_promise_holds_through_a_mishap(endure, seed):
    endure(plan_for(seed))
