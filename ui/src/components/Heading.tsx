import { UnstyledButton } from "@mantine/core";
import { IconArrowDown, IconArrowUp } from "@tabler/icons-react";
import type { KeyboardEvent, PointerEvent as Press } from "react";
import type { Column, Sort } from "./column";

const MIN_WIDTH = 48;
const MAX_WIDTH = 900;
const KEY_STEP = 16;

/** What dragging a heading, or its edge, does. Without a width, a column fits what it holds. */
export interface Arrange {
  move: (key: string, target: string) => void;
  resize: (key: string, width?: number) => void;
}

/** Follows the pointer until it is released. Native drag and drop is reserved for dropped files. */
function drag(onMove: (event: PointerEvent) => void, onEnd: (dropped: boolean) => void) {
  const stop = new AbortController();
  const end = (dropped: boolean) => () => {
    stop.abort();
    onEnd(dropped);
  };
  window.addEventListener("pointermove", onMove, { signal: stop.signal });
  window.addEventListener("pointerup", end(true), { signal: stop.signal });
  window.addEventListener("pointercancel", end(false), { signal: stop.signal });
}

export const fixedTo = (width?: number) => (width ? { width, minWidth: width, maxWidth: width } : undefined);

interface Props<Row> {
  column: Column<Row>;
  sort?: Sort | null;
  onSort?: (sort: Sort | null) => void;
  arrange?: Arrange;
  /** The width under the pointer, until it is let go. */
  onResizing: (width: number | null) => void;
}

export function Heading<Row>({ column, sort, onSort, arrange, onResizing }: Props<Row>) {
  const { key, title, tip, numeric, share, minWidth, width, sort: by } = column;
  const current = sort?.by === by ? sort : null;
  const Arrow = current?.descending ? IconArrowDown : IconArrowUp;

  const startMoving = ({ currentTarget: heading, button }: Press<HTMLElement>) => {
    if (!arrange || !key || button !== 0) return;
    let target: HTMLElement | undefined;
    drag(
      ({ clientX }) => {
        target?.removeAttribute("data-drop");
        target = [...(heading.parentElement?.querySelectorAll<HTMLElement>("[data-key]") ?? [])].find(
          (other) => {
            const { left, right } = other.getBoundingClientRect();
            return other !== heading && left <= clientX && clientX < right;
          },
        );
        target?.setAttribute("data-drop", target.offsetLeft < heading.offsetLeft ? "before" : "after");
      },
      (dropped) => {
        target?.removeAttribute("data-drop");
        if (dropped && target?.dataset.key) arrange.move(key, target.dataset.key);
      },
    );
  };
  return (
    <th
      scope="col"
      data-key={arrange && key}
      data-numeric={numeric}
      style={fixedTo(width) ?? { width: share && `${share}%`, minWidth }}
      aria-sort={current ? (current.descending ? "descending" : "ascending") : undefined}
      onPointerDown={startMoving}
    >
      {by && onSort ? (
        <UnstyledButton
          className="with-icon"
          data-tip={tip}
          onClick={() => onSort(current?.descending ? null : { by, descending: Boolean(current) })}
        >
          {title}
          {current && <Arrow size={12} />}
        </UnstyledButton>
      ) : (
        <span data-tip={tip}>{title}</span>
      )}
      {arrange && key && (
        <Edge title={title} onResizing={onResizing} onResize={(width) => arrange.resize(key, width)} />
      )}
    </th>
  );
}

interface EdgeProps {
  title: string;
  onResizing: (width: number | null) => void;
  onResize: (width?: number) => void;
}

function Edge({ title, onResizing, onResize }: EdgeProps) {
  const widthOf = (edge: Element) => edge.closest("th")?.offsetWidth ?? 0;
  const allowed = (width: number) => Math.round(Math.min(MAX_WIDTH, Math.max(MIN_WIDTH, width)));
  const start = (press: Press) => {
    press.stopPropagation();
    const from = widthOf(press.currentTarget) - press.clientX;
    let width: number | undefined;
    drag(
      ({ clientX }) => {
        width = allowed(from + clientX);
        onResizing(width);
      },
      (dropped) => {
        if (dropped && width) onResize(width);
        onResizing(null);
      },
    );
  };
  const step = (event: KeyboardEvent) => {
    const by = { ArrowLeft: -KEY_STEP, ArrowRight: KEY_STEP }[event.key];
    if (!by || event.altKey) return;
    event.preventDefault();
    onResize(allowed(widthOf(event.currentTarget) + by));
  };
  return (
    <button
      type="button"
      className="column-edge"
      aria-label={`Width of ${title}`}
      onPointerDown={start}
      onKeyDown={step}
      onDoubleClick={() => onResize()}
    />
  );
}
