import {
  ActionIcon,
  Badge,
  Group,
  Kbd,
  NavLink,
  Text,
  useComputedColorScheme,
  useMantineColorScheme,
} from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import {
  type Icon,
  IconActivity,
  IconBell,
  IconFlag,
  IconGauge,
  IconHandStop,
  IconHistory,
  IconLock,
  IconLogout,
  IconMenu2,
  IconMoon,
  IconPower,
  IconRobot,
  IconSearch,
  IconSettings,
  IconStack2,
  IconSun,
  IconTerminal2,
  IconUsers,
} from "@tabler/icons-react";
import { type ReactNode, use, useState } from "react";
import { inBrowser, quit } from "../api/backend";
import { useRead } from "../api/hooks";
import { HiddenContext } from "../base/hidden";
import { type Page, useNavigate, useRoute } from "../base/navigation";
import { useCan, useSession } from "../base/session";
import { number } from "../base/words";
import { useOpen } from "../components/dialogs";
import { useDesk } from "../desk/desk";
import logo from "../logo.svg";
import { useCount } from "../review/ReviewPage";
import { SearchDialog } from "../search/SearchDialog";
import { useSignOut } from "../work/Closing";
import { HistoryButtons } from "./HistoryButtons";

export function Menu() {
  const route = useRoute();
  const navigate = useNavigate();
  const open = useOpen();
  const can = useCan();
  const { name, account } = useSession();
  const { held, lost } = useDesk();
  const signOut = useSignOut();
  const hidden = use(HiddenContext);
  // Only a narrow page folds it away.
  const [unfolded, setUnfolded] = useState(false);
  const { setColorScheme } = useMantineColorScheme();
  const dark = useComputedColorScheme() === "dark";
  const broken = useCount({ needs_attention: true });
  const unseen = useRead("alert_list", {}).data?.alerts.filter((alert) => !alert.seen).length ?? 0;
  const search = () =>
    hidden || document.querySelector("input[aria-label='Search all queues']") || open(<SearchDialog />);
  useHotkeys([["mod+K", search]], []);

  const section = route.page === "queue" || route.page === "undone" ? "queues" : route.page;
  const button = (label: string, Glyph: Icon, onClick: () => void, badge?: ReactNode, active = false) => (
    <NavLink
      component="button"
      noWrap
      leftSection={<Glyph size={17} />}
      rightSection={badge}
      aria-current={active ? "page" : undefined}
      {...{ label, onClick, active }}
    />
  );
  const folding = (action: () => void) => () => {
    setUnfolded(false);
    action();
  };
  const link = (label: string, Glyph: Icon, page: Page, badge?: ReactNode) =>
    button(
      label,
      Glyph,
      folding(() => navigate({ page })),
      badge,
      section === page,
    );
  const holding = held && (lost ? <Badge color="red">1 lost</Badge> : <Badge>1 open</Badge>);
  return (
    <>
      <header className="top-bar">
        <ActionIcon size={40} aria-label="Menu" aria-expanded={unfolded} onClick={() => setUnfolded(true)}>
          <IconMenu2 size={22} />
        </ActionIcon>
        <Text fw={650} size="lg" mr="auto">
          Worktray
        </Text>
        {section !== "work" && holding}
        <Text c="dimmed" truncate pr={10}>
          {name}
        </Text>
      </header>
      {unfolded && (
        <button
          type="button"
          className="menu-shade"
          aria-label="Close the menu"
          onClick={() => setUnfolded(false)}
        />
      )}
      <nav aria-label="Main" data-unfolded={unfolded || undefined}>
        <Group gap={6} pl={6} mb="xs" wrap="nowrap">
          <img src={logo} alt="" width={22} height={22} />
          <Text fw={650} size="lg">
            Worktray
          </Text>
          {!inBrowser() && <HistoryButtons />}
        </Group>
        {button("Search", IconSearch, folding(search), <Kbd size="xs">Ctrl K</Kbd>)}
        {link("Queues", IconStack2, "queues")}
        {can("claim") && link("Work", IconHandStop, "work", holding)}
        {link("Review", IconFlag, "review", broken > 0 && <Badge color="red">{number(broken)}</Badge>)}
        {link("Monitor", IconGauge, "monitor")}
        {link("Alerts", IconBell, "alerts", unseen > 0 && <Badge color="orange">{unseen}</Badge>)}
        <div className="menu-heading">Automation</div>
        {link("Activity", IconActivity, "activity")}
        {link("Processes", IconTerminal2, "processes")}
        {can("agent_list") && link("Agents", IconRobot, "agents")}
        <div className="menu-heading">Team</div>
        {can("person_list") && link("People", IconUsers, "people")}
        {link("Audit log", IconHistory, "audit")}
        {link("Settings", IconSettings, "settings")}
        <div style={{ flex: 1 }} />
        {account !== null && (
          <Text className="menu-heading" truncate>
            Signed in as {name}
          </Text>
        )}
        {account !== null &&
          (inBrowser()
            ? button("Sign out", IconLogout, signOut)
            : button("Lock or switch", IconLock, signOut))}
        {button(dark ? "Light theme" : "Dark theme", dark ? IconSun : IconMoon, () =>
          setColorScheme(dark ? "light" : "dark"),
        )}
        {!inBrowser() && button("Quit", IconPower, () => quit(false))}
      </nav>
    </>
  );
}
