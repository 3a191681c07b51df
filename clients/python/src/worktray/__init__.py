"""Work Worktray's queues: ``for item in Client().queue("Invoices"): with item: ...``."""

from worktray.client import Client, WorktrayError
from worktray.queue import ApplicationException, BusinessException, Item, Queue

__all__ = [
    "ApplicationException",
    "BusinessException",
    "Client",
    "Item",
    "Queue",
    "WorktrayError",
]
