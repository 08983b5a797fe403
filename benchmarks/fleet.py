from benchmarks.flows import TWELVE_STEPS, project
from benchmarks.measure import heading, pytest_job, row, timed
from tests.support.labs import running_lab


def run(folder, rounds):
    ten, forty = (project(folder / str(count), [TWELVE_STEPS], count) for count in (10, 40))
    heading("phone", "Devices", "Whole run", "Against one device", "Largest process")
    for name, path, mode, counts in (
        ("10 flows on each", ten, "each", (1, 4, 16)),
        ("40 flows, spread", forty, "spread", (1, 4)),
    ):
        alone = None
        for devices in counts:
            with running_lab(f"android={devices},profile=phone"):
                job = pytest_job(path, "--mob-devices=all", f"--mob-mode={mode}")
                times = timed(max(1, rounds // 3), job, warm_up=False)
                memory = f"{job.peaks()[0]:.0f} MB" if devices == 4 else ""
            alone = alone or times.median
            longer, faster = (
                f"{times.median / alone:.2f}x as long",
                f"{alone / times.median:.2f}x faster",
            )
            row(name, devices, times, longer if mode == "each" else faster, memory)
