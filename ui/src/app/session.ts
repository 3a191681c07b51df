import { createContext, use } from "react";
import type { Started } from "../api/backend";

export const SessionContext = createContext<Started>({ user: "", folder: "", version: "" });

export const useSession = () => use(SessionContext);
