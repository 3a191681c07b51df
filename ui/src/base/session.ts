import { createContext, use } from "react";
import { type Name, reaches, type Started } from "../api/backend";
import { RIGHTS, type Whoami } from "../api/generated";
import { ROLE } from "./words";

export type Session = Started & Whoami;

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = use(SessionContext);
  if (!session) throw new Error("Nobody is signed in.");
  return session;
}

/** Whether the person's role allows it, wherever they are. */
export function useHasRight(): (operation: Name) => boolean {
  const { role, limited } = useSession();
  const ranks = Object.keys(ROLE);
  return (operation) =>
    ranks.indexOf(role) >= ranks.indexOf(RIGHTS[operation]) && !(limited && operation === "queue_create");
}

/** For hiding what a role cannot do, or cannot do from a browser. The back end is what refuses it. */
export function useCan(): (operation?: Name) => boolean {
  const hasRight = useHasRight();
  return (operation) => !operation || (hasRight(operation) && reaches(operation));
}
