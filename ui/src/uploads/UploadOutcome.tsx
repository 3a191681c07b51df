import { Alert, Button, Stack } from "@mantine/core";
import { IconAlertTriangle, IconCheck, IconDownload } from "@tabler/icons-react";
import { call } from "../api/backend";
import type { Upload, Uploaded } from "../api/generated";
import { counted } from "../base/words";
import { Footer, useClose } from "../components/dialogs";
import { useSaveFile } from "../components/SaveFile";
import { LackingNotice } from "./Lacking";
import { LeftOutList, ProblemList } from "./RowLists";

export function useUploadFiles() {
  const saveFile = useSaveFile();
  const named = (upload: Upload, ending: string) => `${upload.file_name.replace(/\.[^.]*$/, "")} ${ending}`;
  return {
    saveRejects: (upload: Upload, format = upload.from_workbook ? "xlsx" : "csv") =>
      saveFile("Save rejected rows", named(upload, `rejected.${format}`), (file, options) =>
        call("upload_rejects", { id: upload.id, file }, options),
      ),
    saveResults: (upload: Upload, format: "xlsx" | "csv") =>
      saveFile("Save result sheet", named(upload, `results.${format}`), (file, options) =>
        call("upload_results", { id: upload.id, file }, options),
      ),
  };
}

function sentence({ state, added, rejected, resubmitted, unchanged, left_out, releasing }: Upload): string {
  const done = [
    `Added ${counted(added, "item")}.`,
    resubmitted > 0 && `Corrected and resubmitted ${counted(resubmitted, "item")}.`,
    unchanged > 0 && `${counted(unchanged, "was", "were")} here already, unchanged.`,
    rejected > 0 && `Rejected ${counted(rejected, "row")}.`,
    left_out > 0 && `Left out ${counted(left_out, "line")}.`,
  ]
    .filter(Boolean)
    .join(" ");
  switch (state) {
    case "running":
      return `The upload is still running. So far: ${done}`;
    case "complete":
      return releasing ? `All its rows were accepted, and the rest are still to come. So far: ${done}` : done;
    case "interrupted":
      return `The upload was stopped. ${done} Upload the same file to go on from there.`;
    case "cancelled":
      return "The upload was stopped. No item was added.";
    case "refused":
      return `No item was added, because All or Nothing found ${counted(rejected, "rejected row")}.`;
    default:
      return `${done} It was withdrawn since.`;
  }
}

export function UploadOutcome({ uploaded }: { uploaded: Uploaded }) {
  const close = useClose();
  const { saveRejects } = useUploadFiles();
  const clean = uploaded.state === "complete" && uploaded.rejected === 0;
  return (
    <>
      <Stack gap="sm">
        <Alert
          color={clean ? "teal" : "orange"}
          icon={clean ? <IconCheck /> : <IconAlertTriangle />}
          title={sentence(uploaded)}
        >
          {uploaded.rejected > uploaded.duplicates &&
            uploaded.state !== "refused" &&
            uploaded.state !== "cancelled" &&
            "Save the rejected rows, fix them, and upload that file."}
        </Alert>
        <LackingNotice columns={uploaded.lacking} />
        <ProblemList problems={uploaded.problems} total={uploaded.rejected} />
        <LeftOutList lines={uploaded.left_out_lines} total={uploaded.left_out} />
      </Stack>
      <Footer>
        {uploaded.rejected > 0 && (
          <Button
            variant="default"
            leftSection={<IconDownload size={15} />}
            onClick={() => saveRejects(uploaded)}
          >
            Save rejected rows…
          </Button>
        )}
        <Button autoFocus onClick={close}>
          Done
        </Button>
      </Footer>
    </>
  );
}
