"""Queues, and the items claimed from them."""

from __future__ import annotations

import base64
import contextlib
import threading
import traceback
from collections.abc import Callable, Iterator
from datetime import datetime
from types import TracebackType

from worktray.client import Client, Json, WorktrayError, encode, log

_LONGEST_SILENCE_SECONDS = 30


class BusinessException(Exception):
    """The case itself is wrong. It waits for a person, and is never retried."""


class ApplicationException(Exception):
    """A technical fault. The queue may retry the item."""


class Queue:
    def __init__(
        self, client: Client, name: str, wait_seconds: int = 0, where: list[Json] | None = None
    ) -> None:
        self._client = client
        self.name = name
        self._wait_seconds = wait_seconds
        self._where = where
        self._unfinished: set[int] = set()

    def add(self, data: Json | None = None, **fields: object) -> Json:
        """Adds an item. ``fields`` are those of ``add``, such as ``reference``."""
        return self._client.call("add", queue=self.name, data=data, **fields)

    def claim(self) -> Item | None:
        request: Json = {"queue": self.name, "wait_seconds": self._wait_seconds}
        if self._where:
            request["where"] = self._where
        # So that one thread gets no retry of what another is still working on.
        if unfinished := list(self._unfinished):
            request["still_working"] = unfinished
        try:
            claimed = self._client.call("claim", **request)
        except WorktrayError as error:
            # It was repeated after the lease of its first answer had run out.
            if error.code == "lease_lost":
                return self.claim()
            raise
        if not claimed["item"]:
            return None
        item = Item(self._client, claimed["item"], claimed["lease"])
        self._unfinished.add(item.id)
        item._on_end = self._unfinished.discard
        return item

    def __iter__(self) -> Iterator[Item]:
        while item := self.claim():
            try:
                yield item
            finally:
                item.abandon("The robot moved on without reporting a result.")


class Item:
    """A claimed item. Its lease is renewed in the background until it has a result.

    ``lost`` says why the item is no longer this robot's, once a heartbeat has been refused: a
    person took it back, or its lease ran out and it has moved on. ``progress`` then raises.

    ``stopped`` says why its case goes no further (``withdrawn``, ``deleted`` or ``erased``), as of
    the last heartbeat or result. A result is still recorded, but work that was done goes to review.
    """

    def __init__(self, client: Client, fields: Json, lease: str) -> None:
        self.fields = fields
        self.id: int = fields["id"]
        self.reference: str | None = fields["reference"]
        self.data: Json = fields["data"]
        self.output: Json | None = None
        self.analytics: Json | None = None
        self.lost: str | None = None
        self.stopped: str | None = fields.get("stopped")
        self._client = client
        self._lease = lease
        self._further: list[Json] = []
        self._decision: Json = {}
        self._reporting = False
        self._ended = threading.Event()
        self._on_end: Callable[[int], None] = lambda _: None
        threading.Thread(target=self._renew, daemon=True).start()

    def __enter__(self) -> Item:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> bool:
        if error is None:
            self.complete()
        elif self.lost and isinstance(error, WorktrayError) and error.code == "lease_lost":
            # The work was cut short, which is no result. The loop goes on to the next item.
            self.abandon("The robot stopped when it lost the item.")
            return True
        elif isinstance(error, Exception) and not self._ended.is_set():
            exception = "business" if isinstance(error, BusinessException) else "application"
            details = "".join(traceback.format_exception(kind, error, trace))
            self.fail(exception, str(error).strip() or type(error).__name__, details)
            return True
        else:
            self.abandon("The robot was stopped partway through the work.")
        return False

    def progress(self, text: str) -> None:
        self._heartbeat(progress=text)

    def attach(self, name: str, content: bytes) -> None:
        self.call("attach", name=name, content=base64.b64encode(content).decode())

    def pass_on(self, queue: str, data: Json | None = None, **fields: object) -> None:
        """Adds an item to another queue, in the same commit as this one's success."""
        self._further.append({"queue": queue, "data": data, **fields})

    def decide(self, decision: str, reason: str | None = None) -> None:
        """Chooses one of the queue's decisions, which goes with this item's success."""
        self._decision = {"decision": decision, "reason": reason}

    def complete(self) -> None:
        result = {"output": self.output, "analytics": self.analytics, "items": self._further}
        result.update(self._decision)
        try:
            encode(result)
            self._report("complete", **result)
        except (TypeError, ValueError, WorktrayError) as error:
            if isinstance(error, WorktrayError) and error.code in ("lease_lost", "unreachable"):
                raise
            self.fail_after_work(f"The result was refused: {error}")

    def fail_after_work(self, reason: str) -> None:
        """For work that was done, but whose result cannot be used. It is never retried."""
        try:
            self.fields = self.call("fail", exception="business", reason=reason, work_done=True)
            self._note_stop(self.fields)
        finally:
            self._end()

    def fail(self, exception: str, reason: str, details: str | None = None) -> None:
        self._report("fail", exception=exception, reason=reason, details=details)

    def postpone(self, until: datetime) -> None:
        """A time without a zone is local."""
        self._report("postpone", until=until.astimezone().isoformat())

    def hand_back(self) -> None:
        self._let_go("hand_back")

    def abandon(self, reason: str) -> None:
        self._let_go("abandon", reason=reason)

    def call(self, operation: str, **request: object) -> Json:
        """Calls an operation that takes this item's lease."""
        return self._client.call(operation, lease=self._lease, **request)

    def _report(self, operation: str, **request: object) -> None:
        """Only the first result counts, so a block may end its item early."""
        if not self._ended.is_set():
            self._reporting = True
            try:
                self.fields = self.call(operation, **request)
                self._note_stop(self.fields)
            finally:
                self._end()

    def _let_go(self, operation: str, **request: object) -> None:
        try:
            self._report(operation, **request)
        except WorktrayError as error:
            # Even so, Worktray now knows that this robot has stopped working on it.
            if not (self.lost and error.code == "lease_lost"):
                raise

    def _note_stop(self, fields: Json) -> None:
        before, self.stopped = self.stopped, fields.get("stopped")
        if self.stopped and not before:
            log.warning("The case of item %s was stopped (%s).", self.id, self.stopped)

    def _end(self) -> None:
        self._ended.set()
        self._on_end(self.id)

    def _heartbeat(self, **request: object) -> None:
        try:
            self._note_stop(self.call("heartbeat", **request))
        except WorktrayError as error:
            if error.code == "lease_lost" and not self.lost and not self._reporting:
                self.lost = str(error)
                log.warning("Item %s is no longer held. %s", self.id, error)
            raise

    def _renew(self) -> None:
        started, expires = (
            datetime.fromisoformat(self.fields[name].replace("Z", "+00:00"))
            for name in ("started", "lease_expires")
        )
        pause = min((expires - started).total_seconds() / 3, _LONGEST_SILENCE_SECONDS)
        while not self._ended.wait(pause) and not self.lost:
            with contextlib.suppress(WorktrayError):
                self._heartbeat()
