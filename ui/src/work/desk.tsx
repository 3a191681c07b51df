// The item that the person at the window holds. It outlives the Work page.

import { Button, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { createContext, type ReactNode, use, useEffect, useRef, useState } from "react";
import { asFailure, call, closeWindow, interceptClosing } from "../api/backend";
import type { Item, Queue } from "../api/generated";
import { attempt, useAction } from "../api/hooks";
import { useNavigate } from "../app/navigation";
import { useSession } from "../app/session";
import { Dialog, Footer, useClose, useOpen } from "../components/dialogs";
import { itemName } from "../transactions/columns";

const LONGEST_SILENCE_MS = 30_000;

export interface Held {
  item: Item;
  lease: string;
  queue: Queue;
}

interface DeskState {
  held: Held | null;
  /** Why the lease has ended, if it has. */
  lost: string | null;
  /** Takes the queue's next item, or the given one, and goes to the Work page. */
  take: (queue: Queue, id?: number) => Promise<void>;
  release: () => void;
}

const DeskContext = createContext<DeskState>({
  held: null,
  lost: null,
  take: async () => {},
  release: () => {},
});

export const useDesk = () => use(DeskContext);

function nothingReady(queue: Queue, id?: number): string {
  if (queue.paused) return `"${queue.name}" is paused, so it hands out nothing.`;
  return id ? "That item is not ready any more." : `No item is ready in "${queue.name}".`;
}

export function Desk({ children }: { children: ReactNode }) {
  const navigate = useNavigate();
  const [held, setHeld] = useState<Held | null>(null);
  const [lost, setLost] = useState<string | null>(null);
  // Set before the claim is answered, so that a double click cannot take two items.
  const occupied = useRef(false);

  const take = (queue: Queue, id?: number) =>
    attempt(async () => {
      if (occupied.current) {
        if (held) notifications.show({ message: "Finish or hand back this item first.", color: "orange" });
        return navigate({ page: "work" });
      }
      occupied.current = true;
      const { item, lease } = await call("claim", { queue: queue.name, id }).finally(() => {
        occupied.current = false;
      });
      if (!item || !lease) return notifications.show({ message: nothingReady(queue, id) });
      occupied.current = true;
      setLost(null);
      setHeld({ item, lease, queue });
      navigate({ page: "work" });
    });
  const release = () => {
    occupied.current = false;
    setHeld(null);
  };

  useEffect(() => {
    if (!held) return;
    const renew = () =>
      call("heartbeat", { lease: held.lease }).catch((thrown) => {
        const { code, message } = asFailure(thrown);
        if (code === "lease_lost" && occupied.current) setLost(message);
      });
    const timer = setInterval(renew, Math.min((held.queue.lease_seconds * 1_000) / 3, LONGEST_SILENCE_MS));
    return () => clearInterval(timer);
  }, [held]);

  return <DeskContext value={{ held, lost, take, release }}>{children}</DeskContext>;
}

export function ClosingGuard() {
  const open = useOpen();
  const { held, lost } = useDesk();
  const { locked } = useSession();
  useEffect(
    () =>
      held && !lost && !locked
        ? interceptClosing((quitting) => open(<Closing held={held} quitting={quitting} />))
        : undefined,
    [held, lost, locked, open],
  );
  return null;
}

function Closing({ held, quitting }: { held: Held; quitting: boolean }) {
  const close = useClose();
  const action = useAction();
  const { release } = useDesk();
  const leave = (report: () => Promise<unknown>) =>
    action.run(async () => {
      await report();
      release();
      close();
      await closeWindow(quitting);
    });
  const { lease } = held;
  return (
    <Dialog title={`You still have ${itemName(held.item)} open`} size={560}>
      <Text>
        Hand it back if you have not done the work, so that somebody else can take it. If you are not sure how
        far you got, leave it for review.
      </Text>
      <Footer failure={action.failure}>
        <Button variant="default" mr="auto" onClick={close}>
          Keep working
        </Button>
        <Button
          variant="default"
          onClick={() =>
            leave(() => call("abandon", { lease, reason: "The window was closed partway through the work." }))
          }
        >
          Leave for review
        </Button>
        <Button data-autofocus onClick={() => leave(() => call("hand_back", { lease }))}>
          Hand back and close
        </Button>
      </Footer>
    </Dialog>
  );
}
