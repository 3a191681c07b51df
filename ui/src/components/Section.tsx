import { Stack, Title } from "@mantine/core";
import type { ReactNode } from "react";

export function Section({ title, children }: { title: ReactNode; children: ReactNode }) {
  return (
    <Stack component="section" gap={6} miw={0}>
      <Title order={3}>{title}</Title>
      {children}
    </Stack>
  );
}
