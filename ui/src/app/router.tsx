import { IconLock } from "@tabler/icons-react";
import {
  createRootRoute,
  createRoute,
  createRouter,
  Navigate,
  type RouterHistory,
  useParams,
} from "@tanstack/react-router";
import type { ReactNode } from "react";
import { AgentsPage } from "../accounts/AgentsPage";
import { PeoplePage } from "../accounts/PeoplePage";
import { AlertsPage } from "../alerts/AlertsPage";
import type { Name } from "../api/backend";
import { AuditPage } from "../audit/AuditPage";
import type { Page } from "../base/navigation";
import { useCan, useHasRight, useSession } from "../base/session";
import { useTitle } from "../base/title";
import { Empty } from "../components/feedback";
import { MonitorPage } from "../insight/MonitorPage";
import { ActivityPage } from "../processes/ActivityPage";
import { ProcessesPage } from "../processes/ProcessesPage";
import { QueuePage } from "../queues/QueuePage";
import { QueuesPage } from "../queues/QueuesPage";
import { ReviewPage } from "../review/ReviewPage";
import { SettingsPage } from "../settings/SettingsPage";
import { UndonePage } from "../undone/UndonePage";
import { Notices } from "./Notices";
import { Shell } from "./Shell";

/** A link may lead anybody to a page that their menu does not offer. */
function RequirePermission({ needs, children }: { needs: Name; children?: ReactNode }) {
  const hasRight = useHasRight()(needs);
  const may = useCan()(needs);
  useTitle("page", may ? undefined : "Not available");
  if (may) return children;
  const about = hasRight
    ? "Open it in Worktray's own window, at the workstation."
    : "Your role does not allow it.";
  return <Empty icon={IconLock} title="This page is not available" about={about} />;
}

const Queues = () => <QueuesPage notices={<Notices />} />;

const SCREENS: Record<Page | "/" | "queues/$id", () => ReactNode> = {
  "/": () => (useSession().role === "worker" ? <Navigate to="/work" replace /> : <Queues />),
  queues: Queues,
  "queues/$id": () => <QueuePage id={Number(useParams({ strict: false }).id)} />,
  // The shell keeps it mounted.
  work: () => <RequirePermission needs="claim" />,
  activity: ActivityPage,
  processes: ProcessesPage,
  agents: () => (
    <RequirePermission needs="agent_list">
      <AgentsPage />
    </RequirePermission>
  ),
  review: ReviewPage,
  people: () => (
    <RequirePermission needs="person_list">
      <PeoplePage />
    </RequirePermission>
  ),
  audit: AuditPage,
  monitor: MonitorPage,
  alerts: AlertsPage,
  settings: SettingsPage,
  undone: () => (
    <RequirePermission needs="restore_changes">
      <UndonePage />
    </RequirePermission>
  ),
};

export function createAppRouter(history: RouterHistory) {
  const root = createRootRoute({ component: Shell });
  const screens = Object.entries(SCREENS).map(([path, component]) =>
    createRoute({ getParentRoute: () => root, path, component }),
  );
  return createRouter({
    history,
    routeTree: root.addChildren(screens),
    defaultNotFoundComponent: () => <Navigate to="/queues" replace ignoreBlocker />,
    // `Boundary` shows faults.
    disableGlobalCatchBoundary: true,
  });
}
