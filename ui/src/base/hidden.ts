import { createContext } from "react";

/** True around what is kept only so that nothing typed in it is lost. */
export const HiddenContext = createContext(false);
