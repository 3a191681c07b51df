// The item that the person holds. The store knows it too, so it outlives the page and follows them to any desk.

import { notifications } from "@mantine/notifications";
import { useRouter } from "@tanstack/react-router";
import { createContext, type ReactNode, use, useEffect, useEffectEvent, useRef, useState } from "react";
import { asFailure, call, every, isDisconnected } from "../api/backend";
import type { HeldItem, Item, Queue, Stop } from "../api/generated";
import { attempt, invalid, useRead } from "../api/hooks";
import { useNavigate, useRoute } from "../base/navigation";
import { useCan, useSession } from "../base/session";
import { itemName } from "../base/words";
import { fetchQueueName } from "../components/queueById";
import { standingOf } from "../components/Standing";
import { readClaimFilter } from "./claimFilter";
import { forgetDraft, isInSync, syncDraft, trackDraft } from "./drafts";

const MAX_HEARTBEAT_INTERVAL_MS = 30_000;

const TYPED_ELSEWHERE = "This now shows what you typed in another tab or at another desk.";

const ACCESS_LOST: Lost = {
  why: "Your rights have changed, or the item has been deleted.",
  abandoned: false,
  renewable: false,
  isOutOfSight: true,
};

export type Held = HeldItem & { queue: Queue };

export interface Lost {
  why: string;
  /** Nobody has dealt with it yet, so a result may still count. */
  abandoned: boolean;
  /** Asking for it again has not been refused. */
  renewable: boolean;
  /** The person may no longer read it. Its lease may still serve to finish it or hand it back. */
  isOutOfSight?: boolean;
}

interface DeskState {
  held: Held | null;
  /** Counts the times that a draft from elsewhere took the place of what this page showed. */
  replacements: number;
  /** Set once the lease has ended. */
  lost: Lost | null;
  /** Why the held item's case goes no further. */
  stopped: Stop | null;
  /** Takes the queue's next item, or the given one, and goes to the Work page. */
  take: (queue: Queue, id?: number) => Promise<void>;
  /** Renews the lease, even one that has run out. */
  renew: () => Promise<void>;
  /** Clears the desk if `report` succeeds. */
  end: <T>(report: () => Promise<T>) => Promise<T>;
}

const DeskContext = createContext<DeskState | null>(null);

export function useDesk(): DeskState {
  const desk = use(DeskContext);
  if (!desk) throw new Error("Nobody is signed in.");
  return desk;
}

function nothingReady(queue: Queue, id?: number, filter?: string): string {
  if (queue.paused) return `"${queue.name}" is paused, so it hands out nothing.`;
  return id
    ? "That item is not ready any more."
    : `No item${filter ? ` where ${filter}` : ""} is ready for you in "${queue.name}".`;
}

const withQueue = async (found: HeldItem): Promise<Held> => ({
  ...found,
  queue: found.lost_queue ?? (await call("queue_get", { queue: found.item.queue })),
});

const itIsNow = (item: Item) => {
  const { label } = standingOf(item);
  return item.status === "successful" && item.decision ? `It was decided: ${label}.` : `It is now ${label}.`;
};

function lossOf(taken: Item, now: Item): Lost | null {
  if (now.status === "in_progress" && now.started === taken.started) return null;
  const abandoned = now.status === "abandoned";
  const stands = now.status === "in_progress" ? `${now.agent} has it now.` : itIsNow(now);
  const since = abandoned ? "" : stands;
  return {
    why: `${now.abandoned_reason ?? ""} ${since}`.trim(),
    abandoned,
    renewable: abandoned && now.revision === "none",
  };
}

/** It does not name the item, as the reference is erased too. */
function tellOfErasure() {
  notifications.show({
    id: "erased",
    title: "The case that you had open was erased",
    message: "Do no more on it. If you had already done the work, tell an administrator.",
    color: "red",
    autoClose: false,
  });
}

