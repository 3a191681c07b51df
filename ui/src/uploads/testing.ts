// Previews for tests to answer with.

import type { Column, Layout, Preview, Question } from "../api/generated";

const aColumn = (name: string, index: number): Column => ({
  ...{ index, name, heading: name, role: "data", renamed_from: null, kind: null },
  ...{ date_order: null, date_cells: null, decimal_mark: null, currency: null },
});

export const aLayout = (names: string[], changes: Partial<Layout> = {}): Layout => ({
  ...{ sheet: null, encoding: "UTF-8", separator: "comma", header_row: 1, two_row_header: false },
  ...{ columns: names.map(aColumn), width: names.length, reference: [], title_lines: [], add_lines: [] },
  ...{ keep_totals: false, doubtful_rows: null, orchestrator: false, lacking: [], suggestions: [] },
  ...{ saved_as: null, rejects_of: null, taken_over: [] },
  ...changes,
});

export const aPreview = (layout: Layout, changes: Partial<Preview> = {}): Preview => ({
  ...{ file_name: "a.csv", digest: "1", kind: "delimited", layout, earlier: null, summary: "Read" },
  ...{ rows: 1, new: 1, finished: 0, resubmitted: 0, wrong: 0, left_out: 0 },
  ...{ already_here: 0, already_failed: 0, unchanged: 0 },
  ...{ sheets: [], layouts_offered: [], fields: [], questions: [] },
  ...{ first_items: [], problems: [], left_out_lines: [], cells: [], sums: [] },
  ...changes,
});

export const aQuestion = (topic: Question["topic"], changes: Partial<Question> = {}): Question => ({
  ...{ topic, message: `About ${topic}`, column: null, role: null },
  ...{ sheets: [], lines: [], orders: [], columns: [] },
  ...changes,
});
