import { Tooltip } from "@mantine/core";
import { useEffect, useState } from "react";

/** One tooltip for every element with a `data-tip`, since a table holds a thousand of them. */
export function Tips() {
  const [shown, setShown] = useState<{ target: HTMLElement; text: string } | null>(null);
  useEffect(() => {
    let timer: number | undefined;
    const hide = () => {
      clearTimeout(timer);
      setShown(null);
    };
    const show = (event: Event) => {
      hide();
      const target = (event.target as Element).closest?.<HTMLElement>("[data-tip]");
      const text = target?.dataset.tip;
      if (target && text && (event.type === "mouseover" || target.matches(":focus-visible"))) {
        timer = window.setTimeout(() => target.isConnected && setShown({ target, text }), 300);
      }
    };
    const stop = new AbortController();
    const options = { capture: true, signal: stop.signal };
    for (const type of ["mouseover", "focusin"]) document.addEventListener(type, show, options);
    for (const type of ["mouseout", "focusout", "mousedown", "keydown", "scroll"])
      document.addEventListener(type, hide, options);
    return () => stop.abort();
  }, []);
  if (!shown) return null;
  const { left, top, width, height } = shown.target.getBoundingClientRect();
  return (
    <Tooltip opened label={shown.text.slice(0, 600)}>
      <div style={{ position: "fixed", left, top, width, height, pointerEvents: "none" }} />
    </Tooltip>
  );
}