/** Keeps the lease alive, and says so if it ends all the same. */
function useLease(held: Held | null, reporting: boolean) {
  const [refusal, setRefusal] = useState<{ lease: string; why: string } | null>(null);
  const { data: read, error } = useRead("item_get", held && { id: held.item.id });
  const mayWork = useCan()("claim");
  const isAccessLost = held !== null && (!mayWork || error?.code === "not_found");
  // Rights that are given back make the lease good again.
  // biome-ignore lint/correctness/useExhaustiveDependencies: either change outdates a refusal.
  useEffect(() => setRefusal(null), [isAccessLost]);
  // A read may be older than the claim.
  const now =
    held && read && read.id === held.item.id && read.version >= held.item.version ? read : held?.item;
  const stages = useRead("case_history", held && isAccessLost ? { id: held.item.id } : null).data?.stages;
  const isErased = stages?.some(({ erased, tries }) => erased && held && tries.includes(held.item.id));
  const stopped: Stop | null = isErased ? "erased" : (now?.stopped ?? null);
  let lost = held && now ? lossOf(held.item, now) : null;
  if (refusal && refusal.lease === held?.lease && (!lost || lost.abandoned))
    lost = { why: refusal.why, abandoned: lost?.abandoned ?? false, renewable: false };
  if (isAccessLost) lost = ACCESS_LOST;
  // With the item on screen, the next heartbeat either revives a lease that ran out or says who took it back.
  const inDoubt = held?.item.status === "in_progress" && lost?.renewable;
  // The person's own report ends the lease too.
  if (inDoubt || (reporting && !lost?.abandoned)) lost = null;

  const renew = async () => {
    if (!held) return;
    await call("heartbeat", { lease: held.lease }).then(
      () => setRefusal(null),
      (thrown) => {
        const { code, message } = asFailure(thrown);
        if (code !== "lease_lost") throw thrown;
        setRefusal({ lease: held.lease, why: message });
      },
    );
  };
  // A heartbeat that fails for another reason is made up for by the next.
  const heartbeat = useEffectEvent(() => void (lost || reporting || renew().catch(() => {})));
  const [lease, seconds] = [held?.lease, held?.queue.lease_seconds];
  useEffect(() => {
    if (!lease || !seconds) return;
    heartbeat();
    return every(Math.min((seconds * 1_000) / 3, MAX_HEARTBEAT_INTERVAL_MS), () => heartbeat());
  }, [lease, seconds]);
  useEffect(() => void (inDoubt && heartbeat()), [inDoubt]);

  return { lost, stopped, renew };
}

/** Keeps the draft in sync with the store's, and tells a lease that was lost from one that the person ended elsewhere. */
function useRemoteSync(held: Held | null, lost: Lost | null, clear: () => void): Lost | null {
  const { data, dataUpdatedAt } = useRead("held_list", held && {});
  const [confirmed, setConfirmed] = useState<string | null>(null);
  const isConfirmed = held !== null && (confirmed === held.lease || held.item.status !== "in_progress");
  const resolveLoss = useEffectEvent((lease: string, now: Item | null) => {
    if (lease !== held?.lease) return;
    // The person may have work to put on record, whatever another has done with the item since.
    const wentToAnother = now?.agent ? now.agent !== held.item.agent : confirmed === lease;
    if (!now || now.status === "in_progress" || wentToAnother) return setConfirmed(lease);
    clear();
    if (now.stopped === "erased") return tellOfErasure();
    notifications.show({ message: `${itemName(now)} is no longer open. ${itIsNow(now)}` });
  });
  const compare = useEffectEvent(async () => {
    if (!held) return;
    const listed = data?.held.find(({ lease }) => lease === held.lease);
    // Handed over and back again, it opens anew under its new lease.
    const isBack = data?.held.some(
      ({ item }) => item.id === held.item.id && item.version > held.item.version,
    );
    if (isBack && !listed) return clear();
    if (listed ? isInSync(listed.draft) && (!lost || isConfirmed) : !lost) return;
    try {
      const isOver = (await syncDraft()) === "unlisted" && lost;
      if (lost) resolveLoss(held.lease, isOver ? await call("item_get", { id: held.item.id }) : null);
    } catch (thrown) {
      if (lost && !isDisconnected(asFailure(thrown))) resolveLoss(held.lease, null);
    }
  });
  const isLost = lost !== null;
  // biome-ignore lint/correctness/useExhaustiveDependencies: each read and each loss is a cause to compare.
  useEffect(() => void compare(), [dataUpdatedAt, isLost]);
  return isConfirmed ? lost : null;
}

