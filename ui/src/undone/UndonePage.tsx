import { Anchor, Button, Group, Text } from "@mantine/core";
import {
  IconArrowBackUp,
  IconCheck,
  IconCornerDownRight,
  IconDownload,
  IconHistory,
  IconPlayerPlay,
  IconPlus,
  IconX,
} from "@tabler/icons-react";
import { call } from "../api/backend";
import type { Difference, Resolution, UndoneChange, UndoneQuery } from "../api/generated";
import { useRead } from "../api/hooks";
import { useDebouncedAddress, useNavigate } from "../base/navigation";
import { counted, number, STATUS } from "../base/words";
import type { Column } from "../components/column";
import { DataTable, MoreMenu, useSelection } from "../components/DataTable";
import { useOpen } from "../components/dialogs";
import { Empty, Loaded, Notice } from "../components/feedback";
import { Choice, SearchInput } from "../components/inputs";
import { useSaveFile } from "../components/SaveFile";
import { Wrapped } from "../components/Wrapped";
import { Page } from "../layout/Page";
import { Advice, reach } from "../settings/RestoredNotice";
import { ACTIONS } from "../transactions/events";
import { ChangeDialog } from "./ChangeDialog";
import { LastStanding, Lines, nameOf, RESOLUTIONS, stateOf } from "./parts";
import { ResolveDialog } from "./ResolveDialog";

const PAGE_ROWS = 50;
const SHOW = { open: "Open", done: "Dealt with", all: "All" };
const KINDS = {
  any: "Everything",
  changed: "Changed items",
  missing: "Missing items",
  setup: "Queues and setup",
};
const { retried: _, ...LAST_STATUS } = { any: "Any", ...STATUS };
const ICONS = {
  put_back: IconArrowBackUp,
  finish: IconCheck,
  add_again: IconPlus,
  work_again: IconPlayerPlay,
  close: IconX,
};

interface Place {
  search?: string;
  show?: keyof typeof SHOW;
  kind?: keyof typeof KINDS;
  status?: keyof typeof LAST_STATUS;
  /** Where each later page starts. */
  cursors?: string[];
}

const filterOf = ({ search, show = "open", kind = "any", status = "any" }: Place): UndoneQuery => ({
  search,
  open: show === "all" ? null : show === "open",
  kind: kind === "any" ? null : kind,
  status: status === "any" ? null : status,
});

