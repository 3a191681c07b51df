// Links for colleagues, which open in their browsers.

import { Button } from "@mantine/core";
import { IconLink } from "@tabler/icons-react";
import { useRouter } from "@tanstack/react-router";
import { inBrowser } from "../api/backend";
import { attempt, notifySuccess, useRead } from "../api/hooks";

interface Target {
  /** The page on screen, if it is left out. */
  to?: string;
  search: (shown: object) => object;
}

/** Null while no browser could open a link. */
export function useCopyLink(): ((target: Target) => void) | null {
  const router = useRouter();
  const hosted = useRead("hosting_get", {}).data?.browser_url;
  const address = inBrowser() ? location.origin : hosted;
  if (!address) return null;
  return ({ to = ".", search }) =>
    attempt(async () => {
      const { pathname, searchStr } = router.buildLocation({ to, search });
      await navigator.clipboard.writeText(new URL(`/#${pathname}${searchStr}`, address).href);
      notifySuccess("Copied the link.");
    });
}

export function CopyItemLink({ id }: { id: number }) {
  const copy = useCopyLink();
  return (
    copy && (
      <Button
        variant="subtle"
        leftSection={<IconLink size={15} />}
        onClick={() => copy({ to: "/queues", search: () => ({ item: id }) })}
      >
        Copy link
      </Button>
    )
  );
}
