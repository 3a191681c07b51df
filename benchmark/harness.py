"""The release build on a data folder of its own, and the means to time it."""

import contextlib
import http.client
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

RELEASE = Path(__file__).resolve().parent.parent / "target" / "release"
WORKTRAY = RELEASE / "worktray"


@contextlib.contextmanager
def running(*command: object, **options: Any) -> Iterator["subprocess.Popen[str]"]:
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **options}
    process = subprocess.Popen([str(part) for part in command], text=True, **options)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


def measured(*command: object, **options: Any) -> tuple[float, float]:
    """The seconds that a command takes, and its peak memory in MB."""
    started = time.perf_counter()
    process = subprocess.Popen(
        [str(part) for part in command], stdout=subprocess.DEVNULL, **options
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    assert status == 0, command
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def millis(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1000


class Robot:
    def __init__(self, port: int, token: str) -> None:
        self.port, self.token, self._idle_from = port, token, 0.0
        self._connection = http.client.HTTPConnection("127.0.0.1", port)

    def post(self, operation: str, **request: object) -> Any:
        headers = {"Authorization": f"Bearer {self.token}"}
        if time.monotonic() > self._idle_from:  # The server closes idle connections.
            self._connection.close()
        self._connection.request("POST", f"/api/v1/{operation}", json.dumps(request), headers)
        response = self._connection.getresponse()
        reply = json.load(response)
        self._idle_from = time.monotonic() + 5
        assert response.status == 200, reply
        return reply

    def median_millis(self, times: int, operation: str, **request: object) -> float:
        return statistics.median(
            millis(lambda: self.post(operation, **request)) for _ in range(times)
        )


class Store:
    def __init__(self, folder: Path, program: Path = WORKTRAY) -> None:
        self.folder, self.program, self.server_pid = folder, program, 0
        self.environment = {
            **{name: value for name, value in os.environ.items() if "WORKTRAY" not in name},
            "WORKTRAY_HOME": str(folder),
        }
        for name in ("Cases", "Load"):
            self.output("queue", "create", name)
        self.token = self.output("agent", "add", "robot", "--role", "admin").strip()
        with self.served():  # It takes the daily backup, which must not fall into a measurement.
            while not list(folder.glob("backups/*daily*.db")):
                time.sleep(0.05)

    def output(self, *arguments: str) -> str:
        return subprocess.check_output(
            [self.program, *arguments],
            env=self.environment,
            stderr=subprocess.DEVNULL,
            text=True,
        )

    def measured(self, *arguments: object) -> tuple[float, float]:
        return measured(self.program, *arguments, env=self.environment, stderr=subprocess.DEVNULL)

    @contextlib.contextmanager
    def served(self) -> Iterator[Robot]:
        command = self.program, "serve", "--port", "0", "--json"
        with running(*command, env=self.environment, stdout=subprocess.PIPE) as server:
            assert server.stdout
            self.server_pid = server.pid
            url = json.loads(server.stdout.readline())["url"]
            yield Robot(int(url.rsplit(":", 1)[1]), self.token)

    def finish_everything(self, rows: int) -> None:
        """Spreads all items over the last 30 days as successes. Working them takes too long."""
        at = f"{int(time.time() * 1000)} - max({rows} - id, 0) * {30 * 86_400_000 // rows}"
        update = f"""PRAGMA cache_size = -1000000;
            UPDATE tries SET status = 'successful', agent = 'robot',
                started = {at} - 900, ended = {at}, changed = {at} WHERE status = 'new';
            UPDATE tallies SET status = 'successful', millis = 900 * rows WHERE status = 'new';
            UPDATE case_tallies SET status = 'successful' WHERE status = 'new';
            INSERT INTO ledger (queue_id, minute, done_by_agents, success_timed, success_millis)
            SELECT queue_id, ended / 60000, count(*), count(*), 900 * count(*)
            FROM tries GROUP BY 1, 2
            ON CONFLICT DO UPDATE SET (done_by_agents, success_timed, success_millis) =
                (excluded.done_by_agents, excluded.success_timed, excluded.success_millis);
            INSERT INTO paces SELECT queue_id, ended / 900000 * 900000, agent,
                count(*), 900 * count(*), min(started), max(ended) FROM tries GROUP BY 1, 2;
            INSERT INTO backlog_spans SELECT queue_id, ended, id, version, item_id, 'successful',
                min(entered, ended), entered_as, agent, 0, NULL, NULL FROM tries"""
        self.sql(update)

    def sql(self, statements: str) -> None:
        # In a process of its own: a child's peak memory starts from that of its parent.
        store = self.folder / "worktray.db"
        subprocess.run(["sqlite3", "-cmd", ".timeout 9000", store, statements], check=True)