/** What a restore undid, case by case. */
export function UndonePage() {
  const [open, navigate, saveFile] = [useOpen(), useNavigate(), useSaveFile()];
  const [typed, setTyped, place] = useDebouncedAddress<Place>("filter", {});
  const { show = "open", cursors = [] } = place;
  // The list follows the boxes after a pause. An action on all that match must go by what the boxes say.
  const filter = filterOf(typed);
  const restored = useRead("backup_status", {}).data?.restored;
  const read = useRead("restore_changes", { ...filterOf(place), limit: PAGE_ROWS, cursor: cursors.at(-1) });
  const selection = useSelection<UndoneChange>(place);
  const set = (change: Place) => setTyped({ ...typed, cursors: undefined, ...change });
  const [known, left] = [read.data?.changes ?? [], read.data?.open ?? 0];
  const ticked = selection.rows.length;
  const resolve = (resolution: Resolution, target: UndoneChange[] | UndoneQuery) =>
    open(<ResolveDialog {...{ resolution, target, known }} onDone={selection.clear} />);
  const commands = (choices: Resolution[], target: UndoneChange[] | UndoneQuery) =>
    choices.map((choice) => ({
      label: `${RESOLUTIONS[choice].verb}…`,
      icon: ICONS[choice],
      run: () => resolve(choice, target),
    }));
  const showRow = (change: UndoneChange) => open(<ChangeDialog change={change} />);
  const continuesCase = (change: UndoneChange) =>
    change.case !== null && known[known.indexOf(change) - 1]?.case === change.case;
  const columns: Column<UndoneChange>[] = [
    {
      title: "About",
      minWidth: 100,
      cell: (change) => (
        <Wrapped>
          {continuesCase(change) && (
            <IconCornerDownRight
              size={13}
              data-tone="quiet"
              aria-label="Same case"
              data-tip="The same case as above"
            />
          )}
          <Anchor component="button" inherit ta="left" onClick={() => showRow(change)}>
            {nameOf(change)}
          </Anchor>
        </Wrapped>
      ),
    },
    { title: "Queue", minWidth: 80, cell: (change) => <Wrapped>{change.queue}</Wrapped> },
    { title: "Since the backup", share: 34, minWidth: 170, cell: (change) => <Story change={change} /> },
    {
      title: "Last values",
      share: 26,
      minWidth: 130,
      cell: ({ values }) => (
        <div className="changes">
          <FirstLines values={values} most={4} lineClamp={1} />
        </div>
      ),
    },
    { title: "Last status", cell: (change) => <LastStanding change={change} /> },
    { title: "Now", minWidth: 90, cell: (change) => <Wrapped>{stateOf(change)}</Wrapped> },
  ];
  const exportList = () =>
    saveFile("Export the changes", "Since the backup.xlsx", (file, options) =>
      call("restore_export", { filter, file }, options),
    );

  return (
    <Page
      title="Since the backup"
      back={{ label: "Queues", go: () => navigate({ page: "queues" }) }}
      about={restored && `${reach(restored)} This is what happened after that, case by case.`}
      actions={
        <Button variant="default" leftSection={<IconDownload size={15} />} onClick={exportList}>
          Export
        </Button>
      }
    >
      {restored?.gap && (
        <Notice>
          <Advice restored={restored} />
        </Notice>
      )}
      <Group gap="xs" flex="none" align="flex-end">
        <SearchInput
          label="Reference, name or value"
          value={typed.search ?? ""}
          onChange={(search) => set({ search })}
        />
        <Choice label="Show" labels={SHOW} value={typed.show ?? "open"} onChange={(show) => set({ show })} />
        <Choice label="Kind" labels={KINDS} value={typed.kind ?? "any"} onChange={(kind) => set({ kind })} />
        <Choice
          label="Last status"
          labels={LAST_STATUS}
          value={typed.status ?? "any"}
          onChange={(status) => set({ status })}
        />
        {left > 0 && show !== "done" && (
          <Group ml="auto">
            <MoreMenu
              of="the list"
              label={ticked > 0 ? `Deal with ${number(ticked)} ticked` : "Deal with all that match"}
              commands={commands(["put_back", "work_again", "close"], ticked > 0 ? selection.rows : filter)}
            />
          </Group>
        )}
      </Group>
      <Loaded read={read}>
        {({ changes, next_cursor }) => (
          <>
            <DataTable
              label="Changes since the backup"
              rows={changes}
              {...{ columns, selection, nameOf }}
              onOpen={showRow}
              dimmed={(change) => change.resolution !== null}
              empty={
                <Empty
                  icon={IconHistory}
                  title={
                    left > 0 || (restored && show !== "open")
                      ? "No changes match"
                      : "Nothing is left to deal with"
                  }
                />
              }
            />
            <Group gap="xs" flex="none">
              <Text c="dimmed" role="status" mr="auto">
                {left > 0 && `${counted(left, "row is", "rows are")} open`}
              </Text>
              <Text c="dimmed">Page {cursors.length + 1}</Text>
              <Button
                variant="default"
                disabled={cursors.length === 0}
                onClick={() => set({ cursors: cursors.slice(0, -1) })}
              >
                Previous
              </Button>
              <Button
                variant="default"
                disabled={!next_cursor}
                onClick={() => next_cursor && set({ cursors: [...cursors, next_cursor] })}
              >
                Next
              </Button>
            </Group>
          </>
        )}
      </Loaded>
    </Page>
  );
}

/** Who did what, and then the values that were corrected or set. */
function Story({ change: { events, kind } }: { change: UndoneChange }) {
  const told = events.filter((event) => event.action !== "claimed" || event === events.at(-1));
  const deeds = new Set(told.map((event) => `${ACTIONS[event.action]} by ${event.actor}`));
  const edits = told.filter(({ action }) => kind === "setup" || action === "edited" || action === "moved");
  const values = edits.flatMap((event) => event.changes);
  return (
    <div className="changes">
      <Text size="sm" className="user-text" lineClamp={2}>
        {[...deeds].join(", ")}
      </Text>
      <FirstLines values={values} most={3} lineClamp={2} />
    </div>
  );
}

function FirstLines({ values, most, lineClamp }: { values: Difference[]; most: number; lineClamp: number }) {
  const shown = values.length > most ? values.slice(0, most - 1) : values;
  return (
    <>
      <Lines values={shown} lineClamp={lineClamp} />
      {shown.length < values.length && (
        <Text size="xs" c="dimmed">
          and {number(values.length - shown.length)} more
        </Text>
      )}
    </>
  );
}
