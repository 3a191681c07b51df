import { screen } from "@testing-library/react";
import { expect, test } from "vitest";
import type { Queue } from "../api/generated";
import { aQueue, type Backend, show } from "../app/testing";
import { QueueForm } from "./QueueForm";

async function editing(section: string, changes: Partial<Queue>, backend: Backend = {}) {
  const queue = aQueue({
    standard_reasons: [],
    protected_fields: [],
    risk_sla_minutes: null,
    retry_delay_seconds: 0,
    pause_after_failures: null,
    lock_timeout_minutes: null,
    remove_after_days: null,
    sla_working_time: false,
    ...changes,
  });
  const shown = await show(<QueueForm queue={queue} />, {
    queue_defaults: () => queue,
    queue_list: () => ({ queues: [queue] }),
    queue_update: () => queue,
    calendar_get: () => ({ days: ["monday"], from: "09:00", until: "17:00" }),
    ...backend,
  });
  await shown.user.click(await screen.findByText(section));
  const retype = async (label: string, keys: string) => {
    await shown.user.clear(await screen.findByLabelText(label, { selector: "input" }));
    await shown.user.keyboard(keys);
  };
  const save = () => shown.user.click(screen.getByRole("button", { name: "Save" }));
  return { ...shown, retype, save };
}

test("a number that cannot be used stays in its box, and nothing is saved in its place", async () => {
  const { user, calls, retype, save } = await editing("Advanced", { sla_minutes: 60, max_retries: 1 });
  await retype("Max retries", "1.5{Enter}");
  await screen.findByText("Write a whole number from 1 to 50.");
  screen.getByDisplayValue("1.5");
  await retype("Max retries", "2");
  await retype("Time to finish", "1,51");
  await user.click(screen.getByText("Advanced"));
  await save();
  expect(calls("queue_update")).toEqual([]);
  await retype("Time to finish", "1,5");
  await user.selectOptions(screen.getByLabelText("Time to finish unit"), "hours");
  await retype("Risk SLA", "20{Enter}");
  await screen.findByText('Saved "Invoices".');
  expect(calls("queue_update")[0]?.changes).toEqual({
    max_retries: 2,
    sla_minutes: 90,
    risk_sla_minutes: 20,
  });
});

test("days become working days, and hours stay hours", async () => {
  const { user, calls, save } = await editing("Advanced", { sla_minutes: 2_880, risk_sla_minutes: 720 });
  await screen.findByText(/without holidays/);
  await user.click(screen.getByLabelText("Count working time only"));
  await save();
  await screen.findByText('Saved "Invoices".');
  expect(calls("queue_update")[0]?.changes).toEqual({ sla_working_time: true, sla_minutes: 960 });
});

test("a route that is saved before its box has an answer has the number that was typed", async () => {
  let answer = () => {};
  const late = new Promise<{ readings: string[][] }>((resolve) => {
    answer = () => resolve({ readings: [["4200.50"]] });
  });
  const routes: Queue["routes"] = [
    { when: [{ field: "Amount", op: "more", value: { $json: "1" } }], to: null },
  ];
  const { texts, retype } = await editing(
    "Where cases go, and controls",
    { routes },
    { number_read: ({ texts }) => (texts[0] === "4200,50" ? late : { readings: [["4"]] }) },
  );
  await retype("Value of condition 1 of route 1", "4200,50{Enter}");
  answer();
  await screen.findByText('Saved "Invoices".');
  expect(texts("queue_update")[0]).toContain('"value":4200.50}');
});
