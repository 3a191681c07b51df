// The platform of the workstation's own window.

import { Channel, invoke } from "@tauri-apps/api/core";
import { listen } from "@tauri-apps/api/event";
import type { PickedFile, Progress } from "./generated";
import { encodeRequest } from "./json";
import type { Platform } from "./platform";

export function on<T>(event: string, handler: (payload: T) => void): () => void {
  const listening = listen<T>(event, ({ payload }) => handler(payload));
  return () => void listening.then((stop) => stop());
}

let lastCallId = 0;

export const desktop: Platform = {
  start: () => invoke("start"),
  async call(operation, request, { onProgress, signal }) {
    const id = ++lastCallId;
    const cancel = () => void invoke("cancel", { id });
    signal?.addEventListener("abort", cancel);
    try {
      const progress = new Channel<Progress>(onProgress);
      return await invoke<string>("call", { id, operation, request: encodeRequest(request), progress });
    } finally {
      signal?.removeEventListener("abort", cancel);
    }
  },
  signIn: (credentials) => invoke("sign_in", { credentials }),
  onStoreChanged: (handler) => on("store-changed", handler),
  every(milliseconds, tick) {
    const timer = setInterval(tick, milliseconds);
    return () => clearInterval(timer);
  },
  pickFile: (picker) => invoke("pick_file", { picker }),
  onFileDrag(onHover, onDrop) {
    const stops = [
      on("tauri://drag-enter", () => onHover(true)),
      on("tauri://drag-leave", () => onHover(false)),
      on<PickedFile[]>("files-dropped", ([file]) => {
        onHover(false);
        if (file) onDrop(file);
      }),
    ];
    return () => {
      for (const stop of stops) stop();
    };
  },
  keepText: (name, text) => invoke("keep_text", { name, text }),
  discardText: ({ id }) => invoke("discard_text", { id }),
  pickSave: (picker, name) => invoke("pick_save", { picker, name }),
  deliver: async () => "Saved",
  openLink: (link) => invoke("open_link", { link }),
};
