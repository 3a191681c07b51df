"""A robot whose upload is withdrawn while it works."""

import os

from worktray import Client

for item in Client().queue("Q"):
    with item:
        print(item.stopped)
        Client(token=os.environ["MANAGER_TOKEN"]).call("upload_withdraw", id=1)
        item.progress("Posting")
        print(item.stopped)
