import { Outlet, useLocation } from "@tanstack/react-router";
import { use } from "react";
import { inBrowser } from "../api/backend";
import { HiddenContext } from "../base/hidden";
import { routeAt, useAddress, useGuardedHistory } from "../base/navigation";
import { useCan } from "../base/session";
import { Dialogs, useAddressedDialog, useInterrupted } from "../components/dialogs";
import { Desk, useDesk } from "../desk/desk";
import { TransactionDialog } from "../transactions/TransactionDialog";
import { ClosingGuard, TabGuard } from "../work/Closing";
import { WorkPage } from "../work/WorkPage";
import { Banners } from "./Banners";
import { Boundary } from "./Boundary";
import { Leaving } from "./Leaving";
import { Menu } from "./Menu";
import { SiteBanners } from "./SiteBanners";

/** What surrounds every page. */
export function Shell() {
  const path = useLocation({ select: ({ pathname }) => pathname });
  const mayWork = useCan()("claim");
  return (
    <Desk>
      <Dialogs>
        {inBrowser() ? (
          <TabGuard />
        ) : (
          <>
            <ClosingGuard />
            <Leaving />
          </>
        )}
        <FollowAddress />
        <div className="frame">
          {inBrowser() && <Banners />}
          <SiteBanners />
          <div className="shell">
            <Menu />
            <main tabIndex={-1}>
              <Boundary resetBy={path}>
                <Outlet />
              </Boundary>
              <PersistentWorkPage shown={mayWork && routeAt(path).page === "work"} />
            </main>
          </div>
        </div>
      </Dialogs>
    </Desk>
  );
}

/** It stays mounted on other pages, so that looking something up loses nothing that has been typed. */
export function PersistentWorkPage({ shown }: { shown: boolean }) {
  const hidden = use(HiddenContext) || !shown;
  return (
    <div hidden={!shown} style={{ height: "100%" }}>
      <HiddenContext value={hidden}>
        <Boundary key={useDesk().replacements}>
          <WorkPage shown={shown} />
        </Boundary>
      </HiddenContext>
    </div>
  );
}

/** Shows the item that the address names, and keeps Back and Forward from taking away an open form. */
export function FollowAddress() {
  const [item, setItem] = useAddress<number | null>("item", null);
  useAddressedDialog(
    item,
    (id) => <TransactionDialog id={id} />,
    () => setItem(null),
  );
  useGuardedHistory(useInterrupted());
  return null;
}
