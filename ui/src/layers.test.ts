// Keeps the folders importing one way. Biome's `noImportCycles` does the same for single files.

import { expect, test } from "vitest";

/** A folder may import only those before it. */
const LAYERS = [
  // Shared by all features.
  "api",
  "base",
  "components",
  "help",
  "layout",
  "data",
  "calendar",
  // Features that others build on.
  "desk",
  "cases",
  "transactions",
  "lists",
  "schemas",
  "uploads",
  "folders",
  "processes",
  "insight",
  // Screens, and the shell around them.
  "queues",
  "review",
  "search",
  "audit",
  "alerts",
  "accounts",
  "work",
  "settings",
  "undone",
  "app",
];

// Tests are exempt: they render their subject inside the app's providers, and nothing imports them.
const sources = import.meta.glob<string>(["./*/**/*.{ts,tsx}", "!**/*.test.*"], {
  query: "?raw",
  import: "default",
  eager: true,
});

const RELATIVE_IMPORT = /\b(?:from|import)\s*\(?\s*"(\.[^"]*)"/g;

/** The folder of `src` that a path leads into, if any. */
function folderOf(path: string): string | undefined {
  return /^\/ui\/src\/([^/]+)\//.exec(new URL(path, "file:///ui/src/").pathname)?.[1];
}

test("every folder has a place in the order", () => {
  expect(new Set(Object.keys(sources).map(folderOf))).toEqual(new Set(LAYERS));
});

test("a folder imports only those before it", () => {
  const rank = (folder = "") => LAYERS.indexOf(folder);
  const violations = Object.entries(sources).flatMap(([file, source]) =>
    [...source.matchAll(RELATIVE_IMPORT)].flatMap(([, path]) => {
      const target = folderOf(`${file}/../${path}`);
      return rank(target) > rank(folderOf(file)) ? [`${file} imports ${path}`] : [];
    }),
  );
  expect(violations).toEqual([]);
});
