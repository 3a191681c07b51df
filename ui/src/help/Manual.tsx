import { Button, NavLink, Text, Typography } from "@mantine/core";
import { IconChevronLeft } from "@tabler/icons-react";
import { Fragment, memo, useCallback, useLayoutEffect, useRef, useState } from "react";
import { Dialog } from "../components/dialogs";
import { ANCHOR_PREFIX, Article } from "./Article";
import { CONTENTS, partsOf, titleOf } from "./pages";
import "./manual.css";

interface Visit {
  place: string;
  /** How far it had been scrolled when it was left. */
  top?: number;
  before?: Visit;
}

const MemoizedArticle = memo(Article);

export function Manual({ from }: { from: string }) {
  return (
    <Dialog title="Help" size={1080}>
      <Reader from={from} />
    </Dialog>
  );
}

function Reader({ from }: { from: string }) {
  const [visit, setVisit] = useState<Visit>({ place: from });
  const pane = useRef<HTMLElement>(null);
  const { page } = partsOf(visit.place);
  const go = useCallback((place: string) => {
    const top = pane.current?.scrollTop;
    setVisit((left) => ({ place, before: { ...left, top } }));
  }, []);
  useLayoutEffect(() => {
    if (!pane.current) return;
    const heading = document.getElementById(ANCHOR_PREFIX + partsOf(visit.place).anchor);
    pane.current.scrollTop = visit.top ?? heading?.offsetTop ?? 0;
    pane.current.focus();
  }, [visit]);
  return (
    <div className="manual">
      <nav aria-label="Contents">
        <Button
          variant="default"
          size="xs"
          leftSection={<IconChevronLeft size={14} />}
          disabled={!visit.before}
          onClick={() => setVisit(visit.before ?? visit)}
        >
          Back
        </Button>
        {Object.entries(CONTENTS).map(([part, pages]) => (
          <Fragment key={part}>
            <Text size="xs" c="dimmed" mt="sm" px="sm">
              {part}
            </Text>
            {pages.map((it) => (
              <NavLink
                key={it}
                component="button"
                py={3}
                label={titleOf(it)}
                active={it === page}
                onClick={() => go(it)}
              />
            ))}
          </Fragment>
        ))}
      </nav>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <article ref={pane} tabIndex={0} aria-label={titleOf(page)} data-autofocus>
        <Typography>
          <MemoizedArticle page={page} go={go} />
        </Typography>
      </article>
    </div>
  );
}
