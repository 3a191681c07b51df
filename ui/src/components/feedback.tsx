import { Alert, Progress as Bar, Button, EmptyState, Skeleton, Stack, Text } from "@mantine/core";
import { type Icon, IconAlertTriangle } from "@tabler/icons-react";
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { isDisconnected } from "../api/backend";
import type { Failure, Progress } from "../api/generated";
import { humanised, number } from "../base/words";

export function Empty({
  icon: Glyph,
  title,
  about,
  children,
}: {
  icon: Icon;
  title: string;
  about?: string;
  children?: ReactNode;
}) {
  return (
    <EmptyState
      py={56}
      px="md"
      mx="auto"
      maw={520}
      variant="light"
      icon={<Glyph />}
      title={title}
      description={about}
    >
      {children && <EmptyState.Actions>{children}</EmptyState.Actions>}
    </EmptyState>
  );
}

export function Problem({ failure }: { failure: Failure | null | undefined }) {
  return failure && !("passing" in failure) && <Notice color="red">{failure.message}</Notice>;
}

export function Notice({
  color = "orange",
  title,
  children,
}: {
  color?: string;
  title?: string;
  children: ReactNode;
}) {
  return (
    <Alert
      color={color}
      title={title}
      icon={<IconAlertTriangle size={18} />}
      p="xs"
      flex="none"
      className="user-text"
    >
      {children}
    </Alert>
  );
}

/** Shows a read's loading and error states, and its reply through `children`. */
export function Loaded<T>({
  read,
  children,
}: {
  read: UseQueryResult<T, Failure>;
  children: (reply: T) => ReactNode;
}) {
  // Trouble with the store, the connection or the session passes, and must not take what has been typed with it.
  if (
    read.data !== undefined &&
    (!read.error || read.error.code === "storage" || isDisconnected(read.error))
  ) {
    return (
      <>
        <Problem failure={read.error} />
        {children(read.data)}
      </>
    );
  }
  if (read.error) {
    return (
      <Empty icon={IconAlertTriangle} title="This could not be loaded" about={read.error.message}>
        <Button variant="default" onClick={() => read.refetch()}>
          Try again
        </Button>
      </Empty>
    );
  }
  return (
    <Stack gap="xs" role="status" aria-label="Loading">
      {[1, 2, 3, 4].map((row) => (
        <Skeleton key={row} h={30} />
      ))}
    </Stack>
  );
}

export function ProgressBar({ progress }: { progress: Progress | null }) {
  const { stage, done, total } = progress ?? { stage: "reading", done: 0, total: null };
  return (
    <Stack gap={6} role="status">
      <Text>
        {humanised(stage)}… {done > 0 && `${number(done)}${total ? ` of ${number(total)}` : ""} rows`}
      </Text>
      <Bar aria-label="Progress" value={total ? (100 * done) / total : 100} animated={!total} />
    </Stack>
  );
}
