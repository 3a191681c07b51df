import { Anchor, Button } from "@mantine/core";
import { IconAlertTriangle, IconBell, IconCheck, IconSend } from "@tabler/icons-react";
import { call } from "../api/backend";
import type { Alert } from "../api/generated";
import { attempt, notifySuccess, useRead } from "../api/hooks";
import { useNavigate } from "../base/navigation";
import { useCan } from "../base/session";
import { Tag } from "../components/badges";
import { DataTable } from "../components/DataTable";
import { useOpen } from "../components/dialogs";
import { Empty, Loaded } from "../components/feedback";
import { Time } from "../components/Time";
import { Page } from "../layout/Page";
import { routeOf } from "./kinds";
import { NotifiersDialog } from "./Notifiers";

export function AlertsPage() {
  const navigate = useNavigate();
  const open = useOpen();
  const can = useCan();
  const read = useRead("alert_list", {});
  const ids = read.data?.alerts.filter((alert) => !alert.seen).map((alert) => alert.id) ?? [];
  const markSeen = can("alert_mark_seen") && ids.length > 0 && (
    <Button variant="default" onClick={() => attempt(() => call("alert_mark_seen", { ids }))}>
      Mark all as seen
    </Button>
  );
  const showNotifiers = () => open(<NotifiersDialog />);
  const notifiers = can("notifier_list") && (
    <Button variant="default" leftSection={<IconSend size={15} />} onClick={showNotifiers}>
      Notifiers…
    </Button>
  );
  const follow = (alert: Alert) => {
    if (alert.kind !== "notifier_failing") navigate(routeOf(alert));
    else if (notifiers) showNotifiers();
    else notifySuccess("Notifiers are put right at the workstation, on this page.");
  };
  const link = (alert: Alert) => (
    <Anchor
      component="button"
      className="cell-link"
      fw={alert.seen ? 400 : 600}
      onClick={() => follow(alert)}
    >
      {alert.message}
    </Anchor>
  );
  return (
    <Page
      title="Alerts"
      about="One for each episode of trouble, however many items it touches."
      actions={
        <>
          {markSeen}
          {notifiers}
        </>
      }
    >
      <Loaded read={read}>
        {({ alerts }) => (
          <DataTable
            label="Alerts"
            rows={alerts}
            columns={[
              {
                title: "State",
                minWidth: 110,
                cell: ({ cleared }) =>
                  cleared ? (
                    <Tag color="gray" icon={IconCheck}>
                      Over
                    </Tag>
                  ) : (
                    <Tag color="orange" icon={IconAlertTriangle}>
                      Ongoing
                    </Tag>
                  ),
              },
              { title: "Alert", share: 80, cell: link },
              { title: "Started", minWidth: 90, cell: (alert) => <Time at={alert.raised} /> },
              { title: "Ended", minWidth: 90, cell: (alert) => <Time at={alert.cleared} /> },
            ]}
            empty={
              <Empty
                icon={IconBell}
                title="No alerts"
                about="You are told here when a queue is at risk or late, pauses itself, has items abandoned, or has trouble with its watched folder."
              />
            }
          />
        )}
      </Loaded>
    </Page>
  );
}
