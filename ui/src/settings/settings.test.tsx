import { screen } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import type { Settings } from "../api/generated";
import { show } from "../app/testing";
import { ApiSettings } from "./ApiSettings";
import { DeskSettings } from "./DeskSettings";
import { NetworkSettings } from "./NetworkSettings";
import { SettingsPage } from "./SettingsPage";

test("with desks on and robots off, a busy port is reported once and can be changed", async () => {
  const settings: Partial<Settings> = {
    browser_enabled: true,
    api_port: 8642,
    network_port: 8643,
    host_names: [],
  };
  const part = { settings: settings as Settings, set: vi.fn() };
  const problem = "Port 8642 is in use by another program.";
  const { user } = await show(
    <>
      <DeskSettings {...part} />
      <ApiSettings {...part} />
      <NetworkSettings {...part} />
    </>,
    { hosting_get: () => ({ problem, other_browser_urls: [] }), person_list: () => ({ accounts: [] }) },
  );
  expect(await screen.findAllByText(problem)).toHaveLength(1);
  await user.type(screen.getByDisplayValue("8642"), "{Backspace}");
  expect(part.set).toHaveBeenLastCalledWith({ api_port: 864 });
});

test("a port that cannot be used is not saved, and Discard brings the stored one back", async () => {
  const stored = { api_enabled: true, api_port: 8642, backups_kept: 7, max_schema_kb: 64, host_names: [] };
  const { user, calls } = await show(<SettingsPage />, { settings_get: () => stored });
  const port = await screen.findByLabelText<HTMLInputElement>("Port");
  await user.type(port, "0");
  await user.click(screen.getByRole("button", { name: "Save" }));
  await screen.findByText("Correct the marked number. Nothing has been saved.");
  screen.getByText("Write a whole number from 1 to 65535.");
  expect([port.value, calls("settings_update")]).toEqual(["86420", []]);
  await user.click(screen.getByRole("button", { name: "Discard" }));
  expect(port.value).toBe("8642");
});
