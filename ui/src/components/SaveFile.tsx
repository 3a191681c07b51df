import { Button } from "@mantine/core";
import { useEffect, useRef, useState } from "react";
import { type CallOptions, pickSave } from "../api/backend";
import type { Progress } from "../api/generated";
import { tell, useAction } from "../api/hooks";
import { Dialog, Footer, useClose, useOpen } from "./dialogs";
import { ProgressBar } from "./Page";
import { fileName } from "./words";

type Write = (file: string, options: CallOptions) => Promise<unknown>;

/** Asks where to save a file, then writes it with its progress on screen. */
export function useSaveFile() {
  const open = useOpen();
  return async (title: string, suggested: string, write: Write) => {
    const extensions = suggested.split(".").slice(1).slice(-1);
    const picker = { title, kind: `${extensions} files`, extensions };
    const file = await pickSave(picker, suggested.replace(/[\\/:*?"<>|]/g, "-"));
    if (file) open(<Saving file={file} write={write} />);
  };
}

function Saving({ file, write }: { file: string; write: Write }) {
  const close = useClose();
  const action = useAction();
  const [progress, setProgress] = useState<Progress | null>(null);
  const stop = useRef<AbortController | null>(null);
  useEffect(() => {
    if (stop.current) return;
    stop.current = new AbortController();
    const options = { onProgress: setProgress, signal: stop.current.signal };
    void action.run(async () => {
      await write(file, options);
      tell(`Saved ${fileName(file)}.`);
      close();
    });
  });
  return (
    <Dialog title={`Saving ${fileName(file)}`} locked={!action.failure}>
      {!action.failure && <ProgressBar progress={progress} />}
      <Footer failure={action.failure}>
        <Button variant="default" onClick={() => (action.failure ? close() : stop.current?.abort())}>
          {action.failure ? "Close" : "Cancel"}
        </Button>
      </Footer>
    </Dialog>
  );
}
