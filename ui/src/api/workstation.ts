// What only the workstation's window can do. A browser shows nothing that leads here.

import { invoke } from "@tauri-apps/api/core";
import type { Picker } from "./platform";
import { on } from "./window";

/** A reload ends `interceptClosing` without a word, and the window could then not be closed. */
export const stopInterceptingClosing = () => void invoke("ask_before_closing", { ask: false });

/** Until the returned function is called, closing the window calls `handler` instead. */
export function interceptClosing(handler: (quitting: boolean) => void): () => void {
  void invoke("ask_before_closing", { ask: true });
  const stop = on("close-requested", handler);
  return () => {
    stopInterceptingClosing();
    stop();
  };
}

export const closeWindow = (quitting: boolean) => invoke<void>("close", { quitting });

/** With `now`, running items are abandoned instead of waited for. */
export const quit = (now: boolean) => invoke<void>("quit", { now });

export const onQuitting = (handler: () => void) => on("quitting", handler);

export const onStayingInTray = (handler: () => void) => on("staying-in-tray", handler);

/** Sets it if `on` is given, and says whether it is on. */
export const startAtLogin = (on?: boolean) => invoke<boolean>("start_at_login", { on });

/** For a setting that names a file. An operation's `file` comes from `pickFile`. */
export const pickPath = (picker: Picker) => invoke<string | null>("pick_path", { picker });

export const pickFolder = (title: string) => invoke<string | null>("pick_folder", { title });

export const recover = (request: { folder: string; key: string; as_test: boolean }) =>
  invoke<void>("recover", { request });

export const restore = (file: string) => invoke<void>("restore", { file });

/** The waiting `restore` then fails as cancelled, unless it had gone too far and succeeds. */
export const cancelRestore = () => invoke<void>("cancel_restore");

/** Null unless the store is being upgraded. `percent` is null during the backup that comes first. */
export const upgradeProgress = () => invoke<{ percent: number | null } | null>("upgrade_progress");

export const startFresh = () => invoke<void>("start_fresh");
