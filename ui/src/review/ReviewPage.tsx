import { Anchor, Button, Group, NativeSelect, Pill, Stack, Tabs, Text } from "@mantine/core";
import type { ItemQuery } from "../api/generated";
import { useRead } from "../api/hooks";
import { useAddress, useChangeAddress } from "../base/navigation";
import { useSession } from "../base/session";
import { counted, number } from "../base/words";
import { Explained } from "../components/Explained";
import { FilterButton } from "../components/Filter";
import { Notice } from "../components/feedback";
import { Choice, SearchInput } from "../components/inputs";
import { QueueChoice, useQueues } from "../components/queueById";
import { Page } from "../layout/Page";
import { ConditionPills, Conditions } from "../lists/Conditions";
import { ItemTable } from "../lists/ItemTable";
import type { ColumnPreset } from "../lists/layout";
import { AllMenu, Toolbar } from "../lists/Toolbar";
import { UnreadNotice } from "../lists/Unread";
import { RESET_LIST_PARAMS, useList } from "../lists/useList";
import { Causes, causeName, NOTHING } from "./Causes";

const REVISIONS = { any: "Any", none: "Not in review", in_review: "In Review" };

/** How many transactions match, kept current. */
export const useCount = (filter: ItemQuery) => useRead("item_list", { ...filter, limit: 1 }).data?.total ?? 0;

const COLUMN_PRESET: ColumnPreset = {
  before: ["status", "queue", "reference", "exception"],
  after: ["ended", "agent", "revision", "reviewer"],
};

/** A group as the address keeps it. */
interface Picked {
  cause: string;
  name: string;
}

export function ReviewPage() {
  const { name } = useSession();
  const change = useChangeAddress();
  const [tab] = useAddress("tab", "causes");
  const [queueId] = useAddress<number | null>("queue", null);
  const [group] = useAddress<Picked | null>("group", null);
  const queues = useQueues();
  const chosen = queues?.find(({ id }) => id === queueId);
  const troubled = queues?.filter((queue) => queue.needs_attention > 0) ?? [];
  // While all that is here comes from one queue, its fields lead.
  const queue = chosen ?? (troubled.length === 1 && tab !== "doubled" ? troubled[0] : undefined);
  const reviewers = useRead("reviewer_list", {}).data?.reviewers.map(({ name }) => name) ?? [];
  const mine = useCount({ needs_attention: true, reviewer: name });
  const doubled = useCount({ double_work: true });

  const list = useList({
    kind: "review",
    preset: COLUMN_PRESET,
    queue,
    within: {
      queue: chosen?.name,
      cause: group?.cause,
      ...(tab === "doubled" ? { double_work: true } : { needs_attention: true }),
      ...(tab === "mine" && { reviewer: name }),
    },
    ready: queues !== undefined,
    pin: { queue: queue?.id },
  });
  const { filter, set } = list;
  const go = (tab: string | null, group?: Picked) =>
    change({
      tab,
      group,
      page: undefined,
      ...(tab === "mine" && { filter: { ...filter, reviewer: undefined } }),
    });
  // Conditions and sums are about one queue's fields.
  const chooseQueue = (queue: number | null) => {
    const { search, reviewer, revision } = filter;
    change({ ...RESET_LIST_PARAMS, queue: queue ?? undefined, filter: { search, reviewer, revision } });
  };
  const filters = (
    <>
      <SearchInput
        label="Search these items"
        value={filter.search ?? ""}
        onChange={(search) => set({ search })}
      />
      <QueueChoice
        aria-label="Queue"
        maw={180}
        none="All queues"
        queues={queues ?? []}
        value={chosen?.id ?? null}
        onChange={chooseQueue}
      />
      <FilterButton
        active={[filter.revision, filter.reviewer, ...(list.query.where ?? [])].filter(Boolean).length}
      >
        <Stack gap="sm">
          {queue ? (
            <Conditions list={list} />
          ) : (
            <Text c="dimmed">Choose a queue to filter by its fields.</Text>
          )}
          <Group gap="xs">
            <Choice
              label={<Explained term="Revision" />}
              labels={REVISIONS}
              value={(filter.revision?.[0] ?? "any") as keyof typeof REVISIONS}
              onChange={(revision) => set({ revision: revision === "any" ? null : [revision] })}
            />
            {tab !== "mine" && (
              <NativeSelect
                label="Reviewer"
                maw={220}
                data={[{ value: "", label: "Anybody" }, ...new Set([name, ...reviewers])]}
                value={filter.reviewer ?? ""}
                onChange={(event) => set({ reviewer: event.target.value })}
              />
            )}
          </Group>
        </Stack>
      </FilterButton>
    </>
  );

  return (
    <Page title="Review" about="Failed and Abandoned items of all queues, until somebody deals with them.">
      {doubled > 0 && tab !== "doubled" && (
        <Notice color="red">
          {counted(doubled, "item")} may have been worked twice.{" "}
          <Anchor component="button" onClick={() => go("doubled")}>
            Show
          </Anchor>
        </Notice>
      )}
      <Tabs value={tab} onChange={go}>
        <Tabs.List>
          <Tabs.Tab value="causes">By cause</Tabs.Tab>
          <Tabs.Tab value="items">Items</Tabs.Tab>
          <Tabs.Tab value="mine">Review requests{mine > 0 && ` (${number(mine)})`}</Tabs.Tab>
          {(doubled > 0 || tab === "doubled") && <Tabs.Tab value="doubled">Possible double work</Tabs.Tab>}
        </Tabs.List>
      </Tabs>
      {tab === "causes" ? (
        <div className="toolbar">
          {filters}
          <div style={{ flex: 1 }} />
          <AllMenu list={list} verb="Remove" />
        </div>
      ) : (
        <Toolbar list={list} offerAll verb="Remove">
          {filters}
        </Toolbar>
      )}
      <ConditionPills list={list} />
      <UnreadNotice list={list} />
      {group && (
        <Group gap="xs" flex="none" wrap="nowrap">
          <Pill size="md" miw={0} flex="0 1 auto" data-tip={group.name}>
            {group.name}
          </Pill>
          <Button variant="subtle" size="compact-sm" onClick={() => go("causes")}>
            Back to causes
          </Button>
        </Group>
      )}
      {tab === "causes" ? (
        <Causes
          filter={list.query}
          onOpen={(cause) => go("items", { cause: cause.cause, name: causeName(cause) })}
        />
      ) : (
        <ItemTable list={list} verb="Remove" empty={NOTHING} />
      )}
    </Page>
  );
}
