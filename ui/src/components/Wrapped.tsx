import type { ReactNode } from "react";

/** A table cell's text on as many lines as it needs, for names that must not be cut. */
export const Wrapped = ({ children }: { children: ReactNode }) => (
  <div className="user-text" style={{ paddingBlock: 4 }}>
    {children}
  </div>
);
