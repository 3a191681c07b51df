import { createContext, use } from "react";
import type { ItemQuery } from "../api/generated";

export type Route =
  | { page: "queues" }
  | { page: "queue"; id: number; filter?: ItemQuery; tab?: "chart" | "monitor" }
  | {
      page:
        | "work"
        | "activity"
        | "processes"
        | "agents"
        | "monitor"
        | "alerts"
        | "review"
        | "people"
        | "audit"
        | "settings";
    };

export const NavigationContext = createContext<(route: Route) => void>(() => {});

export const useNavigate = () => use(NavigationContext);
