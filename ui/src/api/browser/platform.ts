// The platform of a browser at somebody's desk.

import type { Platform } from "../platform";
import { call } from "./calls";
import { noteUse, send } from "./connection";
import { follow } from "./events";
import { acceptDrops, deliver, discardText, keepText, onFileDrag, pickFile, pickSave } from "./files";

/** A browser's tabs share one session, so each tells the others when it begins or ends one. */
let otherTabs: BroadcastChannel | undefined;

export const browser: Platform = {
  ...{ call, pickFile, onFileDrag, keepText, discardText, pickSave, deliver },
  async start() {
    for (const type of ["keydown", "pointerdown", "wheel"])
      addEventListener(type, noteUse, { capture: true, passive: true });
    acceptDrops();
    return { is_test_copy: "testCopy" in document.documentElement.dataset };
  },
  async signIn(credentials) {
    await send("session", credentials ? { body: JSON.stringify(credentials) } : { method: "DELETE" });
    otherTabs?.postMessage(null);
  },
  onStoreChanged(handler, signedIn) {
    const channel = Object.assign(new BroadcastChannel("session"), { onmessage: handler });
    otherTabs = channel;
    const stop = signedIn ? follow(handler) : null;
    return () => {
      channel.close();
      stop?.();
    };
  },
  every(milliseconds, tick) {
    const worker = new Worker(new URL("./ticker.ts", import.meta.url));
    worker.onmessage = tick;
    worker.postMessage(milliseconds);
    // Chromium freezes no tab that holds a lock.
    let release = () => {};
    const stopped = new Promise<void>((resolve) => {
      release = resolve;
    });
    void navigator.locks.request("awake", { mode: "shared" }, () => stopped);
    return () => {
      release();
      worker.terminate();
    };
  },
  openLink: async (link) => void open(link, "_blank", "noopener,noreferrer"),
};
