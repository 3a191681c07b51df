import { screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";
import type { Process } from "../api/generated";
import { aQueue, show } from "../app/testing";
import { TriggerForm } from "./TriggerForm";

test("a number that cannot be used leaves the queue's retries as they were", async () => {
  const { user, calls } = await show(<TriggerForm queue={aQueue({ pause_after_failures: null })} />, {
    process_list: () => ({ processes: [{ id: 1, name: "Pay", max_attempts: 3 } as Process] }),
    queue_list: () => ({ queues: [aQueue()] }),
    queue_update: () => aQueue(),
    queue_defaults: () => ({ pause_after_failures: 7, trial_every_minutes: 3 }),
  });
  await user.click(await screen.findByLabelText(/Turn it on/));
  await user.type(screen.getByLabelText("At once"), ",5");
  await user.click(screen.getByRole("button", { name: "Save" }));
  await user.type(screen.getByLabelText("At once"), "{Backspace}{Backspace}{Enter}");
  await waitFor(() => expect(calls("trigger_set")).toHaveLength(1));
  // The one that goes with the corrected trigger.
  expect(calls("queue_update")).toMatchObject([
    { changes: { pause_after_failures: 7, trial_every_minutes: 3 } },
  ]);
});
