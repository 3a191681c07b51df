import { Button, Text } from "@mantine/core";
import { useEffect, useState } from "react";
import { closeWindow, onQuitting, onStayingInTray, quit } from "../api/backend";
import { Dialog, Footer, useClose, useOpen } from "../components/dialogs";

/** Most quits are over before this, and then need no dialog. */
const QUIET_MS = 400;

/** What the window says as it closes. */
export function Leaving() {
  const open = useOpen();
  const [quitting, setQuitting] = useState(false);
  useEffect(() => onStayingInTray(() => open(<StayingInTray />)), [open]);
  useEffect(() => onQuitting(() => setTimeout(() => setQuitting(true), QUIET_MS)), []);
  return (
    quitting && (
      <Dialog title="Letting running items finish" locked>
        <Text>Worktray takes no new items, and quits when the running ones have ended.</Text>
        <Footer>
          <Button color="red" variant="light" onClick={() => quit(true)}>
            Quit now and abandon them
          </Button>
        </Footer>
      </Dialog>
    )
  );
}

function StayingInTray() {
  const close = useClose();
  const leave = (quitting: boolean) => {
    close();
    void closeWindow(quitting);
  };
  return (
    <Dialog title="Worktray keeps running in the tray">
      <Text>
        Robots and triggers need it. To bring the window back, use the tray icon or start Worktray again. To
        stop it, choose Quit.
      </Text>
      <Footer>
        <Button variant="default" onClick={() => leave(true)}>
          Quit instead
        </Button>
        <Button data-autofocus onClick={() => leave(false)}>
          OK
        </Button>
      </Footer>
    </Dialog>
  );
}
