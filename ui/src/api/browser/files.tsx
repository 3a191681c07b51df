// Files between a desk and the workstation, which knows them by id.

import { Progress } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import type { PickedFile } from "../generated";
import type { Platform } from "../platform";
import { refusalIn, send } from "./connection";

/** Long enough for the browser to have taken the bytes over. */
const DOWNLOAD_KEPT_MS = 60_000;

/** Shows how far it has got, and says why if it gives null. Only XMLHttpRequest reports an upload's progress. */
function sendFile(file: File): Promise<PickedFile | null> {
  const request = new XMLHttpRequest();
  const bar = (done: number) => (
    <Progress aria-label="Progress" mt={4} value={(100 * done) / (file.size || 1)} />
  );
  const id = notifications.show({
    title: `Sending ${file.name}`,
    message: bar(0),
    autoClose: false,
    withBorder: true,
    closeButtonProps: { "aria-label": "Cancel" },
    onClose: () => request.abort(),
  });
  return new Promise((resolve) => {
    const fail = (message: string) => {
      notifications.show({ title: `${file.name} was not sent`, message, color: "red", autoClose: false });
      resolve(null);
    };
    request.upload.onprogress = ({ loaded }) => notifications.update({ id, message: bar(loaded) });
    request.onload = () =>
      request.status < 300
        ? resolve(JSON.parse(request.responseText))
        : fail(refusalIn(request.status, request.responseText).message);
    request.onerror = () => fail("It could not be read, is too large, or the connection was lost.");
    request.onabort = () => resolve(null);
    request.onloadend = () => notifications.hide(id);
    request.open("POST", `/app/files?name=${encodeURIComponent(file.name)}`);
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.send(file);
  });
}

export const pickFile: Platform["pickFile"] = async ({ title, extensions }) => {
  const accept = extensions.map((extension) => `.${extension}`).join(",");
  const input = Object.assign(document.createElement("input"), { type: "file", hidden: true, title, accept });
  // Safari tells only an input that is in the page.
  document.body.append(input);
  await new Promise((answered) => {
    input.onchange = input.oncancel = answered;
    input.click();
  });
  input.remove();
  const file = input.files?.[0];
  return file ? sendFile(file) : null;
};

const carriesFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files");

/** Makes the whole page take a drop. A browser would otherwise leave it, to show the file. */
export function acceptDrops() {
  for (const type of ["dragenter", "dragover", "drop"] as const)
    addEventListener(type, (event) => carriesFiles(event) && event.preventDefault());
}

export const onFileDrag: Platform["onFileDrag"] = (onHover, onDrop) => {
  const stop = new AbortController();
  const { signal } = stop;
  const drop = async ({ dataTransfer }: DragEvent) => {
    onHover(false);
    const file = dataTransfer?.files[0];
    const sent = file && (await sendFile(file));
    if (sent && !signal.aborted) onDrop(sent);
  };
  addEventListener("dragover", (event) => carriesFiles(event) && onHover(true), { signal });
  addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || onHover(false), { signal });
  addEventListener("drop", drop, { signal });
  return () => stop.abort();
};

export const keepText: Platform["keepText"] = (name, text) => sendFile(new File([text], name));

export const discardText: Platform["discardText"] = ({ id }) => send(`files/${id}`, { method: "DELETE" });

export const pickSave: Platform["pickSave"] = async (_, name) =>
  JSON.parse(await (await send("downloads", { body: JSON.stringify({ name }) })).text());

/** Fetched first, since a link would not say whether the file arrived. */
export const deliver: Platform["deliver"] = async ({ id, name }, signal) => {
  const bytes = await send(`files/${id}`, { method: "GET", signal });
  // Of no type that a browser would show as a page.
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_KEPT_MS);
  return "Downloaded";
};
