// The document's title, which names the visible item and page.

import { use, useEffect } from "react";
import { HiddenContext } from "./hidden";

type Level = "item" | "page";

/** A page may come before the last one has gone, so each takes only its own title away. */
const titles = new Set<{ level: Level; title: string }>();

function updateTitle() {
  const latest = (level: Level) => [...titles].reverse().find((it) => it.level === level)?.title;
  document.title = [latest("item"), latest("page"), "Worktray"].filter(Boolean).join(" · ");
}

export function useTitle(level: Level, title: string | undefined) {
  const hidden = use(HiddenContext);
  useEffect(() => {
    if (hidden || title === undefined) return;
    const own = { level, title };
    titles.add(own);
    updateTitle();
    return () => {
      titles.delete(own);
      updateTitle();
    };
  }, [level, title, hidden]);
}
