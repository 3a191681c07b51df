import { Tabs } from "@mantine/core";
import { useAddress } from "../base/navigation";
import { Page } from "../layout/Page";
import { Monitor } from "./Monitor";
import { ReportTab } from "./ReportTab";

export function MonitorPage() {
  const [tab, setTab] = useAddress("tab", "monitor");
  return (
    <Page title="Monitor" about="All queues together. A queue's own page has its forecast.">
      <Tabs value={tab} onChange={(tab) => tab && setTab(tab)}>
        <Tabs.List>
          <Tabs.Tab value="monitor">Overview</Tabs.Tab>
          <Tabs.Tab value="report">Period report</Tabs.Tab>
        </Tabs.List>
      </Tabs>
      {tab === "report" ? <ReportTab /> : <Monitor />}
    </Page>
  );
}
