import { ActionIcon, Group } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { IconArrowLeft, IconArrowRight } from "@tabler/icons-react";
import { useLocation, useRouter } from "@tanstack/react-router";

/** Back and Forward, since the window has no browser's bar. */
export function HistoryButtons() {
  const { history } = useRouter();
  const place = useLocation({ select: ({ state }) => state.__TSR_index });
  const back = () => place > 0 && history.back();
  const forward = () => history.forward();
  useHotkeys([
    ["alt+ArrowLeft", back],
    ["alt+ArrowRight", forward],
  ]);
  return (
    <Group gap={0} wrap="nowrap" ml="auto" className="steps">
      <ActionIcon size={22} aria-label="Back" data-tip="Back (Alt+←)" disabled={place === 0} onClick={back}>
        <IconArrowLeft size={15} />
      </ActionIcon>
      <ActionIcon
        size={22}
        aria-label="Forward"
        data-tip="Forward (Alt+→)"
        disabled={place >= history.length - 1}
        onClick={forward}
      >
        <IconArrowRight size={15} />
      </ActionIcon>
    </Group>
  );
}
