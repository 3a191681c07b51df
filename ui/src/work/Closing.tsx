import { Button, List } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { useEffect, useEffectEvent, useState } from "react";
import { signOut } from "../accounts/signOut";
import { call, closeWindow, inBrowser, interceptClosing } from "../api/backend";
import { attempt, useAction } from "../api/hooks";
import { duration, itemName } from "../base/words";
import { Dialog, Footer, useClose, useOpen } from "../components/dialogs";
import { type Held, useDesk } from "../desk/desk";
import { draftsSent, hasUnsavedDraft } from "../desk/drafts";
import { useHandOver } from "./HandedOver";

const INTENTS = {
  close: { away: "Worktray is off", partway: "The window was closed partway through the work." },
  "sign out": { away: "you are away", partway: "The person signed out partway through the work." },
};

/** Closing a tab cannot be put off for a question of ours. The browser asks, if something typed would be lost. */
export function TabGuard() {
  useWindowEvent("beforeunload", (event) => hasUnsavedDraft() && event.preventDefault());
  return null;
}

/** In a browser it first asks what becomes of a held item, since nothing else will. */
export function useSignOut(): () => void {
  const open = useOpen();
  const { held, lost } = useDesk();
  return () =>
    held && !lost && inBrowser()
      ? open(<Closing held={held} intent="sign out" leave={signOut} />)
      : attempt(signOut);
}

/** Asks what becomes of a held item before the window closes. */
export function ClosingGuard() {
  const open = useOpen();
  const { held, lost } = useDesk();
  const working = lost ? null : held;
  const [asking] = useState({ now: false });
  const ask = useEffectEvent((quitting: boolean) => {
    if (working && !asking.now)
      open(<Closing held={working} intent="close" leave={() => closeWindow(quitting)} asking={asking} />);
  });
  const isWorking = working !== null;
  useEffect(() => (isWorking ? interceptClosing((quitting) => ask(quitting)) : undefined), [isWorking]);
  return null;
}

interface Props {
  held: Held;
  intent: keyof typeof INTENTS;
  leave: () => Promise<void>;
  asking?: { now: boolean };
}

function Closing({ held: { item, lease, queue }, intent, leave, asking }: Props) {
  const close = useClose();
  const action = useAction();
  const { end, stopped } = useDesk();
  useEffect(() => {
    if (!asking) return;
    asking.now = true;
    return () => {
      asking.now = false;
    };
  }, [asking]);
  const leaveAfter = (step: () => Promise<unknown>) => () =>
    action.run(async () => {
      await step();
      if (intent === "close") close();
      await leave();
    });
  const wasHandedOver = useHandOver(item) !== undefined;
  const abandon = () => call("abandon", { lease, reason: INTENTS[intent].partway });
  return (
    <Dialog title={`You still have ${itemName(item)} open`} size={620}>
      <List spacing={6}>
        <List.Item>
          <b>Keep it</b> to carry on later, with what you have typed. If {INTENTS[intent].away} for more than{" "}
          {duration(queue.lease_seconds)}, it becomes Abandoned meanwhile.
        </List.Item>
        <List.Item>
          <b>Hand it back</b> if you have not done the work
          {wasHandedOver
            ? ". Somebody had it before you, so it goes to Review."
            : stopped
              ? ". Its case is stopped, so it is deleted."
              : ", so that somebody else can take it."}
        </List.Item>
        <List.Item>
          <b>Leave it for review</b> if you are not sure how far you got.
        </List.Item>
      </List>
      <Footer failure={action.failure}>
        <Button variant="default" mr="auto" onClick={close}>
          Cancel
        </Button>
        <Button variant="default" onClick={leaveAfter(() => end(abandon))}>
          Leave for review
        </Button>
        <Button variant="default" onClick={leaveAfter(() => end(() => call("hand_back", { lease })))}>
          Hand back and {intent}
        </Button>
        <Button data-autofocus onClick={leaveAfter(draftsSent)}>
          Keep it and {intent}
        </Button>
      </Footer>
    </Dialog>
  );
}
