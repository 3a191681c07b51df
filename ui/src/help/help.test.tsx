import { TextInput } from "@mantine/core";
import { cleanup, render, screen, within } from "@testing-library/react";
import { expect, test } from "vitest";
import readme from "../../../README.md?raw";
import { show } from "../app/testing";
import { Page } from "../layout/Page";
import { ANCHOR_PREFIX, Article } from "./Article";
import { CONTENTS, follow, pictureAt, titleOf } from "./pages";
import { TOPICS } from "./topics";

const PAGES = Object.values(CONTENTS).flat();

test("every page is listed, and every link, anchor, picture and Help target exists", () => {
  const files = Object.keys(import.meta.glob("../../../docs/*.md", { query: "?raw" }));
  expect(PAGES.toSorted()).toEqual(["../CHANGELOG.md", ...files.map((it) => it.split("/").at(-1))]);
  for (const page of PAGES) expect(readme).toContain(`[${titleOf(page)}](`);

  const places = new Set(PAGES);
  const links = Object.values(TOPICS);
  for (const [, sign, link = ""] of readme.matchAll(/(!?)\[[^\]]*\]\(([^)]*)\)/g)) {
    if (sign) expect(pictureAt(follow("", link)), link).toBeDefined();
    else links.push(link === "CHANGELOG.md" ? `../${link}` : follow("", link));
  }
  for (const page of PAGES) {
    const { container } = render(<Article page={page} go={() => {}} />);
    for (const { id } of container.querySelectorAll("[id]"))
      places.add(`${page}#${id.slice(ANCHOR_PREFIX.length)}`);
    for (const { value } of container.querySelectorAll("button"))
      if (!value.startsWith("https://")) links.push(follow(page, value));
    for (const picture of container.querySelectorAll("img")) expect(picture.src, picture.alt).not.toBe("");
    cleanup();
  }
  expect(links.length).toBeGreaterThan(80);
  expect(links.filter((link) => !places.has(link))).toEqual([]);
});

test("Help opens its page's part, follows links and back, and leaves the page as it was", async () => {
  // Loaded beforehand, since the first import is slow.
  await import("./Manual");
  const page = (
    <Page title="Work">
      <TextInput aria-label="Reason" />
    </Page>
  );
  const { user, address } = await show(page, {}, { at: "/work" });
  const reason = screen.getByLabelText("Reason");
  await user.type(reason, "half typed");
  await user.keyboard("{F1}");
  await screen.findByLabelText("For clerks");
  await user.keyboard("{F1}");

  await user.click(within(screen.getByLabelText("Contents")).getByText("For team leads"));
  await user.click(screen.getByText("worked example"));
  expect(screen.getByLabelText("Cases across queues").textContent).toContain("A worked example");
  await user.click(screen.getByText("Back"));
  expect(screen.getByLabelText("For team leads").textContent).toContain("An Abandoned item");

  await user.keyboard("{Escape}");
  expect(screen.queryByLabelText("Contents")).toBeNull();
  expect([reason.isConnected, (reason as HTMLInputElement).value]).toEqual([true, "half typed"]);
  expect(address()).toBe("/work");
});
