"""The window's launch and its idle cost, on a virtual display."""

import os
import subprocess
import time
from pathlib import Path

from harness import RELEASE, running

IDLE_SECONDS = 15


def cpu_seconds(pid: int) -> float:
    """With its children, which the web view is among."""
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    tasks = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for task in tasks for child in task.read_text().split()]
    own = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return own + sum(map(cpu_seconds, children))


def launch_and_idle(folder: Path) -> tuple[float, float]:
    """Seconds until the page has run and the store is open, and the idle share of one core."""

    def loads() -> int:
        return sum(log.read_text().count("window has loaded") for log in folder.glob("logs/*"))

    with running("Xvfb", "-displayfd", 1, "-nolisten", "tcp", stdout=subprocess.PIPE) as screen:
        assert screen.stdout
        own = {
            "DISPLAY": f":{screen.stdout.readline().strip()}",
            "WORKTRAY_HOME": str(folder),
            "HOME": str(folder),
            "NO_AT_BRIDGE": "1",
        }
        # The first launch fills the font and disk caches.
        for idle in (0, IDLE_SECONDS):
            started, before = time.perf_counter(), loads()
            with running(RELEASE / "worktray-desktop", env=os.environ | own) as window:
                while loads() == before:
                    assert window.poll() is None, "the window has ended"
                    time.sleep(0.02)
                launch = time.perf_counter() - started
                time.sleep(4)
                used = cpu_seconds(window.pid)
                time.sleep(idle)
                used = cpu_seconds(window.pid) - used
    return launch, used / IDLE_SECONDS
