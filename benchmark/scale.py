"""Uploads, pages, search, export and claims, on a store of a given size."""

import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from harness import Robot, Store, measured, millis

T = TypeVar("T")


def sheet(file: Path, rows: int, postponed: bool = False) -> Path:
    names, cells = (",Priority,Postpone", ",High,2099-01-01") if postponed else ("", "")
    with file.open("w") as out:
        out.write(f"Reference,Supplier,Amount,Due{names}\n")
        out.writelines(
            f"INV-{row:07},Supplier {row % 977},{row % 9973}.50,2027-03-25{cells}\n"
            for row in range(rows)
        )
    return file


def with_longest_wait(robot: Robot, job: Callable[[], T]) -> tuple[T, float]:
    """Does the job while another robot adds an item every 20 ms."""
    other = Robot(robot.port, robot.token)
    with ThreadPoolExecutor() as pool:
        done, longest = pool.submit(job), 0.0
        while not done.done():
            longest = max(longest, millis(lambda: other.post("add", queue="Load")))
            time.sleep(0.02)
        return done.result(), longest


def claim_millis(robot: Robot, mode: str) -> float:
    robot.post("queue_update", queue="Cases", changes={"mode": mode})
    return statistics.median(millis(lambda: robot.post("claim", queue="Cases")) for _ in range(200))


def figures(folder: Path, rows: int) -> dict[str, float]:
    store, found = Store(folder), {}
    cases = sheet(folder / "cases.csv", rows)
    found["bare import"], _ = measured("sqlite3", folder / "bare.db", f'.import --csv "{cases}" t')
    with store.served() as robot:
        (found["upload"], found["upload MB"]), found["upload wait"] = with_longest_wait(
            robot, lambda: store.measured("import", "Cases", cases)
        )
    store.finish_everything(rows)
    with store.served() as robot:
        found["Queues page"] = robot.median_millis(9, "queue_list")
        for name, offset in {"First": 0, "Middle": rows // 2, "Last": rows - 50}.items():
            found[f"{name} page of transactions"] = robot.median_millis(
                9, "item_list", queue="Cases", limit=50, offset=offset
            )
        found["30-day chart"] = robot.median_millis(9, "chart", queue="Cases", period="month")
        found["search"], found["search wait"] = with_longest_wait(
            robot, lambda: robot.median_millis(3, "item_list", search="nowhere")
        )
    export = "export", "Cases", "--format", "csv", "--output", folder / "export.csv"
    found["export"], found["export MB"] = store.measured(*export)
    store.measured("import", "Cases", sheet(folder / "later.csv", rows // 5, postponed=True))
    store.measured("import", "Cases", cases, "--again")
    with store.served() as robot:
        return found | {mode: claim_millis(robot, mode) for mode in ("fifo", "lifo", "random")}
