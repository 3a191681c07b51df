import { Center, Progress, Stack, Text, Title } from "@mantine/core";
import { useEffect, useState } from "react";
import { upgradeProgress } from "../api/backend";

/** An ordinary start is over before the first look. */
const LOOK_EVERY_MS = 300;

/** Stands in while the store opens, and shows nothing unless that upgrades it. */
export function Upgrading() {
  const [progress, setProgress] = useState<{ percent: number | null } | null>(null);
  useEffect(() => {
    const timer = setInterval(() => upgradeProgress().then((now) => now && setProgress(now)), LOOK_EVERY_MS);
    return () => clearInterval(timer);
  }, []);
  if (!progress) return null;
  const { percent } = progress;
  return (
    <Center h="100vh">
      <Stack w={440} gap="sm">
        <Title order={1}>Upgrading your data for this version</Title>
        <Text role="status">
          {percent === null ? "Step 1 of 2: making a backup…" : `Step 2 of 2: converting… ${percent}%`}
        </Text>
        {/* An empty bar would show no sign of life. */}
        <Progress aria-label="Progress" value={Math.max(percent ?? 0, 4)} animated />
        <Text c="dimmed">
          This happens once, and can take a few minutes. Worktray then opens by itself. If you close this
          window, nothing is lost, and the upgrade starts again next time.
        </Text>
      </Stack>
    </Center>
  );
}
