import { List, Text, Textarea } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useState } from "react";
import { asFailure, call } from "../api/backend";
import type { Erasure } from "../api/generated";
import { invalid, notifySuccess, queryClient, useRead } from "../api/hooks";
import { counted } from "../base/words";
import { FormDialog } from "../components/dialogs";
import { Loaded, Notice } from "../components/feedback";
import { Section } from "../components/Section";
import { Facts } from "../data/Values";
import { staleFailure } from "./actions";

const NAMES_SHOWN = 8;
/** They hold nothing of a case afterwards, and reading them again would do harm. */
const LEFT_ALONE = ["start", "case_erase_preview"];

const some = (names: (string | number)[]) =>
  names.slice(0, NAMES_SHOWN).join(", ") + (names.length > NAMES_SHOWN ? " and more" : "");

export function EraseCase({ id }: { id: number }) {
  const [reason, setReason] = useState("");
  const preview = useRead("case_erase_preview", { id }, { once: true });
  const erase = async () => {
    if (!preview.data) throw invalid("id", "Nothing can be erased until it is shown here.");
    // One that is still on screen may name the case.
    notifications.clean();
    await call("case_erase", { id, reason, version: preview.data.version }).catch((thrown) => {
      const failure = asFailure(thrown);
      throw failure.field === "versions" ? staleFailure(failure.message) : failure;
    });
    // Also the reads that do not follow the store, such as a search.
    void queryClient.invalidateQueries({
      predicate: ({ queryKey: [name] }) => !LEFT_ALONE.includes(String(name)),
    });
    notifySuccess("The case is erased. The Audit log has the record.");
  };
  return (
    <FormDialog
      title="Erase this case for good?"
      size={600}
      confirm="Erase for good"
      danger
      fields={["reason"]}
      onSubmit={erase}
    >
      {({ errorAt }) => (
        <>
          <Loaded read={preview}>{(erasure) => <Consequences erasure={erasure} />}</Loaded>
          {/* Enter in it erases nothing. */}
          <Textarea
            data-autofocus
            required
            autosize
            label="Reason"
            description="It stays in the Audit log, so leave out names and anything else that is to be erased."
            value={reason}
            error={errorAt("reason")}
            onChange={(event) => setReason(event.target.value)}
          />
        </>
      )}
    </FormDialog>
  );
}

function Consequences({ erasure }: { erasure: Erasure }) {
  const { references, queues, unfinished, in_progress, clones } = erasure;
  const parts: [number, string, string?][] = [
    [erasure.tries, "try with its data", "tries with their data"],
    [erasure.comments, "comment"],
    [erasure.attachments, "attachment"],
    [erasure.logs, "log"],
    [erasure.upload_rows, "uploaded row"],
  ];
  const goes = parts.filter(([count]) => count > 0).map((part) => counted(...part));
  return (
    <>
      <Facts
        rows={[
          ["Reference", references.length > 0 && <b key="names">{some(references)}</b>],
          ["Queues", some(queues)],
          ["What goes", [...goes, "the values in its history"].join(", ")],
        ]}
      />
      <Notice color="red" title="This cannot be undone">
        Nobody can read or restore the case in Worktray afterwards.
        {unfinished > 0 && " It is not finished, so it is stopped first."}
        {in_progress > 0 &&
          " Somebody is working on it now. They are told to stop, but the work may be done."}
      </Notice>
      <Section title="What stays">
        <List spacing={2}>
          <List.Item>Earlier backups and exported files still hold the data.</List.Item>
          {clones.length > 0 && (
            <List.Item>
              <Text span fw={600}>
                {counted(clones.length, "clone")} (item {some(clones)}).
              </Text>{" "}
              A clone is a case of its own: erase it separately.
            </List.Item>
          )}
          <List.Item>Who did what and when, and its amounts in the period report's totals.</List.Item>
          {references.length > 0 && (
            <List.Item>
              A unique reference stays taken, unreadably, if the work was or may have been done.
            </List.Item>
          )}
        </List>
      </Section>
    </>
  );
}
