"""Filters, sorts and sums on a field, beside the same queries in the `sqlite3` shell."""

import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import Robot, Store, measured
from scale import with_longest_wait

TIMES = 5
NOTES = 17
MOST_CONVERTED = 100_000
ROWS = "FROM tries WHERE queue_id = (SELECT id FROM queues WHERE name = 'Cases')"
LARGE = [{"field": "Amount", "op": "more", "value": 9000}]
# Each with its operation, its request, and the shell's query.
QUERIES: dict[str, tuple[str, dict[str, object], str]] = {
    "Filter": (
        "item_list",
        {"where": LARGE, "limit": 50},
        f"SELECT count(*) {ROWS} AND CAST(data ->> 'Amount' AS REAL) > 9000",
    ),
    "Sort": (
        "item_list",
        {"sort_field": "Amount", "descending": True, "limit": 50},
        f"SELECT id {ROWS} ORDER BY CAST(data ->> 'Amount' AS REAL) DESC LIMIT 50",
    ),
    "Sum": ("item_totals", {"sum": "Amount"}, f"SELECT sum(data ->> 'Amount') {ROWS}"),
    "Sum by currency": (
        "item_totals",
        {"sum": "Amount", "by": "Currency"},
        f"SELECT data ->> 'Currency', sum(data ->> 'Amount') {ROWS} GROUP BY 1",
    ),
}


def sheet_of_20_fields(file: Path, rows: int) -> Path:
    with file.open("w") as out:
        out.write(
            f"Reference,Supplier,{','.join(f'Note {n}' for n in range(NOTES))},Amount,Currency\n"
        )
        for row in range(rows):
            notes = ",".join(f"text {row * n % 9973}" for n in range(NOTES))
            amount, currency = f"{row * 7919 % 9973}.{row % 100:02}", ("EUR", "USD", "CHF")[row % 3]
            out.write(f"INV-{row:07},Supplier {row % 977},{notes},{amount},{currency}\n")
    return file


def shell_millis(store: Store, sql: str) -> float:
    runs = (measured("sqlite3", store.folder / "worktray.db", sql)[0] for _ in range(TIMES))
    return statistics.median(runs) * 1000


def timed(robot: Robot, operation: str, **request: object) -> Callable[[], float]:
    return partial(robot.median_millis, TIMES, operation, **request)


def field_figures(store: Store, rows: int) -> dict[str, float]:
    cases = sheet_of_20_fields(store.folder / "cases.csv", rows)
    store.measured("import", "Cases", cases)
    cases.unlink()
    store.output("queue", "edit", "Cases", "--amount-field", "Amount")
    found = {}
    with store.served() as robot:
        for name, (operation, request, sql) in QUERIES.items():
            found[name] = timed(robot, operation, queue="Cases", **request)()
            found[f"{name} in the shell"] = shell_millis(store, sql)
        found["Backlog"], found["wait"] = with_longest_wait(
            robot, timed(robot, "backlog_list", queue="Cases")
        )
        found["Queues page"] = timed(robot, "queue_list")()
        page = {"queue": "Cases", "limit": 100}
        shown = ["Supplier", "Amount", "Currency"]
        found["slim"] = len(str(robot.post("row_list", filter=page, fields=shown)))
        found["whole"] = len(str(robot.post("item_list", **page)))
    if rows <= MOST_CONVERTED:
        found["Convert"] = store.measured("queue", "convert", "Cases", "Amount")[0]
    return found
