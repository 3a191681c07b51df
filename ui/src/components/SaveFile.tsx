import { Button } from "@mantine/core";
import { useEffect, useRef, useState } from "react";
import { type CallOptions, deliver, pickSave } from "../api/backend";
import type { PickedFile, Progress } from "../api/generated";
import { notifyFailure, notifySuccess, useAction } from "../api/hooks";
import { Dialog, Footer, useClose, useOpen } from "./dialogs";
import { ProgressBar } from "./feedback";

/** `file` is the id that an operation takes. */
type Write = (file: string, options: CallOptions) => Promise<unknown>;

/** Writes a file with its progress on screen: where the person says in the window, and as a download in a browser. */
export function useSaveFile() {
  const open = useOpen();
  return async (title: string, suggested: string, write: Write) => {
    const extensions = suggested.split(".").slice(1).slice(-1);
    const picker = { title, kind: `${extensions} files`, extensions };
    const file = await pickSave(picker, suggested.replace(/[\\/:*?"<>|]/g, "-")).catch(notifyFailure);
    if (file) open(<Saving file={file} write={write} />);
  };
}

function Saving({ file, write }: { file: PickedFile; write: Write }) {
  const close = useClose();
  const action = useAction();
  const [progress, setProgress] = useState<Progress | null>(null);
  const stop = useRef<AbortController | null>(null);
  useEffect(() => {
    if (stop.current) return;
    stop.current = new AbortController();
    const options = { onProgress: setProgress, signal: stop.current.signal };
    void action.run(async () => {
      await write(file.id, options);
      notifySuccess(`${await deliver(file, options.signal)} ${file.name}.`);
      close();
    });
  });
  return (
    <Dialog title={`Saving ${file.name}`} locked={!action.failure}>
      {!action.failure && <ProgressBar progress={progress} />}
      <Footer failure={action.failure}>
        <Button variant="default" onClick={() => (action.failure ? close() : stop.current?.abort())}>
          {action.failure ? "Close" : "Cancel"}
        </Button>
      </Footer>
    </Dialog>
  );
}
