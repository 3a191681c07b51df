import { Anchor } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { IconPlugConnectedX, IconRefresh, IconWorld } from "@tabler/icons-react";
import { useState, useSyncExternalStore } from "react";
import { isConnected, watchConnection } from "../api/browser/connection";
import { useSession } from "../base/session";
import { zoneDiffers } from "../base/zone";
import { useInterrupted } from "../components/dialogs";

/** What somebody in a browser must know, whatever page they are on. */
export function Banners() {
  const { zone, version } = useSession();
  const [loadedVersion] = useState(version);
  const connected = useSyncExternalStore(watchConnection, isConnected);
  // Reloading is the first thing that people try, and it would lose what an open form holds.
  const hasForm = useInterrupted();
  useWindowEvent("beforeunload", (event) => !connected && hasForm && event.preventDefault());
  return (
    <div className="banners">
      {!connected && (
        <p role="alert" className="lost">
          <IconPlugConnectedX size={15} />
          <span>
            <b>No connection to Worktray.</b> Keep this tab open: it reconnects by itself, and keeps what you
            type. What you see may be out of date.
          </span>
        </p>
      )}
      {version !== loadedVersion && (
        <p role="status">
          <IconRefresh size={15} />
          Worktray has been updated.
          <Anchor component="button" inherit onClick={() => location.reload()}>
            Reload this page
          </Anchor>
        </p>
      )}
      {zoneDiffers() && (
        <p>
          <IconWorld size={15} />
          Times are those of the workstation ({zone.replaceAll("_", " ")}), not of this computer.
        </p>
      )}
    </div>
  );
}
