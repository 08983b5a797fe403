"""Seeded mishaps in runs over two hosts, each a real sshd on loopback with one of the devices."""

import shlex
import shutil
import sys

from tests.plugin.test_hosts import ssh_config  # noqa: F401
from tests.soak.ordeal import LAB_SPEC, Ordeal  # noqa: F401
from tests.soak.plans import on_two_hosts, seeds


class HostsOrdeal(Ordeal):
    def __init__(self, lab, project, plan, ssh_config):  # noqa: F811
        super().__init__(lab, project, plan)
        self.ssh_config = ssh_config
        self.hosts = dict(zip(plan.devices, ("left", "right"), strict=True))

    def prepare(self):
        super().prepare()
        self.gateways = [self._set_up(host, device) for device, host in self.hosts.items()]

    def options(self, *, first):
        return [*super().options(first=first), *(self.gateways if first else ())]

    def name_in_reports(self, device):
        return f"{device}@{self.hosts[device]}"

    def _set_up(self, host, device):
        """A script sets the environment, since a gateway's spec cannot hold a URL."""
        checkout = shutil.copytree(self.project.path, self.project.path.parent / host)
        agents = self.lab.env["MOBSMOKE_WDA"].split(",")
        env = self.lab.env | {
            "ANDROID_DEVICE_ALLOWLIST": device,
            "MOBSMOKE_WDA": "".join(each for each in agents if each.startswith(f"{device}=")),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        command = ["env", *(f"{name}={value}" for name, value in env.items()), sys.executable]
        python = checkout / "python"
        python.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        python.chmod(0o755)
        return f"--tx=ssh={host}//ssh_config={self.ssh_config}//python={python}//chdir={checkout}"


@seeds(25, quick=1)
def test_every_promise_holds_over_two_hosts(endure, ssh_config, seed):  # noqa: F811
    endure(on_two_hosts(seed), HostsOrdeal, ssh_config=ssh_config)
