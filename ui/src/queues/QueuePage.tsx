import { Button, Group, Tabs, Text } from "@mantine/core";
import {
  IconHandStop,
  IconListDetails,
  IconLock,
  IconPlus,
  IconTrash,
  IconUpload,
} from "@tabler/icons-react";
import type { Name } from "../api/backend";
import type { ItemQuery, Queue } from "../api/generated";
import { useRead } from "../api/hooks";
import { useAddress, useChangeAddress, useNavigate } from "../base/navigation";
import { useCan, useSession } from "../base/session";
import { QueueTags } from "../components/badges";
import { MoreMenu } from "../components/DataTable";
import { useOpen } from "../components/dialogs";
import { Empty, Loaded, Notice } from "../components/feedback";
import { whyNoAdds } from "../data/controls";
import { useDesk } from "../desk/desk";
import { useWatchCommand } from "../folders/WatchForm";
import { useWatch, WatchLine, WatchNotices } from "../folders/WatchNotices";
import { useBacklogs } from "../insight/Backlog";
import { ChartTab } from "../insight/ChartTab";
import { Monitor } from "../insight/Monitor";
import { Page } from "../layout/Page";
import { NextUp } from "../lists/NextUp";
import { Transactions } from "../lists/Transactions";
import { RESET_LIST_PARAMS } from "../lists/useList";
import { ItemForm } from "../transactions/ItemForm";
import { UploadOnDrop } from "../uploads/UploadDialog";
import { UploadsTab } from "../uploads/UploadsTab";
import { useQueueCommands } from "./commands";
import { FigureStrip, SlaTag } from "./figures";
import { TrialStatus } from "./Trial";

/** Follows the queue by its id, so that it stays open through a change of name. */
export function QueuePage({ id }: { id: number }) {
  const navigate = useNavigate();
  const { limited } = useSession();
  return (
    <Loaded read={useRead("queue_list", {})}>
      {({ queues }) => {
        const queue = queues.find((candidate) => candidate.id === id);
        return queue ? (
          <Details key={id} queue={queue} />
        ) : (
          <Empty
            icon={limited ? IconLock : IconTrash}
            title={limited ? "This queue is not one of yours" : "This queue has been deleted"}
            about={
              limited
                ? "Your role does not include it, or it has been deleted."
                : "It can be restored from the Queues page."
            }
          >
            <Button onClick={() => navigate({ page: "queues" })}>Go to Queues</Button>
          </Empty>
        );
      }}
    </Loaded>
  );
}

function Details({ queue }: { queue: Queue }) {
  const open = useOpen();
  const navigate = useNavigate();
  const can = useCan();
  const offers = (operation: Name) => can(operation) && !queue.standard;
  const { take } = useDesk();
  const change = useChangeAddress();
  const [tab] = useAddress("tab", "transactions");
  const setTab = (tab: string) => change({ tab, page: undefined });
  const [backlog] = useBacklogs({ queue: queue.name, only_with_amount: true });
  const toQueues = () => navigate({ page: "queues" });
  const { edit, fields, upload, trigger, pause, remove } = useQueueCommands()(queue, toQueues);
  const watch = useWatch(queue);
  const folder = useWatchCommand({ queue, watch });
  const show = (filter: ItemQuery) => change({ ...RESET_LIST_PARAMS, tab: undefined, filter });
  return (
    <Page
      title={queue.name}
      tags={
        <>
          <QueueTags queue={queue} />
          <SlaTag queue={queue} />
        </>
      }
      about={queue.description}
      back={{ label: "Queues", go: toQueues }}
      actions={
        <>
          {offers("claim") && (
            <Button variant="default" leftSection={<IconHandStop size={15} />} onClick={() => take(queue)}>
              Take next item
            </Button>
          )}
          {offers("fields_make") && (
            <Button
              variant="default"
              className="sheds-words"
              aria-label="Fields"
              data-tip="Name the queue's fields, their types and its amount"
              leftSection={<IconListDetails size={15} />}
              onClick={fields.run}
            >
              Fields
            </Button>
          )}
          {offers("add") && queue.takes_adds && (
            <Button
              variant="default"
              leftSection={<IconPlus size={15} />}
              onClick={() => open(<ItemForm queue={queue} />)}
            >
              Add item
            </Button>
          )}
          {offers("upload") && upload && (
            <Button leftSection={<IconUpload size={15} />} onClick={upload.run}>
              Upload Items
            </Button>
          )}
          <MoreMenu
            large
            of={queue.name}
            commands={
              queue.standard
                ? [edit, pause]
                : [edit, trigger, (queue.takes_adds || watch !== undefined) && folder, pause, remove]
            }
          />
        </>
      }
    >
      {offers("upload") && <UploadOnDrop queue={queue} />}
      {offers("add") && !queue.takes_adds && (
        <Text c="dimmed" className="user-text">
          {whyNoAdds(queue)}
        </Text>
      )}
      {queue.paused && (
        <Notice title={queue.paused_reason ? "This queue paused itself" : "This queue is paused"}>
          <Group justify="space-between" wrap="nowrap">
            <Text>{queue.paused_reason ?? "It hands out nothing, and still accepts items and results."}</Text>
            {can("queue_resume") && (
              <Button variant="default" size="compact-sm" onClick={pause.run}>
                Resume
              </Button>
            )}
          </Group>
          <TrialStatus queue={queue} />
        </Notice>
      )}
      {queue.trigger?.trouble && (
        <Notice color="red" title={`${queue.trigger.process} is not working this queue`}>
          {queue.trigger.trouble}
        </Notice>
      )}
      {watch && <WatchNotices queue={queue} watch={watch} />}
      <FigureStrip queue={queue} backlog={backlog} onPick={show} />
      <Tabs value={tab} onChange={(tab) => tab && setTab(tab)} mt={-6}>
        <Tabs.List>
          <Tabs.Tab value="transactions">Transactions</Tabs.Tab>
          <Tabs.Tab value="next">Next up</Tabs.Tab>
          <Tabs.Tab value="uploads">Uploads</Tabs.Tab>
          <Tabs.Tab value="chart">View Chart</Tabs.Tab>
          <Tabs.Tab value="monitor">Monitor</Tabs.Tab>
        </Tabs.List>
      </Tabs>
      {tab === "transactions" && <Transactions queue={queue} />}
      {tab === "chart" && <ChartTab queue={queue} onShow={show} />}
      {tab === "monitor" && <Monitor queue={queue.name} />}
      {tab === "next" && <NextUp queue={queue} />}
      {tab === "uploads" && watch && <WatchLine watch={watch} onEdit={folder.run} />}
      {tab === "uploads" && <UploadsTab queue={queue} onShow={show} />}
    </Page>
  );
}
