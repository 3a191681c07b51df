import { Text } from "@mantine/core";
import { IconDeviceDesktop } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { type Name, reaches } from "../api/backend";
import { useHasRight } from "../base/session";

/** Tells somebody in a browser, whose role would allow the operation, why its controls are missing. */
export function AtWorkstation({ needs, children }: { needs: Name; children: ReactNode }) {
  if (!useHasRight()(needs) || reaches(needs)) return null;
  return (
    <Text c="dimmed" className="with-icon" style={{ gap: 6 }}>
      <IconDeviceDesktop size={15} />
      <span>{children} in Worktray's own window, at the workstation.</span>
    </Text>
  );
}
