"""What a robot on one queue feels of heavy work on another."""

import contextlib
import http.client
import json
import multiprocessing
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from multiprocessing.connection import Connection
from pathlib import Path

from harness import Robot, Store
from scale import sheet

ALONE_SECONDS = STEADY_SECONDS = 2
Disturbance = Callable[[], object]
Felt = tuple[float, float]


def work_until_told(port: int, token: str, line: Connection) -> None:
    robot, requests, longest = Robot(port, token), 0, 0.0

    def post(operation: str, **request: object) -> dict[str, str]:
        nonlocal requests, longest
        asked = time.perf_counter()
        reply: dict[str, str] = robot.post(operation, **request)
        requests, longest = requests + 1, max(longest, time.perf_counter() - asked)
        return reply

    line.send("started")
    started = time.perf_counter()
    while not line.poll():
        post("add", queue="Load")
        post("complete", lease=post("claim", queue="Load")["lease"])
    line.send((requests / (time.perf_counter() - started), longest * 1000))


def rate_during(robot: Robot, job: Disturbance) -> Felt:
    """Requests a second, and the longest in ms, of a robot in a process of its own."""
    ours, theirs = multiprocessing.Pipe()
    worker = multiprocessing.Process(target=work_until_told, args=(robot.port, robot.token, theirs))
    worker.start()
    ours.recv()
    try:
        job()
    finally:
        ours.send("stop")
        worker.join()
    felt: Felt = ours.recv()
    return felt


def alone(robot: Robot) -> float:
    return rate_during(robot, lambda: time.sleep(ALONE_SECONDS))[0]


def felt(robot: Robot, job: Disturbance) -> Felt:
    """The share of its rate that the robot keeps, and its longest wait."""
    before = alone(robot)
    rate, longest = rate_during(robot, job)
    return 2 * rate / (before + alone(robot)), longest


@contextlib.contextmanager
def waiting_claims(robot: Robot, queue: str, count: int) -> Iterator[None]:
    body = json.dumps({"queue": queue, "wait_seconds": 600})
    with contextlib.ExitStack() as stack:
        for _ in range(count):
            claim = http.client.HTTPConnection("127.0.0.1", robot.port)
            stack.callback(claim.close)
            claim.request("POST", "/api/v1/claim", body, {"Authorization": f"Bearer {robot.token}"})
        yield


def wait_with(robot: Robot, queue: str, claims: int, seconds: int) -> None:
    with waiting_claims(robot, queue, claims):
        time.sleep(seconds)


def behind_a_lock(robot: Robot, queue: str, count: int, timeout_minutes: int) -> None:
    robot.post("queue_create", name=queue, lock_timeout_minutes=timeout_minutes)
    robot.post("add_and_start", queue=queue, lock_key=queue)
    for _ in range(count // 10_000):
        robot.post("add_bulk", queue=queue, items=[{"lock_key": queue}] * 10_000)


def count(robot: Robot, queue: str, status: str) -> int:
    return int(robot.post("item_list", queue=queue, status=[status], limit=1)["total"])


def time_out(store: Store, robot: Robot, queue: str, items: int) -> None:
    """Shortens the timeout to nothing in SQL, in place of waiting for it."""
    update = f"""UPDATE queues SET waits_from = 0,
        settings = json_set(settings, '$.lock_timeout_minutes', 1) WHERE name = '{queue}'"""
    store.sql(update)
    while count(robot, queue, "failed") < items:
        time.sleep(0.1)


def peak_megabytes(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def among_few(store: Store) -> Iterator[tuple[str, Felt]]:
    with store.served() as robot:
        yield (
            "500 claims wait on an empty queue",
            felt(robot, lambda: wait_with(robot, "Cases", 500, 5)),
        )
        behind_a_lock(robot, "Locked", 60_000, 600)
        yield (
            "60,000 items wait behind one lock, with 8 robots waiting and a lock timeout",
            felt(robot, lambda: wait_with(robot, "Locked", 8, 10)),
        )
        behind_a_lock(robot, "Impatient", 10_000, 600)
        earlier = "changed = changed - 60000, started = started - 60000"
        store.sql(f"UPDATE tries SET {earlier} WHERE lock_key = 'Impatient'")
        yield (
            "10,000 lock timeouts fall due",
            felt(robot, lambda: time_out(store, robot, "Impatient", 10_000)),
        )
        ids = robot.post("item_select", queue="Locked", status=["new"])["ids"][:15_000]
        yield (
            "15,000 items are deleted",
            felt(robot, lambda: robot.post("item_remove", ids=ids, reason="x")),
        )


def among_large(store: Store) -> tuple[Felt, float]:
    """For a priority change on 1,000 items of 500 KB; and the server's memory, listing them too."""
    with store.served() as robot:
        ids = [
            robot.post("add", queue="Cases", data={"scan": "x" * 500_000})["id"]
            for _ in range(1_000)
        ]
        change = felt(robot, lambda: robot.post("item_edit_many", ids=ids, priority="high"))
        page = {"next_cursor": None}
        while (
            page := robot.post("item_list", queue="Cases", limit=1_000, cursor=page["next_cursor"])
        )["next_cursor"]:
            pass
        return change, peak_megabytes(store.server_pid)


def among_many(store: Store) -> Iterator[tuple[str, Felt]]:
    """The queue Cases has 1.2M waiting items."""

    def search(_: int) -> object:
        return Robot(robot.port, robot.token).post("item_list", queue="Cases", search="nowhere")

    def claim_by_prefix() -> None:
        until = time.perf_counter() + STEADY_SECONDS
        while time.perf_counter() < until:
            assert robot.post("claim", queue="Cases", reference_prefix="INV-")["item"]
            time.sleep(0.1)

    def end_postponements() -> None:
        assert robot.post("claim", queue="Later", wait_seconds=600)["item"]

    with store.served() as robot, ThreadPoolExecutor(8) as pool:
        yield (
            "Eight searches of 2.2M items run",
            felt(robot, lambda: list(pool.map(search, range(8)))),
        )
        yield "Claims by a prefix that 1M items share", felt(robot, claim_by_prefix)
        robot.post("queue_create", name="Later")
        due = datetime.now(UTC) + timedelta(seconds=12)
        store.measured(
            "import", "Later", sheet(store.folder / "soon.csv", 200_000, due.isoformat())
        )
        time.sleep(max(0, (due - datetime.now(UTC)).total_seconds() - ALONE_SECONDS - 0.2))
        yield "200,000 postponements end together", felt(robot, end_postponements)
        changes = {"lock_by": {"field": "Supplier"}}
        yield (
            "Lock by changes with 1.2M waiting",
            felt(robot, lambda: robot.post("queue_update", queue="Cases", changes=changes)),
        )


def upload_and_withdrawal_seconds(store: Store, rows: int) -> tuple[float, float]:
    upload, _ = store.measured("import", "Cases", sheet(store.folder / "cases.csv", rows))
    return upload, store.measured("upload", "withdraw", 1)[0]
