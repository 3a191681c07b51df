// npm's uipath-orchestrator, unmodified, on a queue Q with unique references and one retry.

const assert = require("node:assert/strict");
const { promisify } = require("node:util");
const Orchestrator = require("uipath-orchestrator");

const { hostname, port } = new URL(process.env.WORKTRAY_URL);
const client = new Orchestrator({
  hostname,
  port: Number(port),
  isSecure: false,
  accessToken: process.env.WORKTRAY_TOKEN,
});
const get = promisify(client.get.bind(client));
const post = promisify(client.post.bind(client));

const add = (Reference) =>
  post("/odata/Queues/UiPathODataSvc.AddQueueItem", {
    itemData: { Name: "Q", Reference, SpecificContent: { Name: "Müller" } },
  });
const start = () => post("/odata/Queues/UiPathODataSvc.StartTransaction", { transactionData: { Name: "Q" } });
const end = (item, transactionResult) =>
  post(`/odata/Queues(${item.Id})/UiPathODataSvc.SetTransactionResult`, { transactionResult });
const fail = (item, Type) =>
  end(item, { IsSuccessful: false, ProcessingException: { Reason: "because", Type } });

async function main() {
  assert.equal((await add("A")).SpecificContent.Name, "Müller");
  await assert.rejects(add("a"), { statusCode: 409 });
  const queueItems = ["B", "A", "C"].map((Reference) => ({ Reference }));
  const bulk = await post("/odata/Queues/UiPathODataSvc.BulkAddQueueItems", {
    queueName: "Q",
    commitType: "ProcessAllIndependently",
    queueItems,
  });
  assert.deepEqual(
    bulk.FailedItems.map((failed) => failed.Ordinal),
    [2],
  );

  const first = await start();
  await post(`/odata/QueueItems(${first.Id})/UiPathODataSvc.SetTransactionProgress`, {
    progress: "half way",
  });
  await end(first, { IsSuccessful: true, Output: { n: 1 } });
  await fail(await start(), "BusinessRuleException");
  const original = await start();
  await fail(original, "ApplicationException");
  const retry = await start();
  assert.deepEqual([retry.RetryNumber, retry.AncestorId], [1, original.Id]);
  await fail(retry, "ApplicationException");

  const failed = await get("/odata/QueueItems", {
    $filter: "Status eq 'Failed'",
    $orderby: "Id desc",
    $top: 1,
  });
  assert.deepEqual([failed["@odata.count"], failed.value.map((item) => item.Id)], [2, [retry.Id]]);
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
