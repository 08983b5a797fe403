"""How long things take on a virtual device."""

import asyncio
import random

from pytest_mobsmoke.virtual.spec import Spec

# Seconds, except `gesture`, which is the share of its real duration that a gesture takes.
PHONE = {
    "capture": 0.100,
    "shell": 0.020,
    "screenshot": 0.300,
    "launch": 0.600,
    "automation": 0.230,
    "gesture": 1.0,
    "react": 0.050,
    "slide": 0.250,
}


class Delays:
    def __init__(self, spec: Spec, device_id: str) -> None:
        self._spec = spec
        self._device_id = device_id
        self.reset()

    def reset(self) -> None:
        self.use_profile(self._spec.profile, self._spec.slow)
        self.jitter = self._spec.jitter
        self.reseed(self._spec.seed)

    def use_profile(self, profile: str, slow: float = 1.0) -> None:
        factor = slow if profile == "phone" else 0.0
        self.values = {name: value * factor for name, value in PHONE.items()}

    def reseed(self, seed: int) -> None:
        self.chance = random.Random(f"{seed} {self._device_id}")

    def of(self, name: str) -> float:
        value = self.values[name]
        if value and self.jitter:
            value *= 1 + self.chance.uniform(-self.jitter, self.jitter)
        return value

    async def spend(self, name: str, share: float = 1.0) -> None:
        if seconds := self.of(name) * share:
            await asyncio.sleep(seconds)
