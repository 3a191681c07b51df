import { Button, FileButton } from "@mantine/core";
import { IconPaperclip } from "@tabler/icons-react";
import { call } from "../api/backend";
import { invalid, useAction, useRead } from "../api/hooks";
import { AttachedFile } from "../cases/Attachments";
import { Problem } from "../components/feedback";
import { Section } from "../components/Section";
import type { Held } from "../desk/desk";

/** The engine's limit, checked here too so that a huge file is not read first. */
const MAX_BYTES = 10 * 2 ** 20;

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(";base64,")[1] ?? "");
    reader.onerror = () => reject(invalid("content", `${file.name} could not be read.`));
    reader.readAsDataURL(file);
  });
}

/** A file of the same name would be replaced, so a second "scan.pdf" becomes "scan (2).pdf". */
function unusedName(name: string, taken: string[]): string {
  let unused = name;
  for (let copy = 2; taken.includes(unused); copy++) unused = name.replace(/(\.[^.]*)?$/, ` (${copy})$1`);
  return unused;
}

/** The files of all the item's tries, and an input that adds to this try's. */
export function Files({ held: { item, lease }, mayRemove }: { held: Held; mayRemove: boolean }) {
  const action = useAction();
  const files = useRead("item_history", { id: item.id }).data?.attachments ?? [];
  const attach = async (chosen: File[]) => {
    const taken = (await call("item_history", { id: item.id })).attachments.map(({ name }) => name);
    const tooLarge = chosen.find(({ size }) => size > MAX_BYTES);
    if (tooLarge) throw invalid("content", `${tooLarge.name} is over 10 MB, so nothing was attached.`);
    for (const file of chosen) {
      const name = unusedName(file.name, taken);
      await call("attach", { lease, name, content: await base64Of(file) });
      taken.push(name);
    }
  };
  return (
    <Section title="Attachments">
      {files.map((file) => (
        <AttachedFile
          key={file.id}
          attachment={file}
          onRemove={
            mayRemove && file.item_id === item.id && Date.parse(file.at) >= Date.parse(item.started ?? "")
              ? () => action.run(() => call("detach", { lease, name: file.name }))
              : undefined
          }
        />
      ))}
      <div>
        {/* A new input each time, since choosing the same file again is no change to the old one. */}
        <FileButton
          key={String(action.busy)}
          multiple
          onChange={(chosen) => action.run(() => attach(chosen))}
        >
          {(props) => (
            <Button
              {...props}
              variant="subtle"
              size="compact-sm"
              loading={action.busy}
              leftSection={<IconPaperclip size={14} />}
            >
              Attach a file
            </Button>
          )}
        </FileButton>
      </div>
      <Problem failure={action.failure} />
    </Section>
  );
}
