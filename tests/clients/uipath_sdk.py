"""UiPath's own Python SDK, unmodified, on a queue Q with unique references and one retry."""

import json
import os

from uipath.platform import UiPath
from uipath.platform.errors import EnrichedException
from uipath.platform.orchestrator import CommitType

base_url = os.environ["WORKTRAY_URL"] + "/org/tenant"
queues = UiPath(base_url=base_url, secret=os.environ["WORKTRAY_TOKEN"]).queues


def take(reference):
    item = queues.create_transaction_item({}, "Q")
    assert (item["Reference"], item["Status"]) == (reference, "InProgress"), item
    return item


def fail(item, kind):
    result = {"IsSuccessful": False, "ProcessingException": {"Reason": "because", "Type": kind}}
    queues.complete_transaction_item(str(item["Id"]), result)


content = {"Id": 9007199254740993, "Name": "Müller"}
added = queues.create_item({"Reference": "A", "Priority": "High", "SpecificContent": content}, "Q")
assert added["SpecificContent"] == content

try:
    queues.create_item({"Reference": "a"}, "Q")
    raise AssertionError("a duplicate was added")
except EnrichedException as error:
    assert error.status_code == 409
    assert "Error creating Transaction. Duplicate Reference." in str(error)

three = [{"Reference": reference} for reference in "BAC"]
bulk = queues.create_items(three, "Q", CommitType.PROCESS_ALL_INDEPENDENTLY)
assert [(it["Ordinal"], it["ErrorCode"]) for it in bulk["FailedItems"]] == [
    (2, "DuplicateReference")
]

first = take("A")
queues.update_progress_of_transaction_item(str(first["Id"]), "half way")
queues.complete_transaction_item(str(first["Id"]), {"IsSuccessful": True, "Output": {"n": 1}})
fail(take("B"), "BusinessException")
original = take("C")
fail(original, "ApplicationException")
retry = take("C")
assert (retry["RetryNumber"], retry["AncestorId"], retry["Key"]) == (
    1,
    original["Id"],
    original["Key"],
)
fail(retry, "ApplicationException")

try:
    queues.create_transaction_item({}, "Q")
    raise AssertionError("an empty queue gave an item")
except json.JSONDecodeError:
    pass

listed = queues.list_items("Q")
assert listed["@odata.count"] == 4
assert (listed["value"][0]["Progress"], listed["value"][0]["Output"]) == ("half way", {"n": 1})
