import { createContext } from "react";

/** True inside a hidden subtree, which stays mounted so that nothing typed in it is lost. */
export const HiddenContext = createContext(false);
