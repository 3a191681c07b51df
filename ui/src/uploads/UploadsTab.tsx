import {
  IconAlertTriangle,
  IconArrowBackUp,
  IconBan,
  IconCheck,
  IconDownload,
  IconEye,
  IconListDetails,
  IconLoader,
  IconPlayerPause,
  IconRoute,
  IconUpload,
} from "@tabler/icons-react";
import type { ItemQuery, Outcomes, Queue, Upload } from "../api/generated";
import { useRead } from "../api/hooks";
import { humanised, number, STATUS } from "../base/words";
import { casesThatAre, hasMovedOn, Places } from "../cases/Places";
import { Tag } from "../components/badges";
import type { Column } from "../components/column";
import { DataTable, MoreMenu, RowButton } from "../components/DataTable";
import { Dialog, useOpen } from "../components/dialogs";
import { Empty, Loaded } from "../components/feedback";
import { Time } from "../components/Time";
import { SavedLayouts } from "./Layouts";
import { UploadOutcome, useUploadFiles } from "./UploadOutcome";
import { canWithdraw, Withdraw } from "./Withdraw";

const STATES = {
  running: { color: "blue", icon: IconLoader },
  complete: { color: "teal", icon: IconCheck },
  interrupted: { color: "orange", icon: IconPlayerPause, tip: "Upload the same file to go on." },
  refused: { color: "red", icon: IconAlertTriangle, tip: "All or Nothing found a rejected row." },
  cancelled: { color: "gray", icon: IconBan },
  withdrawing: {
    color: "blue",
    icon: IconLoader,
    tip: "Its cases are being stopped. None is handed out any more.",
  },
  withdrawn: { color: "gray", icon: IconArrowBackUp },
};

const OUTCOMES: (keyof Outcomes)[] = ["new", "in_progress", "successful", "failed", "abandoned", "deleted"];

const count = (value: number) => (value ? number(value) : <span data-tone="quiet">0</span>);

const UNCHANGED: Column<Upload> = {
  title: "Unchanged",
  tip: "Rows that were here already, unchanged",
  numeric: true,
  cell: (upload) => count(upload.unchanged),
};

const COLUMNS: Column<Upload>[] = [
  { title: "File", share: 26, cell: (upload) => upload.file_name },
  { title: "By", share: 10, cell: (upload) => upload.actor },
  { title: "When", cell: (upload) => <Time at={upload.created} /> },
  {
    title: "State",
    cell: ({ state, releasing }) =>
      releasing ? (
        <Tag {...STATES.running} tip="All its rows were accepted, and some are still to come.">
          Adding
        </Tag>
      ) : (
        <Tag {...STATES[state]}>{humanised(state)}</Tag>
      ),
  },
  { title: "Rows", numeric: true, cell: (upload) => count(upload.rows) },
  UNCHANGED,
  { title: "Rejected", numeric: true, cell: (upload) => count(upload.rejected) },
  {
    title: "Left out",
    tip: "Lines that are no cases, such as titles and sums",
    numeric: true,
    cell: (upload) => count(upload.left_out),
  },
  ...OUTCOMES.map(
    (status): Column<Upload> => ({
      title: STATUS[status],
      tip: "Its cases, each where it is now: in this queue or a later one",
      numeric: true,
      cell: (upload) => count(casesThatAre(upload, status)),
    }),
  ),
];

/** Each shows only where some upload has such cases. */
const OPTIONAL_COLUMNS = [
  { state: "decided", title: "Decided", tip: "Ended with a decision, such as Reject" },
  { state: null, title: "Passed on", tip: "To queues that you may not see" },
] as const;

const columnsFor = (uploads: Upload[]): Column<Upload>[] => [
  ...COLUMNS.filter((column) => column !== UNCHANGED || uploads.some(({ unchanged }) => unchanged > 0)),
  ...OPTIONAL_COLUMNS.filter(({ state }) => uploads.some((upload) => casesThatAre(upload, state))).map(
    ({ state, ...words }) => ({
      ...words,
      numeric: true,
      cell: (upload: Upload) => count(casesThatAre(upload, state)),
    }),
  ),
];

export function UploadsTab({ queue, onShow }: { queue: Queue; onShow: (filter: ItemQuery) => void }) {
  const open = useOpen();
  const { saveRejects, saveResults } = useUploadFiles();
  const actions = (upload: Upload) => (
    <>
      <RowButton
        of={upload.file_name}
        label="View items"
        icon={IconEye}
        run={() => onShow({ upload: upload.id })}
      />
      {hasMovedOn(upload) && (
        <RowButton
          of={upload.file_name}
          label="Where its cases are"
          icon={IconRoute}
          run={() => open(<Places upload={upload} />)}
        />
      )}
      <MoreMenu
        of={upload.file_name}
        commands={[
          { label: "Save result sheet (xlsx)…", icon: IconDownload, run: () => saveResults(upload, "xlsx") },
          { label: "Save result sheet (CSV)…", icon: IconDownload, run: () => saveResults(upload, "csv") },
          upload.rejected + upload.left_out > 0 && {
            label: upload.rejected > 0 ? "View rejected rows" : "View lines left out",
            icon: IconListDetails,
            run: () => open(<Rejected upload={upload} />),
          },
          upload.rejected > 0 && {
            label: "Save rejected rows…",
            icon: IconDownload,
            run: () => saveRejects(upload),
          },
          canWithdraw(upload) && {
            label: "Withdraw",
            needs: "upload_withdraw",
            icon: IconArrowBackUp,
            danger: true,
            run: () => open(<Withdraw upload={upload} />),
          },
        ]}
      />
    </>
  );
  return (
    <>
      <SavedLayouts queue={queue.name} />
      <Loaded read={useRead("upload_list", { queue: queue.name })}>
        {({ uploads }) => (
          <DataTable
            label="Uploads"
            rows={uploads}
            columns={columnsFor(uploads)}
            actions={actions}
            empty={
              <Empty
                icon={IconUpload}
                title="No uploads yet"
                about="Each file that you upload is listed here, with a result sheet to hand back."
              />
            }
          />
        )}
      </Loaded>
    </>
  );
}

function Rejected({ upload }: { upload: Upload }) {
  return (
    <Dialog title={upload.file_name} size={780}>
      <Loaded read={useRead("upload_get", { id: upload.id }, { once: true })}>
        {(uploaded) => <UploadOutcome uploaded={uploaded} />}
      </Loaded>
    </Dialog>
  );
}
