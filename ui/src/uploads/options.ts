// The answers that a file is read with.

import type { Column, ColumnRole, UploadOptions } from "../api/generated";

/** What options and questions call a column. */
export const labelOf = (column: Column) => column.renamed_from ?? column.name;

export interface UploadOptionsProps {
  options: UploadOptions;
  onChange: (options: UploadOptions) => void;
}

/** Choices about columns belong to the table that they were made for. */
export function forAnotherTable(
  { layout, sheet, encoding, separator }: UploadOptions,
  change: UploadOptions,
): UploadOptions {
  return { layout, sheet, encoding, separator, ...change };
}

export const withRole = (options: UploadOptions, label: string, role: ColumnRole): UploadOptions => ({
  ...options,
  roles: { ...options.roles, [label]: role },
});

export const withRename = (options: UploadOptions, label: string, field: string): UploadOptions => ({
  ...options,
  renames: { ...options.renames, [label]: field },
});
