"""The window's launch, its idle cost and its smoothness under load, on a virtual display."""

import contextlib
import http.client
import json
import os
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from harness import RELEASE, Store, running
from throughput import free_port, load

IDLE_SECONDS, BUSY_SECONDS = 15, 10

CLICK = """const [name, done] = arguments;
const click = () => {
    const found = [...document.querySelectorAll('button')].find((it) => it.textContent == name);
    found ? done(found.click()) : setTimeout(click, 50);
};
click();"""

FRAME_GAPS = """const [seconds, done] = arguments, times = [];
const note = () => {
    times.push(performance.now());
    if (times.at(-1) - times[0] < seconds * 1000) requestAnimationFrame(note);
    else done(times.slice(1).map((time, index) => time - times[index]));
};
note();"""


def cpu_seconds(pid: int) -> float:
    """With its children, which the web view is among."""
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    tasks = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for task in tasks for child in task.read_text().split()]
    own = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return own + sum(map(cpu_seconds, children))


@contextlib.contextmanager
def desktop(folder: Path) -> Iterator[dict[str, str]]:
    """The environment for a window on that data folder."""
    command = "Xvfb", "-displayfd", 1, "-nolisten", "tcp"
    with running(*command, stdout=subprocess.PIPE) as screen:
        assert screen.stdout
        yield os.environ | {
            "DISPLAY": f":{screen.stdout.readline().strip()}",
            "WORKTRAY_HOME": str(folder),
            "HOME": str(folder),
            "NO_AT_BRIDGE": "1",
        }


def launch_and_idle(folder: Path) -> tuple[float, float]:
    """Seconds until the page has run and the store is open, and the idle share of one core."""

    def loads() -> int:
        return sum(log.read_text().count("window has loaded") for log in folder.glob("logs/*"))

    with desktop(folder) as environment:
        # The first launch fills the font and disk caches.
        for idle in (0, IDLE_SECONDS):
            started, before = time.perf_counter(), loads()
            with running(RELEASE / "worktray-desktop", env=environment) as window:
                while loads() == before:
                    assert window.poll() is None, "the window has ended"
                    time.sleep(0.02)
                launch = time.perf_counter() - started
                time.sleep(4)
                used = cpu_seconds(window.pid)
                time.sleep(idle)
                used = cpu_seconds(window.pid) - used
    return launch, used / IDLE_SECONDS


def frames_under_load(store: Store) -> dict[str, tuple[float, float, float]]:
    """By page: frames a second, the longest in ms, and the rate of the robots that it serves."""
    api_port, driver_port, found = free_port(), free_port(), {}
    store.output("api", "settings_update", json.dumps({"api_enabled": True, "api_port": api_port}))
    robots = load("worktray", api_port, store.token, BUSY_SECONDS)

    def drive(method: str, path: str, **request: object) -> Any:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", driver_port, 60)) as driver:
            driver.request(method, path, json.dumps(request))
            response = driver.getresponse()
            reply = json.load(response)
        assert response.status == 200, reply
        return reply["value"]

    with contextlib.ExitStack() as stack:
        environment = stack.enter_context(desktop(store.folder))
        environment["TAURI_WEBVIEW_AUTOMATION"] = "true"
        stack.enter_context(running("WebKitWebDriver", f"--port={driver_port}", env=environment))
        time.sleep(1)
        wanted = {"webkitgtk:browserOptions": {"binary": str(RELEASE / "worktray-desktop")}}
        session = drive("POST", "/session", capabilities={"alwaysMatch": wanted})["sessionId"]
        stack.callback(drive, "DELETE", f"/session/{session}")
        run = f"/session/{session}/execute/async"
        for page, button in {"Queues": "Queues", "Transactions": "Load"}.items():
            drive("POST", run, script=CLICK, args=[button])
            time.sleep(2)
            with ThreadPoolExecutor() as pool:
                rate = pool.submit(robots, 32)
                gaps = drive("POST", run, script=FRAME_GAPS, args=[BUSY_SECONDS])
            found[page] = 1000 * len(gaps) / sum(gaps), max(gaps), rate.result()
    return found
