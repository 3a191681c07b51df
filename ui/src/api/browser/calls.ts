// Operations over a connection that may break between a request and its answer.

import type { Failure } from "../generated";
import { encodeRequest } from "../json";
import { asFailure, type Platform } from "../platform";
import { isConnected, probe, send } from "./connection";
import { progressListeners } from "./events";

/** The engine does these once, however often they are sent: by their lease, or their `request_id`. */
const REPEATABLE = ["complete", "fail", "postpone", "hand_back", "abandon", "claim", "add"];

const LOST = "The connection was lost before Worktray answered, so it is not known whether this was done.";

/** It is read after signing in again. */
const SIGNED_OUT = "Your session had ended, so that was not done. Try again.";

const ADDED_AFTER_ALL: Failure = {
  code: "conflict",
  message:
    "The item that you sent when the connection was lost was added after all. Nothing more has been added: look at the list, and add this one only if it is another case.",
};

const post: Platform["call"] = async (operation, request, { onProgress, signal }) => {
  // What is not sent is known not to have happened.
  if (!isConnected()) await probe();
  const id = crypto.randomUUID();
  const cancel = () => void send("cancel", { body: JSON.stringify({ id }) }).catch(() => {});
  signal?.addEventListener("abort", cancel);
  if (onProgress) progressListeners.set(id, onProgress);
  const advice = REPEATABLE.includes(operation)
    ? "Try again: it cannot happen twice."
    : "When the connection is back, look before you try again.";
  try {
    const answer = await send(`call/${operation}`, {
      body: encodeRequest(request),
      headers: { "Worktray-Json": "text", ...((onProgress || signal) && { "Worktray-Call": id }) },
      ifLost: `${LOST} ${advice}`,
    });
    return await answer.text();
  } catch (thrown) {
    const failure = asFailure(thrown);
    throw failure.code === "unauthorized" ? { ...failure, message: SIGNED_OUT } : failure;
  } finally {
    signal?.removeEventListener("abort", cancel);
    progressListeners.delete(id);
  }
};

/** Kept until it is known what became of the add that carried it, even if the form is changed meanwhile. */
let addId: string | null = null;

export const call: Platform["call"] = async (operation, request, options) => {
  if (operation !== "add") return post(operation, request, options);
  addId ??= crypto.randomUUID();
  try {
    const reply = await post(operation, { ...request, request_id: addId }, options);
    addId = null;
    return reply;
  } catch (thrown) {
    const failure = asFailure(thrown);
    if (failure.field !== "request_id") throw failure;
    addId = null;
    throw ADDED_AFTER_ALL;
  }
};
