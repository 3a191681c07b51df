import { Anchor, Group, Text, Title } from "@mantine/core";
import { IconChevronLeft } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { useArriving } from "../base/arrival";
import { useTitle } from "../base/title";
import { HelpLink } from "../help/HelpLink";

interface PageProps {
  title: string;
  tags?: ReactNode;
  about?: ReactNode;
  back?: { label: string; go: () => void };
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, tags, about, back, actions, children }: PageProps) {
  useTitle("page", title);
  return (
    <div className="page" aria-busy={useArriving()}>
      <Group justify="space-between" align="flex-end" wrap="nowrap">
        <div style={{ minWidth: 0 }}>
          {back && (
            <Anchor component="button" size="xs" className="with-icon" onClick={back.go}>
              <IconChevronLeft size={13} />
              {back.label}
            </Anchor>
          )}
          <Group gap="xs" style={{ rowGap: 0 }}>
            <Title order={1} lineClamp={2} style={{ overflowWrap: "anywhere" }}>
              {title}
            </Title>
            {tags}
          </Group>
          {about && (
            <Text c="dimmed" lineClamp={2}>
              {about}
            </Text>
          )}
        </div>
        <Group gap="xs" wrap="nowrap" flex="none" className="page-actions">
          <HelpLink />
          {actions}
        </Group>
      </Group>
      {children}
    </div>
  );
}
