// Requests to the workstation, and whether it answers them.

import type { Failure } from "../generated";

/** A cut cable ends no request, so a question that takes this long counts as unanswered. */
const TIMEOUT_MS = 10_000;

let connected = true;
const watchers = new Set<() => void>();

export const isConnected = () => connected;

export function watchConnection(watcher: () => void): () => void {
  watchers.add(watcher);
  return () => void watchers.delete(watcher);
}

function setConnected(now: boolean) {
  if (now === connected) return;
  connected = now;
  for (const watcher of watchers) watcher();
}

let touched = true;

/** Only a request that follows a key, a click or a scroll keeps the session from expiring. */
export function noteUse() {
  touched = true;
}

const unreachable = (message: string): Failure & { unreachable: true } => ({
  code: "storage",
  message,
  unreachable: true,
});

/** It stays in its form when the connection is back, and must be true then too. */
const NOT_SENT = "Worktray could not be reached, so that was not done. Try again once there is a connection.";

/** The failure that a refusal's body names. */
export function refusalIn(status: number, body: string): Failure {
  const other: Failure = { code: "storage", message: `Worktray answered with the status ${status}.` };
  try {
    return JSON.parse(body).error ?? other;
  } catch {
    return other;
  }
}

interface Sending {
  method?: string;
  body?: string;
  headers?: Record<string, string>;
  signal?: AbortSignal;
  /** What to say if no answer comes. */
  ifLost?: string;
}

/** Gives the whole answer, since the connection may also break halfway through it. */
export async function send(path: string, { headers, ifLost = NOT_SENT, ...init }: Sending): Promise<Blob> {
  const idle = !touched || path === "call/heartbeat";
  if (!idle) touched = false;
  let response: Response;
  let answer: Blob;
  try {
    response = await fetch(`/app/${path}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...(idle && { "Worktray-Idle": "1" }), ...headers },
      ...init,
    });
    answer = await response.blob();
  } catch (thrown) {
    touched ||= !idle;
    if (init.signal?.aborted && (thrown as Error).name === "AbortError")
      throw { code: "cancelled", message: "It was cancelled." } satisfies Failure;
    setConnected(false);
    throw unreachable(ifLost);
  }
  setConnected(true);
  if (!response.ok) throw refusalIn(response.status, await answer.text());
  return answer;
}

let probing: Promise<unknown> | null = null;

/** Rejects unless the workstation answers, and knows the session. */
export function probe(): Promise<unknown> {
  probing ??= send("call/whoami", { body: "{}", signal: AbortSignal.timeout(TIMEOUT_MS) }).finally(() => {
    probing = null;
  });
  return probing;
}
