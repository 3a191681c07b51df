"""A robot that drains a queue of invoices. Set WORKTRAY_URL, WORKTRAY_TOKEN and WORKTRAY_QUEUE."""

import os

from worktray import BusinessException, Client

for item in Client().queue(os.environ["WORKTRAY_QUEUE"]):
    # Leaving the block reports the result. Any other exception is an application exception.
    with item:
        if not item.data.get("Customer"):
            raise BusinessException("The invoice names no customer")
        item.progress("Posting")
        item.output = {"Posting": f"P-{item.reference}"}
