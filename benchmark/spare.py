"""What the spare costs, how far it is behind, and how long a recovery takes."""

import json
import shutil
import statistics
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path

from fields import sheet_of_20_fields
from harness import Robot, Store
from throughput import load

CASES = 500_000
SECONDS, ROUNDS = 8, 3


def status(store: Store) -> dict[str, object]:
    return dict(json.loads(store.output("spare", "status", "--json"))["spare"])


def wait_until_idle(store: Store) -> None:
    """Until it has caught up and has been proved."""
    while (spare := status(store))["seconds_behind"] != 0 or not spare["proved"]:
        time.sleep(0.2)


def megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def longest_lag(share: Path, work: Callable[[], object]) -> float:
    """The age of the oldest change that the spare lacked, by a status that is up to 0.25 s late."""
    lags, is_done = [0.0], threading.Event()
    published = share.with_name("data") / "spare" / "status.json"

    def follow() -> None:
        while not is_done.wait(0.02):
            since = json.loads(published.read_text())["status"]["behind_since"]
            lags.append(time.time() - since / 1000 if since else 0)

    following = threading.Thread(target=follow)
    following.start()
    work()
    is_done.set()
    following.join()
    return max(lags)


def trickle(robot: Robot) -> None:
    for _ in range(60):
        robot.post("add", queue="Load")
        time.sleep(0.17)


def spare_figures(folder: Path) -> dict[str, float]:
    store, share = Store(folder / "data"), folder / "share"
    store.measured("import", "Cases", sheet_of_20_fields(folder / "cases.csv", CASES))
    store.finish_everything(CASES)
    figures = {"GB": (store.folder / "worktray.db").stat().st_size / 1e9}
    started = time.perf_counter()
    key = store.output("spare", "set", str(share))
    figures["first copy"], figures["spare MB"] = time.perf_counter() - started, megabytes(share)
    with store.served():
        wait_until_idle(store)

    before, started = megabytes(share), time.perf_counter()
    with store.served() as robot:
        time.sleep(0.3)
        wait_until_idle(store)
        figures["restart"] = time.perf_counter() - started
        figures["restart MB"] = megabytes(share) - before
        figures["lag"] = longest_lag(share, lambda: trickle(robot))

    started = time.perf_counter()
    elsewhere = {**store.environment, "WORKTRAY_HOME": str(folder / "copy")}
    command = [str(store.program), "recover", str(share), "--as-test"]
    subprocess.run(command, input=key, env=elsewhere, text=True, check=True, capture_output=True)
    figures["recovery"] = time.perf_counter() - started
    shutil.rmtree(folder / "copy")

    for clients in (1, 32):
        rounds = [with_and_without(store, share, clients) for _ in range(ROUNDS)]
        kept, bare, lags = zip(*rounds, strict=True)
        figures[f"share {clients}"] = statistics.median(kept) / statistics.median(bare)
        figures[f"lag {clients}"] = max(lags)
    return figures


def with_and_without(store: Store, share: Path, clients: int) -> tuple[float, float, float]:
    """The robots' rate with the spare and without it, and its longest lag."""
    rates: list[float] = []

    def work(robot: Robot) -> None:
        rates.append(load("worktray", robot.port, robot.token, SECONDS)(clients))

    with store.served() as robot:
        time.sleep(0.3)
        wait_until_idle(store)
        lag = longest_lag(share, lambda: work(robot))
    # `spare remove` would give up the key, and the next round would begin with a first copy.
    setup = store.folder / "spare" / "setup.json"
    aside = setup.rename(setup.with_name("aside"))
    with store.served() as robot:
        work(robot)
    aside.rename(setup)
    return rates[0], rates[1], lag
