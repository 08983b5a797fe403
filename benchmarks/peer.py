"""Both tools as whole processes, taking turns on the same devices behind one real adb server."""

from benchmarks.flows import SHOP, TWELVE_STEPS, VARIED, project
from benchmarks.measure import Job, heading, interleaved, mobsmoke_job, pytest_job, row
from benchmarks.requests import print_requests
from benchmarks.rig import HEALTH_OFF, agent_device, devices


def one_by_one(path, serials):
    """As `mix mob.smoke` does it: one process for each flow, one device after another."""
    flows = sorted(path.glob("smoke/*.ad"))
    return Job(
        [["agent-device", "test", flow, "--serial", each] for each in serials for flow in flows],
        path,
    )


def run(folder, rounds):
    # agent-device shards only flows that name their platform.
    twelve, *varied = (f"context platform=android\n{flow}" for flow in (TWELVE_STEPS, *VARIED))
    one, ten = (project(folder / str(count), [twelve], count) for count in (1, 10))
    mixed = project(folder / "varied", varied, 10)

    def compare(profile, name, ours, theirs, repeats=rounds):
        our_times, their_times = interleaved(repeats, ours, theirs)
        row(profile, name, our_times, their_times, f"{their_times.median / our_times.median:.2f}x")

    heading("Profile", "Work", "mobsmoke", "agent-device", "Ratio")
    for profile in ("instant", "phone"):
        with devices(1, profile) as rig:
            # Each tool puts its helper on the device once, which is not timed.
            pytest_job(one)()
            agent_device(one, "test", "smoke")()
            for name, path in (("10 flows", ten), ("10 varied flows", mixed), ("1 flow", one)):
                theirs = agent_device(path, "test", "smoke")
                compare(profile, f"{name}, health off", pytest_job(path, HEALTH_OFF), theirs)
            theirs = one_by_one(ten, [rig.serial])
            compare(profile, "10 flows, defaults; mob.smoke's way", pytest_job(ten), theirs)
    with devices(4, "phone") as rig:
        serials = list(rig.adb.serials.values())
        sharded = ("test", "smoke", "--platform", "android", "--shard-all", "4")
        pytest_job(one, "--mob-devices=all")()
        agent_device(one, *sharded)()
        ours = pytest_job(ten, "--mob-devices=all", HEALTH_OFF)
        compare("phone", "10 flows on 4 devices, health off", ours, agent_device(ten, *sharded))
        ours, theirs = pytest_job(ten, "--mob-devices=all"), one_by_one(ten, serials)
        # One round of this is 40 runs of agent-device.
        name = "10 flows on 4 devices, defaults; mob.smoke's way"
        compare("phone", name, ours, theirs, repeats=max(1, rounds // 3))
    _memory_and_reads(ten, rounds)
    print_requests(folder)


def _memory_and_reads(ten, rounds):
    heading("instant", "mobsmoke", "agent-device", "Share")
    with devices(1, "instant"):
        # Its two largest processes are its command and its daemon; its `adb` calls are left out.
        ours = sum(pytest_job(ten).peaks())
        theirs = sum(agent_device(ten, "test", "smoke").peaks()[:2])
        row("Peak memory, 10 flows", f"{ours:.0f} MB", f"{theirs:.0f} MB", f"{ours / theirs:.2f}")
    with devices(2, "instant") as rig:
        first, second = rig.adb.serials.values()
        mobsmoke_job(ten, "open", SHOP, "--serial", first)()
        try:
            agent_device(ten, "open", SHOP, "--serial", second)()
            read = ("get", "text", "id=email")
            jobs = mobsmoke_job(ten, *read), agent_device(ten, *read)
            ours, theirs = interleaved(rounds * 5, *jobs, warm_up=True)
            row("A read in an open session", ours, theirs, f"{ours.median / theirs.median:.2f}")
        finally:
            mobsmoke_job(ten, "close")()