export function Desk({ children }: { children: ReactNode }) {
  const navigate = useNavigate();
  const { account } = useSession();
  const router = useRouter();
  const mayWork = useCan()("claim");
  const [taken, setHeld] = useState<Held | null>(null);
  // Its name, its fields and the length of its lease may all change while the item is open.
  const queues = useRead("queue_list", taken && {}).data?.queues;
  const held = taken && { ...taken, queue: queues?.find(({ id }) => id === taken.queue.id) ?? taken.queue };
  const [reporting, setReporting] = useState(false);
  const [replacements, setReplacements] = useState(0);
  // Kept until the desk knows what the claim took, so that one whose answer was lost takes no second item.
  const unanswered = useRef<{ wanted: string; request_id: string }>(null);
  // Set before the claim is answered, so that a double click cannot take two items.
  const occupied = useRef(false);
  // A read that was on its way still lists these.
  const [ended] = useState(() => new Set<string>());
  const heldRead = useRead("held_list", mayWork ? {} : null);
  // So that an item that could not be reopened is tried again when the connection is back.
  const listed = heldRead.isError ? undefined : heldRead.data?.held;
  const arriving = useRef(true);

  const replace = (draft: string) => {
    setHeld((held) => held && { ...held, draft });
    setReplacements((count) => count + 1);
  };
  const clear = () => {
    if (held) ended.add(held.lease);
    forgetDraft();
    occupied.current = false;
    setHeld(null);
  };
  const occupy = (get: () => Promise<Held | null>, show = true) =>
    attempt(async () => {
      if (occupied.current) {
        if (held) notifications.show({ message: "Finish or hand back this item first.", color: "orange" });
        return navigate({ page: "work" });
      }
      occupied.current = true;
      const got = await get().finally(() => {
        occupied.current = false;
      });
      if (!got) return;
      occupied.current = true;
      unanswered.current = null;
      trackDraft(got.lease, got.draft, replace);
      setHeld(got);
      if (show) navigate({ page: "work" });
    });
  const take = (queue: Queue, id?: number) =>
    occupy(async () => {
      // One that was handed to this person comes before anything new.
      const handed =
        !id && listed?.find(({ item, lease }) => item.status === "in_progress" && !ended.has(lease));
      if (handed && !unanswered.current) return withQueue(handed);
      const filter = id ? null : readClaimFilter(account, queue);
      const claim = { queue: await fetchQueueName(queue.id), id, where: filter?.where };
      const wanted = JSON.stringify(claim);
      if (unanswered.current?.wanted !== wanted)
        unanswered.current = { wanted, request_id: crypto.randomUUID() };
      const { item, lease, why } = await call("claim", {
        ...claim,
        request_id: unanswered.current.request_id,
      });
      unanswered.current = null;
      if (item && lease) return { item, lease, draft: null, lost_queue: null, queue };
      notifications.show({
        message: why ?? nothingReady(queue, id, filter?.words),
        autoClose: why ? 12_000 : undefined,
      });
      return null;
    });
  const resume = (found: HeldItem, show: boolean) => occupy(() => withQueue(found), show);
  const end = async <T,>(report: () => Promise<T>) => {
    setReporting(true);
    try {
      // A draft that cannot be kept stops no result.
      const synced = await syncDraft().catch((thrown) =>
        isDisconnected(asFailure(thrown)) ? Promise.reject(thrown) : null,
      );
      if (synced === "replaced") {
        notifications.show({ message: `Nothing was sent. ${TYPED_ELSEWHERE}`, color: "orange" });
        throw invalid("draft", TYPED_ELSEWHERE);
      }
      const reply = await report();
      clear();
      return reply;
    } finally {
      setReporting(false);
    }
  };

  const leftOpen = held ? undefined : listed?.find(({ lease }) => !ended.has(lease));
  // It takes nobody away from a page that they reloaded, or that a link led them to.
  const reopen = useEffectEvent(() => {
    const isArriving = arriving.current;
    arriving.current = false;
    if (!leftOpen || occupied.current) return;
    void resume(leftOpen, isArriving && router.state.location.href === "/");
    if (!isArriving)
      notifications.show({ message: `${itemName(leftOpen.item)} is open for you, under Work.` });
  });
  const leftLease = listed && (leftOpen?.lease ?? null);
  useEffect(() => void (leftLease !== undefined && reopen()), [leftLease]);
  useEffect(() => forgetDraft, []);

  const { renew, stopped, lost: suspected } = useLease(held, reporting);
  const lost = useRemoteSync(held, suspected, clear);
  // The person may be on another page.
  const lostItem = held && lost && !reporting && itemName(held.item);
  useEffect(() => {
    if (!lostItem) return;
    const id = notifications.show({ message: `${lostItem} is no longer yours.`, color: "red" });
    return () => void notifications.hide(id);
  }, [lostItem]);
  const isElsewhere = useRoute().page !== "work";
  const stoppedItem = isElsewhere && held && stopped && stopped !== "erased" && !lost && itemName(held.item);
  useEffect(() => {
    if (!stoppedItem) return;
    const message = `The case of ${stoppedItem} has been stopped. See Work.`;
    const id = notifications.show({ message, color: "orange", autoClose: false });
    return () => void notifications.hide(id);
  }, [stoppedItem]);
  // The desk has its own copy of the item, which must go too.
  const dropErased = useEffectEvent(() => {
    clear();
    tellOfErasure();
  });
  useEffect(() => void (stopped === "erased" && dropErased()), [stopped]);
  return (
    <DeskContext value={{ held, replacements, lost, stopped, take, renew, end }}>{children}</DeskContext>
  );
}
