import { Badge, Group, NavLink, Text, useComputedColorScheme, useMantineColorScheme } from "@mantine/core";
import {
  type Icon,
  IconActivity,
  IconHandStop,
  IconMoon,
  IconPower,
  IconRobot,
  IconSettings,
  IconStack2,
  IconSun,
  IconTerminal2,
} from "@tabler/icons-react";
import type { ReactNode } from "react";
import { quit } from "../api/backend";
import logo from "../logo.svg";
import { useDesk } from "../work/desk";
import { type Route, useNavigate } from "./navigation";
import { useCan } from "./session";

export function Menu({ route }: { route: Route }) {
  const navigate = useNavigate();
  const can = useCan();
  const { held } = useDesk();
  const { setColorScheme } = useMantineColorScheme();
  const dark = useComputedColorScheme() === "dark";
  const section = route.page === "queue" ? "queues" : route.page;
  const link = (label: string, Sign: Icon, to: Route, badge?: ReactNode) => (
    <NavLink
      component="button"
      label={label}
      leftSection={<Sign size={17} />}
      rightSection={badge}
      active={section === to.page}
      aria-current={section === to.page ? "page" : undefined}
      onClick={() => navigate(to)}
    />
  );
  return (
    <nav aria-label="Main">
      <Group gap={8} px={8} mb="sm">
        <img src={logo} alt="" width={24} height={24} />
        <Text fw={650} size="lg">
          Worktray
        </Text>
      </Group>
      {link("Queues", IconStack2, { page: "queues" })}
      {link("Work", IconHandStop, { page: "work" }, held && <Badge>1 open</Badge>)}
      <div className="menu-heading">Automation</div>
      {link("Activity", IconActivity, { page: "activity" })}
      {link("Processes", IconTerminal2, { page: "processes" })}
      {can("agent_list") && link("Agents", IconRobot, { page: "agents" })}
      <div style={{ flex: 1 }} />
      {link("Settings", IconSettings, { page: "settings" })}
      <NavLink
        component="button"
        label={dark ? "Light theme" : "Dark theme"}
        leftSection={dark ? <IconSun size={17} /> : <IconMoon size={17} />}
        onClick={() => setColorScheme(dark ? "light" : "dark")}
      />
      <NavLink
        component="button"
        label="Quit"
        leftSection={<IconPower size={17} />}
        onClick={() => quit(false)}
      />
    </nav>
  );
}
