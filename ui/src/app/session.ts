import { createContext, use } from "react";
import type { Name, Started } from "../api/backend";
import { RIGHTS, type Role } from "../api/generated";
import { ROLE } from "../components/words";

export type Session = Started & { user: string; role: Role };

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = use(SessionContext);
  if (!session) throw new Error("Nobody is signed in.");
  return session;
}

/** For hiding what a role cannot do. The back end is what refuses it. */
export function useCan(): (operation: Name) => boolean {
  const ranks = Object.keys(ROLE);
  const rank = ranks.indexOf(useSession().role);
  return (operation) => rank >= ranks.indexOf(RIGHTS[operation]);
}
