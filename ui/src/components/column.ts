import type { ReactNode } from "react";

export interface Column<Row> {
  /** Names a column that can be moved and resized. */
  key?: string;
  title: string;
  cell: (row: Row) => ReactNode;
  /** Explains the column, on its heading and on each cell that has no text to show in full. */
  tip?: string;
  /** The key that a click on its heading sorts by. */
  sort?: string;
  numeric?: boolean;
  /** A share of the spare width, in percent. Its text is cut to fit. */
  share?: number;
  minWidth?: number;
  /** The width that the person gave it. */
  width?: number;
}

export interface Sort {
  by: string;
  descending: boolean;
}
