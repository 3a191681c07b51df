"""Opening a large store that an earlier build wrote."""

from pathlib import Path

from fields import sheet_of_20_fields
from harness import WORKTRAY, Store

CASES = 500_000
FLOW = ("Cases", "Approval", "Payment")
IDS_PER_REQUEST = 15_000


def fill(store: Store) -> None:
    """Takes every case through three queues, with a decision in the second."""
    cases = sheet_of_20_fields(store.folder / "cases.csv", CASES)
    store.measured("import", FLOW[0], cases)
    cases.unlink()
    with store.served() as robot:
        robot.post("queue_create", name="Payment", unique_reference=True)
        decisions = [{"name": "Approve", "to": "Payment"}]
        robot.post("queue_create", name="Approval", decisions=decisions)
        robot.post("queue_update", queue="Cases", changes={"next_queue": "Approval"})
        for stage, queue in enumerate(FLOW):
            decision = "Approve" if queue == "Approval" else None
            end = (stage + 1) * CASES + 1
            for first in range(end - CASES, end, IDS_PER_REQUEST):
                ids = list(range(first, min(first + IDS_PER_REQUEST, end)))
                done = robot.post("item_done_by_hand", ids=ids, note="Done", decision=decision)
                assert done["changed"] == len(ids), done["skipped"][0]


def upgrade_figures(folder: Path, earlier: Path) -> tuple[float, float, float]:
    """The store's size in GB, and the seconds and MB of memory that its first opening takes."""
    store = Store(folder, earlier)
    fill(store)
    size = (folder / "worktray.db").stat().st_size / 1e9
    store.program = WORKTRAY
    seconds, memory = store.measured("queue", "list")
    store.output("check")
    return size, seconds, memory
