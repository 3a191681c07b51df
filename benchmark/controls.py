"""What a control costs: the manual's worked example, with and without "A different person"."""

import statistics
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from fields import sheet_of_20_fields
from harness import Robot, Store, millis

ROBOTS = 8
CASES_EACH = 150
EDITS = 50
BY_HAND = 2_000


def set_up(robot: Robot, is_control: bool) -> None:
    robot.post("queue_create", name="Payment")
    decisions = [{"name": "Approve", "to": "Payment"}]
    robot.post("queue_create", name="Approval", different_person=is_control, decisions=decisions)
    routes = [{"when": [{"field": "Amount", "op": "more", "value": 0}], "to": "Approval"}]
    changes = {"routes": routes, "next_queue": "Payment", "amount_field": "Amount"}
    robot.post("queue_update", queue="Cases", changes=changes)


def work(port: int, tokens: tuple[str, str], cases: int) -> None:
    clerk, approver = (Robot(port, token) for token in tokens)
    for _ in range(cases):
        for robot, queue, result in (
            (clerk, "Cases", {"output": {"Posting": 7}}),
            (approver, "Approval", {"decision": "Approve"}),
            (clerk, "Payment", {"output": {"Receipt": 8}}),
        ):
            lease = robot.post("claim", queue=queue)["lease"]
            assert robot.post("complete", lease=lease, **result)["status"] == "successful"


def control_figures(store: Store, rows: int, is_control: bool) -> dict[str, float]:
    tokens = store.token, store.output("agent", "add", "approver", "--role", "admin").strip()
    with store.served() as robot:
        set_up(robot, is_control)
        cases = sheet_of_20_fields(store.folder / "cases.csv", rows)
        store.measured("import", "Cases", cases)
        cases.unlink()
        # The first row's amount is 0, so it would not go to Approval.
        robot.post("item_remove", ids=[1], reason="Unused")
        found = {}
        for robots in (1, ROBOTS):
            with ThreadPoolExecutor(robots) as pool:
                each = pool.map(partial(work, robot.port, tokens), [CASES_EACH] * robots)
                seconds = millis(partial(list, each)) / 1000
            found[f"{robots} at once"] = robots * CASES_EACH / seconds

        approver = Robot(robot.port, tokens[1])
        for worker, queue, decision in ((robot, "Cases", None), (approver, "Approval", "Approve")):
            chosen = robot.post("item_select", queue=queue, status=["new"])
            seen = {name: values[:BY_HAND] for name, values in chosen.items()}
            done = partial(worker.post, "item_done_by_hand", note="Done", decision=decision, **seen)
            found["by hand"] = BY_HAND * 1000 / millis(done)

        waiting = robot.post("item_list", queue="Payment", status=["new"], limit=EDITS)["items"]
        edit = partial(robot.post, "item_edit", version=1, reason="Typo")
        found["edit"] = statistics.median(
            millis(partial(edit, id=item["id"], data={**item["data"], "Amount": 99_999}))
            for item in waiting
        )
    return found
